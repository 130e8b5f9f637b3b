use clew_runtime::ledger::Provenance;

use super::*;

/// A guest's chat, between the owner's `first` and `last`, with a deleted one in the chain.
fn relayed_chats(scratch: &Scratch) -> (Arc<Engine>, Caller) {
    let profile = &scratch.profile;
    let db = Fixture::create(profile.home().state_db(), Layout::V22).unwrap();
    db.add_turn("first", "plan the backup", "Done.").unwrap();
    db.set_title("first", Some("Key sk-ant-api03-Zq8vT2mN4xK7pL9wR3yB6cD1fG5hJ0aS"), None).unwrap();
    let guest = add_guest(&db, "middle", "7");
    db.add_turn("middle", "restore the database backup", "Done.").unwrap();
    db.add_turn("last", "go on", "Done.").unwrap();
    for (previous, next) in [("first", "deleted"), ("deleted", "middle"), ("middle", "last")] {
        profile.store().write(|change| profile.chain().link(change, previous, next)).unwrap();
    }
    let middle = Session::new("middle", "telegram");
    profile.ledger().write(&middle, Some("Backups"), Provenance::Llm, "first title").unwrap();
    (Engine::new(profile.clone()), guest)
}

#[test]
fn topics_titles_and_relays_come_in_the_order_of_time_without_secrets() {
    let scratch = Scratch::new();
    let (engine, _) = relayed_chats(&scratch);

    let timeline = query(&engine, &["timeline".into(), "Backups".into()]).unwrap();

    let events = timeline["events"].as_array().unwrap();
    let kinds: Vec<_> = events.iter().map(|event| &event["kind"]).collect();
    assert_eq!(kinds, ["earlier_chat", "topic", "later_chat", "title"]);
    assert_eq!(events[0]["session_id"], "first");
    assert_eq!(events[0]["title"], format!("Key {}", clew_text::secrets::MASK));
    assert_eq!(events[1]["first_turn"], 1);
    assert_eq!(events[3]["title"], "Backups");
}

#[test]
fn a_guest_learns_nothing_of_other_peoples_chats_in_the_chain() {
    let scratch = Scratch::new();
    let (engine, guest) = relayed_chats(&scratch);

    let own = reply(&engine, &guest, "clew", "timeline");

    assert!(own.contains("Title: Backups") && !own.contains("Relayed"), "{own}");
    assert!(reply(&engine, &guest, "clew", "timeline first").starts_with("No chat is called"));
}
