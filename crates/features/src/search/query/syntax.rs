//! Quoted phrases, `OR`, `AND`, `NOT` and `prefix*`. Whatever is not one of them is plain words.

use clew_text::terms::{Kind, fold, is_stop_word, terms};

const QUOTES: [(char, char); 5] = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」')];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    /// Text without a space in it.
    Word(String),
    Phrase(String),
    Prefix(String),
}

impl Atom {
    fn text(&self) -> &str {
        let (Self::Word(text) | Self::Phrase(text) | Self::Prefix(text)) = self;
        text
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Syntax {
    /// What a chat is ranked by.
    pub wanted: Vec<Atom>,
    /// A chat must hold one atom of each of these.
    pub required: Vec<Vec<Atom>>,
    pub excluded: Vec<Atom>,
    pub has_operators: bool,
}

#[derive(PartialEq, Eq)]
enum Token {
    Atom(Atom),
    And,
    Or,
    Not,
    Open,
    Close,
}

/// Atoms joined by `OR`.
#[derive(Default)]
struct Choice {
    atoms: Vec<Atom>,
    beside_and: bool,
}

impl Syntax {
    pub fn parse(query: &str) -> Self {
        let tokens = tokens(query);
        let is_plain = |token: &Token| {
            matches!(token, Token::Atom(Atom::Word(_)) | Token::Open | Token::Close)
        };
        let mut syntax = Self { has_operators: !tokens.iter().all(is_plain), ..Self::default() };
        let mut choices: Vec<Choice> = Vec::new();
        let mut joiner = None;
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                Token::Not => {
                    let count =
                        if tokens.next_if_eq(&Token::Open).is_some() { usize::MAX } else { 1 };
                    let operands = tokens.by_ref().take(count).take_while(|it| *it != Token::Close);
                    syntax.excluded.extend(operands.filter_map(|operand| match operand {
                        Token::Atom(atom) => Some(atom),
                        _ => None,
                    }));
                    joiner = None;
                }
                Token::And | Token::Or => joiner = Some(token),
                Token::Open | Token::Close => {}
                Token::Atom(atom) => {
                    syntax.wanted.push(atom.clone());
                    match (joiner.take(), choices.last_mut()) {
                        (Some(Token::Or), Some(last)) => last.atoms.push(atom),
                        (Some(Token::And), Some(last)) => {
                            last.beside_and = true;
                            choices.push(Choice { atoms: vec![atom], beside_and: true });
                        }
                        _ => choices.push(Choice { atoms: vec![atom], beside_and: false }),
                    }
                }
            }
        }
        let binds = |choice: &Choice| {
            choice.beside_and || choice.atoms.iter().all(|atom| matches!(atom, Atom::Phrase(_)))
        };
        syntax.required = choices.into_iter().filter(binds).map(|choice| choice.atoms).collect();
        syntax
    }

    /// The wanted text without its operators and prefixes.
    pub fn whole_words(&self) -> String {
        let whole = self.wanted.iter().filter(|atom| !matches!(atom, Atom::Prefix(_)));
        whole.map(Atom::text).collect::<Vec<_>>().join(" ")
    }
}

fn tokens(query: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        let (token, after) = quoted(rest).unwrap_or_else(|| unquoted(rest, tokens.last()));
        if !matches!(&token, Token::Atom(atom) if atom.text().trim().is_empty()) {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

fn quoted(text: &str) -> Option<(Token, &str)> {
    let (inside, after) =
        QUOTES.iter().find_map(|(open, close)| text.strip_prefix(*open)?.split_once(*close))?;
    Some((Token::Atom(Atom::Phrase(inside.into())), after))
}

fn unquoted<'a>(text: &'a str, previous: Option<&Token>) -> (Token, &'a str) {
    let ends_word = |sign: char| sign.is_whitespace() || "()“„«「".contains(sign);
    let first = text.chars().next().map_or(0, char::len_utf8);
    let length = if text.starts_with(['(', ')']) {
        first
    } else {
        text[first..].find(ends_word).map_or(text.len(), |at| first + at)
    };
    let (word, after) = text.split_at(length);
    // In "why is it NOT working" the word is stressed, not an operator.
    let in_a_sentence =
        matches!(previous, Some(Token::Atom(Atom::Word(it))) if is_stop_word(&fold(it)));
    let token = match word {
        "(" => Token::Open,
        ")" => Token::Close,
        "AND" => Token::And,
        "OR" => Token::Or,
        "NOT" if !in_a_sentence => Token::Not,
        _ => Token::Atom(match word.strip_suffix('*') {
            Some(start) if is_prefix(start) => Atom::Prefix(start.into()),
            _ => Atom::Word(word.into()),
        }),
    };
    (token, after)
}

/// Not the end of `*stressed*` text or of a glob such as `src/*`. In a script without spaces,
/// everything is found inside longer words anyway.
fn is_prefix(start: &str) -> bool {
    let is_unspaced = terms(start).iter().any(|term| term.kind == Kind::Character);
    start.ends_with(char::is_alphanumeric) && !start.starts_with('*') && !is_unspaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(atoms: &[Atom]) -> Vec<&str> {
        atoms.iter().map(Atom::text).collect()
    }

    #[test]
    fn phrases_and_words_beside_and_are_required() {
        let syntax = Syntax::parse(r#"fix "docker network" (redis OR valkey) AND leak*"#);

        let required: Vec<_> = syntax.required.iter().map(|choice| texts(choice)).collect();
        assert_eq!(required, [vec!["docker network"], vec!["redis", "valkey"], vec!["leak"]]);
        assert_eq!(syntax.whole_words(), "fix docker network redis valkey");
    }

    #[test]
    fn not_takes_one_atom_or_a_bracket() {
        let syntax = Syntax::parse("python NOT java NOT (go OR rust) tests");

        assert_eq!(texts(&syntax.excluded), ["java", "go", "rust"]);
        assert_eq!(syntax.whole_words(), "python tests");
    }

    #[test]
    fn a_stressed_not_and_an_open_quote_are_plain_words() {
        let syntax = Syntax::parse(r#"why is it NOT "working in src/*"#);

        assert!(!syntax.has_operators);
        assert_eq!(syntax.wanted.len(), 7);
    }
}
