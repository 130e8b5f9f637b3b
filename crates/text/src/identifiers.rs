//! Paths, hashes, versions and other tokens that must stay whole.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Url,
    Email,
    Uuid,
    /// `10.0.0.7`, `localhost:8080`, `example.com`
    Address,
    Version,
    /// `#4711`, `OPS-12`
    Ticket,
    /// `E0502`, `ENOENT`, `KeyError`
    ErrorCode,
    /// `--no-verify`
    Flag,
    /// A path, or a file name with its extension.
    Path,
    Hash,
    /// `snake_case`, `camelCase`, `a::b`, `os.path.join`, `C++`
    Symbol,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes.
    pub range: Range<usize>,
}

/// Longer tokens are data, such as base64.
const MAX_BYTES: usize = 300;

/// A token has the kind of the first shape that covers all of it.
const SHAPES: [(Kind, &str); 14] = [
    (Kind::Url, r"[a-z][a-z0-9+]*://.+"),
    (Kind::Email, r"[[:word:].+-]+@[[:word:]-]+(\.[[:word:]-]+)*\.[a-z]{2,}"),
    (Kind::Uuid, r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"),
    (Kind::Address, r"([0-9]{1,3}\.){3}[0-9]{1,3}([:/][0-9]+)?|localhost:[0-9]+"),
    (Kind::Address, r"([a-z0-9-]+\.)+(com|org|net|io|dev|ai|edu|gov|local|internal)(:[0-9]+)?"),
    (Kind::Version, r"(v[0-9]+|[0-9]+\.[0-9]+)(\.[0-9]+)+([-+.]?[a-z][[:alnum:].]*)?"),
    (Kind::Ticket, r"([[:word:]./-]+)?#[0-9]+|[A-Z]{2,}(-[0-9]+)+"),
    (Kind::ErrorCode, r"[A-Z]{1,4}[0-9]{3,5}|[A-Z][[:alpha:]]+(Error|Exception)|ERR_[A-Z_]+"),
    (Kind::ErrorCode, r"E(NO(ENT|SPC|MEM|TDIR)|ACCES|PERM|EXIST|PIPE|TIMEDOUT|(CONN|ADDR)[A-Z]+)"),
    (Kind::Flag, r"--[a-z][[:word:]-]+"),
    (Kind::Path, r"(~?/|\.\.?[/\\]|[A-Za-z]:\\)[^/].*|\.[a-z][[:word:]./-]{2,}|.*[_.a-z].*/.+/"),
    (Kind::Path, r"(.*[/\\][^/\\]+|[^.]*[^.0-9][^.]+(\.[^.]+)*)\.[a-z][a-z0-9]{0,4}(:[0-9]+)*"),
    (Kind::Hash, r"[0-9a-f]{7,64}"),
    (
        Kind::Symbol,
        r"(?x) [[:alpha:]_][[:word:]]+ ((::|\.) [[:alpha:]_][[:word:]]+)+
        | _*[[:alpha:]][[:alnum:]]* (_+[[:alnum:]]*)+
        | [[:alpha:]]*[a-z][A-Z][[:alnum:]]+
        | [A-Z](\+\+|\#)",
    ),
];

static KINDS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(SHAPES.map(|(_, shape)| format!("^(?:{shape})$"))).expect("the shapes are valid")
});

/// Text in scripts without spaces ends a token, since an identifier may touch it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(
        r#"[a-z][a-z0-9+]*://[!-~&&[^"'<>`)\]]]+|[[:word:]\u{c0}-\u{52f}~./\\:@#+-]{2,}"#,
    )
});

/// The identifiers in `text`, in order, repeats included.
pub fn find(text: &str) -> Vec<Identifier<'_>> {
    let identifiers = TOKEN.find_iter(text).filter_map(|token| {
        let text = token.as_str().trim_end_matches(['.', ',', ':', ';', '!', '?', '-', '\\']);
        let range = token.start()..token.start() + text.len();
        Some(Identifier { kind: kind_of(text)?, text, range })
    });
    identifiers.collect()
}

fn kind_of(token: &str) -> Option<Kind> {
    let is_plain_word = token.chars().skip(1).all(char::is_lowercase);
    if is_plain_word && token.starts_with(char::is_alphabetic) || token.len() > MAX_BYTES {
        return None;
    }
    let has_letter = token.contains(char::is_alphabetic);
    KINDS
        .matches(token)
        .into_iter()
        .map(|index| SHAPES[index].0)
        // A long number is no hash, and a date or a fraction no path.
        .find(|kind| has_letter || !matches!(kind, Kind::Hash | Kind::Path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_found_whole() {
        let cases = [
            (Kind::Url, "https://example.com/a?b=1&c=2"),
            (Kind::Email, "ops@example.com"),
            (Kind::Uuid, "123e4567-e89b-12d3-a456-426614174000"),
            (Kind::Address, "10.0.0.7:8080"),
            (Kind::Address, "api.example.com"),
            (Kind::Version, "v1.2"),
            (Kind::Version, "0.19.0-rc1"),
            (Kind::Ticket, "#4711"),
            (Kind::ErrorCode, "E0502"),
            (Kind::ErrorCode, "KeyError"),
            (Kind::Flag, "--no-verify"),
            (Kind::Path, "src/foo_bar.rs:12"),
            (Kind::Path, "~/.quux/config.toml"),
            (Kind::Path, r"C:\Users\müller"),
            (Kind::Path, "README.md"),
            (Kind::Path, ".env"),
            (Kind::Hash, "e1f919f"),
            (Kind::Symbol, "max_display_width"),
            (Kind::Symbol, "useEffect"),
            (Kind::Symbol, "std::mem::take"),
            (Kind::Symbol, "C++"),
        ];
        for (kind, token) in cases {
            for text in [format!("see ({token})."), format!("修改{token}服务")] {
                let found: Vec<_> =
                    find(&text).into_iter().map(|found| (found.kind, &text[found.range])).collect();
                assert_eq!(found, [(kind, token)]);
            }
        }
    }

    #[test]
    fn prose_holds_none() {
        let prose = "Well, e.g. a well-known and/or defaced sign at 12:30... It's 3.5 or 1000000, \
                     i.e. OK on 1/2/2024.";
        assert_eq!(find(prose), []);
    }
}
