use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::Caller;
use clew_runtime::fixtures::Scratch;

use crate::cli::chat::reply;
use crate::engine::Engine;

#[test]
fn the_predecessors_keys_are_shown_set_and_checked_under_its_command() {
    let scratch = Scratch::new();
    let engine = Engine::new(scratch.profile.clone());
    let owner = Caller { platform: Some("cli".into()), ..Caller::default() };
    let run = |typed| reply(&engine, &owner, "autotitler", typed);
    scratch.write("plugins/hermes-auto-titler/config.yaml", "every_n_turns: often");

    assert!(run("config model tiny").starts_with("titles.title_model = tiny"));
    assert!(run("config enabled").starts_with("titles.enabled = true"));
    assert!(run("config max_title_length null").starts_with("titles.max_title_length = null"));
    assert!(run("config").contains("\"often\"") && !run("config").contains("budget"));
    assert!(run("").contains("Model: tiny") && run("status").contains("\"often\""));

    scratch.write("plugins/hermes-auto-titler/config.yaml", "every_n_turns = 3");
    assert!(run("config").contains("config.yaml is ignored"));
}

#[test]
fn a_guest_reaches_only_their_own_titles() {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V22).unwrap();
    let caller = |user: &str| Caller {
        session: Some(user.into()),
        platform: Some("telegram".into()),
        user_id: Some(user.into()),
        chat_type: Some("dm".into()),
        ..Caller::default()
    };
    for user in ["first", "second"] {
        let Caller { user_id, chat_type, .. } = caller(user);
        db.add_session(&Session { user_id, chat_type, ..Session::new(user, "telegram") }).unwrap();
        db.add_turn(user, "explain my diagnosis", "Done.").unwrap();
    }
    let engine = Engine::new(scratch.profile.clone());
    let run = |caller: &Caller, typed| reply(&engine, caller, "clew", typed);
    scratch.host.reply("Diagnosis");
    assert_eq!(run(&caller("first"), "titles rename-now"), "(untitled) → Diagnosis");

    let guest = caller("second");
    for typed in
        ["topics first", "titles history first", "titles undo first", "titles rename-now first"]
    {
        assert!(run(&guest, typed).starts_with("No chat is called"), "{typed}");
    }
    assert!(run(&guest, "titles retitle-all --dry-run").starts_with("Only the owner"));
    assert!(!run(&Caller { session: None, ..guest }, "titles history").contains("Diagnosis"));
}
