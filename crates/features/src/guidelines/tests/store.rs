use super::*;
use crate::guidelines::{Edit, Outcome};

#[test]
fn hand_edits_additions_and_deletions_take_effect_at_once() {
    let world = World::new();
    assert_eq!(world.recalled(&owner(), "deploy it"), [""; 0]);
    assert!(!world.scratch.profile.index_dir("guidelines").exists());

    let file = world.file("deploy", "", "Deploy from main.");
    assert_eq!(world.recalled(&owner(), "deploy it"), ["Deploy from main."]);
    world.work();

    world.file("deploy", "", "Publish on Mondays.");
    assert_eq!(world.recalled(&owner(), "publish it"), ["Publish on Mondays."]);
    world.work();

    std::fs::remove_file(file).unwrap();
    assert_eq!(world.recalled(&owner(), "publish it"), [""; 0]);
    let history = world.guidelines.show(&owner(), "deploy").unwrap().history;
    let events: Vec<_> = history.iter().map(|step| &step.event).collect();
    assert_eq!(events, ["found", "edited", "deleted"]);
}

#[test]
fn a_large_store_never_recalls_stale_text() {
    let world = World::new();
    let folder = world.file("deploy", "", "Deploy from main.").with_file_name("");
    (0..400)
        .for_each(|n| std::fs::write(folder.join(format!("{n}.md")), format!("Fact{n}.")).unwrap());
    assert_eq!(world.recalled(&owner(), "deploy it"), ["Deploy from main."]);

    std::fs::write(folder.join("deploy.md"), "Deploy from release.").unwrap();
    assert_eq!(world.recalled(&owner(), "deploy it"), ["Deploy from release."]);

    std::fs::remove_dir_all(world.scratch.profile.index_dir("guidelines")).unwrap();
    assert_eq!(world.recalled(&owner(), "fact7"), ["Fact7."]);
}

#[test]
fn a_renamed_file_keeps_its_evidence() {
    let world = World::new();
    world.teach("a", "No, use pnpm.", "Use pnpm.");
    let file = world.guidelines.show(&owner(), "use-pnpm").unwrap().file.unwrap();

    std::fs::rename(&file, file.with_file_name("packages.md")).unwrap();

    assert_eq!(world.support("packages"), 1);
    assert_eq!(world.listed(Standing::Forgotten), [""; 0]);
}

#[test]
fn a_guideline_is_added_edited_forgotten_restored_and_erased() {
    let world = World::new();
    let (guidelines, id) = (&world.guidelines, &world.add(&owner(), "Use pnpm."));
    let again =
        guidelines.add(&owner(), &Draft { content: "always use pnpm".into(), ..Draft::default() });
    assert_eq!(again.unwrap().0, Outcome::Merged);

    let edit = Edit { trigger: Some("installing".into()), ..Edit::default() };
    guidelines.edit(&owner(), id, &edit).unwrap();
    let text = "---\ntype: guideline\ntrigger: installing\nsource: clew\n---\n\nUse pnpm.\n";
    assert_eq!(world.read("evolve/entities/guideline/use-pnpm.md"), text);

    guidelines.forget(&owner(), "guideline/use-pnpm", false).unwrap();
    assert_eq!(world.files(), [""; 0]);
    guidelines.restore(&owner(), "entities/guideline/use-pnpm.md").unwrap();
    assert_eq!(world.read("evolve/entities/guideline/use-pnpm.md"), text);

    guidelines.forget(&owner(), id, true).unwrap();
    let refusal = guidelines.restore(&owner(), id).unwrap_err();
    assert!(refusal.to_string().contains("no guideline is called"));
}

#[test]
fn one_bad_file_is_named_and_stops_nothing() {
    let world = World::new();
    world.scratch.write("evolve/entities/guideline/huge.md", "x".repeat(70_000));
    world.file("deploy", "", "Deploy from main.");

    assert_eq!(world.recalled(&owner(), "deploy it"), ["Deploy from main."]);
    let status = world.guidelines.status().unwrap();
    assert!(status.summary.starts_with("1 in force"));
    assert!(status.findings[0].problem.contains("huge.md"));
}

#[test]
fn evolves_variables_win_over_its_config_file() {
    let world = World::new();
    let config = r#"{"dir": "from-file", "prefetch_limit": "2", "mode": ""}"#;
    world.scratch.write("evolve/config.json", config);
    world.scratch.write(".env", "EVOLVE_DIR=from-variable\n");

    world.add(&owner(), "Use pnpm.");
    world.advice(&owner(), "pnpm", &[]);

    assert_eq!(world.guidelines.settings().prefetch_limit, 2);
    assert!(world.read("from-variable/entities/guideline/use-pnpm.md").contains("Use pnpm."));
    assert!(world.read("evolve/audit.log").contains("guideline/use-pnpm"));
}

#[test]
fn server_mode_switches_the_feature_off_with_a_message() {
    let world = World::new();
    world.scratch.write("evolve/config.json", r#"{"mode": "Server"}"#);

    assert!(!world.guidelines.enabled());
    assert!(world.guidelines.status().unwrap().findings[0].problem.contains("`server`"));
    let refusal = world.guidelines.recall(&owner(), "pnpm", None).unwrap_err();
    assert!(refusal.to_string().contains("EVOLVE_MODE"));
}

#[test]
fn text_that_hermes_deletes_leaves_clew_and_the_lesson_stays() {
    let world = World::new();
    world.teach("a", "No, use pnpm on the wombat project.", "Use pnpm.");
    assert!(world.read("evolve/trajectories/a.jsonl").contains("wombat"));

    world.history.delete_session("a").unwrap();
    world.work();

    let details = world.guidelines.show(&owner(), "use-pnpm").unwrap();
    assert_eq!(details.guideline.status, Standing::Active);
    assert_eq!(details.evidence[0].evidence.quote, None);
    assert_eq!(world.read("evolve/trajectories/a.jsonl"), "");
}

#[test]
fn a_pasted_key_reaches_no_lesson_trajectory_or_request() {
    let world = World::new();
    let key = format!("sk-{}", "a1B2".repeat(10));
    world.file("by-hand", "", &format!("Log in with {key}"));

    let said = format!("Always deploy with token {key}");
    world.teach("a", &said, &format!("Deploy with token {key}"));

    let listed = json!(world.guidelines.list(&owner(), &[]).unwrap()).to_string();
    assert_eq!(world.files().len(), 2);
    let trajectory = world.read("evolve/trajectories/a.jsonl");
    for text in [listed, trajectory, world.inputs().concat(), world.files().concat()] {
        assert!(!text.to_lowercase().contains("a1b2a1b2"), "{text}");
    }
}

#[test]
fn a_quote_leaves_with_a_chat_that_was_deleted_before_any_catch_up() {
    let mut world = World::new();
    world.say("a", &["Use pnpm on the wombat project."]);
    world.save(&Chat::local("a"), "Use pnpm.").unwrap();

    world.history.delete_session("a").unwrap();
    world.restart();

    let details = world.guidelines.show(&owner(), "use-pnpm").unwrap();
    assert_eq!(details.evidence[0].evidence.quote, None);
}

#[test]
fn a_quote_leaves_with_its_chat_while_guidelines_are_off() {
    let world = World::new();
    world.say("a", &["Use pnpm on the wombat project."]);
    world.save(&Chat::local("a"), "Use pnpm.").unwrap();
    let quotes = || {
        world.guidelines.forget_deleted().unwrap();
        let count = "SELECT count(quote) FROM guideline_evidence";
        let store = world.guidelines.profile.store();
        store.read(|db| Ok(db.query_row(count, [], |row| row.get::<_, i64>(0))?)).unwrap()
    };
    assert_eq!(quotes(), 1);

    world.history.delete_session("a").unwrap();

    assert_eq!(quotes(), 0);
}

#[test]
fn what_a_search_quoted_from_other_chats_is_kept_in_no_trajectory() {
    let world = World::new();
    let search = Row::tool_use("1", "session_search", &json!({"query": "dentist"}), "wombat");
    world.append("a", [Row::user("When was it?")].into_iter().chain(search));
    world.teach("a", "No, use pnpm.", "Use pnpm.");

    let trajectory = world.read("evolve/trajectories/a.jsonl");
    assert!(trajectory.contains("When was it?") && !trajectory.contains("wombat"), "{trajectory}");
}

#[test]
fn an_erased_duplicate_leaves_the_history_of_the_lesson_that_absorbed_it() {
    let world = World::new();
    world.model_judges("same");
    let keeper = world.add(&owner(), "Install with pnpm.");
    let duplicate = world.add(&owner(), "Install wombat with pnpm.");
    world.work();
    let history = || json!(world.guidelines.show(&owner(), &keeper).unwrap().history).to_string();
    assert!(history().contains("wombat"), "{}", history());

    world.guidelines.forget(&owner(), &duplicate, true).unwrap();

    assert!(!history().contains("wombat"), "{}", history());
}
