//! Other forms of a word in languages whose stems are not indexed.
//!
//! A short message does not show its language, so the index cannot pick a stemmer for it. A query
//! looks instead through the indexed words that begin like its own, and keeps those of one stem.

use frostem::{Algorithm, Stemmer};

use super::Tongue;
use crate::language::Script;

/// Shorter stems relate too many words by chance.
const SHORTEST_STEM: usize = 4;

/// A Hebrew or Arabic root has three letters.
const SHORTEST_ROOT: usize = 3;

/// The articles, conjunctions and prepositions that are written onto a word, and its plural endings.
const HEBREW_AFFIXES: [&str; 2] = ["ה ו ב כ ל מ ש וה וב ול שה שב של מה כש", "ים ות"];
const ARABIC_AFFIXES: [&str; 2] = ["ال و ف ب ل ك وال بال كال لل", "ها هاي"];

/// Recognises the inflections of one folded word.
pub struct Forms {
    stems: Vec<(Stemmer, String)>,
}

impl Forms {
    pub fn of(word: &str, tongue: Tongue) -> Self {
        let is_latin = word.bytes().all(|byte| byte.is_ascii_lowercase());
        let stems = tongue
            .stemmers()
            .filter(|it| is_latin && !matches!(it, Algorithm::English | Algorithm::Russian))
            .map(Stemmer::new)
            .map(|stemmer| (stemmer, root(stemmer, word)))
            .filter(|(_, stem)| stem.len() >= SHORTEST_STEM && word.starts_with(stem));
        Self { stems: stems.collect() }
    }

    /// What all the forms begin with; `None` if the word has none.
    pub fn prefix(&self) -> Option<&str> {
        self.stems.iter().map(|(_, stem)| stem.as_str()).min_by_key(|stem| stem.len())
    }

    pub fn includes(&self, word: &str) -> bool {
        self.stems
            .iter()
            .any(|(stemmer, stem)| word.starts_with(stem) && root(*stemmer, word) == *stem)
    }
}

/// A folded Hebrew, Arabic or Persian word with each affix, and without its own. Most of these
/// forms are no words, so ask an index which ones occur.
pub fn affixed_forms(word: &str) -> Vec<String> {
    let [prefixes, suffixes] = match word.chars().next().and_then(Script::of) {
        Some(Script::Hebrew) => HEBREW_AFFIXES,
        Some(Script::Arabic) => ARABIC_AFFIXES,
        _ => return Vec::new(),
    }
    .map(|affixes| affixes.split(' ').chain([""]));
    let unprefixed = prefixes.clone().filter_map(|prefix| word.strip_prefix(prefix));
    let roots = unprefixed.flat_map(|rest| suffixes.clone().filter_map(|it| rest.strip_suffix(it)));
    let mut forms = Vec::new();
    for root in roots.filter(|root| root.chars().count() >= SHORTEST_ROOT) {
        for prefix in prefixes.clone() {
            forms.extend(suffixes.clone().map(|suffix| [prefix, root, suffix].concat()));
        }
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

/// Stemmers expect accents. Without them they can leave the vowel of an ending behind.
fn root(stemmer: Stemmer, word: &str) -> String {
    stemmer.stem(word).trim_end_matches(['a', 'e', 'i', 'o']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms::fold;

    #[test]
    fn inflections_are_related_in_the_main_european_languages() {
        for (asked, written) in [
            ("Rechnung", "Rechnungen"),
            ("Häuser", "Haus"),
            ("réparer", "réparées"),
            ("configurar", "configuramos"),
            ("prenotazione", "prenotazioni"),
            ("pagamento", "pagamentos"),
            ("fietsen", "fiets"),
        ] {
            let forms = Forms::of(&fold(asked), Tongue::of([]));
            assert!(forms.includes(&fold(written)), "{asked} and {written}");
            assert!(fold(written).starts_with(forms.prefix().unwrap()));
        }
    }

    #[test]
    fn an_english_question_gets_no_foreign_forms() {
        assert_eq!(Forms::of("parties", Tongue::of(["which", "parties"])).prefix(), None);
    }
}
