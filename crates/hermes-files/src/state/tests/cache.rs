use super::*;

const REWORD: &str = "UPDATE messages SET content = 'reworded' WHERE id = ?";

#[test]
fn a_cached_reading_equals_a_fresh_one_after_every_kind_of_edit() {
    in_both_layouts(|db| {
        let cached = db.state().cached();
        let append = || db.add_turn("chat", "feed the wombat", "Done.");
        let edits: [&dyn Fn() -> rusqlite::Result<()>; 6] = [
            &append,
            &|| db.connection().execute(REWORD, [db.connection().last_insert_rowid()]).map(drop),
            &|| db.undo("chat").and_then(|()| db.undo("chat")),
            &|| db.compact("chat", 1, "A summary.", 2),
            &|| db.rewrite("chat"),
            &|| db.delete_session("chat"),
        ];
        let check = || {
            assert_eq!(
                cached.conversation("chat").unwrap(),
                db.state().conversation("chat").unwrap()
            );
        };
        for edit in edits.iter().chain(edits.iter().rev()) {
            for _ in 0..3 {
                append().unwrap();
                check();
            }
            edit().unwrap();
            check();
        }
    });
}

#[test]
fn the_older_rows_of_a_growing_chat_are_read_once() {
    let (_home, db) = sample(Layout::V19);
    let cached = db.state().cached();
    let grow = || {
        (0..3).for_each(|_| db.add_turn("chat", "hello", "Hello.").unwrap());
        cached.conversation("chat").unwrap().unwrap()
    };
    grow();

    db.connection().execute(REWORD, [1]).unwrap();

    assert_eq!([grow(), grow()].map(|chat| chat.turns[0].request.clone()), ["hello"; 2]);
}
