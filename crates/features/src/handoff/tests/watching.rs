use super::*;

/// Nine tenths of the way to compaction at 96,000 tokens.
const THRESHOLD: u64 = 86_400;

impl World {
    fn end_turn(&self, chat: &Chat, used: u64) -> Next {
        let measured =
            Event::ContextMeasured { used, window: Some(128_000), compacts_at: Some(96_000) };
        for event in [measured, Event::TurnEnded { completed: true, reply: None }] {
            self.handoff.observe(chat, &event).unwrap();
        }
        self.handoff.catch_up().unwrap()
    }

    fn at_the_cli() -> (Self, Chat) {
        let world = Self::with_chat();
        world.scratch.host.accept_injection();
        world.scratch.host.reply(SUMMARY);
        (world, Chat::local("old"))
    }

    fn notices(&self) -> usize {
        self.scratch.host.notices().len()
    }
}

#[test]
fn one_note_is_prepared_and_offered_before_compaction_not_one_per_turn() {
    let (mut world, chat) = World::at_the_cli();
    world.end_turn(&chat, THRESHOLD - 1);
    assert_eq!(world.notices(), 0);

    for _ in 0..3 {
        world.end_turn(&chat, THRESHOLD);
        world.scratch.run_tasks(&world.handoff);
        world.restart();
    }
    assert!(world.scratch.host.notices()[0].starts_with("This chat is 68% full."));
    assert_eq!((world.notices(), world.scratch.host.requests().len()), (1, 1));
    assert!(world.scratch.host.injected().is_empty());
    assert_eq!(world.relay(&chat).draft.summary_by, Some(Author::Model));
}

#[test]
fn a_fixed_share_replaces_the_default_and_off_is_silent() {
    let (world, chat) = World::at_the_cli();
    world.scratch.set("handoff.threshold_percent", 30);
    world.scratch.set("handoff.mode", false);
    world.end_turn(&chat, 38_400);
    assert_eq!(world.notices(), 0);

    world.scratch.set("handoff.mode", "offer");
    world.end_turn(&chat, 38_400);
    assert_eq!(world.notices(), 1);
}

#[test]
fn a_mark_can_be_reset_and_is_pruned_after_thirty_days() {
    let (world, chat) = World::at_the_cli();
    world.end_turn(&chat, THRESHOLD);
    assert_eq!(world.handoff.reset(Some("another")).unwrap(), 0);
    assert_eq!(world.handoff.reset(Some("old")).unwrap(), 1);
    world.end_turn(&chat, THRESHOLD);
    assert_eq!(world.notices(), 2);

    world.sql("UPDATE handoff_marks SET at = at - 30 * 86400000 - 1");
    world.handoff.catch_up().unwrap();
    assert_eq!(world.handoff.reset(None).unwrap(), 0);
}

#[test]
fn an_automatic_relay_waits_for_its_summary_and_for_the_chat_to_be_idle() {
    let (world, chat) = World::at_the_cli();
    world.scratch.set("handoff.mode", "auto");
    assert!(matches!(world.end_turn(&chat, THRESHOLD), Next::After(_)));
    world.handoff.catch_up().unwrap();
    world.scratch.run_tasks(&world.handoff);
    world.scratch.profile.turns().begin("old").unwrap();
    world.handoff.catch_up().unwrap();
    assert!(world.scratch.host.injected().is_empty());

    world.scratch.profile.turns().end("old");
    world.handoff.catch_up().unwrap();
    assert_eq!(world.scratch.host.injected()[0], "/new --yes");
    assert!(world.next_chat("old", "new").unwrap().contains("lower the TTL"));
    assert_eq!(world.end_turn(&chat, THRESHOLD), Next::Idle);
}

#[test]
fn a_fresh_chat_that_starts_above_the_threshold_is_not_relayed_again_at_once() {
    let (world, chat) = World::at_the_cli();
    world.scratch.set("handoff.mode", "auto");
    world.relay(&chat);
    let fresh = Chat::local("new");
    world.reset("old", &fresh);
    world.turn(&fresh).unwrap();

    assert_eq!(world.end_turn(&fresh, THRESHOLD), Next::Idle);
    assert_eq!(world.end_turn(&fresh, THRESHOLD + 1_000), Next::Idle);
    assert_ne!(world.end_turn(&fresh, THRESHOLD * 5 / 4), Next::Idle);
}

#[test]
fn an_offer_that_cannot_be_shown_is_passed_on_by_the_agent_once() {
    let (world, chat) = (World::with_chat(), in_tui("old"));
    world.scratch.host.hide_notices();
    world.end_turn(&chat, THRESHOLD);

    assert!(world.turn(&chat).unwrap().contains("send /relay and then /new"));
    world.end_turn(&chat, THRESHOLD);
    assert_eq!(world.turn(&chat), None);
}

#[test]
fn an_offered_note_takes_in_the_turns_that_came_after_it() {
    let (world, _) = World::at_the_cli();
    let ann = world.messenger("ann", "hers");
    world.say("hers", "plan the trip", "Planned.");
    world.end_turn(&ann, THRESHOLD);
    world.scratch.run_tasks(&world.handoff);
    world.say("hers", "book the ferry too", "Booked.");

    let note = world.turn(&world.messenger("ann", "new")).unwrap();
    assert_has(&note, &["Request: book the ferry too", "1 turn(s) before the end"]);
    assert!(!note.contains("Next: lower the TTL"));
}

#[test]
fn the_desktop_is_told_to_offer_once_and_to_relay_until_that_succeeds() {
    let (world, chat) = (World::with_chat(), Chat::local(""));
    let old = world.session("old");
    let check = |used| {
        let usage = Usage { used, window: Some(128_000), compacts_at: None };
        world.handoff.check(&chat, &old, Some(usage)).unwrap().action
    };
    assert_eq!([1_000, THRESHOLD, THRESHOLD].map(check), ["none", "offer", "none"]);

    world.handoff.reset(None).unwrap();
    world.scratch.set("handoff.mode", "auto");
    assert_eq!([THRESHOLD, THRESHOLD].map(check), ["relay", "relay"]);
    world.handoff.link(&chat, &old, "new").unwrap();
    assert_eq!(check(THRESHOLD), "none");
}
