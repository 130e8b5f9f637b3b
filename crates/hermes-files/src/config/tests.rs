use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};
use serde_json::json;
use tempfile::TempDir;

use super::*;

fn home_with(text: &str) -> (TempDir, Home) {
    let root = tempfile::tempdir().unwrap();
    let home = Home::new(root.path());
    std::fs::write(home.config_file(), text).unwrap();
    (root, home)
}

fn saved(home: &Home) -> String {
    std::fs::read_to_string(home.config_file()).unwrap()
}

#[track_caller]
fn check(before: &str, key: &str, value: Option<Value>, after: &str) {
    let (_root, home) = home_with(before);
    let path: Vec<_> = key.split('.').collect();
    value.map_or_else(|| remove(&home, &path), |value| set(&home, &path, &value)).unwrap();
    assert_eq!(saved(&home), after);
}

#[test]
fn variables_expand_and_unknown_ones_stay() {
    let (root, home) = home_with("a: ['${CITY}/x', '${NOT_SET_ANYWHERE}', $CITY]\nb:\n");
    std::fs::write(root.path().join(".env"), "CITY=Oslo").unwrap();
    let config = Config::load(&home).unwrap();
    assert_eq!(config.list(&["a"]), ["Oslo/x", "${NOT_SET_ANYWHERE}", "$CITY"]);
    assert_eq!(config.get(&["b"]), None);
}

#[test]
fn an_administrators_settings_win() {
    let (root, home) = home_with("a: {b: 1, c: 2}");
    let (managed, _) = home_with("a: {b: 3}");
    let variable = format!("HERMES_MANAGED_DIR={}", managed.path().display());
    std::fs::write(root.path().join(".env"), variable).unwrap();
    assert_eq!(Config::load(&home).unwrap().get(&["a"]), Some(&json!({"b": 3, "c": 2})));
}

#[test]
fn setting_keeps_comments_and_layout() {
    check("# é\na: 'ü' # why\nb: 2\n", "a", Some(json!(5)), "# é\na: 5 # why\nb: 2\n");
    check(
        "a:\n    b: 1 # x\n\n# c\nc: 2",
        "a.d.e",
        Some(json!(true)),
        "a:\n    b: 1 # x\n    d:\n      e: true\n\n# c\nc: 2",
    );
    check("a: 1  \nb: 2\n", "a", Some(json!(5)), "a: 5  \nb: 2\n");
    check("a: # later\nb: 1\n", "a.c", Some(json!(1)), "a: # later\n  c: 1\nb: 1\n");
    check("a: {}\n", "a.c", Some(json!(["x"])), "a:\n  c:\n    - x\n");
    check("# only\n", "a.b", Some(json!(1)), "# only\na:\n  b: 1\n");
    check("---\n# only\n", "a", Some(json!(1)), "---\n# only\na: 1\n");
    check("a: |\n  text\n\nb: 1\n", "a", Some(json!(1)), "a: 1\n\nb: 1\n");
    check("\u{feff}a: 1\r\n", "b", Some(json!(2)), "\u{feff}a: 1\r\nb: 2\r\n");
}

#[test]
fn lists_change_item_by_item() {
    let block = "a:\n- x # mine\n# - old\n- z\nb: 1\n";
    check(block, "a", Some(json!(["x", "z", "w"])), "a:\n- x # mine\n# - old\n- z\n- w\nb: 1\n");
    check(block, "a", Some(json!(["x"])), "a:\n- x # mine\n# - old\nb: 1\n");
    check("a: # on\n  # - old\n  - x\n", "a", Some(json!([])), "a: [] # on\n  # - old\n");
    check("a: [] # ]\n", "a", Some(json!(["x"])), "a: [x] # ]\n");
    check("a: [\nx\n]\n", "a", Some(json!(["x", "z"])), "a: [\nx,\nz\n]\n");
    check("a: [x, z, w]\n", "a", Some(json!(["z"])), "a: [z]\n");
}

#[test]
fn flow_and_json_styles_are_kept() {
    check("a: {b: 1} # c\n", "a.d.e", Some(json!("x")), "a: {b: 1, d: {e: x}} # c\n");
    check(
        "{\n  \"a\": 1\n}\n",
        "b.c",
        Some(json!("x")),
        "{\n  \"a\": 1,\n  \"b\": {\"c\": \"x\"}\n}\n",
    );
    check("{\"a\": 1, \"b\": 2}\n", "b", None, "{\"a\": 1}\n");
}

#[test]
fn text_that_looks_like_another_type_is_quoted() {
    for text in ["off", "No", "n", "1.5", "1:30", "null", "2026-01-02", "a: b", ""] {
        check("", "k", Some(json!(text)), &format!("k: \"{text}\"\n"));
    }
}

#[test]
fn small_numbers_stay_numbers() {
    check("", "k", Some(json!(1e-7)), "k: 0.0000001\n");
}

#[test]
fn removing_takes_emptied_parents_and_leaves_comments() {
    check("a:\n  # note\n  b:\n    c: 1\nd: 2\n", "a.b.c", None, "  # note\nd: 2\n");
    check("a: 1\na: 2\nb: 3\n", "a", None, "b: 3\n");
    check("# mine\na:\n  b: 1\n", "a.b", None, "# mine\n");
    check("a:\n  b: 1\n  c: 2\n\nd: 3\n", "a.c", None, "a:\n  b: 1\n\nd: 3\n");
    check("a: {}", "a.absent", None, "a: {}");
}

#[test]
fn a_shared_value_changes_in_one_place_only() {
    check("a: &x {b: 1}\nc: *x\n", "c.b", Some(json!(2)), "a: &x {b: 1}\nc:\n  b: 2\n");
    check("a: &x {b: 1}\nc: *x\n", "a.b", Some(json!(2)), "a: &x {b: 2}\nc:\n  b: 1\n");
}

#[test]
fn a_file_that_cannot_be_changed_safely_is_left_alone() {
    for text in ["a: [1\n", "- a\n", "a: text\n", "a: &x {c: 1}\nd:\n  <<: *x\n"] {
        let (_root, home) = home_with(text);
        let error = set(&home, &["a", "b"], &json!(1)).unwrap_err();
        assert!(error.to_string().contains("config.yaml"), "{error}");
        assert_eq!(saved(&home), text);
    }
}

proptest! {
    #![proptest_config(Runs { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_change_and_its_undoing_touch_no_other_byte(
        lines in prop::collection::vec((
            prop::sample::select(&["# é ", "", "k@:   'x'  # why", "k@: [ '${A}',b ]", "k@:\n- a\n-   b", "k@: |\n  x"][..]),
            prop::sample::select(&["\n", "\r\n"][..]),
        ), 0..6),
        mark in prop::sample::select(&["", "\u{feff}"][..]),
        end in prop::sample::select(&["", "\n", "\r\n"][..]),
    ) {
        let lines = lines.iter().enumerate().map(|(at, (line, end))| line.replace('@', &at.to_string()) + end);
        let above: String = lines.collect();
        let file = |value| format!("{mark}{above}own:\r\n    size: {value} # mine\nlast: 1{end}");
        let (_root, home) = home_with(&file(1));

        set(&home, &["own", "size"], &json!(2)).unwrap();
        set(&home, &["own", "new"], &json!("x")).unwrap();
        remove(&home, &["own", "new"]).unwrap();

        prop_assert_eq!(saved(&home), file(2));
    }

    #[test]
    fn any_change_reads_back_and_keeps_the_comments(
        changes in prop::collection::vec(("[abc]", "[def]", prop_oneof![
            any::<String>().prop_map(Value::from),
            (-1e30..1e30).prop_map(|number: f64| json!(number)),
            prop::collection::vec("[xy#]{0,2}", 0..4).prop_map(Value::from),
            Just(Value::Null),
        ]), 1..6),
    ) {
        let mut text = "# one\na:\n  # two\n  d:\n  - x\n  e: >\n    é\nb: {d: [y, x], e: \"1\"}\n".to_owned();
        let mut wanted = yaml::parse(&text).unwrap();
        for (outer, inner, value) in changes {
            if value.is_null() {
                prune(&mut wanted, &[&outer, &inner]);
            } else {
                wanted[&outer][&inner] = value;
            }
            text = edit::rewrite(&text, &wanted).unwrap();
            prop_assert!(text.contains("# one") && text.contains("# two"), "{text}");
        }
    }
}
