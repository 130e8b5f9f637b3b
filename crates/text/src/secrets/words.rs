//! The word lists of `names.txt` and `languages.txt`.

use std::collections::HashSet;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::terms;

/// Declares a struct of lists. Each is read under its field's name, with a space for `_`.
macro_rules! lists {
    ($(#[$doc:meta])* $name:ident { $($field:ident),+ $(,)? }) => {
        $(#[$doc])*
        pub(super) struct $name {
            $(pub $field: List,)+
        }

        impl $name {
            fn read(source: &'static str) -> Self {
                Self { $($field: List::read(source, &stringify!($field).replace('_', " ")),)+ }
            }
        }
    };
}

lists! {
    /// Words of configuration and code. `names.txt` says what each list is for.
    Code {
        password, pass, pin, secret, token, key, pass_owner, key_purpose, other_sense, public, verb,
        variant, attribute, stock, technical, variable, ending, setter,
    }
}

lists! {
    /// The words of one language. `languages.txt` says what each list is for.
    Language { password, key, is, to, set, of, and, filler, state }
}

pub(super) static CODE: LazyLock<Code> = LazyLock::new(|| Code::read(include_str!("names.txt")));

const LANGUAGE_FILE: &str = include_str!("languages.txt");

/// English comes first.
pub(super) static LANGUAGES: LazyLock<Vec<Language>> =
    LazyLock::new(|| LANGUAGE_FILE.split("\n[").skip(1).map(Language::read).collect());

/// The words of all languages together.
pub(super) static ANY: LazyLock<Language> = LazyLock::new(|| Language::read(LANGUAGE_FILE));

/// Words in lower case. In a file, `*` stands for any start or end of a word, and `_` for a space.
#[derive(Default)]
pub(super) struct List {
    whole: HashSet<&'static str, RandomState>,
    starts: Vec<&'static str>,
    ends: Vec<&'static str>,
}

impl List {
    /// Gathers the words of all lines `name = word word …`.
    fn read(source: &'static str, name: &str) -> Self {
        let lines = source.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
        let mut list = Self::default();
        for word in lines.flat_map(str::split_ascii_whitespace) {
            match (word.strip_suffix('*'), word.strip_prefix('*')) {
                (Some(start), _) => list.starts.push(start),
                (_, Some(end)) => list.ends.push(end),
                _ => _ = list.whole.insert(word),
            }
        }
        list
    }

    pub fn has(&self, word: &str) -> bool {
        let lowercase;
        let word = if word.contains(char::is_uppercase) {
            lowercase = word.to_lowercase();
            &lowercase
        } else {
            word
        };
        self.whole.contains(word)
            || self.starts.iter().any(|start| word.starts_with(start))
            || self.ends.iter().any(|end| word.len() > end.len() + 1 && word.ends_with(end))
    }

    /// Whether the word is listed in full, and not just by its start or end.
    pub fn has_whole(&self, word: &str) -> bool {
        self.whole.contains(word.to_lowercase().as_str())
    }

    /// Each word or start of a word, and whether more letters may follow it.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let whole = self.whole.iter().map(|word| (*word, false));
        whole.chain(self.starts.iter().map(|start| (*start, true)))
    }
}

/// Whether a word belongs to a sentence about a secret: "the", "required", "bcrypt".
pub(super) fn is_talk(word: &str) -> bool {
    CODE.stock.has(word)
        || CODE.technical.has(word)
        || CODE.attribute.has(word)
        || ANY.state.has_whole(word)
        || is_function_word(word)
}

pub(super) fn is_function_word(word: &str) -> bool {
    terms::is_stop_word(&terms::fold(word))
}

/// The words and numbers of a name in any style: `dbHost`, `DB_HOST_2`, `APIKey`.
pub(super) fn split(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut letters = rest.char_indices().peekable();
        let (_, mut previous) = letters.next()?;
        let mut end = rest.len();
        while let Some((at, letter)) = letters.next() {
            let opens_word = letter.is_uppercase()
                && (previous.is_lowercase()
                    || letters.peek().is_some_and(|(_, next)| next.is_lowercase()));
            if opens_word
                || !letter.is_alphanumeric()
                || letter.is_numeric() != previous.is_numeric()
            {
                end = at;
                break;
            }
            previous = letter;
        }
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// Whether a character is of a script that runs its words together, or is a symbol beyond ASCII.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2000}'..) && c != '€'
}
