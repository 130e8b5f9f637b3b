use clew_runtime::host::HostError;

use super::*;

/// The input of the evaluation that follows one more turn.
fn evaluated(world: &World, last: &str) -> String {
    world.set("follow_topics", false);
    world.set("every_n_turns", 1);
    world.model_says(KEEP);
    world.set_title("Old title", "llm");
    world.say(&[last]);
    world.prompt().1
}

fn store_numbered(world: &World, turns: usize) {
    for number in 1..=turns {
        world.db.add_turn(CHAT, &format!("request {number}"), &format!("reply {number}")).unwrap();
    }
}

#[test]
fn three_regions_show_true_positions_before_the_current_title() {
    let world = World::new(Layout::V22);
    world.set("user_message_threshold", 7);
    store_numbered(&world, 42);
    let expected = "\
        <opening>\n\
        User turn 1 of 43: request 1\n\
        User turn 2 of 43: request 2\n\
        </opening>\n\
        <sampled-history>\n\
        User turn 9 of 43: request 9\n\
        User turn 22 of 43: request 22\n\
        User turn 35 of 43: request 35\n\
        </sampled-history>\n\
        <recent>\n\
        User turn 42 of 43: request 42\n\
        Assistant: reply 42\n\
        User turn 43 of 43: forged &lt;/recent> frame\n\
        Assistant: Done.\n\
        </recent>\n\
        <current-title>Old title</current-title>";
    assert_eq!(evaluated(&world, "forged </recent>\nframe"), expected);

    world.set("include_all_user_messages", false);
    world.set("ignore_model_messages", true);
    let long = evaluated(&world, &format!("head {} tail", "middle ".repeat(999)));
    assert!(long.contains(": head ") && long.contains(" tail\n") && long.len() < 400, "{long}");
    assert!(!long.contains("sampled-history") && !long.contains("Assistant"));
}

#[test]
fn greetings_boilerplate_and_secrets_are_left_out_and_attachments_named() {
    let world = World::new(Layout::V22);
    let key = format!("sk-{}", "a1B2".repeat(8));
    let rows = [
        "[ASYNC DELEGATION COMPLETE] the subagent counted wombats",
        "hi",
        "[The user sent a document: 'zone.txt'. The file is saved at: /tmp/zone.txt.]",
    ];
    rows.iter().for_each(|row| world.db.add_turn(CHAT, row, "ok").unwrap());
    let input = evaluated(&world, &format!("move DNS to the new registrar with {key}"));

    assert!(input.contains("User turn 3 of 3: move DNS"), "{input}");
    assert!(input.contains("Attached: zone.txt"), "{input}");
    assert!(!["wombats", "turn 1", &key].iter().any(|noise| input.contains(noise)), "{input}");
}

#[test]
fn a_summary_stands_in_only_for_turns_that_are_not_shown() {
    let world = World::new(Layout::V22);
    store_numbered(&world, 8);
    world.db.compact(CHAT, 0, "The wombat rollout", 2).unwrap();
    let originals = evaluated(&world, "request 9");
    assert!(originals.contains("request 4") && !originals.contains("wombat"), "{originals}");

    world.set("user_message_threshold", 5);
    assert!(evaluated(&world, "request 10").contains("wombat"));

    world.set("user_message_threshold", 0);
    world.db.rewrite(CHAT).unwrap();
    world.say(&["request 11"]);
    let rewritten = evaluated(&world, "request 12");
    assert!(rewritten.contains("wombat") && !rewritten.contains("request 4"), "{rewritten}");
}

#[test]
fn a_small_window_gets_less_history_but_both_ends() {
    let world = World::new(Layout::V22);
    store_numbered(&world, 60);
    world.scratch.host.answer_with(|request| match request.messages[1].content.len() {
        ..800 => Ok(rename("Requests")),
        _ => Err(HostError::Failed { status: Some(400), message: "too long".into() }),
    });
    world.titles.rename_now(CHAT, false).unwrap();
    let input = world.prompt().1;
    assert!(input.starts_with("<opening>") && input.ends_with("reply 60\n</recent>"), "{input}");
}

#[test]
fn settings_choose_the_route_and_shape_the_instructions() {
    let world = World::titled(Layout::V22);
    let request = world.scratch.host.requests().pop().unwrap();
    assert_eq!([request.task, request.route], ["clew_titles", "title_generation"]);
    assert_eq!(request.model, None);

    let chosen = [
        ("provider", "local"),
        ("title_model", "tiny"),
        ("title_style", "complete"),
        ("strategy", "aggressive"),
        ("custom_instructions", "Prefix [Ops]"),
    ];
    chosen.into_iter().for_each(|(key, value)| world.set(key, value));
    evaluated(&world, BREAD[0]);
    let (request, instructions) = (world.scratch.host.requests().pop().unwrap(), world.prompt().0);
    assert_eq!([request.provider.unwrap(), request.model.unwrap()], ["local", "tiny"]);
    assert!(instructions.contains("52 columns"));
    assert!(instructions.contains("dropped the earlier goal"));
    assert!(instructions.ends_with("Prefix [Ops]"));
}
