//! The value that a name is given in a shell, a configuration file or code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{self, Kind, Name};
use super::value::{Strength, Value, is_words};
use super::words::{self, CODE};
use super::{after, before, line_before};

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `name=value`
    Tight,
    /// `name = value`
    Spaced,
    /// `name: value`, or a field `value` that follows the field with the name.
    Colon,
    /// `name: Type = "value"`, `name || "value"`: only a string is a value here.
    Literal,
    /// `set("name", "value")`, `name("value")`
    Argument,
    /// `<name>value</name>`
    Element,
    /// `| name | value |`
    Cell,
    /// `--name value`, `ENV name value`
    Space,
}

/// What follows a name, for each link. The first that matches counts.
const LINKS: [(Link, &str); 9] = [
    (
        Link::Element,
        r#"(?: </\w+> \s* < (?: value | string ) | ["'] | \ [\w:]+ = "[\ !\#-~]*" )? >"#,
    ),
    (
        Link::Colon,
        r#"\\?["']? (?: [\s,;:={+-] | \\n | \n \ * \d+ (?u: [|:→] ) )+
           (?: \\?["']? (?i: (?:parameter)? value | default ) \\?["']? \ * [:=] \ *
           | --value \ + )"#,
    ),
    (
        Link::Literal,
        r#"(?: : \ * (?: &'static\ )? [[:alpha:]&.\[\]<>?]+ (?: \ \|\ \w+ )? | \ string
           | \[\w*\] ) \ = \ +
         | (?: ["'] [\])]? )? \ * (?: \|\| | \?\? | [!=]==? ) \ *
         | ["']? \]? \ * [=:] \ *
           (?: Some | String::from | (?:new\ )? Secret\w* (?:::new)? | \[\]byte ) \("#,
    ),
    (Link::Argument, r#"\\?["'] \ * , \s* | \("#),
    (
        Link::Spaced,
        r#"(?: ["'] \]? )? (?: [\ \t]+ (?: => | [:?]?= | <- ) | => | := | = [\ \t] ) [\ \t]*"#,
    ),
    (Link::Tight, r#"(?: \\?["'] \]? )? = | :-"#),
    (Link::Colon, r#"(?: \\?["'] | \*\* | ` )? [\ \t]* (?: : | (?u:：) ) (?: \*\* )? [\ \t]*"#),
    (Link::Cell, r"(?: \*\* | ` )? \ + \| \ +"),
    (Link::Space, r#"["']? [\ \t]+"#),
];

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(&format!("(?x-u) ^ (?: ({}) )", LINKS.map(|(_, it)| it).join(") | (")))
});

/// The way to the next line's text, past a YAML block's sign, a fence or a line number.
static NEXT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r"(?x-u) ^ (?: [|>] [+-]? )? (?: \ * (?: \r?\n | \\n ) (?: ``` \w* )? ){1,3}
           (?: \ * \d+ (?u: [|\t→] ) | >\  )? [\ \t]*",
    )
});

/// A record that opens with its value, up to the name that it gives next.
static VALUE_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r#"(?x-u) [{-] \s* "?value"?: \ * ( (?u: [^\ \n] )+ ) \s+ "?name"?: \ * ["']? $"#,
    )
});

/// A user's name, which makes the password that follows it likelier.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r#"(?xi-u) \b (?: user (?:name)? | login | e?mail | uid ) ["']?
           (?: \ ? [:=] \ * ["']? [\w.@+-]+ | \ + ["']? ( \w [\w.@+-]* ) )
           [\s"',;/|&-]+ (?: and\  )? $"#,
    )
});

pub(super) fn value_of(text: &str, name: &Name) -> Option<Range<usize>> {
    let rest = after(text, name.end);
    let (link, length) = match LINK.captures(rest) {
        Some(found) => {
            let index = found.iter().skip(1).position(|group| group.is_some())?;
            (LINKS[index].0, found[0].len())
        }
        None => (Link::Space, 0),
    };
    let assignment = Assignment { text, name, link, lead: line_before(text, name.start) };
    let at = name.end + length;
    let following = match NEXT_LINE.find(after(text, at)) {
        Some(gap) => assignment.on_next_line(at + gap.end()),
        None if length > 0 => assignment.on_same_line(at),
        None => None,
    };
    following.or_else(|| assignment.in_field_before())
}

struct Assignment<'a> {
    text: &'a str,
    name: &'a Name<'a>,
    link: Link,
    /// The line before the name.
    lead: &'a str,
}

impl Assignment<'_> {
    fn on_same_line(&self, at: usize) -> Option<Range<usize>> {
        let mut value = Value::read(self.text, at)?;
        if self.link == Link::Element {
            let length = after(self.text, at).find('<')?;
            value = Value::exactly(self.text, at..at + length)?;
        }
        let needs = self.min_strength_by_link(&value)?.max(self.min_strength_by_name()?);
        if needs == Strength::Plain
            && self.name.kind == Kind::Password
            && matches!(self.link, Link::Spaced | Link::Colon)
            && !value.is_quoted
            && value.strength() == Strength::Plain
            && let Some(phrase) = value.passphrase()
        {
            return Some(phrase);
        }
        self.is_secret(&value, needs).then(|| value.range())
    }

    /// A label on one line, and nothing but the value on the next.
    fn on_next_line(&self, at: usize) -> Option<Range<usize>> {
        let value = Value::read(self.text, at)?;
        let opens_block = self
            .lead
            .split_whitespace()
            .any(|word| ["if", "elif", "while", "class", "case"].contains(&word));
        let by_link = match self.link {
            Link::Colon if !opens_block => Strength::Plain,
            Link::Spaced if value.is_quoted => Strength::Plain,
            Link::Space if self.starts_line() && !value.text.contains(['=', ':']) => {
                Strength::Mixed
            }
            _ => return None,
        };
        let is_field = value.text.trim_end_matches('=').contains('=')
            || value.following().trim_start_matches(['"', '\'']).starts_with(':');
        let is_alone = !is_field && (value.is_quoted || value.ends_line());
        let needs = self.min_strength_by_name()?.max(by_link);
        (is_alone && self.is_secret(&value, needs)).then(|| value.range())
    }

    /// `- value: X`, then `name: DB_PASSWORD`.
    fn in_field_before(&self) -> Option<Range<usize>> {
        self.lead.trim_end_matches([' ', '"', '\'', ':']).strip_suffix("name")?;
        let earlier = before(self.text, self.name.start);
        let field = VALUE_FIRST.captures(earlier)?.get(1)?;
        let value = Value::read(self.text, self.name.start - earlier.len() + field.start())?;
        self.is_secret(&value, self.name.needs).then(|| value.range())
    }

    /// `None` if no value is a secret under this name here.
    fn min_strength_by_name(&self) -> Option<Strength> {
        let name = self.name;
        // The end of a path, as in `/etc/passwd: …`.
        let word = self.lead.rsplit(' ').next().unwrap_or_default();
        let is_path = word.ends_with('/') && word.matches('/').count() > 1;
        match name.kind {
            _ if is_path && self.text[name.end..].starts_with(':') => None,
            Kind::Pass if name.is_bare() && self.follows_login() => Some(Strength::Plain),
            // A test's result.
            Kind::Pass if name.text == "PASS" && self.link != Link::Tight => None,
            Kind::Pass | Kind::Token
                if name.is_upper_case() && name.is_bare() && self.link == Link::Tight =>
            {
                Some(Strength::Plain)
            }
            _ => Some(name.needs),
        }
    }

    /// `None` if no value that is joined to its name in this way is a secret.
    fn min_strength_by_link(&self, value: &Value) -> Option<Strength> {
        let plain_if = |is_sure| if is_sure { Strength::Plain } else { Strength::Mixed };
        match self.link {
            Link::Tight | Link::Spaced | Link::Colon => Some(Strength::Plain),
            Link::Literal => value.is_quoted.then_some(Strength::Plain),
            Link::Element => {
                let is_markup = self.lead.contains('<') && !self.lead.ends_with("</");
                (is_markup && value.following().starts_with("</")).then_some(Strength::Plain)
            }
            Link::Argument if !value.is_quoted => None,
            Link::Argument if self.text[self.name.end..].starts_with('(') => {
                let first = words::split(self.name.text.rsplit('.').next()?).next()?;
                let is_setter =
                    CODE.setter.has(first) || first.eq_ignore_ascii_case(self.name.noun);
                Some(if is_setter && first != "get" { Strength::Plain } else { Strength::Random })
            }
            Link::Argument if self.name.text.starts_with('-') => Some(Strength::Plain),
            Link::Argument => {
                let call =
                    self.lead.trim_end_matches(['"', '\'', '\\']).trim_end().strip_suffix('(')?;
                let function = call.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
                Some(plain_if(words::split(function).any(|word| CODE.setter.has(word))))
            }
            Link::Cell => self.lead.contains('|').then_some(Strength::Mixed),
            Link::Space => self.is_directive(value).then_some(Strength::Plain),
        }
    }

    /// Whether the name is a flag, or a setting in a syntax that has no sign.
    fn is_directive(&self, value: &Value) -> bool {
        let name = self.name;
        if name.text.starts_with('-') {
            // Help texts set the description apart.
            return !self.text[name.end..].starts_with("  ") || value.strength() > Strength::Plain;
        }
        let mut previous = self.lead.split_whitespace().rev().filter(|word| !word.starts_with('-'));
        let is_set =
            previous.next().is_some_and(|word| CODE.setter.has(word.trim_start_matches('#')));
        let is_one_case = name.is_upper_case() || !name.text.contains(char::is_uppercase);
        if name.is_bare() && !CODE.password.has(name.noun) {
            name.kind == Kind::Password && self.follows_login() && value.ends_clause(self.name)
                || name.is_upper_case() && value.is_quoted
        } else {
            is_one_case
                && (is_set || self.starts_line())
                && (value.is_quoted || value.ends_line() || value.following().starts_with(';'))
        }
    }

    fn is_secret(&self, value: &Value, needs: Strength) -> bool {
        let strength = value.strength();
        if self.name.kind == Kind::Pin {
            return value.is_number() && strength == Strength::Mixed;
        }
        if strength < needs || value.is_expression() || self.is_label(value) {
            return false;
        }
        if value.text.parse::<f64>().is_ok() && strength < Strength::Random {
            // A shorter number is a count, as in `TOKEN_ESTIMATE = 1600`.
            let shortest =
                if matches!(self.name.kind, Kind::Password | Kind::Pass) { 4 } else { 6 };
            return value.is_number()
                && value.text.len() >= shortest
                && self.min_strength_by_name() == Some(Strength::Plain);
        }
        if value.is_quoted || strength == Strength::Random && !value.text.contains(['.', '_']) {
            return true;
        }
        // The shell has no variables without `$`, and no sentences.
        let is_shell =
            self.link == Link::Tight && self.name.is_upper_case() && !self.is_in_code(value);
        let stands_alone =
            matches!(self.link, Link::Tight | Link::Space) || value.ends_clause(self.name);
        let is_plain_password = stands_alone && !words::is_talk(value.text);
        is_shell || !self.is_variable(value) && (strength > Strength::Plain || is_plain_password)
    }

    /// `"password": "Enter your password"`, `API_KEY = "api_key"`, `api_key: OPENAI_KEY`.
    fn is_label(&self, value: &Value) -> bool {
        let text = value.text;
        if value.strength() > Strength::Plain {
            return false;
        }
        let names_secret = names::is_mentioned_in(text);
        if text.contains(' ') || text.contains(words::is_unspaced) {
            // A passphrase does not read like a message.
            let is_talk = text.split(' ').any(words::is_talk);
            return text.split(' ').any(|word| CODE.stock.has(word) || CODE.attribute.has(word))
                || names_secret && is_talk
                || !text.starts_with(char::is_lowercase) && (names_secret || is_talk);
        }
        let letters = |it: &str| it.to_lowercase().replace(['_', '-', '.'], "");
        let (own, given) = (letters(self.name.text), letters(text));
        let is_echo = given == own
            || text.contains(['_', '-'])
                && (own.ends_with(&given)
                    || given.strip_prefix('x').is_some_and(|it| own.ends_with(it)));
        let is_caption = text.starts_with(char::is_uppercase) && words::split(text).count() == 1;
        let is_constant = text.contains('_') && !text.contains(char::is_lowercase);
        is_echo || is_constant || is_caption && names_secret
    }

    /// Whether an unquoted value is the name of a variable, a member or a type.
    fn is_variable(&self, value: &Value) -> bool {
        let text = value.text.trim_end_matches('!').replace("?.", ".");
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
            || text.starts_with(|c: char| c.is_ascii_digit())
        {
            return false;
        }
        let is_compound = text.contains(['.', '_'])
            || words::split(&text).filter(|it| !it.starts_with(char::is_numeric)).count() > 1;
        let is_named_like_one = names::is_mentioned_in(&text)
            || words::split(&text).any(|word| CODE.variable.has(word));
        let is_in_code = self.is_in_code(value);
        if text.contains(|c: char| c.is_ascii_digit()) {
            return is_named_like_one
                && (is_in_code || text.contains('.') && value.strength() < Strength::Random);
        }
        let is_statement = self.link == Link::Spaced && self.lead.starts_with([' ', '\t']);
        is_words(&text)
            && (is_in_code
                || is_statement && self.name.kind != Kind::Password
                || is_named_like_one
                    && (is_compound
                        || self.link == Link::Spaced && text != "secret"
                        || CODE.variable.has(&text)))
    }

    /// Whether the assignment is a declaration, an argument or a field in a program.
    fn is_in_code(&self, value: &Value) -> bool {
        let rest = value.following().lines().next().unwrap_or_default().trim_end();
        let is_open_call = self.lead.rsplit_once('(').is_some_and(|(function, arguments)| {
            function.ends_with(char::is_alphanumeric) && !arguments.contains(')')
        });
        let previous = self.lead.split_whitespace().next_back().unwrap_or_default();
        is_open_call && rest.starts_with([',', ')'])
            || rest == ","
            || value.text.contains(['_', '.'])
                && [" or ", " if ", " + ", " || ", " ?? "].iter().any(|it| rest.starts_with(it))
            || self.text[self.name.end..].starts_with("\":") && rest.starts_with([',', '}'])
            || rest == ";" && self.link != Link::Tight && self.link != Link::Space
            || ["let", "const", "var", "val", "mut", "pub"].contains(&previous)
            || ["self.", "this."].iter().any(|it| self.name.text.starts_with(it))
    }

    /// Whether only an indent, a list's mark or a line number stands before the name.
    fn starts_line(&self) -> bool {
        !self.lead.contains(char::is_alphabetic)
    }

    fn follows_login(&self) -> bool {
        let login = LOGIN.captures(before(self.text, self.name.start));
        login.is_some_and(|login| !login.get(1).is_some_and(|user| words::is_talk(user.as_str())))
    }
}
