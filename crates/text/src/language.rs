//! The script and language of a text.

pub use whatlang::Lang as Language;

/// Enough to tell a language; reading more only costs time.
const SAMPLE_BYTES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Script {
    Latin,
    Greek,
    Cyrillic,
    Hebrew,
    Arabic,
    /// Devanagari and its relatives, up to Sinhala.
    Indic,
    /// Thai, Lao, Burmese and Khmer.
    SoutheastAsian,
    Han,
    Kana,
    Hangul,
    Other,
}

impl Script {
    /// The script of a letter; `None` for any other character.
    pub fn of(letter: char) -> Option<Self> {
        letter.is_alphabetic().then_some(match u32::from(letter) {
            0..=0x2ff | 0x1e00..=0x1eff | 0xfb00..=0xfb06 | 0xff21..=0xff5a => Self::Latin,
            0x370..=0x3ff | 0x1f00..=0x1fff => Self::Greek,
            0x400..=0x52f => Self::Cyrillic,
            0x590..=0x5ff => Self::Hebrew,
            0x600..=0x6ff | 0x750..=0x77f | 0xfb50..=0xfdff | 0xfe70..=0xfefc => Self::Arabic,
            0x900..=0xdff => Self::Indic,
            0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff => Self::SoutheastAsian,
            0x3005..=0x3007 | 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x323af => Self::Han,
            0x3040..=0x30ff | 0x31f0..=0x31ff | 0xff66..=0xff9f => Self::Kana,
            0x1100..=0x11ff | 0x3130..=0x318f | 0xac00..=0xd7ff => Self::Hangul,
            _ => Self::Other,
        })
    }

    /// Whether words follow each other without spaces.
    pub fn is_unspaced(self) -> bool {
        matches!(self, Self::Han | Self::Kana | Self::SoutheastAsian)
    }

    /// About how many Latin letters it takes to say what one letter of this script says.
    fn density(self) -> usize {
        match self {
            Self::Han => 4,
            Self::Kana | Self::Hangul => 2,
            _ => 1,
        }
    }
}

/// The scripts of `text` with their shares of what it says, largest first.
pub fn scripts(text: &str) -> Vec<(Script, f32)> {
    let mut weights: Vec<(Script, usize)> = Vec::new();
    for script in text.chars().filter_map(Script::of) {
        match weights.iter_mut().find(|(known, _)| *known == script) {
            Some((_, weight)) => *weight += script.density(),
            None => weights.push((script, script.density())),
        }
    }
    weights.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
    let total: usize = weights.iter().map(|(_, weight)| weight).sum();
    weights.into_iter().map(|(script, weight)| (script, weight as f32 / total as f32)).collect()
}

/// The script that says most of `text`, if it has letters.
pub fn script(text: &str) -> Option<Script> {
    scripts(text).first().map(|&(script, _)| script)
}

/// The language of `text`, if it is long and plain enough to be sure.
pub fn language(text: &str) -> Option<Language> {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    // Commands and product names are Latin in every language.
    let prose = if script(sample)? == Script::Latin {
        sample.to_owned()
    } else {
        sample.replace(|c| Script::of(c) == Some(Script::Latin), "")
    };
    whatlang::detect(&prose).filter(whatlang::Info::is_reliable).map(|info| info.lang())
}

/// Whether a few words plainly read more like `one` language than like the `other`.
pub fn reads_as(words: &str, one: Language, other: Language) -> bool {
    // A few words are never reliable. Below this, loan words are enough to tip the scale.
    const LEAST_CONFIDENCE: f64 = 0.6;
    let detected = whatlang::Detector::with_allowlist(vec![one, other]).detect(words);
    one != other
        && detected.is_some_and(|info| info.lang() == one && info.confidence() > LEAST_CONFIDENCE)
}

/// A language that `text` names, in English or in that language itself.
pub fn named_in(text: &str) -> Option<Language> {
    let text = text.to_lowercase();
    let has = |name: &str| {
        let name = name.to_lowercase();
        text.split(|c: char| !c.is_alphabetic()).any(|word| word == name)
            || !name.is_ascii() && text.contains(&name)
    };
    let named = Language::all().iter().copied().find(|it| has(it.eng_name()) || has(it.name()));
    named.or_else(|| (has("chinese") || has("中文")).then_some(Language::Cmn))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn product_names_do_not_hide_the_script_or_language() {
        assert_eq!(script("修改 nginx config 的超时设置"), Some(Script::Han));
        assert_eq!(language("修改 nginx config 的超时设置"), Some(Language::Cmn));
        assert_eq!(script("почини сборку в docker"), Some(Script::Cyrillic));
        assert_eq!(script("12:30 :-)"), None);
    }

    #[test]
    fn a_language_is_known_by_either_name() {
        assert_eq!(named_in("Always use english."), Some(Language::Eng));
        assert_eq!(named_in("auf Deutsch"), Some(Language::Deu));
        assert_eq!(named_in("标题用中文"), Some(Language::Cmn));
        assert_eq!(named_in("Prefix every title with [Project]"), None);
    }

    #[test]
    fn a_language_is_named_only_when_sure() {
        let german = "Kannst du mir bitte erklären, warum die Sicherung seit gestern nicht mehr \
                      läuft und was ich dagegen machen soll?";
        assert_eq!(language(german), Some(Language::Deu));
        assert_eq!(language("redis leak"), None);
    }
}
