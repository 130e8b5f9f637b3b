//! What a note says of the running task.

use clew_runtime::host::HostError;

use super::notes::write;
use super::*;

#[test]
fn a_relay_within_a_turn_says_what_was_found_done_and_left() {
    let world = World::new(Layout::V19);
    let rows = [
        vec![
            Row::user("why are invoices sent twice?"),
            Row::assistant("Let me look at the mailer."),
        ],
        vec![Row::assistant("The cause is that `send_batch` retries after a timeout.")],
        write("mailer/batch.py").into(),
        vec![Row::assistant("Next comes the same guard in `send_single`.")],
        Row::command("c", "make test", "error: test_resend failed", 2).into(),
    ];
    world.db.append("old", rows.concat()).unwrap();

    let note = world.note("old");

    assert_has(
        under(&note, "What the agent found"),
        &["`send_batch` retries", "test_resend failed"],
    );
    assert_has(under(&note, "Next step"), &["guard in `send_single`"]);
    assert!(!note.contains("Let me look"), "{note}");
}

#[test]
fn the_state_is_finished_only_on_evidence() {
    for (answer, state) in [
        ("I couldn't find the reason so far.", "open"),
        ("Das weiß ich nicht.", "open"),
        ("There are two ways. Which one do you want?", "waiting"),
        ("The totals differ by a cent.", "answered"),
        ("Fixed the rounding.", "finished"),
    ] {
        let world = World::new(Layout::V19);
        world.say("old", "why do the totals differ?", answer);
        assert_has(&world.note("old"), &[&format!("State: {state}")]);
    }
}

#[test]
fn a_remark_or_a_paste_is_not_the_request() {
    for last in [
        "that happened some weeks ago",
        "zone.db:4:1: error: bad serial\nzone.db:9:1: error: bad ttl",
    ] {
        let world = World::with_chat();
        world.say("old", last, "I see.");
        assert_has(&world.note("old"), &["Request: move the DNS zone", "Latest message: "]);
    }
}

#[test]
fn a_remark_that_the_agent_worked_on_is_the_request_and_a_yes_keeps_its_question() {
    let world = World::with_chat();
    let rows = [
        vec![Row::user("there is new feedback in the review file")],
        write("zones/review.md").into(),
        vec![Row::assistant("Shall I lower the TTL too?"), Row::user("yes")],
    ];
    world.db.append("old", rows.concat()).unwrap();
    let wanted = ["Request: there is new feedback", "yes (to: Shall I lower the TTL too?)"];
    assert_has(&world.note("old"), &wanted);
}

#[test]
fn an_early_goal_and_decision_outlast_two_hundred_turns_and_five_relays() {
    let world = World::new(Layout::V19);
    world.say("s0", "hello", "Hello.");
    world.say("s0", "look at the photo archive", "It has 9 TB.");
    world.say("s0", "Our goal is one backup off site. We went with restic, not borg.", "Noted.");
    for turn in 0..200 {
        let reply =
            format!("Album {turn} is sorted into `albums/set_{turn}`, because of its dates.");
        world.say("s0", &format!("sort album {turn} by date"), &reply);
    }
    for relay in 0..5 {
        let note = world.hand_over(&format!("s{relay}"), &format!("s{}", relay + 1));
        assert_has(&note, &["one backup off site", "We went with restic, not borg."]);
        world.say(&format!("s{}", relay + 1), "sort the next album", "Sorted.");
    }
}

#[test]
fn paths_are_given_from_the_working_folder() {
    let world = World::new(Layout::V19);
    let cwd = Some("/srv/team/shop".into());
    world.db.add_session(&Session { cwd, ..Session::new("old", "cli") }).unwrap();
    world.work("old", "add the cart", &[write("/srv/team/shop/web/cart.ts")], "Added.");

    assert_has(&world.note("old"), &["relative to /srv/team/shop.", "- web/cart.ts"]);
}

#[test]
fn a_drop_takes_only_the_sentences_that_it_names_and_says_which() {
    let world = World::new(Layout::V19);
    world.say("old", "Send the report to legal. We still need to open port 8443.", "Noted.");

    let draft = world.edit(Edit { drop: vec!["port".into()], ..Edit::default() }).unwrap();

    assert!(draft.note.contains("Send the report to legal.") && !draft.note.contains("8443"));
    assert!(!draft.dropped.is_empty() && draft.dropped.iter().all(|it| it.contains("port 8443")));
}

#[test]
fn a_model_with_a_small_window_reads_the_whole_dialogue_in_parts() {
    let world = World::new(Layout::V19);
    let padding = "It took a while. ".repeat(20);
    (0..60).for_each(|n| world.say("old", &format!("check host h{n}x"), &padding));
    world.scratch.host.answer_with(|request| match request.messages[1].content.len() {
        ..12_000 => Ok(SUMMARY.into()),
        _ => Err(HostError::Failed { status: Some(400), message: "context length".into() }),
    });

    let draft = world.draft("old", &NoteOptions::default());

    assert_eq!(draft.summary_by, Some(Author::Model), "{:?}", draft.warning);
    let inputs = world.scratch.host.requests().into_iter().map(|it| it.messages[1].content.clone());
    let read: Vec<_> = inputs.filter(|input| input.len() < 12_000).collect();
    assert!((0..60).all(|n| read.iter().any(|input| input.contains(&format!("h{n}x")))));
    assert!(read[1..].iter().all(|input| input.contains("lower the TTL")));
}
