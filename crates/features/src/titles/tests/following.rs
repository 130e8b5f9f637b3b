use std::time::Duration;

use clew_hermes_files::state::fixture::Row;
use clew_runtime::host::HostError;

use super::*;

const CLOSED: Event = Event::SessionClosed { reason: None };

#[test]
fn a_lasting_change_renames_after_one_endorsement() {
    for layout in Layout::ALL {
        let world = World::titled(layout);
        world.play(rename("Sourdough"), &BREAD[..2]);
        world.expect("Backup restore", 2);

        world.play(APPROVE, &BREAD[2..]);
        assert!(world.prompt().1.ends_with("<proposed-title>Sourdough</proposed-title>"));
        world.expect("Sourdough", 3);
    }
}

#[test]
fn the_title_leaves_the_opening_remark_but_not_for_a_side_question() {
    let world = World::new(Layout::V19);
    world.play(rename("Git commits"), &["what is a commit?"]);
    world.play(rename("Backup restore"), &BACKUP.repeat(2));
    assert_eq!(world.title(), "Backup restore");

    world.play(rename("Sourdough"), &[BREAD[0], BACKUP[0], BACKUP[1], BACKUP[2]]);
    world.expect("Backup restore", 3);
}

#[test]
fn a_steady_chat_is_only_checked_for_drift_unless_the_plain_cadence_is_set() {
    for (follow_topics, calls) in [(true, 2), (false, 12)] {
        let world = World::titled(Layout::V22);
        world.set("follow_topics", follow_topics);
        world.play(KEEP, &BACKUP.repeat(6));
        assert_eq!(world.calls() - 1, calls);
    }
}

#[test]
fn a_title_kept_while_the_new_topic_was_young_gets_a_second_look() {
    let world = World::titled(Layout::V22);
    world.play(KEEP, &BREAD);
    assert_eq!(world.calls(), 2);
    world.say(&BREAD.repeat(2));
    assert_eq!(world.calls(), 3);
}

#[test]
fn confirmations_start_again_when_the_candidate_or_the_title_changes() {
    let world = World::titled(Layout::V22);
    world.set("rename_confirmations", 2);
    world.set("follow_topics", false);
    let evaluate = |replies: &[&str]| {
        for reply in replies {
            world.play(*reply, &BREAD[..2]);
        }
        world.title()
    };
    assert_eq!(
        evaluate(&[&rename("Bread"), APPROVE, &rename("Sourdough"), APPROVE]),
        "Backup restore"
    );
    assert_eq!(evaluate(&[&rename("sourdough")]), "Sourdough");
    assert_eq!(evaluate(&[&rename("Rising"), APPROVE, KEEP, APPROVE]), "Sourdough");

    evaluate(&[&rename("Rising"), APPROVE]);
    world.set_title("Baking", "llm");
    assert_eq!(evaluate(&[APPROVE]), "Baking");
}

#[test]
fn the_cool_down_delays_an_evaluation_and_closing_ends_the_wait() {
    let world = World::titled(Layout::V22);
    world.set("min_interval_minutes", 5);
    world.play(rename("Sourdough"), &BREAD);
    let wait = world.scratch.profile.queue().next_due(&[NAME]).unwrap().unwrap();
    assert!(wait > Duration::from_secs(200), "{wait:?}");

    world.tell(CHAT, &CLOSED);
    assert_eq!(world.calls(), 1, "closing itself calls no model");
    let restarted = Titles::new(world.scratch.another_engine());
    world.scratch.run_tasks(&restarted).into_iter().for_each(Result::unwrap);
    world.expect("Sourdough", 3);
}

#[test]
fn a_wavering_model_is_not_asked_on_and_on_about_a_closed_chat() {
    let world = World::titled(Layout::V22);
    world.store(CHAT, &BREAD);
    let names = Mutex::new(["Bread", "Flour", "Oven"].into_iter().cycle());
    world.scratch.host.answer_with(move |_| Ok(rename(guard(&names).next().unwrap())));
    world.tell(CHAT, &CLOSED);
    world.work();
    world.expect("Backup restore", 3);
}

#[test]
fn the_cap_spares_the_first_title_and_rename_now() {
    let world = World::new(Layout::V19);
    world.set("max_renames_per_session", 1);
    world.set("rename_confirmations", 0);
    for (title, turns) in [("Backup", BACKUP), ("Bread", BREAD), ("Backup again", BACKUP)] {
        world.play(rename(title), &turns);
    }
    world.expect("Bread", 2);
    world.titles.rename_now(CHAT, false).unwrap();
    assert_eq!(world.title(), "Backup again");
}

#[test]
fn only_completed_foreground_turns_count() {
    let world = World::titled(Layout::V22);
    world.set("follow_topics", false);
    world.db.append(CHAT, BREAD.map(Row::user)).unwrap();
    world.db.append(CHAT, [Row::assistant("Operation interrupted.")]).unwrap();
    world.say(&BREAD[..1]);
    for source in ["cron", "subagent"] {
        world.db.add_session(&Session::new(source, source)).unwrap();
        BREAD.iter().for_each(|request| world.answer(source, request));
    }
    world.work();
    assert_eq!(world.calls(), 1);
}

#[test]
fn without_a_model_the_users_key_words_name_the_chat() {
    let world = World::new(Layout::V19);
    let refusal = HostError::Failed { status: Some(401), message: "no key".into() };
    world.scratch.host.answer_with(move |_| Err(refusal.clone()));
    world.say(&["hi"]);
    world.expect("Hi", 0);

    world.answer(CHAT, "please move DNS to the new registrar");
    assert!(world.scratch.run_tasks(&world.titles)[0].is_err());
    assert_eq!(world.title(), "Move DNS to the new registrar");
    assert!(world.titles.queued().unwrap()[0].due.is_some(), "the model is tried again later");
}

#[test]
fn a_model_that_answers_rubbish_is_asked_ever_less_often() {
    let world = World::new(Layout::V19);
    world.play("{", &BACKUP.repeat(8));
    let caps: Vec<_> = world.scratch.host.requests().iter().map(|it| it.max_tokens).collect();
    assert_eq!(caps, [256, 2048, 2048, 2048, 2048]);
}

#[test]
fn turns_that_no_hook_told_of_are_caught_up_with_and_deleted_chats_forgotten() {
    let world = World::titled(Layout::V22);
    world.store("older than Clew", &BREAD);
    world.titles.catch_up().unwrap();
    let soon = jiff::Timestamp::now() + Duration::from_secs(1);
    let rows = [Row::user(BREAD[0]), Row::assistant("Done.")].map(|row| row.at(soon));
    world.db.append("missed", [rows.clone(), rows].concat()).unwrap();
    world.db.delete_session(CHAT).unwrap();

    world.model_says(rename("Sourdough"));
    Titles::new(world.scratch.another_engine()).catch_up().unwrap();
    world.work();
    assert_eq!(world.session("missed").title.unwrap(), "Sourdough");
    assert_eq!(world.session("older than Clew").title, None);
    assert_eq!(world.scratch.profile.ledger().sessions().unwrap(), ["missed"]);
}

#[test]
fn the_titles_of_a_deleted_chat_are_forgotten_while_titles_are_off() {
    let world = World::titled(Layout::V22);
    world.rename_to("Orders");
    world.titles.forget_deleted().unwrap();
    assert_eq!(world.scratch.profile.ledger().sessions().unwrap(), [CHAT]);

    world.db.delete_session(CHAT).unwrap();
    world.titles.forget_deleted().unwrap();

    assert!(world.scratch.profile.ledger().sessions().unwrap().is_empty());
}

#[test]
fn closing_before_any_chat_is_stored_is_no_fault() {
    let scratch = Scratch::new();
    let titles = Titles::new(scratch.profile.clone());
    titles.observe(&Chat::local(CHAT), &CLOSED).unwrap();
    assert!(titles.catch_up().is_ok() && matches!(scratch.run_tasks(&titles)[..], [Ok(())]));
}

#[test]
fn a_key_in_hermes_title_is_not_stored_with_the_candidate() {
    let world = World::titled(Layout::V22);
    let title = format!("Backup sk-{}", "a1B2".repeat(10));
    world.set_title(&title, "llm");
    world.play(rename("Sourdough"), &BREAD[..2]);

    let stored = world.scratch.profile.store().read(|db| progress::Progress::load(db, CHAT));
    assert_eq!(stored.unwrap().candidate.unwrap().base, "Backup [redacted]");

    world.play(APPROVE, &BREAD[2..]);
    assert_eq!(world.title(), "Sourdough");
}
