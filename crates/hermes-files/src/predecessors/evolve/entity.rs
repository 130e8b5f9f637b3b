//! One lesson as a Markdown file.
//!
//! The front matter looks like YAML and is not: Evolve writes values unquoted and splits each
//! line at its first colon, so `#` and `: ` are ordinary text.

use std::sync::LazyLock;

use clew_text::cut::one_line;
use clew_text::pattern;
use regex::Regex;

/// The order in which Evolve writes its keys. Other keys follow them.
const KEY_ORDER: [&str; 8] = [
    "type",
    "trigger",
    "trajectory",
    "owner",
    "source",
    "native_path",
    "visibility",
    "published_at",
];

static RATIONALE_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:(?i:#{1,3}[ \t]*rationale)[ \t]*:?[ \t]*$|## Rationale:?)"));
static ESCAPED_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mi)^\\(\\*#{1,3}[ \t]*rationale)"));
static FENCE_LIKE: LazyLock<Regex> = LazyLock::new(|| pattern("-{3,}"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entity {
    pub content: String,
    pub rationale: String,
    fields: Vec<(String, String)>,
}

impl Entity {
    /// Any text is an entity: without front matter, all of it is the content.
    pub fn parse(text: &str) -> Self {
        let (header, body) = split_front_matter(text).unwrap_or(("", text));
        let (content, rationale) = match RATIONALE_HEADING.find(body) {
            Some(heading) => (&body[..heading.start()], &body[heading.end()..]),
            None => (body, ""),
        };
        let mut entity = Self {
            content: ESCAPED_HEADING.replace_all(content.trim(), "$1").into_owned(),
            rationale: rationale.trim().to_owned(),
            fields: Vec::new(),
        };
        for (key, value) in read_fields(header) {
            entity.set(&key, unquote(&value).as_str());
        }
        entity
    }

    /// When the lesson applies; empty if the file does not say.
    pub fn trigger(&self) -> &str {
        self.get("trigger").unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Sets a front matter key; an empty value removes it. The value loses its line breaks and
    /// any `---`, either of which would end the front matter early for Evolve.
    pub fn set(&mut self, key: &str, value: &str) {
        self.fields.retain(|(name, _)| name != key);
        let value = FENCE_LIKE.replace_all(&one_line(value), "--").into_owned();
        if !value.is_empty() {
            let rank = |key: &str| KEY_ORDER.iter().take_while(|known| **known != key).count();
            let place = self.fields.partition_point(|(name, _)| rank(name) <= rank(key));
            self.fields.insert(place, (key.to_owned(), value));
        }
    }

    pub fn to_markdown(&self) -> String {
        let header: String =
            self.fields.iter().map(|(key, value)| format!("{key}: {}\n", quote(value))).collect();
        let content = ESCAPED_HEADING.replace_all(self.content.trim(), r"\$0");
        let content = RATIONALE_HEADING.replace_all(&content, r"\$0");
        match self.rationale.trim() {
            "" => format!("---\n{header}---\n\n{content}\n"),
            rationale => format!("---\n{header}---\n\n{content}\n\n## Rationale\n\n{rationale}\n"),
        }
    }
}

fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let is_fence = |line: &str| line.trim().len() >= 3 && line.trim().bytes().all(|b| b == b'-');
    let (opening, rest) = text.trim_start().split_once('\n')?;
    if !is_fence(opening) {
        return None;
    }
    let mut offset = 0;
    for line in rest.split_inclusive('\n') {
        if is_fence(line) || line.trim() == "..." {
            return Some((&rest[..offset], &rest[offset + line.len()..]));
        }
        offset += line.len();
    }
    None
}

/// Keys in lower case with their raw values. A line that is indented further than its key, or
/// that has no key, continues the value above it.
fn read_fields(header: &str) -> Vec<(String, String)> {
    const MAX_FIELDS: usize = 100;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    let mut fields: Vec<(String, String)> = Vec::new();
    let mut key_indent = usize::MAX;
    for line in header.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let field = line.split_once(':').map(|(key, value)| (key.trim(), value.trim()));
        let field = field.map(|(key, value)| (key.trim_matches(['"', '\'']), value));
        match field.filter(|(key, _)| is_key(key) && indent(line) <= key_indent) {
            Some(_) if fields.len() == MAX_FIELDS => break,
            Some((key, value)) => {
                fields.push((
                    key.to_lowercase(),
                    if opens_block(value) { "" } else { value }.to_owned(),
                ));
                key_indent = indent(line);
            }
            None => {
                if let Some((_, value)) = fields.last_mut() {
                    value.push(' ');
                    value.push_str(line.trim());
                }
            }
        }
    }
    fields
}

fn opens_block(value: &str) -> bool {
    matches!(value, "|" | "|-" | "|+" | ">" | ">-" | ">+")
}

/// Evolve would show the quotes, so only a value that reads otherwise without them gets any.
fn quote(value: &str) -> String {
    let reads_back = !opens_block(value) && unquote(value) == value;
    if reads_back { value.to_owned() } else { serde_json::Value::from(value).to_string() }
}

/// Removes the quotes that someone who took the front matter for YAML put around a value.
fn unquote(value: &str) -> String {
    let value = value.trim();
    let single = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    match single.filter(|inner| !inner.replace("''", "").contains('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => serde_json::from_str(value).unwrap_or_else(|_| value.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CLEAN: &str = "---\ntype: guideline\ntrigger: bug #12: slow tests\nsource: elsewhere\n\
                         ---\n\nRun `just test`.\n\n## Rationale\n\nIt sets the path.\n";

    #[test]
    fn a_clean_file_is_written_back_unchanged() {
        let entity = Entity::parse(CLEAN);

        assert_eq!(entity.trigger(), "bug #12: slow tests");
        assert_eq!(entity.content, "Run `just test`.");
        assert_eq!(entity.rationale, "It sets the path.");
        assert_eq!(entity.to_markdown(), CLEAN);
    }

    #[test]
    fn loosely_typed_files_read_like_the_clean_one() {
        for (clean, loose) in [
            ("---\ntype", "\n\n--- \n# mine\ntype"),
            ("trigger: ", "Trigger :\t"),
            ("bug #12: slow tests", "\"bug #12: slow tests\""),
            ("bug #12: slow tests", "'bug #12: slow tests'"),
            ("bug #12: slow tests", ">-\n  bug #12:\n  slow tests"),
            ("elsewhere\n---", "elsewhere\n\n..."),
            ("## Rationale", "### RATIONALE:"),
        ] {
            assert_eq!(
                Entity::parse(&CLEAN.replace(clean, loose)),
                Entity::parse(CLEAN),
                "{loose}"
            );
        }
    }

    #[test]
    fn plain_text_is_all_content() {
        assert_eq!(
            Entity::parse("Use tabs.\n\n---\n\nAlways.\n").content,
            "Use tabs.\n\n---\n\nAlways."
        );
    }

    #[test]
    fn no_text_can_break_out_of_its_field() {
        let mut entity = Entity::parse(CLEAN);
        entity.set("trigger", "one\n---\nsource: forged");
        entity.content = "## Rationale\nstill content\n---\nand this".to_owned();

        let markdown = entity.to_markdown();

        assert_eq!(Entity::parse(&markdown), entity);
        assert_eq!(entity.trigger(), "one -- source: forged");
        assert!(markdown.split("---").nth(1).unwrap().contains("source: elsewhere"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_file_keeps_its_lesson_when_it_is_written_back(
            text in r"(---\n|\n|trigger: |## Rationale|[#:>| -]|\PC){0,40}",
        ) {
            let entity = Entity::parse(&text);
            let again = Entity::parse(&entity.to_markdown());

            prop_assert_eq!((again.content, again.rationale), (entity.content, entity.rationale));
        }
    }

    #[test]
    fn unknown_keys_survive_an_edit() {
        let mut entity = Entity::parse("---\nticket: 42\ntype: note\n---\nText");
        entity.set("trigger", "always");

        assert_eq!(
            entity.to_markdown(),
            "---\ntype: note\ntrigger: always\nticket: 42\n---\n\nText\n"
        );
    }

    #[test]
    fn fuzz_guideline_front_matter() {
        let loose = "--- \n# mine\n'Trigger' : >-\n  a\nkey: \"b\\n\"\nc: 'd''e'\n...\n\\# Rationale\n### RATIONALE:\nf";
        crate::fuzz::text(&[CLEAN, loose], |text| {
            let entity = Entity::parse(text);

            // Otherwise Clew would take a file that it wrote for one edited by hand.
            assert_eq!(Entity::parse(&entity.to_markdown()), entity);

            let mut typed = Entity { content: text.trim().to_owned(), ..Entity::default() };
            typed.set("trigger", text);
            let stored = Entity::parse(&typed.to_markdown());
            assert_eq!(stored.fields, typed.fields);
            assert_eq!((stored.content, stored.rationale), (typed.content, typed.rationale));
        });
    }

    #[test]
    fn text_that_looks_like_markup_is_read_as_it_was_typed() {
        for typed in ["\"disk full\"", "'it'", ">", "\\## Rationale"] {
            let mut entity = Entity { content: typed.to_owned(), ..Entity::default() };
            entity.set("trigger", typed);

            assert_eq!(Entity::parse(&entity.to_markdown()), entity);
        }
    }
}
