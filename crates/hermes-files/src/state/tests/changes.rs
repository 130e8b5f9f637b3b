use std::collections::HashMap;

use super::{Fixture, Layout, in_both_layouts, sample};
use crate::state::{Changes, Revision, Watermark};

#[derive(Default)]
struct Follower {
    watermark: Watermark,
    known: HashMap<String, Revision>,
}

impl Follower {
    /// The changed sessions, and then the vanished ones with a minus.
    fn look(&mut self, db: &Fixture) -> String {
        self.follow(db.state().changes(&self.watermark, &self.known).unwrap())
    }

    fn glance(&mut self, db: &Fixture) -> String {
        self.follow(db.state().glance(&self.watermark, &self.known).unwrap())
    }

    fn follow(&mut self, changes: Changes) -> String {
        let changed = changes.changed.iter().map(|(id, _)| id.clone());
        let seen: Vec<_> =
            changed.chain(changes.vanished.iter().map(|id| format!("-{id}"))).collect();
        self.known.retain(|id, _| !changes.vanished.contains(id));
        self.known.extend(changes.changed);
        self.watermark = changes.watermark;
        seen.join(" ")
    }
}

fn three_chats(db: &Fixture) -> Follower {
    for session in ["a", "b", "c"] {
        db.add_turn(session, "hi", "hello").unwrap();
    }
    let mut follower = Follower::default();
    assert_eq!(follower.look(db), "c b a");
    follower
}

#[test]
fn every_kind_of_change_is_noticed_once() {
    in_both_layouts(|db| {
        let mut follower = three_chats(db);
        let mut after = |change: rusqlite::Result<()>, expected: &str| {
            change.unwrap();
            assert_eq!(follower.look(db), expected);
            assert_eq!(follower.look(db), "");
        };
        after(db.add_turn("a", "more", "sure"), "a");
        after(db.undo("a"), "a");
        after(db.set_title("b", Some("Taxes"), None), "b");
        after(db.set_title("b", None, None), "b");
        after(db.compact("b", 0, "summary", 2), "b");
        after(db.rewrite("b"), "b");
        after(db.delete_session("c").and_then(|()| db.add_turn("d", "hi", "hello")), "d -c");
        after(db.delete_session("d"), "-d");
    });
}

#[test]
fn a_glance_sees_what_is_new_and_leaves_withdrawn_rows_to_the_next_look() {
    in_both_layouts(|db| {
        let mut follower = three_chats(db);
        let mut after = |change: rusqlite::Result<()>, expected: &str| {
            change.unwrap();
            assert_eq!(follower.glance(db), expected);
            assert_eq!(follower.glance(db), "");
        };
        after(db.add_turn("d", "hi", "hello"), "d");
        after(db.set_title("b", Some("Taxes"), None), "b");
        after(db.compact("b", 0, "summary", 2), "b");
        after(db.delete_session("d"), "-d");
        after(db.delete_session("a").and_then(|()| db.add_turn("e", "hi", "hello")), "e -a");
        let emptied = db.connection().execute("DELETE FROM messages WHERE session_id = 'c'", []);
        after(emptied.and_then(|_| db.add_turn("e", "more", "sure")), "e");

        assert_eq!(follower.look(db), "-c");
    });
}

#[test]
fn among_many_sessions_a_glance_reads_only_the_titles_of_those_that_grew() {
    in_both_layouts(|db| {
        let mut follower = three_chats(db);
        for id in ["d", "e"] {
            db.add_turn(id, "hi", "hello").unwrap();
        }
        follower.look(db);

        for id in ["a", "b"] {
            db.set_title(id, Some(&format!("About {id}")), None).unwrap();
        }
        db.add_turn("b", "more", "sure").unwrap();

        assert_eq!(follower.glance(db), "b");
        assert_eq!(follower.look(db), "a");
    });
}

#[test]
fn among_many_sessions_a_deleted_one_is_left_to_the_next_look() {
    in_both_layouts(|db| {
        let mut follower = three_chats(db);
        for id in ["d", "e", "f"] {
            db.add_turn(id, "hi", "hello").unwrap();
        }
        follower.look(db);

        db.delete_session("a").unwrap();
        db.add_turn("g", "hi", "hello").unwrap();

        assert_eq!(follower.glance(db), "g");
        assert_eq!(follower.look(db), "-a");
    });
}

#[test]
fn one_sessions_revision_follows_its_messages_and_not_its_title() {
    let (_home, db) = sample(Layout::V19);
    three_chats(&db);
    let revisions = || ["a", "b", "c"].map(|id| db.state().revision(id).unwrap());
    let before = revisions();
    db.set_title("a", Some("Taxes"), None).unwrap();
    db.undo("b").unwrap();
    db.delete_session("c").unwrap();

    let [a, b, c] = revisions();
    assert!(a == before[0] && b != before[1] && c.is_none());
}

#[test]
fn an_undo_in_an_old_session_is_found_by_the_next_full_comparison() {
    let (_home, db) = sample(Layout::V19);
    let mut follower = three_chats(&db);
    db.undo("a").unwrap();
    follower.watermark = Watermark::default();

    assert_eq!(follower.look(&db), "a");
}

#[test]
fn a_replaced_database_of_the_same_size_is_noticed() {
    let (_first_home, first) = sample(Layout::V19);
    let mut follower = three_chats(&first);
    let (_home, other) = sample(Layout::V19);
    for session in ["a", "b", "z"] {
        other.add_turn(session, "other", "words").unwrap();
    }
    other.connection().execute("UPDATE messages SET timestamp = timestamp - 900", []).unwrap();

    assert_eq!(follower.look(&other), "z b a -c");
}
