use super::*;

#[test]
fn one_persons_chats_are_closed_to_another_in_every_mode() {
    let history = History::new();
    let (alice, bob) = (
        history.on_telegram("alice-dm", "alice", None),
        history.on_telegram("bob-dm", "bob", None),
    );
    let group = history.on_telegram("team", "alice", Some("g1"));
    history.say("alice-dm", "My diagnosis is sarcoidosis", "I am sorry.");
    history.say("bob-dm", "Hello", "Hello.");
    history.say("team", "Lunch?", "Yes.");

    for (stranger, own) in [(&bob, "bob-dm"), (&group, "team")] {
        assert_eq!(ids(&history.call_as(stranger, json!({"query": "diagnosis"}))), NOTHING);
        assert_eq!(
            history.call_as(stranger, json!({"query": "sarcoidossis"})).get("corrected"),
            None
        );
        assert_eq!(ids(&history.call_as(stranger, json!({}))), [own]);
        for more in [json!({}), json!({"around_message_id": 1}), json!({"query": "diagnosis"})] {
            let mut arguments = more;
            arguments["session_id"] = "alice-dm".into();
            assert_eq!(
                history.call_as(stranger, arguments)["error"],
                "session_id not found: alice-dm"
            );
        }
        let crossed = history.call_as(stranger, json!({"session_id": own, "around_message_id": 1}));
        assert_eq!(crossed["success"], false);
    }
    assert_eq!(ids(&history.call_as(&alice, json!({"query": "diagnosis"}))), ["alice-dm"]);
    assert_eq!(history.found("diagnosis"), ["alice-dm"]);
}

#[test]
fn a_chat_that_changed_hands_is_closed_before_the_index_knows() {
    let history = History::new();
    let alice = history.on_telegram("dm", "alice", None);
    history.say("dm", "wombat", "Noted.");
    assert_eq!(ids(&history.call_as(&alice, json!({"query": "wombat"}))), ["dm"]);

    history
        .db
        .connection()
        .execute("UPDATE sessions SET user_id = 'bob', chat_id = 'bob'", [])
        .unwrap();

    assert_eq!(ids(&history.call_as(&alice, json!({"query": "wombat"}))), NOTHING);
}

#[test]
fn another_profile_is_read_only_by_the_owner_and_only_when_named() {
    let history = History::new();
    let bob = history.on_telegram("dm", "bob", None);
    let work = history.scratch.write("profiles/work/config.yaml", "").with_file_name("state.db");
    Fixture::create(&work, Layout::V22)
        .unwrap()
        .add_turn("job", "the wombat contract", "Noted.")
        .unwrap();

    assert_eq!(history.found("wombat"), NOTHING);
    assert_eq!(ids(&history.call(json!({"query": "wombat", "profile": "work"}))), ["job"]);
    assert_eq!(history.call(json!({"session_id": "work/job"}))["link"], "@session:work/job");
    assert!(
        text(&history.call(json!({"session_id": "job"}))["error"]).contains("profile=\"work\"")
    );
    assert_eq!(
        history.call_as(&bob, json!({"session_id": "job"}))["error"],
        "session_id not found: job"
    );
    assert_eq!(
        history.call_as(&bob, json!({"query": "wombat", "profile": "work"}))["success"],
        false
    );
    assert!(!work.with_file_name("plugin-data").exists());
}

#[test]
fn a_pasted_key_is_masked_in_results_and_is_not_indexed() {
    let (history, secret) = (History::new(), "q7w8e9r0t1y2u3i4o5p6a7s8d9f0g1h2");
    history.say("keys", &format!("my wombat key is sk-{secret}"), "Noted.");
    history
        .db
        .append("keys", Row::command("1", &format!("export KEY=sk-{secret}"), "", 0))
        .unwrap();
    history.db.set_title("keys", Some(&format!("sk-{secret}")), None).unwrap();

    for arguments in [json!({"query": "wombat"}), json!({"session_id": "keys"}), json!({})] {
        let result = history.call(arguments).to_string();
        assert!(result.contains("wombat") && !result.contains(secret), "{result}");
    }
    assert_eq!(history.found(secret), NOTHING);
}

#[test]
fn an_earlier_search_does_not_bring_a_deleted_chat_back() {
    let history = History::of(&[("secret", "the wombat plan"), ("asker", "what was the plan?")]);
    let result = history.ask("wombat").to_string();
    history
        .db
        .append("asker", Row::tool_use("1", tool::NAME, &json!({"query": "plan"}), result))
        .unwrap();

    history.db.delete_session("secret").unwrap();

    assert_eq!(history.found("wombat"), NOTHING);
    assert!(!history.call(json!({"session_id": "asker"})).to_string().contains("wombat"));
}

#[test]
fn what_the_first_release_indexed_with_its_weaker_mask_is_indexed_again() {
    const SECRET: &str = "zebrakettle";
    let request = format!("deploy the wombat with DB_PASSWORD_PROD={SECRET}");
    let history = History::of(&[("a", &request)]);
    let folder = history.scratch.profile.index_dir("search");
    let released = clew_retrieval::Layout { version: 2, ..crate::search::documents::LAYOUT };
    let index = clew_retrieval::Index::open(&folder, released).unwrap();
    let mut batch = index.batch(std::time::Duration::ZERO).unwrap().unwrap();
    let fields = vec![SECRET.to_owned(); released.fields.len()];
    batch
        .replace(
            "a",
            [clew_retrieval::Document { fields, payload: SECRET.into(), ..Default::default() }],
        )
        .unwrap();
    batch.commit().unwrap();
    drop(index);
    assert!(history.has_on_disk(SECRET));

    assert_eq!(history.found("wombat"), ["a"]);
    assert_eq!(history.found(SECRET), NOTHING);
    assert!(!history.has_on_disk(SECRET));
}
