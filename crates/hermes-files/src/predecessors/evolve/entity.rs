//! One lesson as a Markdown file.
//!
//! The front matter looks like YAML and is not: Evolve writes values unquoted and splits each
//! line at its first colon, so `#` and `: ` are ordinary text.

use std::ops::Range;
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
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^('(?:[^']|'')*'|"(?:[^"\\]|\\.)*")(?:\s+#\s.*)?$"#));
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
        let Parts { header, content, rationale, .. } = Parts::of(text);
        let mut entity = Self {
            content: ESCAPED_HEADING.replace_all(&text[content], "$1").into_owned(),
            rationale: text[rationale].to_owned(),
            fields: Vec::new(),
        };
        for Entry { key, value, .. } in read_entries(text, header.unwrap_or_default()) {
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

    /// Equal but for the order of the keys.
    pub(super) fn says_the_same(&self, other: &Self) -> bool {
        (&self.content, &self.rationale) == (&other.content, &other.rationale)
            && self.fields.len() == other.fields.len()
            && self.fields.iter().all(|field| other.fields.contains(field))
    }

    pub fn to_markdown(&self) -> String {
        let header: String =
            self.fields.iter().map(|(key, value)| format!("{key}: {}\n", quote(value))).collect();
        let content = escape_headings(self.content.trim());
        match self.rationale.trim() {
            "" => format!("---\n{header}---\n\n{content}\n"),
            rationale => format!("---\n{header}---\n\n{content}\n\n## Rationale\n\n{rationale}\n"),
        }
    }
}

/// Where the parts of a file are in its text.
pub(super) struct Parts {
    /// The lines between the fences.
    pub header: Option<Range<usize>>,
    pub content: Range<usize>,
    pub has_heading: bool,
    pub rationale: Range<usize>,
}

impl Parts {
    pub fn of(text: &str) -> Self {
        let (header, body) = front_matter(text).map_or((None, 0), |(at, end)| (Some(at), end));
        let heading = RATIONALE_HEADING.find(&text[body..]);
        let (start, end) =
            heading.map_or((text.len(), text.len()), |it| (body + it.start(), body + it.end()));
        let trimmed = |Range { start, end }| {
            let end = start + text[start..end].trim_end().len();
            end - text[start..end].trim_start().len()..end
        };
        Self {
            header,
            content: trimmed(body..start),
            has_heading: heading.is_some(),
            rationale: trimmed(end..text.len()),
        }
    }
}

/// Keeps a line of the content from being read as the start of the rationale.
pub(super) fn escape_headings(content: &str) -> String {
    let content = ESCAPED_HEADING.replace_all(content, r"\$0");
    RATIONALE_HEADING.replace_all(&content, r"\$0").into_owned()
}

/// The lines between the fences, and the start of the body.
fn front_matter(text: &str) -> Option<(Range<usize>, usize)> {
    let is_fence = |line: &str| line.trim().len() >= 3 && line.trim().bytes().all(|b| b == b'-');
    let mut lines = lines(text, text.len() - text.trim_start().len()..text.len());
    let (_, opening) = lines.next().filter(|(line, _)| is_fence(line))?;
    let (_, closing) = lines.find(|(line, _)| is_fence(line) || line.trim() == "...")?;
    Some((opening.end..closing.start, closing.end))
}

/// Each line with its end, and its place in the text.
fn lines(text: &str, within: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    text[within.clone()].split_inclusive('\n').scan(within.start, |end, line| {
        *end += line.len();
        Some((line, *end - line.len()..*end))
    })
}

/// One key of the front matter.
pub(super) struct Entry {
    /// In lower case.
    pub key: String,
    /// As it is written.
    pub value: String,
    /// The key's line and those that continue it, without comments and blank lines.
    pub lines: Vec<Range<usize>>,
}

/// A line that is indented further than its key, or that has no key, continues the value above it.
pub(super) fn read_entries(text: &str, header: Range<usize>) -> Vec<Entry> {
    const MAX_ENTRIES: usize = 100;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    let has_text = |line: &str| line.trim_start().starts_with(|first| first != '#');
    let mut entries: Vec<Entry> = Vec::new();
    let mut key_indent = usize::MAX;
    for (line, place) in lines(text, header).filter(|(line, _)| has_text(line)) {
        let field = line.split_once(':').map(|(key, value)| (key.trim(), value.trim()));
        let field = field.map(|(key, value)| (key.trim_matches(['"', '\'']), value));
        match field.filter(|(key, _)| is_key(key) && indent(line) <= key_indent) {
            Some(_) if entries.len() == MAX_ENTRIES => break,
            Some((key, value)) => {
                let value = if opens_block(value) { "" } else { value }.to_owned();
                entries.push(Entry { key: key.to_lowercase(), value, lines: vec![place] });
                key_indent = indent(line);
            }
            None => {
                if let Some(entry) = entries.last_mut() {
                    entry.value.extend([" ", line.trim()]);
                    entry.lines.push(place);
                }
            }
        }
    }
    entries
}

fn opens_block(value: &str) -> bool {
    matches!(value, "|" | "|-" | "|+" | ">" | ">-" | ">+")
}

/// Evolve would show the quotes, so only a value that reads otherwise without them gets any.
pub(super) fn quote(value: &str) -> String {
    let reads_back = !opens_block(value) && unquote(value) == value;
    if reads_back { value.to_owned() } else { serde_json::Value::from(value).to_string() }
}

/// Removes the quotes that someone who took the front matter for YAML put around a value.
fn unquote(value: &str) -> String {
    let value = value.trim();
    let Some((quoted, _)) = split_quoted(value) else { return value.to_owned() };
    match quoted.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => serde_json::from_str(quoted).unwrap_or_else(|_| value.to_owned()),
    }
}

/// A value in quotes, and the comment after it.
pub(super) fn split_quoted(value: &str) -> Option<(&str, &str)> {
    Some(value.split_at(QUOTED.captures(value)?.get(1)?.end()))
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
            ("bug #12: slow tests", "'bug #12: slow tests'  # mine"),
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
