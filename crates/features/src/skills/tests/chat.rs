use clew_hermes_files::state::fixture::{Fixture as History, Layout, Row};
use clew_runtime::ChatKind;

use super::*;

const NEXT_STEP: &str = "Next I will merge the PDF files.";

#[test]
fn a_greeting_gets_nothing_and_a_later_request_its_skill() {
    let mut fixture = Fixture::by_words();
    for text in ["good morning", "how are you?", "nice", "ok"] {
        assert_eq!(fixture.say(text), "");
    }
    assert!(fixture.say(MERGE).contains("- pdf-tools: recommended 0."));
}

#[test]
fn nothing_is_repeated_until_compaction_drops_it() {
    let mut fixture = Fixture::by_words();
    assert!(fixture.say(MERGE).contains("pdf-tools"));
    assert_eq!(fixture.say("now split and compress the PDF files"), "");
    assert!(fixture.say("make a meme about it").contains("meme-maker"));
    fixture.in_context.clear();
    assert!(fixture.say(MERGE).contains("pdf-tools"));
}

#[test]
fn a_loaded_skill_is_not_suggested_but_a_failed_load_is_no_load() {
    let mut fixture = Fixture::by_words();
    fixture.say("hello");
    fixture.call("skill_view", json!({"name": "meme-maker"}), "", false);
    fixture.call("skill_view", json!({"name": "meme-maker", "file_path": "notes.md"}), "", true);
    fixture.load("docs/pdf-tools");

    assert_eq!(fixture.say(MERGE), "");
    assert!(fixture.say("make a meme about it").contains("meme-maker"));
}

#[test]
fn a_skill_that_the_user_invoked_is_not_suggested() {
    let mut fixture = Fixture::by_words();
    let invoked = Event::SkillsInvoked { names: vec!["pdf-tools".into()] };
    fixture.skills.observe(&fixture.chat, &invoked).unwrap();
    assert_eq!(fixture.say(MERGE), "");
    fixture.reply("Done.");
    assert_eq!(fixture.say(MERGE), "");
}

#[test]
fn a_stored_load_counts_after_a_restart_until_it_is_undone() {
    let mut fixture = Fixture::by_words();
    fixture.say("hello");
    let history = History::create(fixture.scratch.profile.home().state_db(), Layout::V19).unwrap();
    history.add_turn("first", "hello", "Hello.").unwrap();
    history.append("first", [Row::user("get ready")]).unwrap();
    let load = Row::tool_use("1", "skill_view", &json!({"name": "pdf-tools"}), "{}");
    history.append("first", load).unwrap();
    assert_eq!(fixture.say(MERGE), "");

    fixture.load("pdf-tools");
    history.undo("first").unwrap();
    assert!(fixture.say(MERGE).contains("pdf-tools"));
}

#[test]
fn keep_going_is_routed_by_the_last_reply_or_tool_result() {
    let mut fixture = Fixture::by_words();
    fixture.say("hello");
    fixture.reply(NEXT_STEP);
    assert_eq!(fixture.say("thanks"), "");
    assert_eq!(fixture.say("don't continue"), "");
    assert!(fixture.say("ok, keep going").contains("pdf-tools"));

    fixture.call("terminal", json!({}), "todo: generate meme images", true);
    fixture.reply("Here you are.");
    assert!(fixture.say("继续").contains("meme-maker"));
}

#[test]
fn keep_going_gets_the_running_tasks_skill_if_it_was_not_named_yet() {
    let mut fixture = Fixture::by_words();
    fixture.say("hello");
    let history = History::create(fixture.scratch.profile.home().state_db(), Layout::V19).unwrap();
    history.add_turn("first", MERGE, "I have found the two of them.").unwrap();
    assert!(fixture.say("keep going").contains("pdf-tools"));
    assert_eq!(fixture.say("keep going"), "");
}

#[test]
fn context_rescue_can_be_switched_off_and_expires() {
    for variable in ["SKILL_ROUTER_CONTEXT_RESCUE", "SKILL_ROUTER_SESSION_TTL"] {
        let mut fixture = Fixture::by_words();
        fixture.scratch.write(".env", format!("{variable}=0"));
        fixture.say("hello");
        fixture.reply(NEXT_STEP);
        assert_eq!(fixture.say("keep going"), "", "{variable}");
    }
}

#[test]
fn only_a_first_request_without_a_match_gets_the_reminder() {
    const UNMATCHED: &str = "restart the database cluster tonight";
    let mut fixture = Fixture::by_words();
    assert!(fixture.say(UNMATCHED).contains("skills_list"));
    assert_eq!(fixture.say(UNMATCHED), "");

    fixture.new_chat();
    fixture.scratch.set("skills.first_turn_hint", false);
    assert_eq!(fixture.say(UNMATCHED), "");
}

#[test]
fn a_background_review_gets_no_advice() {
    let mut fixture = Fixture::by_words();
    fixture.chat.kind = ChatKind::Review;
    assert_eq!(fixture.say(MERGE), "");
}

#[test]
fn the_audit_counts_what_was_delivered_and_holds_no_text_or_session_id() {
    let mut fixture = Fixture::by_words();
    fixture.chat.session = "20260102_secretid".into();
    let hint = fixture.say("merge these zanzibar PDFs");
    fixture.load("pdf-tools");
    fixture.reply("Merged.");
    fixture.say("merge these zanzibar PDFs");
    fixture.reply("Merged.");

    let stats = fixture.skills.stats(10).unwrap();

    let Performance { decisions, routed, followed, repeats, delivered_chars, .. } =
        stats.performance;
    assert_eq!((decisions, routed, followed, repeats, delivered_chars), (2, 1, 1, 1, hint.len()));
    assert!(stats.latest.unwrap().stages.iter().all(|stage| stage.passed));
    for file in walkdir::WalkDir::new(fixture.scratch.profile.data_dir()).into_iter().flatten() {
        let stored =
            String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).into_owned();
        assert!(!stored.contains("zanzibar") && !stored.contains("secretid"), "{file:?}");
    }
}

#[test]
fn the_audit_keeps_only_the_newest_decisions() {
    let mut fixture = Fixture::by_words();
    let fill = |db: &rusqlite::Transaction| {
        (0..audit::MAX_DECISIONS).try_for_each(|_| Decision::default().save(db, None).map(drop))
    };
    fixture.scratch.profile.store().write(fill).unwrap();
    fixture.say(MERGE);
    fixture.reply("Merged.");

    let Stats { performance, feed, .. } = fixture.skills.stats(1).unwrap();
    assert_eq!((performance.decisions, feed[0].skills.len()), (audit::MAX_DECISIONS as usize, 1));
}
