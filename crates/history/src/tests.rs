use std::collections::BTreeMap;

use clew_conversation::Conversation;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

fn setup(layout: Layout) -> (Scratch, Fixture) {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), layout).unwrap();
    (scratch, db)
}

/// A subscriber that keeps a copy of every chat.
#[derive(Default)]
struct Replica {
    subscription: Subscription,
    chats: BTreeMap<String, Conversation>,
    cursor: Option<Cursor>,
}

impl Replica {
    /// Stops after `limit` changed chats, as if its time had run out.
    fn follow(&mut self, history: &History, limit: usize) {
        let changes = history.pending(&mut self.subscription, Freshness::EXACT).unwrap();
        self.cursor = (changes.changed.len() <= limit).then_some(changes.cursor);
        for id in changes.deleted {
            self.chats.remove(&id);
            self.subscription.acknowledge(id, None);
        }
        for (id, revision) in changes.changed.into_iter().take(limit) {
            self.chats.insert(
                id.clone(),
                Conversation::clone(&history.conversation(&id).unwrap().unwrap()),
            );
            self.subscription.acknowledge(id, Some(revision));
        }
    }

    /// Keeps only what a feature stores.
    fn restart(&mut self) {
        let handled = self.subscription.handled().clone();
        self.subscription = Subscription::new(handled, self.cursor.clone());
    }
}

const COMPACT: u8 = 0;
const UNDO: u8 = 1;
const RETRY: u8 = 2;
const DELETE: u8 = 3;
/// Repeats one turn. Every number above it appends another.
const APPEND: u8 = 4;

fn edit(db: &Fixture, id: &str, kind: u8) {
    let append = || db.add_turn(id, "feed the wombat", "Done.");
    let edited = match kind {
        COMPACT => db.compact(id, 1, "A summary.", 2),
        UNDO => db.undo(id),
        RETRY => db.undo(id).and_then(|()| db.rewrite(id)).and_then(|()| append()),
        DELETE => db.delete_session(id),
        APPEND => append(),
        _ => db.add_turn(id, &format!("count to {kind}"), &format!("{kind}.")),
    };
    edited.unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn any_sequence_of_edits_leaves_each_subscriber_equal_to_a_fresh_one(
        layout in select(&Layout::ALL[..]),
        steps in proptest::collection::vec((select(&["a", "b", "c"][..]), 0..8_u8, 0..3_usize, 0..4_usize, 0..4_u8), 8..30),
    ) {
        let (scratch, db) = setup(layout);
        let mut history = scratch.profile.history();
        let mut replicas = [Replica::default(), Replica::default()];
        for (id, kind, follows, limit, restart) in steps {
            edit(&db, id, kind);
            if restart == 0 {
                history = scratch.another_engine().history();
                replicas.iter_mut().for_each(Replica::restart);
            }
            if let Some(replica) = replicas.get_mut(follows) {
                if restart == 1 {
                    replica.restart();
                }
                replica.follow(&history, limit);
            }
        }

        let mut fresh = Replica::default();
        fresh.follow(&History::new(db.state()), usize::MAX);
        for mut replica in replicas {
            replica.follow(&history, usize::MAX);
            prop_assert_eq!(&replica.chats, &fresh.chats);
        }
    }
}

#[test]
fn of_a_growing_chat_only_the_last_turn_is_read_again() {
    let (scratch, db) = setup(Layout::V19);
    let history = scratch.profile.history();
    (5..8).for_each(|kind| edit(&db, "chat", kind));
    edit(&db, "chat", COMPACT);
    (8..10).for_each(|kind| edit(&db, "chat", kind));
    history.conversation("chat").unwrap();

    db.connection().execute("UPDATE messages SET content = content || '!'", []).unwrap();
    edit(&db, "chat", 10);

    let chat = history.conversation("chat").unwrap().unwrap();
    let answers: Vec<_> = chat.turns.iter().map(|turn| &*turn.answer).collect();
    assert_eq!(answers, ["5.", "6.", "7.", "8.", "9.!", "10."]);
}

#[test]
fn a_change_stays_pending_for_each_subscriber_until_it_acknowledges() {
    let (scratch, db) = setup(Layout::V19);
    ["old", "new"].into_iter().for_each(|id| db.add_turn(id, "hello", "Hello.").unwrap());
    let pending = |subscription: &mut Subscription| {
        scratch.profile.history().pending(subscription, Freshness::EXACT).unwrap().changed
    };
    let (mut first, mut second) = Default::default();

    let both = pending(&mut first);
    first.acknowledge("new".into(), Some(both[0].1));

    assert_eq!([&both[0].0, &both[1].0], ["new", "old"]);
    assert_eq!(pending(&mut first), both[1..]);
    assert_eq!(pending(&mut second), both);
}

#[test]
fn a_watched_chat_that_came_and_went_between_two_looks_is_reported() {
    let (scratch, _db) = setup(Layout::V19);
    let (history, mut subscription) = (scratch.profile.history(), Subscription::default());
    assert!(history.pending(&mut subscription, Freshness::EXACT).unwrap().is_empty());

    subscription.watch(["brief".to_owned()]);

    assert_eq!(history.pending(&mut subscription, Freshness::EXACT).unwrap().deleted, ["brief"]);
}

#[test]
fn an_absent_source_reports_no_deletions() {
    let mut subscription = Subscription::default();
    subscription.watch(["chat".to_owned()]);

    let pending = Scratch::new().profile.history().pending(&mut subscription, Freshness::EXACT);

    assert!(pending.unwrap_err().is_no_history());
}

#[test]
fn only_the_end_of_a_long_chat_has_changed_once_its_last_revision_is_acknowledged() {
    let (scratch, db) = setup(Layout::V19);
    let (history, mut subscription) = (scratch.profile.history(), Subscription::default());
    let mut after = |kind, is_acknowledged| {
        edit(&db, "chat", kind);
        let chat = history.conversation("chat").unwrap().unwrap();
        let revision = history.revision("chat").unwrap().unwrap();
        let first = subscription.first_changed_turn(&chat, revision);
        if is_acknowledged {
            subscription.acknowledge(chat.session.id.clone(), Some(revision));
        }
        first
    };
    (0..49).for_each(|_| edit(&db, "chat", APPEND));

    let appended = [true, true, false, true].map(|is_acknowledged| after(APPEND, is_acknowledged));

    assert_eq!(appended, [0, 50, 51, 0]);
    assert_eq!([after(UNDO, true), after(COMPACT, true)], [52, 0]);
}
