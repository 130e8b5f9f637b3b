use super::*;
use crate::testing::assert_has;

const STEPS: &str = "Feed the starter, weigh flour, water and salt, fold the dough every hour, \
    shape a loaf, chill it overnight, score the top and bake under a lid.";

fn names(skills: &[FlaggedSkill]) -> Vec<&str> {
    let mut names: Vec<_> = skills.iter().map(|it| it.name.as_str()).collect();
    names.sort_unstable();
    names
}

#[test]
fn distinct_skills_are_only_unused() {
    let fixture = Fixture::by_words();
    assert!(fixture.skills.clutter(LOCAL).unwrap().never_loaded.is_empty());
    fixture.scratch.write("skills/.usage.json", r#"{"pdf-tools": {"view_count": 1}}"#);

    let clutter = fixture.skills.clutter(LOCAL).unwrap();

    assert!(clutter.duplicates.is_empty() && clutter.vague.is_empty() && clutter.broken.is_empty());
    assert_eq!(clutter.never_loaded.len(), SKILLS.len() - 1);
    assert_eq!(clutter.tokens, clutter.never_loaded.iter().map(|it| it.tokens).sum::<u32>());
}

#[test]
fn of_skills_that_are_alike_the_most_loaded_is_kept() {
    let fixture = Fixture::by_words();
    fixture.write("pdf-merging", "Merges, splits and compresses PDF files.", "");
    fixture.write("sourdough", "Bake sourdough bread.", STEPS);
    fixture.write("weekend-loaf", "A slow bread for Sundays, baked at home.", STEPS);
    fixture.scratch.write("skills/zoo/plan/SKILL.md", "---\ndescription: Plan a zoo visit.\n---\n");
    fixture.scratch.write("skills/.usage.json", r#"{"weekend-loaf": {"view_count": 2}}"#);

    let clutter = fixture.skills.clutter(LOCAL).unwrap();

    assert_eq!(names(&clutter.duplicates), ["pdf-merging", "plan", "sourdough"]);
    assert_has(&json!(clutter.duplicates).to_string(), &["like weekend-loaf", "like pdf-tools"]);
    assert!(!names(&clutter.never_loaded).contains(&"weekend-loaf"));
}

#[test]
fn a_skill_that_is_suggested_in_vain_is_told_from_one_that_is_taken() {
    let mut fixture = Fixture::by_words();
    for round in 0..5 {
        fixture.new_chat();
        fixture.say("use pdf-tools and meme-maker");
        if round == 0 {
            fixture.load("pdf-tools");
        }
        fixture.reply("Done.");
    }

    let clutter = fixture.skills.clutter(LOCAL).unwrap();

    assert_eq!(names(&clutter.never_taken), ["meme-maker"]);
    assert!(!names(&clutter.never_loaded).contains(&"pdf-tools"));
}

#[test]
fn vague_and_broken_files_are_named_and_stop_nothing() {
    let fixture = Fixture::by_words();
    fixture.write("sidekick", "Helps with various useful things.", "");
    fixture.write("gehilfe", "Hilft bei verschiedenen Aufgaben.", "");
    fixture.write("tea", "冲泡乌龙茶", "");
    let files: [(&str, &[u8]); 6] = [
        ("empty", b""),
        ("bare", b"Oil the bicycle chain."),
        ("open", b"---\ndescription: Tune a guitar.\n"),
        ("loose", b"---\ndescription: Fold paper cranes.\ntags: [a\n---\n"),
        ("latin", b"---\ndescription: Brew caf\xe9 au lait.\n---\n"),
        ("windows", b"\xef\xbb\xbf---\r\ndescription: Iron linen shirts.\r\n---\r\n"),
    ];
    for (name, content) in files {
        fixture.scratch.write(format!("skills/{name}/SKILL.md"), content);
    }
    fixture.scratch.write("skills/.usage.json", "{");

    let clutter = fixture.skills.clutter(LOCAL).unwrap();

    assert_eq!(names(&clutter.vague), ["gehilfe", "sidekick"]);
    assert_eq!(names(&clutter.broken), ["bare", "empty", "latin", "loose", "open"]);
    assert_has(&clutter.warnings[0], &[".usage.json"]);
}
