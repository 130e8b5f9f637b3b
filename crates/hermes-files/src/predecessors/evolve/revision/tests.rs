use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::yaml;

const KEY: &str = "sk-q7Lm2Xv9Rt4Bn8Kd3Wc6Zp1Hy5Gs0Fj";
const OTHER_KEY: &str = "sk-Z0x9C8v7B6n5M4a3S2d1F0g9H8j7K6l5";

fn edited(saved: &str, field: Field, typed: &str) -> Result<String, String> {
    with_field(saved.as_bytes(), field, typed).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_trigger_keeps_its_key_quotes_and_comments() {
    for (before, typed, after) in [
        ("Trigger :\t'a'  # mine\n", "it's b", "Trigger :\t'it''s b'  # mine\n"),
        ("trigger: a # mine\n", "b", "trigger: \"b\" # mine\n"),
        ("trigger: >-\n  a\n# mine\n  b\n\nx: 1\n", "c", "trigger: c\n# mine\n\nx: 1\n"),
        ("trigger: a\n", "b: c", "trigger: \"b: c\"\n"),
        ("trigger: a: b  \n", "c: d", "trigger: c: d  \n"),
        ("  tags:\n    - a\n", "b", "  tags:\n    - a\n  trigger: b\n"),
        ("trigger: a\nx: 1\ntrigger: b\n", "", "x: 1\n"),
    ] {
        let file = |header| format!("---\n{header}---\nText");
        assert_eq!(edited(&file(before), Field::Trigger, typed), Ok(file(after)));
    }
    assert_eq!(edited("Text", Field::Trigger, "a").unwrap(), "---\ntrigger: a\n---\n\nText");
}

#[test]
fn a_rationale_comes_and_goes_without_a_trace() {
    let with = edited("Text\r\n", Field::Rationale, "Why").unwrap();

    assert_eq!(with, "Text\r\n\r\n## Rationale\r\n\r\nWhy\r\n");
    assert_eq!(edited(&with, Field::Rationale, "").unwrap(), "Text\r\n");
}

#[test]
fn a_mask_in_edited_text_stands_for_the_value_that_it_hid() {
    let saved = format!("Set A_TOKEN={KEY} and B_TOKEN={OTHER_KEY} first.");
    let edit = |typed| edited(&saved, Field::Content, typed);

    assert_eq!(
        edit("B_TOKEN=[redacted] goes before A_TOKEN=[redacted]"),
        Ok(format!("B_TOKEN={OTHER_KEY} goes before A_TOKEN={KEY}"))
    );
    assert!(edit("Set C_TOKEN=[redacted]").unwrap_err().contains("unclear"));
}

#[test]
fn an_edit_that_would_show_a_secret_or_change_another_field_is_refused() {
    assert!(edited("DB_PASSWORD=tr0ub4dor", Field::Content, "Use [redacted]").is_err());
    assert!(edited("Text", Field::Content, "---\nscope: owner\n---\nText").is_err());
}

/// A way of saving text.
fn save(text: &str, newline: &str, encoding: &str) -> Vec<u8> {
    let text = text.replace('\n', newline);
    match encoding {
        "marked" => format!("\u{feff}{text}").into_bytes(),
        "utf-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "latin" => text.chars().map(|character| character as u8).collect(),
        _ => text.into_bytes(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edit_changes_its_field_and_no_other_byte(
        around in prop::array::uniform2(prop::collection::vec(select(&[
            "# café\n", "\n", "tags:\n  - a\n  - b\n", "Owner:   me  \n", "note: |\n  x: y\n",
            "api_key: sk-q7Lm2Xv9Rt4Bn8Kd3Wc6Zp1Hy5Gs0Fj\n", "seen: [1, 2] # twice\n",
        ][..]), 0..4)),
        heading in select(&["\n\n## Rationale\n\n", " \n# RATIONALE:\n", "\n## Rationale: "][..]),
        end in select(&["", "\n", " \n\n"][..]),
        newline in select(&["\n", "\r\n", "\r"][..]),
        encoding in select(&["plain", "marked", "utf-16", "latin"][..]),
        changed in 0..3_usize,
        new in "x[a-f ]{0,12}z",
    ) {
        let [above, below] = around.map(|lines| lines.concat());
        let file = |[trigger, content, why]: [&str; 3]| {
            let header = format!("{above}trigger: {trigger}\n{below}");
            save(&format!("---\n{header}---\n\n{content}{heading}{why}{end}"), newline, encoding)
        };
        let new = clew_text::cut::one_line(&new);
        let content = format!("Sign in with {KEY}\n\n  - então\u{1b}[0m");
        let mut values = ["deploying", &content, "It is\nquicker."];
        let before = file(values);
        values[changed] = &new;

        let field = [Field::Trigger, Field::Content, Field::Rationale][changed];
        prop_assert_eq!(with_field(&before, field, &new), Ok(file(values)));
    }

    #[test]
    fn any_trigger_reads_back_and_leaves_yaml_valid(typed in r#"[a-c:#'"\[{&*!|>@ -]{1,8}z"#) {
        let after = edited("---\ntrigger: a\ntags:\n- b\n---\nText", Field::Trigger, &typed).unwrap();

        let header = yaml::parse(&after[4..after.rfind("---").unwrap()]).unwrap();
        let entity = Entity::parse(&after);
        prop_assert_eq!(header["trigger"].as_str(), Some(entity.trigger()));
    }
}
