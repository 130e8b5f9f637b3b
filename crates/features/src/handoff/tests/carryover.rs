use super::notes::{todo, write};
use super::*;
use crate::handoff::note::Carryover;

/// A chat `old` whose note has every kind of entry.
fn busy_chat() -> World {
    let world = World::with_chat();
    let calls = [
        write("zones/main.zone"),
        write("scratch.txt"),
        Row::command("r", "rm scratch.txt", "", 0),
        todo("lower the TTL", "pending"),
        Row::command("c", "make check <zone", "error: bad serial", 2),
        Row::tool_use("s", "send_message", &json!({}), r#"{"error": "no such channel"}"#),
    ];
    world.work("old", "Fix ticket OPS-412. Never touch the MX records.", &calls, "It fails.");
    let decided = "The goal is a faster resolver. We chose unbound over bind.";
    world.work("old", decided, &[], "Noted.");
    world.say("old", "check the resolver config", "It is valid.");
    world
}

fn stored(world: &World) -> Vec<Carryover> {
    let all = world.scratch.profile.store().read(|db| {
        let mut rows = db.prepare(
            "SELECT carryover FROM handoff_received
             UNION ALL SELECT carryover FROM handoff_carryovers",
        )?;
        rows.query_and_then([], |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))
            .map(Iterator::collect)?
    });
    all.unwrap()
}

#[test]
fn a_note_that_exists_only_as_text_passes_on_the_same() {
    let world = busy_chat();
    let edit = Edit { add: vec!["The window is Friday.".into()], ..Edit::default() };
    world.edit(edit).unwrap();
    world.handoff.call_tool(&Chat::local("old"), TOOL, &json!({"text": SUMMARY})).unwrap();
    let note = world.hand_over("old", "new");

    let [carryover] = &stored(&world)[..] else { panic!("one carryover was expected") };
    assert_eq!(*carryover, note::import(&note));
    let fields = json!(carryover);
    let is_empty = |field: &Value| field.is_null() || *field == json!([]);
    assert!(!fields.as_object().unwrap().values().any(is_empty), "{fields:#}");
    assert_eq!((carryover.errors.len(), carryover.changed_files.len()), (2, 1), "{note}");

    let next = world.note("new");
    world.sql("DELETE FROM handoff_received");
    assert_eq!(world.note("new"), next);
}

#[test]
fn a_name_that_looks_like_the_notes_own_wording_passes_on_whole() {
    let world = World::with_chat();
    let paths = ["Budget (final).ods", "mail (deleted)", "terms (defines scope).md"];
    world.work("old", "sort the papers", &paths.map(write), "Sorted.");
    world.relay(&Chat::local("old"));
    world.reset("old", &Chat::local("new"));
    world.db.add_session(&Session::new("new", "cli")).unwrap();
    let before_delivery = world.note("new");
    world.turn(&Chat::local("new")).unwrap();

    for note in [before_delivery, world.note("new"), world.hand_over("new", "newer")] {
        let lines = under(&note, "Files changed").lines();
        assert_eq!(Vec::from_iter(lines.filter_map(|line| line.strip_prefix("- "))), paths);
    }
}

#[test]
fn the_note_that_a_chat_holds_counts_over_a_stored_carryover() {
    let world = busy_chat();
    world.hand_over("old", "new");
    let other = "<clew-handoff>\n## Open to-dos\n- water the plants\n</clew-handoff>";
    world.db.append("new", [Row::user("go on").injected(other), Row::assistant("Yes.")]).unwrap();

    let note = world.note("new");
    assert!(under(&note, "Open to-dos").contains("water the plants") && !note.contains("TTL"));
}

#[test]
fn a_replaced_note_passes_on_the_users_text() {
    let world = busy_chat();
    let text =
        "## Errors not seen fixed\n- the resolver is slow\n\n## Files changed\n- a (old).txt";
    let edit = Edit { replace: Some(text.into()), ..Edit::default() };
    world.edit(edit).unwrap();
    world.hand_over("old", "new");

    let note = world.note("new");
    assert!(note.contains(text) && !note.contains("MX"), "{note}");
}

#[test]
fn a_carryover_leaves_with_the_chat_that_received_it_or_any_before() {
    for (deleted, left) in [("old", 0), ("new", 0), ("newer", 1)] {
        let world = busy_chat();
        world.hand_over("old", "new");
        world.hand_over("new", "newer");
        world.handoff.forget_deleted().unwrap();
        assert_eq!(stored(&world).len(), 2);

        world.db.delete_session(deleted).unwrap();
        world.handoff.forget_deleted().unwrap();
        assert_eq!(stored(&world).len(), left, "{deleted}");
    }
}

#[test]
fn a_cancelled_note_leaves_no_carryover() {
    let world = busy_chat();
    world.relay(&Chat::local("old"));
    assert_eq!(stored(&world).len(), 1);

    world.handoff.cancel("old").unwrap();
    assert_eq!(stored(&world), []);
}
