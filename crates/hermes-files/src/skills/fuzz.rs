use clew_text::decode::decode;

use super::*;
use crate::{fuzz, yaml};

const SEEDS: &[&str] = &[
    "---\nname: pdf\ndescription: >-\n  Merge: PDFs\nplatforms: [linux]\nmetadata:\n  hermes:\n    tags: [a, 'b']\n    requires_tools: x, y\n---\n# Body\nText",
    "\u{feff}---\r\nName： \"a\\u00e9\r\ntags: [\n1:30, 0x1F, -1.5e+3, ~, !!str on\n]\n...\n",
    "---\nbase: &b {name: |\n x}\n? k\n: - *b\n<<: [*b]\n\n%YAML 1.1\n# note",
    "a: &a {b: [1, \"two\nlines\"], c: no}\nd:\n  <<: *a\n  e: |+\n    text\n",
];

#[test]
fn fuzz_skill_front_matter() {
    fuzz::bytes(SEEDS, |bytes| {
        let text = decode(bytes);
        let shown = for_terminal(&text);
        let skill = Skill::parse(&shown, "folder");

        let is_line_of = |text: &str, chars| text.chars().count() <= chars && !text.contains('\n');
        assert!(!skill.name.is_empty() && is_line_of(&skill.name, MAX_NAME_CHARS));
        assert!(is_line_of(&skill.description, MAX_DESCRIPTION_CHARS));
        assert!(skill.tags.len() <= MAX_TAGS);
        assert!(shown.trim_end().ends_with(&skill.body));
        // Escapes in YAML can spell what the file was cleaned of.
        for field in [&skill.name, &skill.description].into_iter().chain(&skill.tags) {
            assert_eq!(for_terminal(field), *field);
        }
        // JSON is YAML too, but it writes an exponent as YAML 1.1 does not, and leaves DEL bare.
        if let Ok(value) = yaml::parse(&text)
            && !has_fraction(&value)
            && !value.to_string().contains('\u{7f}')
        {
            assert_eq!(yaml::parse(&value.to_string()), Ok(value));
        }
    });
}

fn has_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_fraction),
        Value::Object(entries) => entries.values().any(has_fraction),
        scalar => scalar.is_f64(),
    }
}
