use std::time::Duration;

use clew_hermes_files::failpoint;
use clew_runtime::Next;

use super::*;
use crate::search::Request;
use crate::search::documents::Flags;

#[test]
fn a_message_still_in_the_log_is_found() {
    let history = History::of(&[("chat", "hello")]);
    assert_eq!(history.found("wombat"), NOTHING);

    history.say("chat", "the wombat arrived", "Noted.");

    assert!(history.db.state().path().with_extension("db-wal").metadata().unwrap().len() > 0);
    assert_eq!(history.found("wombat"), ["chat"]);
}

#[test]
fn undone_and_deleted_text_never_returns_and_leaves_the_disk() {
    let history =
        History::of(&[("kept", "hello"), ("kept", "zzyzxq undone"), ("deleted", "qqwvjk gone")]);
    history.search.index(true, |_| {}).unwrap();
    assert!(history.has_on_disk("deleted"));

    history.db.undo("kept").unwrap();
    history.db.delete_session("deleted").unwrap();

    let stale =
        history.search.find(&Chat::local(""), &Request::new("zzyzxq qqwvjk", 3), Duration::ZERO);
    assert!(stale.unwrap().report().results.is_empty());
    assert!(
        !history
            .call(json!({"session_id": "kept", "around_message_id": 3}))
            .to_string()
            .contains("zzyzxq")
    );
    while history.search.catch_up().unwrap() != Next::Idle {}
    assert!(!history.has_on_disk("deleted"));
}

#[test]
fn a_search_that_is_off_erases_deleted_chats_and_indexes_no_others() {
    let history = History::of(&[("kept", "hello"), ("deleted", "qqwvjk gone")]);
    history.search.forget_deleted().unwrap();
    assert!(!history.search.has_index());
    history.search.index(true, |_| {}).unwrap();
    history.db.delete_session("deleted").unwrap();
    history.say("unseen", "wombat", "Noted.");

    history.search.forget_deleted().unwrap();

    assert!(!history.has_on_disk("deleted") && !history.has_on_disk("unseen"));
    assert_eq!(history.found("wombat"), ["unseen"]);
}

#[test]
fn a_long_chat_shows_no_undone_turn_before_the_index_knows() {
    let requests = ["feed the wombat", "and the numbat", "then sweep", "zzyzxq the wombat"];
    let history = History::of(&requests.map(|request| ("chat", request)));
    history.search.index(true, |_| {}).unwrap();

    history.db.undo("chat").unwrap();

    let request = Request::new("wombat zzyzxq", 3);
    let stale = history.search.find(&Chat::local(""), &request, Duration::ZERO).unwrap().report();
    assert_eq!(stale.results[0].snippet, "feed the wombat");
    assert!(!json!(stale).to_string().contains("zzyzxq"));
}

#[test]
fn a_long_chat_keeps_its_early_turns_as_its_end_changes() {
    let history = History::of(&[("chat", "the quokka came first")]);
    (0..300).for_each(|turn| history.say("chat", &format!("step {turn}"), "Noted."));
    let turns = || history.search.index(true, |_| {}).unwrap().turns;
    assert_eq!(turns(), 301);

    history.db.append("chat", [Row::assistant("Also, the numbat left.")]).unwrap();
    history.say("chat", "the wombat arrived", "Noted.");
    assert_eq!(turns(), 302);
    history.assert_first(&[("quokka", "chat"), ("numbat", "chat"), ("wombat", "chat")]);

    history.db.undo("chat").unwrap();
    assert_eq!(turns(), 301);
    assert_eq!(history.found("wombat"), NOTHING);
}

#[test]
fn a_copied_tail_is_one_hit() {
    let history = History::of(&[("chat", "hello"), ("chat", "the wombat turn")]);
    history.search.index(true, |_| {}).unwrap();

    history.db.compact("chat", 0, "About the wombat.", 2).unwrap();

    assert_eq!(history.call(json!({"query": "wombat", "session_id": "chat"}))["count"], 1);
    assert_eq!(history.search.index(true, |_| {}).unwrap().turns, 2);
}

#[test]
fn a_cron_prompt_is_indexed_once_and_leaves_with_its_last_run() {
    let history = History::new();
    let runs: Vec<_> =
        (0..20).map(|run| history.cron_run("a1", run, "Check the wombat feeder", "Fine")).collect();
    let holding = || {
        history.search.index(true, |_| {}).unwrap();
        let snapshot = history.search.store().unwrap().snapshot().unwrap();
        let prompts = snapshot.entries().filter(|entry| Flags::of(entry).is_prompt()).count();
        (prompts, snapshot.view(|_| true).count(&clew_retrieval::Pattern::raw("wombat")))
    };

    assert_eq!(holding(), (1, 1));
    assert_eq!(history.ask("wombat")["results"][0]["runs"], 20);
    runs[1..].iter().for_each(|run| history.db.delete_session(run).unwrap());
    assert_eq!(history.found("wombat"), runs[..1]);
    history.db.delete_session(&runs[0]).unwrap();
    assert_eq!(holding(), (0, 0));
}

#[test]
fn only_the_text_of_a_message_with_an_image_is_indexed() {
    let history = History::new();
    let image = format!("data:image/png;base64,{}", "iVBORw0KGgo/".repeat(90_000));
    let parts = json!([{"type": "text", "text": "a wombat photo"}, {"type": "image_url", "image_url": {"url": image}}]);
    history.db.append("photo", [Row::multimodal(&parts)]).unwrap();

    assert!(text(&history.ask("wombat")["results"][0]["snippet"]).starts_with("a wombat photo"));
    assert_eq!(history.found("iVBORw0KGgo"), NOTHING);
}

#[test]
fn an_unfinished_index_answers_newest_first_and_says_how_much_it_covers() {
    let history = History::new();
    (0..64).for_each(|chat| history.say(&format!("chat-{chat}"), "wombat", "Noted."));

    let found =
        history.search.find(&Chat::local(""), &Request::new("wombat", 1), Duration::from_nanos(1));

    let report = found.unwrap().report();
    assert_eq!(report.results[0].session_id, "chat-63");
    assert!(report.notes[0].contains("25% of the chats"), "{:?}", report.notes);
    history.db.delete_session("chat-0").unwrap();
    assert_eq!(history.search.index(true, |_| {}).unwrap().turns, 63);
}

#[test]
fn a_busy_index_answers_from_its_last_commit_and_reports_the_lag() {
    let history = History::of(&[("old", "wombat")]);
    history.search.index(true, |_| {}).unwrap();
    history.say("new", "wombat", "Noted.");
    let other = Search::new(history.scratch.another_engine());
    let held = other.store().unwrap().batch(Duration::ZERO).unwrap();

    let result = history.ask("wombat");

    assert_eq!(ids(&result), ["old"]);
    assert!(text(&result["notes"][0]).contains("50%"));
    drop(held);
    assert_eq!(history.found("wombat"), ["new", "old"]);
}

#[test]
fn an_index_that_cannot_be_updated_answers_from_what_it_holds() {
    let history = History::of(&[("old", "wombat")]);
    history.search.index(true, |_| {}).unwrap();
    history.scratch.write("plugin-data/clew/index/search/summaries", "a file in a folder's place");
    history.say("old", "more", "Noted.");

    let result = history.ask("wombat");

    assert_eq!(ids(&result), ["old"]);
    assert!(text(&result["notes"][0]).contains("could not be updated"));
}

#[test]
fn a_catch_up_broken_at_any_step_is_made_up_by_the_next() {
    failpoint::at_every_step(|breakage| {
        let history = History::of(&[("kept", "wombat one"), ("deleted", "wombat two")]);
        history.search.index(true, |_| {}).unwrap();
        history.db.delete_session("deleted").unwrap();
        history.say("new", "wombat three", "Noted.");

        _ = breakage.during(|| history.search.index(true, |_| {}));

        assert_eq!(history.found("wombat"), ["new", "kept"]);
        let restarted = Search::new(history.scratch.another_engine());
        assert_eq!(restarted.index(true, |_| {}).unwrap().turns, 2);
    });
}

#[test]
fn vectors_follow_in_the_background_newest_first() {
    let history = History::with_vectors();
    for (id, days) in [("new", 1), ("old", 9)] {
        history.say_at(id, history.days_ago(days), &format!("The {id} bicycle has a flat tyre"));
    }
    let embedder = history.scratch.profile.embedder().unwrap();
    let waiting = || {
        let snapshot = history.search.store().unwrap().snapshot().unwrap();
        snapshot
            .without_vectors(&embedder)
            .unwrap()
            .iter()
            .map(|entry| entry.group.to_owned())
            .collect::<Vec<_>>()
    };
    history.search.index(true, |_| {}).unwrap();
    assert_eq!(waiting(), ["new", "old"]);

    history
        .search
        .embed(&embedder, Duration::ZERO, clew_retrieval::Priority::Background, "")
        .unwrap();
    assert_eq!(waiting(), ["old"]);

    while history.search.catch_up().unwrap() != Next::Idle {}
    assert_eq!(waiting(), NOTHING);
}

#[test]
fn a_deleted_or_truncated_index_is_rebuilt() {
    let history = History::of(&[("chat", "wombat")]);
    let folder = history.scratch.profile.index_dir("search");
    assert_eq!(history.found("wombat"), ["chat"]);

    std::fs::remove_dir_all(&folder).unwrap();
    assert_eq!(history.found("wombat"), ["chat"]);

    let files = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
    files
        .filter(|file| file.file_type().is_file())
        .for_each(|file| std::fs::write(file.path(), "").unwrap());
    assert_eq!(history.found("wombat"), ["chat"]);
}

#[test]
fn no_history_is_no_fault_but_a_damaged_one_is_named() {
    let scratch = Scratch::new();
    let search = Search::new(scratch.profile.clone());
    let call =
        |arguments| search.call_tool(&Chat::local("current"), tool::NAME, &arguments).unwrap();

    assert_eq!(search.status().unwrap().summary, "0 chats indexed");
    assert!(!scratch.profile.data_dir().exists());
    assert_eq!([ids(&call(json!({"query": "x"}))), ids(&call(json!({})))], [NOTHING; 2]);

    scratch.write("state.db", "not a database ".repeat(100));
    assert!(text(&call(json!({"query": "x"}))["error"]).contains("state.db"));
}
