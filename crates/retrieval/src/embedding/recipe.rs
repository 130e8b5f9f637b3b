//! How a model wants to be used, from the files that its publisher ships beside it.

use std::io::ErrorKind;

use clew_text::decode::decode;
use clew_text::language::{Script, script};
use clew_text::terms::{Kind, Tongue, terms};
use serde_json::Value;

use super::encoder::readable_part;
use crate::model::{ARCHITECTURE, CARD, POOLING, PROMPTS};
use crate::{Error, ModelFiles, Result};

/// English vocabularies hold 30,000 to 50,000 tokens, multilingual ones 120,000 or more.
const MULTILINGUAL_VOCABULARY: usize = 100_000;
/// Families whose ONNX conversions often come without their pooling file.
const POOLED_BY_FIRST_TOKEN: [&str; 3] = ["bge", "arctic", "granite"];

#[derive(Debug, PartialEq)]
pub(super) struct Recipe {
    pub pooling: Pooling,
    pub query_prefix: String,
    pub passage_prefix: String,
    pub languages: Languages,
}

/// How the vectors of the tokens become one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pooling {
    Mean,
    First,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Languages {
    English,
    Many,
}

impl Recipe {
    pub fn read(files: &ModelFiles, vocabulary: usize) -> Result<Self> {
        let architecture = json(files, ARCHITECTURE)?;
        let name = files.name.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
        let origin = architecture["_name_or_path"].as_str().unwrap_or_default();
        let names = format!("{name} {origin}").to_lowercase();
        let is_a = |family| names.split(|c: char| !c.is_alphanumeric()).any(|word| word == family);

        let pooling = match json(files, POOLING)? {
            modes if modes["pooling_mode_cls_token"] == true => Pooling::First,
            modes if modes["pooling_mode_lasttoken"] == true => Pooling::Last,
            Value::Null if POOLED_BY_FIRST_TOKEN.into_iter().any(is_a) => Pooling::First,
            _ => Pooling::Mean,
        };
        let prompts = &json(files, PROMPTS)?["prompts"];
        let prefix = |keys: &[&str], in_e5| {
            let declared =
                keys.iter().find_map(|key| prompts[key].as_str().filter(|it| !it.is_empty()));
            declared.or(is_a("e5").then_some(in_e5)).unwrap_or_default().to_owned()
        };
        let multilingual = text(files, CARD)?
            .and_then(|card| names_other_languages(&card))
            .unwrap_or(vocabulary >= MULTILINGUAL_VOCABULARY);
        Ok(Self {
            pooling,
            query_prefix: prefix(&["query"], "query: "),
            passage_prefix: prefix(&["document", "passage"], "passage: "),
            languages: if multilingual { Languages::Many } else { Languages::English },
        })
    }

    /// All that bears on the vectors.
    pub fn signature(&self) -> String {
        format!("{}\n{}\n{}", self.pooling as u8, self.query_prefix, self.passage_prefix)
    }
}

impl Pooling {
    /// The result still has to be scaled to unit length, so a sum serves as the mean.
    pub fn apply(self, states: &[f32], width: usize) -> Vec<f32> {
        let tokens = states.chunks_exact(width);
        let (skipped, taken) = match self {
            Self::Mean => (0, tokens.len()),
            Self::First => (0, 1),
            Self::Last => (tokens.len().saturating_sub(1), 1),
        };
        let mut sum = vec![0.0; width];
        for token in tokens.skip(skipped).take(taken) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        sum
    }
}

impl Languages {
    pub fn cover(self, text: &str) -> bool {
        self == Self::Many || may_be_english(readable_part(text))
    }
}

fn may_be_english(text: &str) -> bool {
    if script(text).is_some_and(|script| script != Script::Latin) {
        return false;
    }
    let mut clues = terms(text);
    clues.retain(|term| term.kind == Kind::Word && term.stop);
    clues.dedup_by_key(|term| term.position);
    // One foreign function word proves nothing: "war" and "die" are English too.
    clues.len() < 2 || Tongue::of(clues.iter().map(|term| term.text.as_str())).may_be_english()
}

/// Whether a model card's `language` field goes beyond English; `None` if it has none.
fn names_other_languages(card: &str) -> Option<bool> {
    let (front_matter, _) = card.strip_prefix("---")?.split_once("\n---")?;
    let (_, field) = front_matter.split_once("\nlanguage:")?;
    let mut lines = field.lines();
    let inline = lines.next()?;
    let listed = lines.map_while(|line| line.trim_start().strip_prefix('-'));
    let codes = listed.chain([inline]).flat_map(|value| value.split(|c: char| !c.is_alphabetic()));
    let mut codes = codes.filter(|code| !code.is_empty()).map(str::to_lowercase).peekable();
    codes.peek()?;
    Some(codes.any(|code| !["en", "eng", "english"].contains(&code.as_str())))
}

fn text(files: &ModelFiles, name: &str) -> Result<Option<String>> {
    let path = files.folder.join(name);
    match std::fs::read(&path) {
        Ok(bytes) => Ok(Some(decode(&bytes))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::file(&path)(error)),
    }
}

fn json(files: &ModelFiles, name: &str) -> Result<Value> {
    text(files, name)?.map_or(Ok(Value::Null), |text| {
        serde_json::from_str(&text).map_err(|error| Error::model(&files.folder.join(name), error))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn recipe(name: &str, notes: &[(&str, &str)], vocabulary: usize) -> Recipe {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("1_Pooling")).unwrap();
        for (file, content) in notes {
            fs::write(folder.path().join(file), content).unwrap();
        }
        let (weights, tokenizer) = Default::default();
        let files =
            ModelFiles { name: name.into(), folder: folder.path().into(), weights, tokenizer };
        Recipe::read(&files, vocabulary).unwrap()
    }

    #[test]
    fn known_families_get_their_prefixes_and_pooling() {
        let e5 = recipe("/models/mine", &[(ARCHITECTURE, r#"{"_name_or_path": "x/e5-small"}"#)], 0);
        assert_eq!((&*e5.query_prefix, &*e5.passage_prefix), ("query: ", "passage: "));
        assert_eq!(recipe("Xenova/bge-small-en", &[], 0).pooling, Pooling::First);
        assert_eq!(recipe("/e5/minilm", &[], 0).signature(), "0\n\n");
    }

    #[test]
    fn what_the_publisher_declares_comes_first() {
        let notes = [
            (POOLING, "\u{feff}{\"pooling_mode_lasttoken\": true}\r\n"),
            (PROMPTS, r#"{"prompts": {"query": "Q: ", "document": "D: "}}"#),
        ];
        assert_eq!(recipe("a/bge-e5", &notes, 0).signature(), "2\nQ: \nD: ");
    }

    #[test]
    fn languages_come_from_the_card_or_else_the_vocabulary() {
        let languages = |card, vocabulary| recipe("a/b", &[(CARD, card)], vocabulary).languages;
        assert_eq!(languages("---\nlanguage:\n- en\ntags:\n- x\n---", 250_000), Languages::English);
        assert_eq!(languages("---\r\nlanguage: [zh]\r\n---", 21_000), Languages::Many);
        assert_eq!(languages("# Model", 250_000), Languages::Many);
        assert_eq!(languages("# Model", 30_000), Languages::English);
    }

    #[test]
    fn an_english_model_reads_only_what_may_be_english() {
        for text in ["redis leak", "why did the cat die?", "E0502", "42", "war games"] {
            assert!(Languages::English.cover(text), "{text}");
        }
        for text in
            ["修改 nginx 的超时", "почини docker", "wo ist die Rechnung", "¿dónde está mi factura?"]
        {
            assert!(!Languages::English.cover(text), "{text}");
        }
    }

    #[test]
    fn pooling_takes_the_right_tokens() {
        let pooled = [Pooling::Mean, Pooling::First, Pooling::Last]
            .map(|pooling| pooling.apply(&[1.0, 2.0, 3.0, 4.0], 2));
        assert_eq!(pooled, [[4.0, 6.0], [1.0, 2.0], [3.0, 4.0]]);
    }
}
