//! The files of hermes-skill-router.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::home::Home;
use crate::text_file;

/// The name under which Hermes knows that plugin.
pub const PLUGIN: &str = "skill-router";
/// Where the routing matrix is, relative to the profile.
pub const MATRIX_PATH: &str =
    "skills/software-development/workflow-router/references/workflow-matrix.md";

const MAX_MATRIX_BYTES: usize = 1 << 20;
const MAX_DATA_BYTES: usize = 64 << 20;

/// One topic of the routing matrix.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Topic {
    pub name: String,
    pub keywords: Vec<String>,
    pub required: Vec<String>,
    pub optional: Vec<String>,
}

/// The matrix's topics, or `None` if there is no such file.
pub fn read_matrix(path: &Path) -> io::Result<Option<Vec<Topic>>> {
    Ok(text_file::read_if_present(path, MAX_MATRIX_BYTES)?.map(|text| parse_matrix(&text)))
}

pub fn parse_matrix(text: &str) -> Vec<Topic> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        clew_text::pattern(r"(?i)^#+[\s*]*(?:thema|topic)\b\s*\d*[\s:：.)–—-]*(.*)")
    });
    static ROW: LazyLock<Regex> = LazyLock::new(|| {
        let label = "(keywords?|required|pflicht|optional)";
        clew_text::pattern(&format!(
            r"(?i)(?:\*\*{label}[:：]?\*\*|^[\s|*_+-]*{label}[\s*_]*[:：|])(.*)"
        ))
    });
    let mut topics: Vec<Topic> = Vec::new();
    for line in text.lines().map(str::trim) {
        if let Some(heading) = HEADING.captures(line) {
            let name = heading[1].trim_matches([' ', '*', '#']).to_owned();
            topics.push(Topic { name, ..Topic::default() });
        } else if let Some((topic, row)) = topics.last_mut().zip(ROW.captures(line)) {
            let label = row.get(1).or(row.get(2)).map_or("", |label| label.as_str());
            // A repeated row replaces the earlier one.
            *match label.to_lowercase().as_str() {
                "required" | "pflicht" => &mut topic.required,
                "optional" => &mut topic.optional,
                _ => &mut topic.keywords,
            } = items(&row[3]);
        }
    }
    topics
}

/// The items in backticks or, in a row without any, between commas.
fn items(row: &str) -> Vec<String> {
    let items: Vec<&str> = if row.contains('`') {
        row.split('`').skip(1).step_by(2).collect()
    } else {
        let is_markup = |character: char| character.is_whitespace() || "*_:：".contains(character);
        row.split([',', ';', '|', '，', '、']).map(|item| item.trim_matches(is_markup)).collect()
    };
    let named = items.into_iter().filter(|item| item.contains(char::is_alphanumeric));
    named.map(|item| item.trim().to_owned()).collect()
}

/// How often words came before a skill or a tool was used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Learned {
    /// For each word, its count with each target.
    pub together: BTreeMap<String, BTreeMap<String, u32>>,
    pub words: BTreeMap<String, u32>,
    pub targets: BTreeMap<String, u32>,
    pub total: u32,
}

pub fn data_dir(home: &Home) -> PathBuf {
    home.plugin_dir(PLUGIN).join("data")
}

/// Reads `learned_keywords.json` and `tool_stats.json`. Missing files and odd entries count as empty.
pub fn read_learned(home: &Home) -> io::Result<Learned> {
    let read = |name| -> io::Result<Value> {
        let text = read_data(home, name)?.unwrap_or_else(|| "null".to_owned());
        serde_json::from_str(&text).map_err(|error| naming(home, name, error.into()))
    };
    let (keywords, statistics) = (read("learned_keywords.json")?, read("tool_stats.json")?);
    let words = keywords.as_object().into_iter().flatten();
    Ok(Learned {
        together: words.map(|(word, targets)| (word.clone(), counts(targets))).collect(),
        words: counts(&statistics["words"]),
        targets: counts(&statistics["tools"]),
        total: count(&statistics["total_calls"]).unwrap_or(0),
    })
}

/// The last `limit` decisions of `v2_injections.jsonl`, oldest first. Torn lines are left out.
pub fn read_audit(home: &Home, limit: usize) -> io::Result<Vec<Value>> {
    let text = read_data(home, "v2_injections.jsonl")?.unwrap_or_default();
    let events = text.lines().rev().filter_map(|line| serde_json::from_str(line).ok());
    let mut events: Vec<Value> = events.take(limit).collect();
    events.reverse();
    Ok(events)
}

fn read_data(home: &Home, name: &str) -> io::Result<Option<String>> {
    text_file::read_if_present(&data_dir(home).join(name), MAX_DATA_BYTES)
        .map_err(|error| naming(home, name, error))
}

fn naming(home: &Home, name: &str, error: io::Error) -> io::Error {
    let path = data_dir(home).join(name);
    io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
}

fn counts(table: &Value) -> BTreeMap<String, u32> {
    let entries = table.as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), count(value)?))).collect()
}

fn count(value: &Value) -> Option<u32> {
    value.as_f64().filter(|count| *count >= 1.0).map(|count| count as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::private;

    #[test]
    fn the_matrix_reads_in_german_english_and_without_markup() {
        let expected = Topic {
            name: "Papers".into(),
            keywords: vec!["ocr".into(), "text scan".into()],
            required: vec!["pdf".into()],
            optional: Vec::new(),
        };
        for text in [
            "## Thema 1: Papers\n**Keywords:** `ocr`, `text scan`\n| **Pflicht** | `pdf` (always) |",
            "## Topic 2: Papers\n**Keywords**: `ocr` `text scan`\n| **Required** | `old` |\n| **Required** | `pdf` |",
            "Required: early\n### TOPIC - Papers\n- keywords: ocr; text scan\n| required | pdf |\n| Optional | — |",
        ] {
            assert_eq!(parse_matrix(text), std::slice::from_ref(&expected), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_before_a_topic_spoils_it(text in "(\\PC|[`|*#\n]|Topic |Required){0,40}") {
            let topics = parse_matrix(&format!("{text}\n## Topic 1: Last\n**Keywords:** `a`"));
            prop_assert_eq!(&topics.last().unwrap().keywords, &["a"]);
        }
    }

    #[test]
    fn odd_entries_are_skipped_and_a_damaged_file_is_named() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::new(root.path());
        let write = |name, text| private::write(&data_dir(&home).join(name), text).unwrap();
        write("learned_keywords.json", r#"{"scan": {"pdf": 4, "x": "y"}, "odd": 3}"#);
        write("v2_injections.jsonl", "{\"ts\": 1}\n{\"ts\": 2}\n{\"ts\": 3}\n{\"ts");

        assert_eq!(read_learned(&home).unwrap().together["scan"], [("pdf".into(), 4)].into());
        assert_eq!(read_audit(&home, 2).unwrap()[0]["ts"], 2);

        write("tool_stats.json", "{");
        assert!(read_learned(&home).unwrap_err().to_string().contains("tool_stats.json"));
    }
}
