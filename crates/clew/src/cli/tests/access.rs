//! What someone other than the owner may do.

use super::*;

#[test]
fn only_the_owner_administers_and_no_chat_reaches_another_profile() {
    let scratch = Scratch::new();
    let engine = Engine::new(scratch.profile.clone());
    let from = |platform: &str| Caller {
        platform: Some(platform.into()),
        user_id: Some("7".into()),
        ..Caller::default()
    };

    assert!(
        reply(&engine, &from("telegram"), "clew", "config owners telegram:7")
            .starts_with("Only the owner")
    );
    assert!(scratch.profile.owner_accounts().is_empty());
    assert!(
        reply(&engine, &from("cli"), "clew", "status --home /").contains("unexpected argument")
    );

    reply(&engine, &from("cli"), "clew", "config owners telegram:7");
    assert!(reply(&engine, &from("telegram"), "clew", "config owners").contains("telegram:7"));
}

#[test]
fn a_guest_reaches_only_their_own_chat_and_no_file() {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    db.add_turn("owners", "my diagnosis", "Noted.").unwrap();
    let guest = add_guest(&db, "hers", "7");
    db.add_turn("hers", "plan the trip", "Planned.").unwrap();
    let (engine, secret) = (Engine::new(scratch.profile.clone()), scratch.write("secret", "text"));

    for (typed, answer) in [
        ("handoff draft --no-model".to_owned(), "plan the trip"),
        ("handoff draft owners".to_owned(), "Only this chat"),
        ("handoff cancel owners".to_owned(), "Only this chat"),
        ("handoff link owners hers".to_owned(), "Only the owner"),
        ("handoff reset --all".to_owned(), "Only the owner"),
        (format!("handoff edit --file {}", secret.display()), "only in a terminal"),
    ] {
        let reply = reply(&engine, &guest, "clew", &typed);
        assert!(reply.contains(answer), "{typed}: {reply}");
    }
}

#[test]
fn a_guest_reaches_only_their_own_titles() {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V22).unwrap();
    let [first, guest] = ["first", "second"].map(|user| {
        let caller = add_guest(&db, user, user);
        db.add_turn(user, "explain my diagnosis", "Done.").unwrap();
        caller
    });
    let engine = Engine::new(scratch.profile.clone());
    let run = |caller: &Caller, typed| reply(&engine, caller, "clew", typed);
    scratch.host.reply("Diagnosis");
    assert_eq!(run(&first, "titles rename-now"), "(untitled) → Diagnosis");

    for typed in
        ["topics first", "titles history first", "titles undo first", "titles rename-now first"]
    {
        assert!(run(&guest, typed).starts_with("No chat is called"), "{typed}");
    }
    assert!(run(&guest, "titles retitle-all --dry-run").starts_with("Only the owner"));
    assert!(!run(&Caller { session: None, ..guest }, "titles history").contains("Diagnosis"));
}
