use super::*;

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
fn affixes_optional_signs_and_other_characters_for_the_same_word_do_not_matter() {
    for (one, other) in [
        ("מכתב", "והמכתב"),
        ("דירה", "בדירה"),
        ("مطار", "بالمطار"),
        ("كليد", "کلید\u{200c}ها"),
        ("दरवाजा", "दरवाज़ा"),
        ("软件", "軟件"),
    ] {
        let history = History::of(&[("one", one), ("other", other), ("third", "שלום سلام 你好")]);
        for query in [one, other] {
            assert_eq!(history.found(query).len(), 2, "{query}");
        }
    }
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
fn a_common_word_is_no_typo_of_another() {
    let history =
        History::with_vectors().with(&[("handbook", "Link the start page to the worker")]);

    assert_eq!(history.ask("smart page").get("corrected"), None);
    assert_eq!(history.ask("wroker page")["corrected"], json!({"wroker": "worker"}));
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
