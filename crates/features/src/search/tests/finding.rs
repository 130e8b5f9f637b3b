use std::time::Duration;

use clew_conversation::Lineage;
use clew_runtime::ledger::Provenance;

use super::*;
use crate::search::Request;

#[test]
fn keywords_spread_over_several_messages_find_the_chat() {
    let history = History::of(&[("cache", "Redis as a cache"), ("roof", "The roof has a leak")]);
    history.say("worker", "The Redis worker keeps growing", "Let me look.");
    history.say("worker", "Well?", "The leak is a buffer");

    history
        .assert_first(&[("redis leak", "worker"), ("why was the Redis worker leaking?", "worker")]);
}

#[test]
fn punctuation_is_found_and_is_never_a_syntax_error() {
    let history = History::of(&[
        ("path", "I changed src/foo_bar.rs today"),
        ("ticket", "see #4711"),
        ("disk", "the disk is 93% full"),
        ("reboot", "please don't reboot"),
        ("flag", "commit with --no-verify"),
        ("cpp", "templates in C++ are hard"),
        ("sharp", "generics in C# are fine"),
        ("version", "pin it to v1.12.3"),
        ("home", "edit ~/.quux/config.toml"),
        ("camel", "call getUserProfile first"),
        (
            "decoy",
            "foo and bar, 93 or 4711, no need to verify, plain C, 3 of 12 and 1, toml config",
        ),
    ]);

    history.assert_first(&[
        ("src/foo_bar.rs", "path"),
        ("foo_bar", "path"),
        ("#4711", "ticket"),
        ("93%", "disk"),
        ("don't reboot", "reboot"),
        ("how full is the disk?", "disk"),
        ("--no-verify", "flag"),
        ("C++", "cpp"),
        ("c#", "sharp"),
        ("1.12.3", "version"),
        ("~/.quux/config.toml", "home"),
        ("user profile", "camel"),
        ("get_user_profile", "camel"),
    ]);
    for query in ["\"", "(((", "AND", "NOT", "* OR", "a:b^2", "\"\" NOT ()", "🙂"] {
        assert_eq!(history.ask(query)["success"], true, "{query}");
    }
}

#[test]
fn tool_output_is_found_marked_and_ranked_below_prose() {
    let history = History::of(&[("other", "lunch plans"), ("prose", "what does borrowck mean")]);
    history.db.append("build", [Row::user("build it")]).unwrap();
    history
        .db
        .append("build", Row::command("1", "cargo zigbuild", "error[E0502]: borrowck", 1))
        .unwrap();

    let hit = &history.ask("E0502")["results"][0];

    assert_eq!((text(&hit["session_id"]), text(&hit["matched_role"])), ("build", "tool"));
    assert!(text(&hit["snippet"]).starts_with("[tool output] error[E0502]"));
    assert_eq!(history.found("borrowck"), ["prose", "build"]);
    assert!(text(&history.ask("zigbuild")["results"][0]["snippet"]).starts_with("[tool call]"));
}

#[test]
fn a_repeated_command_is_quoted_once() {
    let history = History::of(&[("build", "build it")]);
    ["1", "2"]
        .iter()
        .for_each(|id| history.db.append("build", Row::command(id, "make wombat", "", 0)).unwrap());

    let result = history.call(json!({"query": "wombat", "detail": "brief"}));
    let found =
        history.search.find(&Chat::local(""), &Request::new("wombat", 1), Duration::ZERO).unwrap();

    assert_eq!((ids(&result), found.report().results[0].excerpts.len()), (vec!["build".into()], 1));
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
fn a_day_begins_in_the_users_time_zone() {
    let history = History::new();
    history.scratch.write("config.yaml", "timezone: Asia/Tokyo");
    history.say_at("fourth", "2025-05-03T16:00:00Z".parse().unwrap(), "推荐一本书");
    history.say_at("fifth", "2025-05-04T16:00:00Z".parse().unwrap(), "推荐一本书");

    history.assert_first(&[("5月4日推荐的书", "fourth")]);
    assert_eq!(history.ask("5月4日")["results"][0]["when"], "May 04, 2025 at 01:00 AM");
}

#[test]
fn unspaced_scripts_are_found_from_one_character_up() {
    let history = History::of(&[
        ("both", "我计划去桂林"),
        ("plan", "周末的计划"),
        ("forest", "森林里的计划"),
        ("cat", "我的猫生病了"),
        ("tokyo", "来週は東京で会議があります"),
        ("seoul", "서울에서 회의가 있어요"),
        ("thai", "ฉันชอบกินข้าวผัดมาก"),
    ]);

    history.assert_first(&[
        ("桂林 计划", "both"),
        ("桂林 OR 计划", "both"),
        ("猫", "cat"),
        ("東京の会議はいつですか", "tokyo"),
        ("서울", "seoul"),
        ("ข้าวผัด", "thai"),
    ]);
    assert_eq!(history.found("桂林"), ["both"]);
}

#[test]
fn a_latin_word_touching_chinese_is_found() {
    History::of(&[("orion", "修改orion服务端"), ("other", "修改服务端")])
        .assert_first(&[("orion", "orion")]);
}

#[test]
fn accents_word_forms_and_compounds_are_found() {
    let history = History::of(&[
        ("name", "Herr Müller wohnt in der Hauptstraße"),
        ("tax", "Die Steuererklärung ist fällig"),
        ("split", "Die Nummer des Kunden fehlt"),
        ("bills", "Rechnungen prüfen"),
        ("french", "les fenêtres sont réparées"),
        ("spanish", "ayer configuramos el servidor"),
    ]);

    history.assert_first(&[
        ("Mueller", "name"),
        ("Hauptstrasse", "name"),
        ("Steuer", "tax"),
        ("Erklärung", "tax"),
        ("Kundennummer", "split"),
        ("Rechnung", "bills"),
        ("réparer", "french"),
        ("configurar", "spanish"),
    ]);
}

#[test]
fn a_typo_is_corrected_and_the_result_says_so() {
    let history = History::of(&[("render", "my raytracer is slow"), ("other", "my car is slow")]);

    let result = history.ask("raytarcer");

    assert_eq!(ids(&result), ["render"]);
    assert_eq!(result["corrected"], json!({"raytarcer": "raytracer"}));
    assert_eq!(history.ask("raytracer").get("corrected"), None);
    assert_eq!(history.found("waytracer"), NOTHING);
}

#[test]
fn operators_narrow_a_search() {
    let history = History::of(&[
        ("exact", "docker networking with python"),
        ("apart", "networking is hard in docker with java and python"),
        ("deploy", "the deployment failed"),
    ]);

    assert_eq!(history.found("\"docker networking\""), ["exact"]);
    assert_eq!(history.found("python NOT java"), ["exact"]);
    assert_eq!(history.found("python AND java"), ["apart"]);
    assert_eq!(history.found("deplo*"), ["deploy"]);
    assert_eq!(history.ask("deploymen*").get("corrected"), None);
    assert_eq!(history.found("java OR deployment").len(), 2);
    assert_eq!(history.found("\"failed deployment\""), NOTHING);
    let loosened = history.ask("why the \"failed deployment\"?");
    assert_eq!(ids(&loosened), ["deploy"]);
    assert!(text(&loosened["notes"][0]).starts_with("No chat holds all"));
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
