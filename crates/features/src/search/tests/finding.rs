use std::time::Duration;

use clew_conversation::Lineage;
use clew_runtime::ledger::Provenance;

use super::*;
use crate::search::{Part, Request};

#[test]
fn a_repeated_command_is_quoted_once() {
    let history = History::of(&[("build", "build it")]);
    ["1", "2"]
        .iter()
        .for_each(|id| history.db.append("build", Row::command(id, "make wombat", "", 0)).unwrap());

    let result = history.call(json!({"query": "wombat", "detail": "brief"}));
    let found =
        history.search.find(&Chat::local(""), &Request::new("wombat", 1), Duration::ZERO).unwrap();

    let quotes = found.report().results.remove(0).excerpts;
    let calls = quotes.iter().filter(|quote| quote.part == Part::ToolCall).count();
    assert_eq!((ids(&result), calls), (vec!["build".into()], 1));
}

#[test]
fn a_subject_is_found_without_its_words() {
    let history = History::with_vectors().with(&[
        ("zigbee", "My Zigbee bulbs keep dropping off the Hue bridge in the living room"),
        ("tax", "When is my tax return due?"),
        ("bread", "Why is my sourdough so dense?"),
        ("rust", "The borrow checker rejects my iterator"),
    ]);

    assert_eq!(history.found("smart home lights"), ["zigbee"]);
    assert_eq!(history.found("xqzt vlorb"), NOTHING);
}

#[test]
fn meaning_outranks_a_stray_word_but_not_an_exact_name() {
    let history = History::with_vectors().with(&[
        ("zigbee", "My Zigbee bulbs keep dropping off the Hue bridge in the living room"),
        ("home", "I left my passport at home"),
        ("smart", "That was a smart move in the chess game"),
        ("lights", "The bus jumped the red lights"),
        ("name", "Send the invoice to Orion by Friday, code E0502"),
        ("stars", "Which constellations can I see in the night sky, and error E0499?"),
    ]);

    assert!(history.found("smart home lights")[..3].contains(&"zigbee".into()));
    history.assert_first(&[("orion", "name")]);
    assert_eq!(history.found("E0502"), ["name"]);
}

#[test]
fn a_hit_names_the_topic_of_its_turn() {
    let history = History::new();
    for request in
        ["Restore the Postgres backup", "Postgres backup is corrupt", "Verify the Postgres backup"]
    {
        history.say("chat", request, "Working on the Postgres backup.");
    }

    assert!(text(&history.ask("corrupt")["results"][0]["topic"]).contains("Postgres"));
}

#[test]
fn an_english_model_leaves_other_languages_to_their_words() {
    let chats = [
        ("rechnung", "Die Rechnung für den Strom ist noch nicht bezahlt"),
        ("urlaub", "Wir haben den Urlaub in den Bergen gebucht und die Reise geplant"),
        ("guilin", "我计划去桂林旅游"),
        ("film", "我喜欢看电影"),
    ];
    let (words, vectors) = (History::of(&chats), History::with_vectors().with(&chats));

    for query in ["Rechnung Strom", "wann ist die Rechnung bezahlt worden", "桂林"] {
        assert_eq!(vectors.found(query), words.found(query), "{query}");
    }
}

#[test]
fn a_named_day_puts_that_days_chat_first() {
    let history = History::new();
    for days in [0, 1, 2, 9, 30, 60] {
        history.say_at(&format!("dentist-{days}"), history.days_ago(days), "Book the dentist");
    }
    history.say_at("garden", history.days_ago(1), "Prune the roses");
    history.say_at("memo", history.days_ago(40), "We discussed it yesterday");

    history
        .assert_first(&[("dentist yesterday", "dentist-1"), ("dentist 9 days ago", "dentist-9")]);
    let mut of_the_day = history.found("what did we discuss yesterday?");
    of_the_day[..2].sort();
    assert_eq!(of_the_day[..2], ["dentist-1", "garden"]);
    assert!(history.found("dentist yesterday").iter().all(|id| id.starts_with("dentist")));
    history.say_at("old", history.days_ago(50), "我们聊了什么");
    assert!(!history.found("昨天我们聊了什么")[..2].contains(&"old".into()));
}

#[test]
fn a_month_is_preferred_even_when_it_stands_alone() {
    let history = History::new();
    for days in [435, 70, 0] {
        history.say_at(&days.to_string(), history.days_ago(days), "Service the bicycle");
    }
    let month =
        history.days_ago(70).to_zoned_datetime(history.scratch.profile.now().time_zone().clone());
    // "May" alone is never read as a month.
    let words = month.strftime(if month.month() == 5 { "in May" } else { "%B" }).to_string();

    history.assert_first(&[(&format!("service the bicycle {words}"), "70")]);
}

#[test]
fn a_day_begins_in_the_users_time_zone() {
    let history = History::new();
    history.scratch.write("config.yaml", "timezone: Asia/Tokyo");
    history.say_at("fourth", "2025-05-03T16:00:00Z".parse().unwrap(), "推荐一本书");
    history.say_at("fifth", "2025-05-04T16:00:00Z".parse().unwrap(), "推荐一本书");

    history.assert_first(&[("5月4日推荐的书", "fourth")]);
    assert_eq!(history.ask("5月4日")["results"][0]["when"], "May 04, 2025 at 01:00 AM");
}

#[test]
fn repeated_cron_runs_are_one_entry_below_the_users_chat() {
    let history = History::of(&[("change", "Point the backup at the staging bucket from now on")]);
    let nightly = |run| {
        history.cron_run("a1", run, "Run the staging backup", &format!("staging backup {run} done"))
    };
    history.db.bulk(|_| Ok::<_, rusqlite::Error>((0..1000).map(nightly).count())).unwrap();
    history.search.index(true, |_| {}).unwrap();

    let result = history.ask("staging backup");

    assert_eq!(ids(&result), ["change", "cron_a1_20260101_000999"]);
    assert_eq!(result["results"][1]["runs"], 1000);
}

#[test]
fn a_cron_job_is_not_buried_under_chats_that_match_worse() {
    let history = History::of(&[
        ("a", "a report"),
        ("b", "one report"),
        ("c", "the report"),
        ("d", "my report"),
    ]);
    let run = history.cron_run("a1", 1, "Check it", "certificate expiry report");

    let found = ids(&history.call(json!({"query": "certificate expiry report"})));

    assert_eq!((found.len(), &found[2]), (3, &run));
}

#[test]
fn compacted_turns_of_this_chat_are_found_but_not_those_in_context() {
    for layout in Layout::ALL {
        let history = History::in_scratch(Scratch::new(), layout);
        history.say("current", "The wombat rollout uses port 7443", "Noted.");
        history.say("current", "And the quokka one is next", "Noted.");
        assert_eq!(history.found("wombat"), NOTHING);

        history.db.compact("current", 0, "They spoke of rollouts.", 2).unwrap();

        assert!(text(&history.ask("wombat")["results"][0]["snippet"]).contains("7443"));
        assert_eq!(history.found("quokka"), NOTHING);
    }
}

#[test]
fn a_chat_that_compaction_split_is_one_hit() {
    let history = History::new();
    let ended = Session { end_reason: Some("compression".into()), ..Session::new("first", "cli") };
    let second = Session {
        parent: Some("first".into()),
        lineage: Some(Lineage::Continuation),
        ..Session::new("second", "cli")
    };
    [ended, second].iter().for_each(|session| history.db.add_session(session).unwrap());
    history.say("first", "wombat one", "Noted.");
    history.say("second", "wombat two", "Noted.");

    assert_eq!(history.found("wombat").len(), 1);
    assert_eq!(
        ids(&history.call(json!({"query": "wombat", "exclude_session_ids": ["second"]}))),
        NOTHING
    );
    assert_eq!(
        ids(&history.call_as(&Chat::local("second"), json!({"query": "wombat"}))),
        ["first"]
    );
}

#[test]
fn a_chat_is_found_by_its_title_and_by_an_earlier_one() {
    let history = History::of(&[
        ("named", "let us begin"),
        ("other", "a heron flew by, and then I did my taxes"),
    ]);
    for title in ["Project Heron", "Taxes"] {
        let session = history.db.state().session("named").unwrap().unwrap();
        history
            .scratch
            .profile
            .ledger()
            .write(&session, Some(title), Provenance::Llm, "test")
            .unwrap();
    }

    let hit = &history.ask("project heron")["results"][0];

    assert_eq!((text(&hit["title"]), text(&hit["snippet"])), ("Taxes", "[title] Project Heron"));
    history.assert_first(&[("Taxes", "named")]);
}

#[test]
fn a_hit_names_the_chat_that_it_was_handed_over_to() {
    let history = History::of(&[("one", "wombat"), ("two", "quokka"), ("three", "numbat")]);
    let profile = &history.scratch.profile;
    for (previous, session) in [("one", "two"), ("two", "three")] {
        profile.store().write(|change| profile.chain().link(change, previous, session)).unwrap();
    }

    assert_eq!(history.ask("wombat")["results"][0]["continued_in"], "three");
    assert_eq!(history.ask("numbat")["results"][0]["continued_from"], "two");
}

#[test]
fn subagents_chats_are_searched_only_when_named() {
    let history = History::new();
    history.db.add_session(&Session::new("helper", "subagent")).unwrap();
    history.say("helper", "count the wombats", "Nine.");

    assert_eq!(history.found("wombat"), NOTHING);
    assert_eq!(ids(&history.call(json!({"query": "wombat", "session_id": "helper"}))), ["helper"]);
}
