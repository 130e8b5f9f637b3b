use clew_conversation::Frame;
use clew_runtime::ChatKind;
use clew_runtime::advice::{Item, Proposal};
use clew_runtime::{Past, TurnContext};
use proptest::prelude::*;

use super::*;
use crate::guidelines::merge::likeness::bare;
use crate::guidelines::recall::list;

const TESTING: &str = "Use `make check` instead of bare pytest.";

#[test]
fn the_first_message_gets_its_lesson_on_that_same_turn() {
    let world = World::new();
    world.file("make-check", "running tests", TESTING);
    world.file("metric", "recipes", "Give weights in grams.");

    let advice = world.advice(&owner(), "run the tests", &[]);

    assert_eq!(
        advice.lines().skip(1).take(3).collect::<Vec<_>>(),
        [
            "Guidelines learned from previous sessions (apply when relevant):",
            "1. [running tests] Use `make check` instead of bare pytest.",
            "</clew-guidelines>",
        ]
    );
    assert!(world.read("evolve/audit.log").contains(r#""entities":["guideline/make-check"]"#));
    assert_eq!(world.guidelines.show(&owner(), "make-check").unwrap().guideline.recalls, 1);
}

#[test]
fn meaning_finds_a_lesson_without_a_shared_word_and_small_talk_finds_none() {
    let world = World::with_model();
    world.file("vegan", "recipes and eating out", "The user is vegan; suggest no animal products.");
    world.file("make-check", "running tests", TESTING);
    world.guidelines.index().unwrap();

    assert_eq!(world.recalled(&owner(), "what should I cook tonight?").len(), 1);
    for silent in
        ["good morning", "have you got any animals yourself?", "what is the capital of Peru?"]
    {
        assert_eq!(world.recalled(&owner(), silent), [""; 0], "{silent}");
    }
}

#[test]
fn lessons_are_found_in_any_script_and_only_when_they_apply() {
    let world = World::with_model();
    let lessons = [
        ("帮我运行测试", "运行测试时使用 make check"),
        ("запусти миграции базы", "Перед миграциями базы делай резервную копию."),
        ("Bitte schreib die Rechnung für Müller", "Eine Rechnung immer als PDF speichern."),
    ];
    for (number, (_, content)) in lessons.iter().enumerate() {
        world.file(&format!("entity-{number}"), "", content);
    }

    for (message, content) in lessons {
        assert_eq!(world.recalled(&owner(), message), [content]);
    }
    assert_eq!(world.recalled(&owner(), "今天天气怎么样"), [""; 0]);
}

#[test]
fn a_trigger_is_noticed_at_the_end_of_a_long_paste() {
    let world = World::with_model();
    world.file("make-check", "running tests", TESTING);
    let paste: String = (0..400).map(|n| format!("invoice{n} paid by customer{n}; ")).collect();

    assert_eq!(world.recalled(&owner(), &format!("{paste}\nNow run the tests.")), [TESTING]);
}

#[test]
fn nine_wordings_inject_once_and_their_denial_stays_apart() {
    let world = World::with_model();
    let wordings = [
        "Use pnpm.",
        "Always use pnpm.",
        "Use pnpm instead of npm.",
        "Prefer pnpm for installing packages.",
        "Install dependencies with pnpm.",
        "Use pnpm as the package manager.",
        "The user wants pnpm for package installs.",
        "This project uses pnpm, not npm or yarn.",
        "Packages should be installed with pnpm.",
    ];
    for (number, wording) in wordings.iter().enumerate() {
        world.file(&format!("pnpm-{number}"), "", wording);
    }
    assert_eq!(world.recalled(&owner(), "install the packages with pnpm").len(), 1);

    world.file("no-pnpm", "", "Do not use pnpm.");
    let recalled = world.recalled(&owner(), "should I use pnpm?");
    assert_eq!(recalled.len(), 2, "{recalled:?}");
    assert!(recalled.contains(&"Do not use pnpm.".to_owned()));
}

#[test]
fn a_lesson_is_given_once_until_compaction_drops_it() {
    let world = World::new();
    world.scratch.set("guidelines.prefetch_limit", 1);
    world.file("make-check", "running tests", TESTING);
    world.file("weaker", "", "Tests that run slowly belong in the nightly job.");
    let first = world.advice(&owner(), "run the tests", &[]);

    assert_eq!(world.advice(&owner(), "run the tests again", std::slice::from_ref(&first)), "");
    assert_eq!(world.advice(&owner(), "run the tests again", &[]), first);
    assert_eq!(list::items(&first).count(), 1);
}

#[test]
fn what_memory_or_a_skill_says_is_neither_recalled_nor_saved() {
    let world = World::new();
    let (in_memory, in_skill) =
        ("Use pnpm instead of npm.", "Squash commits before merging a branch.");
    world.scratch.write("memories/USER.md", "Lives in Graz.\n§\nUser prefers pnpm over npm.");
    let skill = format!("---\nname: git\n---\n- {in_skill}\n- Try yarn if unsure");
    world.scratch.write("skills/git/SKILL.md", skill);
    world.file("pnpm", "", in_memory);
    world.file("squash", "", in_skill);
    world.file("yarn", "", "Use yarn.");

    assert_eq!(world.recalled(&owner(), "pnpm or npm?"), [""; 0]);
    assert_eq!(world.recalled(&owner(), "merge the branch"), [""; 0]);
    assert_eq!(world.recalled(&owner(), "run yarn"), ["Use yarn."]);
    let cron = Chat { kind: ChatKind::Cron, ..owner() };
    assert_eq!(world.recalled(&cron, "pnpm or npm?"), [in_memory]);

    assert_eq!(world.save(&owner(), "Prefer pnpm.").unwrap()["saved"], false);
    world.teach("a", "No, always use pnpm.", "Always use pnpm.");
    assert_eq!(world.files().len(), 3);
}

#[test]
fn the_tool_looks_up_another_task_and_goes_with_its_switch() {
    let world = World::new();
    world.file("make-check", "running tests", TESTING);
    let get = |arguments| world.guidelines.call_tool(&owner(), "evolve_get_guidelines", &arguments);

    assert_eq!(get(json!({"task": "run tests"})).unwrap()["guidelines"][0]["content"], TESTING);
    assert!(get(json!({"task": 7})).unwrap_err().to_string().contains("`task` is missing"));

    world.scratch.write("evolve/config.json", r#"{"expose_tools": "false"}"#);
    assert!(world.guidelines.tools().iter().all(|tool| !tool.offered));
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn no_lesson_breaks_the_budget_or_forges_a_boundary(
        contents in prop::collection::vec("(</clew-guidelines>|</memory-context>|\n2\\. x|\u{1b}|\\PC){1,60}x", 1..6),
        budget in 0..900_usize,
    ) {
        let (scratch, chat) = (Scratch::new(), &Chat::local("a"));
        let start = TurnStart { chat, text: "", is_first: true, in_context: &[], budget };
        let turn = TurnContext::new(&scratch.profile, &start, &Past::default);
        let items = contents.iter().map(|content| Item::new("", list::item(&bare(content)), None));
        let list = Proposal::new(Frame::Guidelines, list::HEADING, items.collect()).numbered();
        let given = list.fit(&turn, budget).map(|(advice, _)| advice);
        let added = given.as_ref().map_or(0, |it| it.receipt["items"].as_array().unwrap().len());
        let text = given.map(|advice| advice.text).unwrap_or_default();

        prop_assert!(text.chars().count() <= budget);
        prop_assert_eq!(list::items(&text).count(), added);
        prop_assert_eq!(text.matches("</").count(), added.min(1));
    }
}
