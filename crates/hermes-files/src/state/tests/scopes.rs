use clew_conversation::{Owners, Session};
use serde_json::json;

use super::{Layout, sample};

#[test]
fn subagents_take_their_parents_scope_and_cron_runs_their_audiences() {
    let (home, db) = sample(Layout::V19);
    let chat = |id: &str, user: &str, kind: &str| Session {
        user_id: Some(user.into()),
        chat_id: Some(id.into()),
        chat_type: Some(kind.into()),
        ..Session::new(id, "telegram")
    };
    let child = |id: &str, source: &str, parent: &str| Session {
        parent: Some(parent.into()),
        ..Session::new(id, source)
    };
    let run = |job: &str| Session::new(format!("cron_{job}_20260101_000000"), "cron");
    let guest = json!({"platform": "telegram", "chat_id": 2});
    let jobs = json!({"jobs": [
        {"id": "mine", "deliver": "local"},
        {"id": "guest", "deliver": "origin", "origin": guest},
        {"id": "saved", "deliver": "local", "origin": guest},
        {"id": "to_group", "deliver": "telegram:-5:17"},
        {"id": "home", "deliver": "telegram"},
        {"id": "both", "deliver": "telegram:1,telegram:2"},
    ]});
    std::fs::create_dir(home.path().join("cron")).unwrap();
    std::fs::write(home.path().join("cron/jobs.json"), jobs.to_string()).unwrap();
    std::fs::write(home.path().join(".env"), "TELEGRAM_HOME_CHANNEL=1").unwrap();

    for (session, expected) in [
        (chat("1", "1", "dm"), "owner"),
        (chat("2", "2", "dm"), "person:telegram:2"),
        (chat("-5", "1", "group"), "group:telegram:-5"),
        (child("sub", "subagent", "2"), "person:telegram:2"),
        (child("subsub", "subagent", "sub"), "person:telegram:2"),
        (child("split", "telegram", "-5"), "group:telegram:-5"),
        (child("orphan", "subagent", "gone"), "nobody"),
        (child("loop", "subagent", "loop"), "nobody"),
        (run("mine"), "owner"),
        (run("guest"), "person:telegram:2"),
        (run("saved"), "person:telegram:2"),
        (run("to_group"), "group:telegram:-5"),
        (run("home"), "owner"),
        (run("both"), "nobody"),
        (run("deleted"), "nobody"),
    ] {
        db.add_session(&session).unwrap();
        let stored = db.state().session(&session.id).unwrap().unwrap();
        let scope = db.state().scope_of(&stored, &Owners::new(["telegram:1"])).unwrap();
        assert_eq!(scope.to_string(), expected, "{}", session.id);
    }
}
