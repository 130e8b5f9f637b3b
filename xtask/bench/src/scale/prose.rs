//! Text with the statistics of real writing: a few very common words, a long tail of rare ones,
//! and words that gather in one chat. It means nothing, so it can measure speed but not quality.

use anyhow::{Context, Result};
use clew_retrieval::ModelSource;
use fastrand::Rng;

/// Words beyond the real ones: names, jargon and slips.
const INVENTED_WORDS: usize = 150_000;
const SUBJECT_WORDS: usize = 12;
const LATIN_SOUNDS: (&str, &str) = ("bcdfghklmnprstvz", "aeiou");

pub struct Language {
    /// The commonest first.
    words: Vec<String>,
    space: &'static str,
    stop: &'static str,
}

/// The words that one chat keeps returning to.
pub struct Subject<'a> {
    pub language: &'a Language,
    words: Vec<&'a str>,
}

impl Language {
    /// From the default model's vocabulary, which lists English words by frequency.
    pub fn english(random: &mut Rng) -> Result<Self> {
        let path = ModelSource::default().download(|_| {})?.folder().join("tokenizer.json");
        let tokenizer: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
        let tokens = tokenizer["model"]["vocab"].as_object().context("no vocabulary")?.keys();
        let is_word =
            |token: &&String| token.len() > 1 && token.bytes().all(|it| it.is_ascii_lowercase());
        let known: Vec<_> = tokens.filter(is_word).map(String::as_str).collect();
        Ok(Self::spaced(&known.join(" "), LATIN_SOUNDS, random))
    }

    pub fn german(random: &mut Rng) -> Self {
        let common = "der die und in den von zu das mit sich auf für ist nicht ein ich auch wir";
        Self::spaced(common, ("bdfghklmnrstwzß", "aeiouäöü"), random)
    }

    pub fn russian(random: &mut Rng) -> Self {
        let common = "и в не на я что с он как это по но мы из за";
        Self::spaced(common, ("бвгдзклмнпрстчш", "аеиоуыя"), random)
    }

    pub fn chinese(random: &mut Rng) -> Self {
        let characters: Vec<char> = ('一'..='鿿').step_by(6).collect();
        let word = |_| (0..random.usize(1..=3)).map(|_| *by_rank(&characters, random)).collect();
        let common = "的 了 是 我 在 不 有 这".split(' ').map(str::to_owned);
        Self {
            words: common.chain((0..INVENTED_WORDS / 5).map(word)).collect(),
            space: "",
            stop: "。",
        }
    }

    fn spaced(common: &str, (consonants, vowels): (&str, &str), random: &mut Rng) -> Self {
        let sounds: [Vec<char>; 2] = [consonants.chars().collect(), vowels.chars().collect()];
        let word = |_| {
            let letters = sounds.iter().cycle().take(random.usize(4..=10));
            letters.map(|sounds| sounds[random.usize(..sounds.len())]).collect()
        };
        let words = common.split(' ').map(str::to_owned).chain((0..INVENTED_WORDS).map(word));
        Self { words: words.collect(), space: " ", stop: ". " }
    }

    pub fn subject(&self, random: &mut Rng) -> Subject<'_> {
        let telling = &self.words[200..self.words.len().min(20_000)];
        let words = (0..SUBJECT_WORDS).map(|_| telling[random.usize(..telling.len())].as_str());
        Subject { language: self, words: words.collect() }
    }
}

impl Subject<'_> {
    pub fn word(&self, random: &mut Rng) -> &str {
        match random.u8(..100) {
            ..12 => by_rank::<&str>(&self.words, random),
            _ => by_rank(&self.language.words, random).as_str(),
        }
    }

    pub fn words(&self, count: usize, joint: &str, random: &mut Rng) -> String {
        (0..count).map(|_| self.word(random)).collect::<Vec<_>>().join(joint)
    }

    /// Sentences of about this many bytes in all.
    pub fn text(&self, bytes: usize, random: &mut Rng) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            text += &self.words(random.usize(5..20), self.language.space, random);
            text += if random.u8(..6) == 0 { "\n\n" } else { self.language.stop };
        }
        text
    }
}

/// Zipf's law: the chance of an item falls in proportion to its rank.
fn by_rank<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    let rank = (items.len() as f64 + 1.0).powf(random.f64()) as usize;
    &items[rank.clamp(1, items.len()) - 1]
}

/// A size around `usual`, with the long tail that messages have.
pub fn size_around(usual: usize, random: &mut Rng) -> usize {
    let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    (usual as f64 * normal.exp()).ceil() as usize
}
