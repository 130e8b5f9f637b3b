use clew_hermes_files::failpoint::at_every_step;
use clew_hermes_files::predecessors::short_digest;
use clew_runtime::ChatKind;
use clew_runtime::ledger::Provenance;
use jiff::Timestamp;

use super::*;

/// Ann has prepared a note in her chat `old`.
fn prepared() -> World {
    let world = World::new(Layout::V19);
    let ann = world.messenger("ann", "old");
    world.say("old", "plan the trip to Guilin", "We leave on Friday.");
    assert!(!world.relay(&ann).opened);
    world
}

#[test]
fn the_note_arrives_once_in_that_chat_only_also_after_a_restart() {
    let mut world = prepared();
    world.restart();
    let (bob, ann) = (world.messenger("bob", "his"), world.messenger("ann", "new"));
    world.reset("old", &ann);
    world.restart();
    assert!([bob, Chat::local("cli"), in_tui("tui")].iter().all(|it| world.turn(it).is_none()));
    assert!(world.turn(&ann).unwrap().contains("Guilin"));
    world.restart();
    assert_eq!(world.turn(&ann), None);
}

#[test]
fn the_note_goes_with_a_first_message_that_is_sent_again_until_its_chat_is_deleted() {
    let world = prepared();
    let ann = world.messenger("ann", "new");
    let note = world.turn(&ann).unwrap();
    world.db.undo("new").unwrap();

    assert_eq!(world.advise(&ann, true, &[]).unwrap().text, note);
    assert!(world.advise(&ann, false, &[]).is_none());

    world.db.delete_session("old").unwrap();
    world.handoff.forget_deleted().unwrap();
    assert!(world.advise(&ann, true, &[]).is_none());
}

#[test]
fn a_failure_at_any_step_neither_loses_nor_repeats_the_note() {
    at_every_step(|breakage| {
        let mut world = prepared();
        world.db.set_title("old", Some("Trip"), None).unwrap();
        world.say("old", "and book the ferry", "Booked.");
        let ann = world.messenger("ann", "new");
        let mut seen = Vec::new();
        let turn = |world: &World, seen: &mut Vec<String>| -> Result<()> {
            let start = TurnStart {
                chat: &ann,
                text: "go on",
                is_first: false,
                in_context: seen,
                budget: 8_000,
            };
            if let Some(advice) =
                world.handoff.advise(&TurnStart { is_first: seen.is_empty(), ..start })?
            {
                seen.push(advice.text);
                world.handoff.delivered(&ann, &advice.receipt)?;
            }
            world.handoff.catch_up().map(drop)
        };

        _ = breakage.during(|| {
            let reset = Event::SessionReset { previous: Some("old".into()) };
            world.handoff.observe(&ann, &reset).and_then(|()| turn(&world, &mut seen))
        });
        world.restart();
        for _ in 0..2 {
            turn(&world, &mut seen).unwrap();
        }

        assert_eq!(seen.len(), 1, "{breakage:?}");
        assert_eq!(world.scratch.profile.chain().later("old").unwrap(), ["new"]);
        assert_eq!(world.session("new").title.unwrap(), "Trip-2", "{breakage:?}");
    });
}

#[test]
fn a_turn_that_could_not_carry_the_note_does_not_spend_it() {
    let world = prepared();
    let ann = world.messenger("ann", "new");
    world.reset("old", &ann);
    let review = Chat { kind: ChatKind::Review, ..ann.clone() };
    let nobody = Chat { scope: Scope::Nobody, ..ann.clone() };

    assert!([review, nobody].iter().all(|chat| world.advise(chat, true, &[]).is_none()));
    assert!(world.advise(&ann, true, &[]).is_some());
    assert!(world.advise(&ann, false, &[]).is_some());
}

#[test]
fn a_note_that_the_model_has_is_not_repeated_when_its_confirmation_was_lost() {
    let world = prepared();
    let ann = world.messenger("ann", "new");
    let note = world.advise(&ann, true, &[]).unwrap().text;

    assert!(world.advise(&ann, false, &[note]).is_none());
    assert!(world.advise(&ann, false, &[]).is_none());
}

#[test]
fn the_note_is_dropped_when_the_chat_moves_on_expires_or_is_cancelled() {
    let another_new: fn(&World) = |world| world.reset("new", &world.messenger("ann", "newer"));
    let restored = |world: &World| {
        world.advise(&world.messenger("ann", "restored"), false, &[]);
    };
    let expired =
        |world: &World| world.sql("UPDATE handoff_notes SET prepared_at = prepared_at - 86400001");
    let cancelled = |world: &World| assert!(world.handoff.cancel("new").unwrap());
    for move_on in [another_new, restored, expired, cancelled] {
        let world = prepared();
        let ann = world.messenger("ann", "new");
        world.reset("old", &ann);
        move_on(&world);

        assert_eq!(world.turn(&ann), None);
        assert_eq!(world.turn(&world.messenger("ann", "newest")), None);
    }
}

#[test]
fn an_undone_turn_leaves_the_note_and_takes_its_summary_along() {
    let world = World::with_chat();
    world.say("old", "delete the old zone", "Deleted.");
    let summary = json!({"text": "Deleted the zone"});
    world.handoff.call_tool(&Chat::local("old"), TOOL, &summary).unwrap();
    world.db.undo("old").unwrap();
    assert!(!world.next_chat("old", "new").unwrap().contains("Deleted"));
}

#[test]
fn a_note_leaves_with_its_deleted_chat() {
    let world = prepared();
    world.db.delete_session("old").unwrap();
    world.handoff.catch_up().unwrap();

    assert_eq!(world.turn(&world.messenger("ann", "new")), None);
}

#[test]
fn the_cli_opens_the_new_chat_and_only_then_is_the_old_one_marked_and_announced() {
    let world = World::with_chat();
    let relayed = || world.handoff.status().unwrap().details["relayed"].clone();
    world.scratch.host.accept_injection();
    let options =
        NoteOptions { goal: Some("/etc/hosts next".into()), ..NoteOptions::without_model() };

    assert!(world.relay_with(&options).opened);
    assert_eq!(world.scratch.host.injected(), ["/new --yes", "Next: /etc/hosts next"]);
    assert_eq!(world.turn(&Chat::local("another terminal")), None);
    assert_eq!(relayed(), 0);

    world.reset("old", &Chat::local("new"));
    assert_eq!(relayed(), 1);
    let announced = world.scratch.profile.take_announced();
    assert!(matches!(&announced[..], [(chat, Event::Relayed)] if chat.session == "old"));
}

#[test]
fn a_previewed_note_does_not_follow_a_plain_new() {
    let world = World::with_chat();
    world.preview(&NoteOptions::without_model());
    assert_eq!(world.next_chat("old", "new"), None);
}

#[test]
fn in_the_tui_the_next_new_chat_takes_the_note() {
    let world = World::new(Layout::V19);
    for session in ["old", "other"] {
        world.db.add_session(&Session::new(session, "tui")).unwrap();
        world.say(session, "sort the photos", "Sorted.");
    }
    world.relay(&in_tui("old"));

    let carried =
        [in_tui("old"), in_tui("other"), Chat::local("cli"), in_tui("new"), in_tui("newer")];
    assert_eq!(carried.map(|chat| world.turn(&chat).is_some()), [false, false, false, true, false]);
}

#[test]
fn the_new_title_counts_past_taken_ones_and_keeps_its_provenance() {
    for layout in Layout::ALL {
        for source in [Provenance::Llm, Provenance::User] {
            let world = World::new(layout);
            let ledger = world.scratch.profile.ledger();
            for session in ["old", "taken"] {
                world.say(session, "fix the bug", "Fixed.");
            }
            ledger.write(&world.session("old"), Some("Bugfix-6"), source, "test").unwrap();
            world.db.set_title("taken", Some("Bugfix-7"), None).unwrap();
            world.hand_over("old", "new");
            assert_eq!(world.session("new").title.unwrap(), "Bugfix-8");
            assert_eq!(ledger.provenance(&world.session("new")).unwrap(), Some(source));
            assert_eq!(world.session("old").title.unwrap(), "Bugfix-6");
        }
    }
}

#[test]
fn a_title_given_with_new_stays() {
    let world = prepared();
    world.db.set_title("old", Some("Trip"), None).unwrap();
    let ann = world.messenger("ann", "new");
    world.db.set_title("new", Some("Mine"), None).unwrap();
    world.reset("old", &ann);
    world.handoff.catch_up().unwrap();

    assert_eq!(world.session("new").title.unwrap(), "Mine");
}

#[test]
fn the_agents_tool_answers_in_session_relays_format() {
    let world = World::with_chat();
    let call = |chat: &Chat, arguments| world.handoff.call_tool(chat, TOOL, &arguments).unwrap();
    let (chat, text) = (Chat::local("old"), json!({"text": "TTL is next"}));
    for (chat, arguments) in [
        (&chat, json!({"text": 7})),
        (&Chat { kind: ChatKind::Subagent, ..chat.clone() }, text.clone()),
        (&Chat::local("unknown"), text.clone()),
    ] {
        let answer = call(chat, arguments);
        assert!(answer["ok"] == false && answer["error"].is_string(), "{answer}");
    }

    let answer = call(&chat, text);
    let fields = ["ok", "session_id", "expires_in_hours"].map(|key| &answer[key]);
    assert_eq!(json!(fields), json!([true, "old", 24]));
    assert!(under(&world.next_chat("old", "new").unwrap(), "Summary").contains("TTL is next"));
}

#[test]
fn session_relays_pending_notes_are_picked_up_once_while_they_are_valid() {
    for (folder, key, session) in [("", "old", "old"), ("carry/", "telegram:ann", "new")] {
        for (hours_old, arrives) in [(23, true), (25, false)] {
            let world = World::new(Layout::V22);
            world.messenger("ann", "old");
            world.say("old", "plan the trip", "Planned.");
            let name = short_digest(key, 16);
            let created_at = Timestamp::now().as_second() - hours_old * 3600;
            let note = json!({"session_id": session, "route": key, "text": "their words", "created_at": created_at});
            let path = format!("plugin-data/session-relay/{folder}{name}.json");
            let file = world.scratch.write(path, note.to_string());
            let ann = world.messenger("ann", "new");
            world.reset("old", &ann);

            assert_eq!(world.turn(&ann).is_some_and(|note| note.contains("their words")), arrives);
            assert_eq!(world.turn(&ann), None);
            assert!(file.exists());
        }
    }
}
