//! The value that a name is given in a sentence: "my password for the router is …".

use std::ops::Range;

use super::names::{self, Kind, Name};
use super::value::{Strength, Value};
use super::words::{self, ANY, CODE, Language, List};
use super::{MASK, after, line_before};

/// How many words may stand between a name and its value.
const MAX_WORDS: usize = 9;

/// Signs that stand for "is".
const SIGNS: [&str; 9] = [":", "：", "=", "-", "–", "—", "->", "=>", "→"];

/// Among a language's words for "is", says that it can do without one.
const NO_VERB: &str = "∅";

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Sign,
    Is,
    To,
}

pub(super) fn value_of(text: &str, name: &Name) -> Option<Range<usize>> {
    let sentence = Sentence { text, name };
    sentence.linked().or_else(|| sentence.adjacent()).or_else(|| sentence.preceding())
}

struct Sentence<'a> {
    text: &'a str,
    name: &'a Name<'a>,
}

impl Sentence<'_> {
    /// "password for the router is X", "Passwort vom NAS: X", "set the password to X".
    fn linked(&self) -> Option<Range<usize>> {
        let mut at = self.name_end();
        let mut between: Vec<&str> = Vec::new();
        while between.len() < MAX_WORDS {
            let (word, end) = next_word(self.text, at)?;
            if let Some(link) = self.link(word) {
                let start = self.past_fillers(end);
                let secret = self.secret_at(start, self.needs(link, word, &between)?);
                // "to the router is X", "was changed to X"
                let goes_on = link == Link::To
                    || next_word(self.text, start).is_some_and(|(next, _)| ANY.set.has(next));
                if secret.is_some() || !goes_on {
                    return secret;
                }
            } else if between.len() > 1
                && self.is_own(|it| &it.is, NO_VERB)
                && let Some(secret) = self.secret_at(end - word.len(), Strength::Mixed)
                && next_word(self.text, secret.end).is_none()
            {
                return Some(secret);
            } else if self.changes_subject(word, &between) {
                return None;
            }
            between.push(word);
            at = end;
        }
        None
    }

    fn link(&self, word: &str) -> Option<Link> {
        // "on" is a verb in Finnish alone, but 是 is one after any name.
        let is_loan = !word.is_ascii() || self.name.kind != Kind::Password;
        if SIGNS.contains(&word) {
            Some(Link::Sign)
        } else if self.is_own(|it| &it.is, word) || is_loan && ANY.is.has(word) {
            Some(Link::Is)
        } else {
            self.is_own(|it| &it.to, word).then_some(Link::To)
        }
    }

    /// How much a value must look like a secret, going by the words that lead up to it.
    fn needs(&self, link: Link, word: &str, between: &[&str]) -> Option<Strength> {
        let is_assignment = between.is_empty() && [":", "：", "="].contains(&word);
        // "Wrong password for user: bob" gives a user.
        let is_login =
            link == Link::Sign && matches!(between, [_, "user" | "username" | "account" | "host"]);
        if is_assignment || is_login {
            return None;
        }
        let only_links =
            |word: &str, it: &Language| it.set.has(word) || it.is.has(word) || it.filler.has(word);
        let is_direct =
            between.iter().all(|word| self.name.languages.iter().any(|it| only_links(word, it)));
        let names_owner = between.first().is_some_and(|word| ANY.of.has(word))
            || matches!(between, [owner] if CODE.pass_owner.has(owner));
        let is_sure =
            (is_direct || names_owner) && (link != Link::To || self.is_being_set(between));
        let is_credential = self.name.needs == Strength::Plain;
        match self.name.kind {
            Kind::Password if is_sure => Some(Strength::Plain),
            Kind::Password => Some(Strength::Mixed),
            _ if is_sure && (is_credential || link == Link::Is && is_direct) => {
                Some(Strength::Mixed)
            }
            _ => (is_sure || is_credential).then_some(Strength::Random),
        }
    }

    /// Whether what follows this word is no longer said of the name.
    fn changes_subject(&self, word: &str, between: &[&str]) -> bool {
        word.ends_with(['.', '!', '?', ';', ',', '。', '，'])
            || !word.contains(char::is_alphanumeric)
            || word.contains(MASK)
            || between.is_empty() && CODE.attribute.has(word) && !ANY.set.has(word)
            || self.is_own(|it| &it.and, word) && !ANY.of.has(word)
            || names::is_mentioned_in(word)
    }

    /// "log in with password X".
    fn adjacent(&self) -> Option<Range<usize>> {
        let needs = match self.name.kind {
            Kind::Password | Kind::Pin => Strength::Mixed,
            Kind::Pass if self.name.needs == Strength::Plain => Strength::Mixed,
            Kind::Token => Strength::Random,
            _ if self.name.needs == Strength::Plain => Strength::Random,
            _ => return None,
        };
        let end = self.name_end();
        let rest = after(self.text, end);
        let gap = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        if gap == 0 && !self.name.text.ends_with(words::is_unspaced) {
            return None;
        }
        let is_string = self.name.kind == Kind::Password && rest[gap..].starts_with(['\'', '"']);
        self.secret_at(end + gap, if is_string { Strength::Plain } else { needs })
    }

    /// "X is my password", "use X as the password".
    fn preceding(&self) -> Option<Range<usize>> {
        let ends_clause = next_word(self.text, self.name.end).is_none_or(|(next, _)| {
            next.starts_with(['.', ',', '!']) || ANY.of.has(next) || ANY.and.has(next)
        });
        if self.name.kind != Kind::Password || !ends_clause {
            return None;
        }
        let line = line_before(self.text, self.name.start);
        let (rest, _) = line.rmatch_indices(' ').take(4).map(|(at, _)| line.split_at(at)).find(
            |(_, link)| {
                link.split(' ').nth(1).is_some_and(|it| it == "as" || self.is_own(|it| &it.is, it))
            },
        )?;
        let word = rest.rsplit(' ').next()?;
        let secret = self
            .secret_at(self.name.start - line.len() + rest.len() - word.len(), Strength::Mixed)?;
        (secret.end <= self.name.start).then_some(secret)
    }

    fn secret_at(&self, at: usize, needs: Strength) -> Option<Range<usize>> {
        let value = Value::read(self.text, at)?;
        let (text, strength) = (value.text, value.strength());
        // The next word may be an assignment of its own.
        let is_field = !value.is_quoted
            && !value.is_noise()
            && (text.trim_end_matches('=').contains('=') || value.following().starts_with(':'));
        if strength < needs.max(self.name.needs) || is_field || value.is_expression() {
            return None;
        }
        let is_secret = match strength {
            _ if self.name.kind == Kind::Pin => value.is_number() && strength == Strength::Mixed,
            Strength::Random => true,
            Strength::Mixed => !value.is_number() || value.ends_clause(self.name) || text.len() > 4,
            Strength::Plain if value.is_quoted => {
                !words::is_talk(text)
                    && (text.contains('-') || !names::is_mentioned_in(text))
                    && !text.split(' ').any(words::is_function_word)
            }
            Strength::Plain => {
                // "stored inside vaults" has a state's ending, unlike "correct horse staple".
                let has_ending = self.is_state(text) && !words::is_talk(text);
                if !has_ending && let Some(phrase) = value.passphrase() {
                    return Some(phrase);
                }
                let word = text.trim_end_matches('!');
                let last = word.rsplit('-').next().unwrap_or(word);
                word.contains(char::is_alphabetic)
                    && value.ends_clause(self.name)
                    && !words::is_talk(word)
                    && (word.matches('-').count() > 1 || !self.is_state(last))
                    && !(word.contains(['_', '.']) && names::is_mentioned_in(word))
                    && !word.contains(['\'', '’', '/'])
            }
        };
        is_secret.then(|| value.range())
    }

    /// The name's end, past the marks that set it off.
    fn name_end(&self) -> usize {
        let rest = after(self.text, self.name.end);
        self.name.end + rest.len() - rest.trim_start_matches(['*', '`']).len()
    }

    /// The start of the value, past "now" in "is now", a sign or a line break.
    fn past_fillers(&self, mut at: usize) -> usize {
        for _ in 0..3 {
            match next_word(self.text, at) {
                Some((word, end)) if SIGNS.contains(&word) || ANY.filler.has(word) => at = end,
                _ => break,
            }
        }
        let rest = after(self.text, at);
        let start = at + rest.len() - rest.trim_start().len();
        let is_below = self.text[at..start].contains('\n');
        let is_alone = || Value::read(self.text, start).is_some_and(|value| value.ends_line());
        if !is_below || self.text[..at].ends_with([':', '：']) && is_alone() { start } else { at }
    }

    fn is_being_set(&self, between: &[&str]) -> bool {
        let earlier = line_before(self.text, self.name.start).split_whitespace().rev().take(4);
        earlier.chain(between.iter().copied()).any(|word| ANY.set.has(word))
    }

    fn is_state(&self, word: &str) -> bool {
        self.is_own(|it| &it.state, word)
    }

    /// Whether the word is on that list in a language that the name may be in.
    fn is_own(&self, list: impl Fn(&Language) -> &List, word: &str) -> bool {
        self.name.languages.iter().any(|language| list(language).has(word))
    }
}

/// The next word or colon on the line, and its end. A run of Chinese characters is one word.
fn next_word(text: &str, at: usize) -> Option<(&str, usize)> {
    let near = after(text, at);
    let rest = near.trim_start_matches([' ', '\u{a0}']);
    let first = rest.chars().next().filter(|c| !c.is_whitespace())?;
    let is_end = |&(at, c): &(usize, char)| {
        c.is_whitespace()
            || c == '：'
            || c == ':'
                && !rest[at + 1..].starts_with(|c: char| {
                    c.is_ascii_punctuation() || c.is_ascii_digit() && first.is_ascii()
                })
            || words::is_unspaced(c) != words::is_unspaced(first)
            || "「『“".contains(c)
    };
    let length = match first {
        ':' | '：' => first.len_utf8(),
        _ => rest.char_indices().skip(1).find(is_end).map_or(rest.len(), |(at, _)| at),
    };
    Some((&rest[..length], at + near.len() - rest.len() + length))
}
