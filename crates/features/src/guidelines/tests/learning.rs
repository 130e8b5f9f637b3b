use clew_conversation::Lineage;
use clew_runtime::ChatKind;
use jiff::SignedDuration;

use super::*;

const CORRECTED: [&str; 2] = ["Install the packages.", "No, use pnpm here."];

fn pnpm() -> [Value; 1] {
    [lesson("Use pnpm.", 2, "use pnpm here")]
}

impl World {
    fn said_ago(&self, session: &str, minutes: i64, requests: &[&str]) {
        let at = Timestamp::now() - SignedDuration::from_mins(minutes);
        let rows = requests.iter().flat_map(|it| [Row::user(*it), Row::assistant("Done.")]);
        self.history.append(session, rows.map(|row| row.at(at))).unwrap();
    }
}

#[test]
fn a_correction_becomes_a_file_with_its_evidence_in_one_call() {
    let world = World::new();
    world.model_finds(&pnpm());
    world.say("a", &CORRECTED);
    world.work();
    assert_eq!(world.calls(), 0, "the chat is still going");

    world.close("a");

    assert_eq!((world.files(), world.calls()), (vec!["use-pnpm".to_owned()], 1));
    let source = &world.guidelines.show(&owner(), "use-pnpm").unwrap().evidence[0].evidence;
    assert_eq!((&*source.session_id, source.turn), ("a", 2));
    assert_eq!(source.quote.as_deref(), Some("use pnpm here"));
    let trajectory: Value =
        serde_json::from_str(&world.read("evolve/trajectories/a.jsonl")).unwrap();
    assert_eq!(trajectory["messages"][2], json!({"role": "user", "content": "No, use pnpm here."}));
}

#[test]
fn a_chat_that_never_ends_is_learned_from_once_after_a_restart() {
    let mut world = World::new();
    world.model_finds(&pnpm());
    world.said_ago("killed", 3, &CORRECTED);

    for _ in 0..2 {
        world.restart();
        world.work();
        world.history.rewrite("killed").unwrap();
    }

    assert_eq!((world.calls(), world.support("use-pnpm")), (1, 1));
}

#[test]
fn every_n_turns_reads_each_turn_once() {
    let world = World::new();
    world.scratch.set("guidelines.capture_every_n_turns", 2);

    for request in [
        "Paint the fence.",
        "Mow the lawn.",
        "Clean the gutter.",
        "Trim the hedge.",
        "Rake leaves.",
    ] {
        world.say("a", &[request]);
        world.work();
    }

    let turns: Vec<_> = world.inputs().iter().map(|input| input.matches("<turn").count()).collect();
    assert_eq!(turns, [2, 2]);
    assert!(world.inputs()[1].contains("gutter") && !world.inputs()[1].contains("fence"));
}

#[test]
fn compaction_a_relay_new_and_a_new_topic_each_close_a_stretch() {
    let world = World::new();
    ["compacted", "relayed", "reset"].iter().for_each(|session| world.say(session, &CORRECTED));
    world.history.compact("compacted", 0, "Packages were installed.", 0).unwrap();
    world.tell("relayed", &Event::Relayed);
    world.tell("now", &Event::SessionReset { previous: Some("reset".into()) });
    world.work();
    assert_eq!(world.calls(), 3);

    let backup = [
        "Restore the postgres backup.",
        "The postgres backup lacks a table.",
        "Verify the postgres backup checksum.",
    ];
    let trip = [
        "Plan a Kyoto trip itinerary.",
        "Add temples to the Kyoto itinerary.",
        "Book Kyoto hotels for the trip.",
    ];
    world.say("topics", &[backup, trip].concat());
    world.work();
    assert!(world.inputs()[3].contains("checksum") && !world.inputs()[3].contains("Kyoto"));
}

#[test]
fn corrections_go_first_then_fixes_and_empty_or_short_chats_cost_no_call() {
    let world = World::new();
    world.say("plain", &["Write a poem about autumn.", "Add a verse on fog."]);
    world.say("empty", &["Hi!", "What is the capital of Peru?", "Thanks, bye."]);
    world.say("short", &["Never push on Fridays."]);
    world.say("fix", &["Hello"]);
    let calls =
        [Row::command("1", "pytest", "ImportError", 1), Row::command("2", "make check", "ok", 0)];
    world.append("fix", [Row::user("Test it.")].into_iter().chain(calls.concat()));
    world.say("corrected", &CORRECTED);

    assert_eq!(world.mine(), 3);

    let inputs = world.inputs();
    assert_eq!(inputs.len(), 3);
    assert!(inputs[0].contains("pnpm") && inputs[1].contains("pytest"), "{inputs:?}");
}

#[test]
fn history_from_before_clew_is_mined_only_on_request_and_once() {
    let world = World::new();
    world.model_finds(&pnpm());
    (0..120).for_each(|n| world.said_ago(&format!("idle-{n}"), 600, &["Hi"]));
    world.said_ago("old", 600, &CORRECTED);
    world.work();
    assert_eq!(world.calls(), 0);

    assert_eq!([world.mine(), world.mine()], [1, 0]);
    assert_eq!((world.calls(), world.files().len()), (1, 1));
}

#[test]
fn a_long_chat_is_read_in_stretches_that_fit() {
    let world = World::new();
    let requests: Vec<_> =
        (0..30).map(|n| format!("Chapter {n}: {}", "lorem ipsum ".repeat(900))).collect();
    world.say("a", &requests.iter().map(String::as_str).collect::<Vec<_>>());

    world.close("a");

    assert!(world.calls() > 4 && world.inputs().iter().all(|input| input.len() < 16_000));
    assert_eq!(world.inputs().concat().matches("<turn").count(), 30);
}

#[test]
fn subagents_and_cron_jobs_recall_but_never_write() {
    let world = World::new();
    world.add(&owner(), "Use pnpm.");
    for (platform, kind) in [("cron", ChatKind::Cron), ("subagent", ChatKind::Subagent)] {
        world.history.add_session(&Session::new(platform, platform)).unwrap();
        world.say(platform, &CORRECTED);
        let chat = Chat { kind, ..Chat::local(platform) };

        assert!(world.advice(&chat, "pnpm", &[]).contains("Use pnpm."));
        assert!(world.save(&chat, "Use yarn.").is_err());
    }

    assert_eq!((world.mine(), world.calls(), world.files().len()), (0, 0, 1));
}

#[test]
fn a_lesson_injected_in_fifty_chats_keeps_its_one_piece_of_evidence() {
    let world = World::new();
    world.teach("a", "No, use pnpm here.", "Use pnpm.");
    let advice = world.advice(&owner(), "pnpm", &[]);
    let pasted = format!("Look:\n{}", advice.replace("clew-guidelines", "x"));
    world.model_finds(&[lesson("Use pnpm.", 1, "Use pnpm."), lesson("Use pnpm.", 2, "Use pnpm.")]);

    let rows = [
        Row::user("Add lodash.").injected(&advice),
        Row::assistant("Use pnpm."),
        Row::user(pasted),
    ];
    (0..50).for_each(|session| world.append(&session.to_string(), rows.clone()));
    world.save(&Chat::local("0"), "Use pnpm.").unwrap();

    assert_eq!(world.mine(), 50);
    assert_eq!((world.files().len(), world.support("use-pnpm")), (1, 1));
    assert!(!world.read("evolve/trajectories/0.jsonl").contains("Guidelines learned"));
}

#[test]
fn evidence_keeps_its_quote_when_a_later_version_reads_the_turn_differently() {
    let world = World::new();
    world.teach("a", "No, use pnpm here.", "Use pnpm.");
    let as_another_version = "UPDATE guideline_evidence SET turn_key = 7";
    world.scratch.profile.store().write(|db| Ok(db.execute(as_another_version, [])?)).unwrap();

    world.append("a", [Row::user("thanks"), Row::assistant("Welcome.")]);
    world.close("a");

    let evidence = world.guidelines.show(&owner(), "use-pnpm").unwrap().evidence;
    assert_eq!(evidence.len(), 1);
    assert!(json!(evidence)[0]["quote"].is_string());
}

#[test]
fn a_forgotten_lesson_does_not_come_back_from_the_same_history() {
    let world = World::new();
    world.said_ago("older", 600, &CORRECTED);
    world.said_ago("reworded", 600, &["Add react.", "Stop, pnpm is our installer."]);
    world.teach("a", "No, use pnpm here.", "Use pnpm.");
    world.guidelines.forget(&owner(), "use-pnpm", false).unwrap();

    let (parent, lineage) = (Some("a".into()), Some(Lineage::Branch));
    let branch = Session { parent, lineage, ..Session::new("branch", "cli") };
    world.history.add_session(&branch).unwrap();
    world.say("branch", &["Set up the project.", "No, use pnpm here."]);
    world.model_finds(&[
        lesson("Use pnpm.", 2, "use pnpm here"),
        lesson("Install with pnpm.", 2, "pnpm is our installer"),
    ]);
    world.model_judges("same");
    assert_eq!(world.mine(), 2);
    assert!(world.save(&Chat::local("a"), "Use pnpm.").is_err());
    world.save(&Chat::local("a"), "Run pnpm here.").unwrap();
    world.work();
    assert_eq!(world.files(), [""; 0]);

    world.teach("later", "No, use pnpm here.", "Use pnpm.");
    assert_eq!(world.files(), ["use-pnpm"]);
}

#[test]
fn later_corrections_count_against_a_recalled_lesson_until_it_retires() {
    let world = World::new();
    world.teach("a", "No, use pnpm here.", "Use pnpm.");
    let advice = world.advice(&owner(), "pnpm", &[]);
    let object = |session: &str, quote: &str| {
        world.script.lock().unwrap().0 =
            json!({"guidelines": [], "disputed": [{"guideline": 1, "turn": 2, "quote": quote}]});
        let request = Row::user("Add lodash.").injected(&advice);
        world.append(session, [request, Row::assistant("Ran pnpm.")]);
        world.say(session, &["Wrong, pnpm broke the lock file."]);
        world.close(session);
        let guideline = world.guidelines.show(&owner(), "use-pnpm").unwrap().guideline;
        (guideline.disputes, guideline.status)
    };

    assert_eq!(object("b", "words that nobody said"), (0, Standing::Active));
    assert_eq!(object("c", "pnpm broke the lock file"), (1, Standing::Active));
    assert_eq!(object("d", "pnpm broke the lock file"), (2, Standing::Retired));
    assert_eq!(world.files(), [""; 0]);
    assert_eq!(world.guidelines.restore(&owner(), "use-pnpm").unwrap().disputes, 0);
}
