//! Function words, and what they tell about the language of a few words.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use frostem::Algorithm;

use super::fold;

/// Languages whose function words are known, with their stemmers. English comes first.
const LANGUAGES: [(&str, Algorithm); 9] = [
    ("en", Algorithm::English),
    ("de", Algorithm::German),
    ("fr", Algorithm::French),
    ("es", Algorithm::Spanish),
    ("it", Algorithm::Italian),
    ("pt", Algorithm::Portuguese),
    ("nl", Algorithm::Dutch),
    ("sv", Algorithm::Swedish),
    ("ru", Algorithm::Russian),
];

/// Function words of one language that name something in English or in computing.
const AMBIGUOUS: &str = "ai ben bin c care ci col come con dan den die dig din door dos \
    era estado estados fur fus ha han hat hay hem hit io man mans meme men met mina mit mon mot \
    nun os par pour sea seas sin son soy sue tem ton tot van vi vid vila want war won";

/// Missing from the English list, though they carry no more than the words on it.
const ALSO_ENGLISH: &str = "also could would might must shall us";

/// Particles and pronouns of Chinese, Japanese and Korean.
const FUNCTION_CHARACTERS: &str = "的了吗呢吧啊呀么什哪我你您他她它们是在和与给这那些个也都就很曾过\
    のはをにがとでもたてすましかだ은는이가을를에의";

/// For each folded function word, a bit for each of [`LANGUAGES`] that has it.
static STOP_WORDS: LazyLock<HashMap<String, u16, RandomState>> = LazyLock::new(|| {
    let mut words: HashMap<_, _, _> =
        ALSO_ENGLISH.split(' ').map(|word| (word.into(), 1)).collect();
    for (index, (code, _)) in LANGUAGES.iter().enumerate() {
        for word in stop_words::lookup(code).unwrap_or_default() {
            *words.entry(fold(word)).or_default() |= 1 << index;
        }
    }
    for word in AMBIGUOUS.split(' ') {
        words.remove(word);
    }
    words
});

/// Whether a folded word is a function word in one of the main European or East Asian languages.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains_key(word) || !word.is_empty() && is_function_character(word)
}

pub(super) fn is_function_character(text: &str) -> bool {
    text.chars().all(|letter| !letter.is_ascii() && FUNCTION_CHARACTERS.contains(letter))
}

/// The languages that a few words may be in, going by their function words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tongue(u16);

impl Tongue {
    /// Keeps the languages with the most function words among these folded words: all, if none.
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let found: Vec<u16> =
            words.into_iter().filter_map(|w| STOP_WORDS.get(w).copied()).collect();
        let votes = |index: &usize| found.iter().filter(|bits| *bits >> index & 1 == 1).count();
        let most = (0..LANGUAGES.len()).map(|index| votes(&index)).max().unwrap_or(0);
        Self(
            (0..LANGUAGES.len()).filter(|index| votes(index) == most).map(|index| 1 << index).sum(),
        )
    }

    /// Whether both may be the same language.
    pub fn may_be(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the words may be in a language that writes compounds as one word.
    pub fn joins_words(self) -> bool {
        self.stemmers()
            .any(|it| matches!(it, Algorithm::German | Algorithm::Dutch | Algorithm::Swedish))
    }

    pub(crate) fn may_be_french(self) -> bool {
        self.stemmers().any(|it| it == Algorithm::French)
    }

    /// Whether no other language has more function words among them than English.
    pub fn may_be_english(self) -> bool {
        self.stemmers().any(|it| matches!(it, Algorithm::English))
    }

    pub(super) fn stemmers(self) -> impl Iterator<Item = Algorithm> {
        let possible =
            move |(index, (_, algorithm))| (self.0 >> index & 1 == 1).then_some(algorithm);
        LANGUAGES.into_iter().enumerate().filter_map(possible)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_its_list() {
        assert!(LANGUAGES.iter().all(|(code, _)| stop_words::lookup(code).is_some()));
    }

    #[test]
    fn a_foreign_function_word_that_names_something_is_content() {
        assert!(["the", "und", "avec", "的"].into_iter().all(is_stop_word));
        assert!(!["war", "ci", "bin", "c", ""].into_iter().any(is_stop_word));
    }

    #[test]
    fn function_words_tell_the_language() {
        assert!(!Tongue::of(["what", "was", "the", "rate"]).joins_words());
        assert!(Tongue::of(["was", "ist", "steuer"]).joins_words());
        assert!(Tongue::of(["steuer"]).joins_words());
    }
}
