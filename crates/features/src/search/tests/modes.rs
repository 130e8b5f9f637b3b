use clew_conversation::Lineage;

use super::*;

fn long_chat(turns: usize) -> History {
    let history = History::new();
    (1..=turns).for_each(|turn| {
        history.say("long", &format!("question {turn}"), &format!("answer {turn}"))
    });
    history
}

fn message_ids(result: &Value) -> Vec<i64> {
    result["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["id"].as_i64().unwrap())
        .collect()
}

#[track_caller]
fn assert_keys(value: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(value.get(key).is_some(), "no {key} in {value}"));
}

#[test]
fn every_mode_has_the_keys_that_the_model_knows() {
    let history = long_chat(8);

    let found = history.ask("question 4");
    assert_keys(&found, "success mode query detail count sessions_searched results");
    assert_keys(
        &found["results"][0],
        "session_id when source model title matched_role match_message_id snippet link",
    );
    assert_keys(
        &found["results"][0],
        "bookend_start messages bookend_end messages_before messages_after",
    );
    let shown = message_ids(&found["results"][0]);
    assert!(shown.is_sorted() && (5..=9).all(|id| shown.contains(&id)), "{shown:?}");
    assert_eq!(
        message_ids(&history.call(json!({"session_id": "long", "turn": "2-3"}))),
        [3, 4, 5, 6]
    );
    let scrolled =
        history.call(json!({"session_id": "long", "around_message_id": "7", "window": 1.0}));
    assert_keys(&scrolled, "around_message_id session_meta window messages_before messages_after");
    assert_eq!(
        (message_ids(&scrolled), &scrolled["messages"][1]["anchor"]),
        (vec![6, 7, 8], &json!(true))
    );
    assert_keys(
        &history.call(json!({"session_id": "long"})),
        "session_meta message_count truncated messages",
    );
    assert_keys(
        &history.call(json!({}))["results"][0],
        "title source started_at last_active message_count preview",
    );
}

#[test]
fn a_long_chat_is_read_at_both_ends() {
    let result = long_chat(40).call(json!({"session_id": "@session:default/long"}));

    assert_eq!(message_ids(&result), (1..=20).chain(71..=80).collect::<Vec<_>>());
    assert_eq!((&result["truncated"], &result["message_count"]), (&json!(true), &json!(80)));
}

#[test]
fn a_query_with_a_session_id_searches_inside_that_chat() {
    let history =
        History::of(&[("elsewhere", "port 80"), ("here", "use port 7443"), ("here", "lunch?")]);
    history.db.compact("here", 0, "Setup.", 2).unwrap();
    history.say("here", "now port 9000", "Noted.");

    let result = history.call(json!({"query": "port", "session_id": "here", "sort": "oldest"}));

    let snippets: Vec<_> =
        result["results"].as_array().unwrap().iter().map(|hit| text(&hit["snippet"])).collect();
    assert_eq!(snippets, ["use port 7443", "now port 9000"]);
}

#[test]
fn filters_narrow_and_sort() {
    let history = History::new();
    for (id, days) in [("old", 30), ("mid", 10), ("new", 2)] {
        history.say_at(id, history.days_ago(days), "renew the passport");
    }
    history.say("reply", "hello", "Renew your visa");
    let found = |mut arguments: Value| {
        arguments["query"] = "renew passport".into();
        ids(&history.call(arguments))
    };

    assert_eq!(found(json!({"sort": "oldest"})), ["old", "mid", "new"]);
    assert_eq!(found(json!({"sort": "Newest", "limit": "4"})), ["new", "mid", "old", "reply"]);
    assert_eq!(found(json!({"after": "2w", "before": "7d"})), ["mid"]);
    assert_eq!(
        found(json!({"exclude_session_ids": "new, mid", "role_filter": "user,tool"})),
        ["old"]
    );
    assert_eq!(found(json!({"role_filter": ["assistant"]})), ["reply"]);
}

#[test]
fn the_words_of_a_date_do_not_upset_an_order_by_date() {
    let history = History::new();
    history.say_at("new", history.days_ago(1), "Book the dentist");
    history.say_at("wordy", history.days_ago(5), "The dentist, in the last 30 days");
    history.say_at("old", history.days_ago(90), "Book the dentist");
    let found = |query, sort| ids(&history.call(json!({"query": query, "sort": sort})));

    assert_eq!(found("last 30 days", "newest"), ["new", "wordy"]);
    assert_eq!(found("dentist last 30 days", "newest"), ["new", "wordy", "old"]);
    assert_eq!(found("dentist last 30 days", "oldest"), ["wordy", "new", "old"]);
}

#[test]
fn a_bad_argument_gets_an_error_that_names_the_fix() {
    let history = long_chat(1);
    for (arguments, fix) in [
        (json!({"query": "x", "after": "whenever"}), "2026-07-01"),
        (json!({"query": "x", "role_filter": "robot"}), "user, assistant and tool"),
        (json!({"session_id": "long", "around_message_id": "next"}), "must be a number"),
        (json!({"session_id": "long", "around_message_id": 99}), "search again"),
        (json!({"session_id": "long", "turn": 2}), "from 1 to 1"),
        (json!({"session_id": "long", "turn": "5-3"}), "such as 3-5"),
        (json!({"after": "1d", "before": "7d"}), "must be earlier"),
        (json!({"file": "/"}), "src/main.rs"),
        (json!({"session_id": "gone"}), "not found"),
        (json!({"profile": "../x"}), "does not exist"),
    ] {
        let result = history.call(arguments);
        assert!(result["success"] == false && text(&result["error"]).contains(fix), "{result}");
    }
}

#[test]
fn a_hit_in_a_huge_paste_keeps_to_the_budget_and_can_be_paged() {
    let history = History::new();
    history.scratch.set("search.max_chars", 4000);
    let paste = format!("{}the wombat is here {}", "lorem ".repeat(5000), "ipsum ".repeat(3200))
        .trim()
        .to_owned();
    history.say("paste", &paste, "Noted.");

    let result = history.call(json!({"query": "wombat", "detail": "full", "max_chars": 50_000}));

    let (hit, mut read, mut offset) = (&result["results"][0], String::new(), json!(0));
    assert!(tool::size(&result) <= 4000);
    assert!(text(&hit["messages"][0]["content"]).contains("wombat is here"));
    assert_eq!(hit["messages"][0]["content_truncated"], true);
    while !offset.is_null() {
        let page = history.call(json!({"session_id": "paste", "around_message_id": hit["match_message_id"], "offset": offset}));
        read += text(&page["messages"][0]["content"]);
        offset = page["messages"][0]["next_offset"].clone();
    }
    assert_eq!(read, paste);
}

#[test]
fn ten_hits_are_a_short_list() {
    let history = History::new();
    for chat in 0..12 {
        let id = format!("20260101_120000_abc{chat:03}");
        history.say(&id, &format!("The wombat rollout {}", "needs care ".repeat(50)), "Noted.");
        history.db.set_title(&id, Some(&format!("Rollout plan {chat}")), None).unwrap();
    }

    let result = history.call(json!({"query": "wombat", "limit": 99}));

    assert_eq!(result["count"], 10);
    assert_keys(&result["results"][9], "session_id title when snippet match_message_id");
    assert!(tool::size(&result) < 2600, "{}", tool::size(&result));
}

#[test]
fn browsing_lists_recent_chats_but_this_one_and_one_run_of_each_job() {
    let history = History::of(&[("first", "one"), ("second", "two"), ("current", "three")]);
    let runs: Vec<_> = (0..80).map(|run| history.cron_run("a1", run, "Check", "Fine")).collect();

    assert_eq!(ids(&history.call(json!({"query": " "}))), [&runs[79], "second", "first"]);
}

#[test]
fn scrolling_follows_a_message_into_the_chat_that_continues() {
    let history = History::of(&[("first", "one")]);
    let branch = Session {
        parent: Some("first".into()),
        lineage: Some(Lineage::Branch),
        ..Session::new("second", "cli")
    };
    history.db.add_session(&branch).unwrap();
    history.say("second", "two", "Noted.");

    let result = history.call(json!({"session_id": "first", "around_message_id": 3}));

    assert_eq!((text(&result["session_id"]), message_ids(&result)), ("second", vec![3, 4]));
}
