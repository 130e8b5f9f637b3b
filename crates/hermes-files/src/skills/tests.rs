use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::config::Config;
use crate::environment::Environment;
use crate::home::Home;
use crate::private;

fn with_header(header: &str) -> Skill {
    Skill::parse(&format!("---\n{header}\n---\nBody."), "folder")
}

fn read(bytes: &[u8]) -> io::Result<Skill> {
    let root = tempfile::tempdir().unwrap();
    private::write(&root.path().join("SKILL.md"), bytes).unwrap();
    Skill::read(&root.path().join("SKILL.md"))
}

#[test]
fn an_unquoted_colon_in_the_description_costs_nothing() {
    let skill = with_header(
        "name: pdf\ndescription: Use when: merging PDFs\n  or splitting them\nplatforms: [plan9]\n\
         metadata:\n  hermes:\n    note: a: b\n    tags:\n    - one\n    - two",
    );
    assert_eq!(skill.description, "Use when: merging PDFs or splitting them");
    assert_eq!(skill.tags, ["one", "two"]);
    let reason = skill.conditions.against_machine(&Environment::default());
    assert_eq!(reason.unwrap(), "only for plan9");
}

#[test]
fn long_front_matter_is_read_in_full() {
    let skill = with_header(&format!("notes: {}\ndescription: Last", "word ".repeat(2_000)));
    assert_eq!((skill.name.as_str(), skill.description.as_str()), ("folder", "Last"));
}

#[test]
fn every_way_to_write_a_header_reads_alike() {
    let clean = read("---\nname: a\ndescription: Café menus\ntags: [x, z]\n---\nBody".as_bytes());
    let clean = clean.unwrap();
    for written in [
        &b"---\r\nname: a\r\ndescription: Caf\xe9 menus\r\ntags: x, z\r\n---\r\nBody\r\n"[..],
        "\u{feff}\n--- \nName: a\nDescription: >\n  Café\n  menus\ntags:\n- x\n- z\n...\nBody"
            .as_bytes(),
        "---\nname: a\0\ndescription: \x1b[1mCafé menus\x1b[0m\ntags: [x, z]\n---\nBody".as_bytes(),
        "---\nname:a\ndescription: \"Café menus\ntags:\n\t- x\n\t- z\n\nBody".as_bytes(),
        "---\nname: a\ndescription: Café\nmenus\ntags: [x, z\n---\nBody".as_bytes(),
    ] {
        assert_eq!(read(written).unwrap(), clean, "{}", String::from_utf8_lossy(written));
    }
}

#[test]
fn a_skill_without_a_header_is_described_by_its_first_line() {
    let skill = Skill::parse("# Title\n\nBrews tea.\nMore.", "tea");
    assert_eq!((skill.name.as_str(), skill.description.as_str()), ("tea", "Brews tea."));
}

#[test]
fn empty_binary_and_huge_files_are_refused_with_the_cause() {
    let huge = vec![b'a'; MAX_FILE_BYTES + 1];
    for (bytes, cause) in
        [(&b" \n"[..], "empty"), (b"\x7fELF\0\0\0\x01\x02", "not text"), (&huge, "larger")]
    {
        assert!(read(bytes).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn tool_conditions_apply_only_where_the_tools_are_known() {
    let needs = with_header("metadata: {hermes: {requires_toolsets: [web]}}").conditions;
    let stands_in = with_header("metadata: {hermes: {fallback_for_tools: [search]}}").conditions;
    let toolbox = Toolbox { tools: Some(vec!["search".into()]), toolsets: Some(Vec::new()) };
    for conditions in [needs, stands_in] {
        assert_eq!(conditions.against_agent("cli", &Toolbox::default()), None);
        assert!(conditions.against_agent("cli", &toolbox).is_some());
    }
}

#[test]
fn a_platforms_disabled_skills_add_to_the_general_ones() {
    let lists = json!({"disabled": "a", "platform_disabled": {"telegram": "['b', 'c']"}});
    let config = Config::from(json!({ "skills": lists }));
    assert_eq!(disabled(&config, "cli"), ["a".to_owned()].into());
    assert_eq!(disabled(&config, "telegram"), ["a", "b", "c"].map(str::to_owned).into());
}

#[cfg(unix)]
#[test]
fn the_scan_follows_links_and_survives_loops() {
    use std::os::unix::fs::symlink;
    let root = tempfile::tempdir().unwrap();
    let home = Home::new(root.path().canonicalize().unwrap());
    let at = |path: &str| home.root().join(path);
    for folder in [
        "skills/docs/pdf",
        "skills/docs/pdf/references/old",
        "skills/.archive/x",
        "kept/tea",
        "team/ops",
    ] {
        private::write(&at(folder).join("SKILL.md"), "text").unwrap();
    }
    symlink(at("kept/tea"), at("skills/tea")).unwrap();
    symlink(at("skills"), at("skills/docs/loop")).unwrap();
    symlink(at("nowhere"), at("skills/docs/SKILL.md")).unwrap();
    let config = Config::from(json!({"skills": {"external_dirs": ["$WHO", "skills", "absent"]}}));
    let environment = Environment::from_iter([("WHO".into(), "team".into())]);

    let found = scan(&roots(&home, &config, &environment));

    let files: Vec<(PathBuf, &str)> =
        found.files.iter().map(|file| (file.path.clone(), file.category.as_str())).collect();
    let expected = [("skills/docs/pdf", "docs"), ("skills/tea", ""), ("team/ops", "")];
    assert_eq!(files, expected.map(|(folder, category)| (at(folder).join("SKILL.md"), category)));
    assert_eq!(found.unreadable.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_loose_line_never_costs_the_name(line in "[a-c]{1,2}[:： ](\\PC|[-\t:'\"\\[{&*|>]){0,30}") {
        prop_assert_eq!(with_header(&format!("name: kept\nx: 1\n{line}")).name, "kept");
    }
}

#[test]
fn an_escape_cannot_bring_a_control_code_into_the_header() {
    let header = r#"{name: "a\e[2Jb", description: {"c\0": "d\u202e"}, tags: ["e\a"]}"#;

    let skill = Skill::parse(&format!("---\n{header}\n---\n"), "folder");

    assert_eq!([skill.name, skill.description, skill.tags.concat()], ["ab", "c: d", "e"]);
}

#[test]
fn the_keys_of_a_loose_header_share_one_limit_on_aliases() {
    let megabyte = format!("[&a {}, {}]", "x".repeat(1000), "*a,".repeat(1000));
    let keys: String = (0..40).map(|number| format!("key{number}: {megabyte}\n")).collect();

    let (header, _) = front_matter::split(&format!("---\n{keys}name: kept\n---\n"));

    assert!(header.to_string().len() < 17 << 20);
    assert_eq!(header["name"], "kept");
}
