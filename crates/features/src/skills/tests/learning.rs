use super::*;

const AMBIGUOUS: &str = "please merge the quarterly PDF files";

/// With a rival that fits as well as `pdf-tools`, and the name of the one that comes second.
fn with_rivals() -> (Fixture, String) {
    let fixture = Fixture::by_words();
    fixture.write("pdf-suite", SKILLS[0].1, SKILLS[0].2);
    fixture.reload();
    let second = fixture.names(AMBIGUOUS)[1].clone();
    (fixture, second)
}

fn teach(fixture: &mut Fixture, times: usize, text: &str, loaded: Option<&str>) {
    for _ in 0..times {
        fixture.new_chat();
        fixture.say(text);
        loaded.inspect(|skill| fixture.load(skill));
        fixture.reply("Done.");
    }
}

#[test]
fn what_the_agent_loads_moves_up_for_that_person_until_a_reset() {
    let (mut fixture, second) = with_rivals();
    teach(&mut fixture, 2, AMBIGUOUS, Some(&second));
    assert_ne!(fixture.first(AMBIGUOUS), second);
    teach(&mut fixture, 2, AMBIGUOUS, Some(&second));

    let leader = &fixture.route(AMBIGUOUS).skills[0];
    assert!(leader.name == second && leader.evidence.contains(&Evidence::Learned));
    assert!(fixture.skills.stats(0).unwrap().learned.iter().any(|it| it.word == "quarterly"));
    let guest = Scope::Person { platform: "telegram".into(), user_id: "7".into() };
    assert_ne!(fixture.skills.route(AMBIGUOUS, LOCAL, &guest).unwrap().skills[0].name, second);

    fixture.skills.reset(false).unwrap();
    assert_ne!(fixture.first(AMBIGUOUS), second);
}

#[test]
fn what_the_agent_ignores_moves_down_unless_it_ignores_everything() {
    let mut fixture = Fixture::by_words();
    let is_disliked = |fixture: &Fixture| {
        fixture.skills.stats(0).unwrap().learned.iter().any(|it| it.strength < 0.0)
    };
    teach(&mut fixture, 6, MERGE, None);
    assert!(!is_disliked(&fixture));
    teach(&mut fixture, 6, "make a meme", Some("meme-maker"));
    assert!(is_disliked(&fixture));
    assert_eq!(fixture.first(MERGE), "pdf-tools");
}

#[test]
fn a_learned_word_never_triggers_alone() {
    let mut fixture = Fixture::by_words();
    teach(&mut fixture, 6, "please do the quarterly zanzibar", Some("pdf-tools"));
    assert!(!fixture.skills.stats(0).unwrap().learned.is_empty());
    assert_eq!(fixture.names("please do the quarterly zanzibar"), [""; 0]);
}

#[test]
fn a_word_that_comes_with_every_message_is_not_learned() {
    let mut fixture = Fixture::by_words();
    teach(&mut fixture, 4, "buddy, merge these PDFs", Some("pdf-tools"));
    teach(&mut fixture, 12, "buddy, what a day", None);

    let learned = fixture.skills.stats(0).unwrap().learned;

    let has = |word| learned.iter().any(|it| it.word == word);
    assert!(has("merge") && !has("buddy"), "{learned:?}");
}

#[test]
fn the_predecessors_data_is_taken_over_once() {
    let (fixture, second) = with_rivals();
    let write = |name, value: Value| {
        fixture.scratch.write(format!("plugins/skill-router/data/{name}"), value.to_string())
    };
    write("learned_keywords.json", json!({"quarterly": {&second: 8, "terminal": 9}}));
    let totals = json!({"total_calls": 300, "words": {"quarterly": 10}, "tools": {&second: 12}});
    write("tool_stats.json", totals);
    let event = json!({"ts": 1.7e9, "accepted": ["plan"], "evidence": [{"plan": ["tag", "odd"]}]});
    write("v2_injections.jsonl", event);

    assert!(fixture.skills.take_over().unwrap().is_some());
    assert_eq!(fixture.skills.take_over().unwrap(), None);

    assert_eq!(fixture.first(AMBIGUOUS), second);
    let stats = fixture.skills.stats(5).unwrap();
    assert_eq!((stats.learned.len(), stats.feed.len()), (1, 1));
    assert_eq!(stats.feed[0].skills[0].evidence, [Evidence::Tag]);
    fixture.skills.reset(true).unwrap();
    let stats = fixture.skills.stats(5).unwrap();
    assert_eq!((stats.learned.len(), stats.feed.len()), (0, 0));
}

#[test]
fn an_import_that_is_cut_short_counts_nothing_twice() {
    clew_hermes_files::failpoint::at_every_step(|breakage| {
        let scratch = Scratch::new();
        scratch.write("skills/pdf/SKILL.md", "Merges.");
        scratch.write("plugins/skill-router/data/learned_keywords.json", r#"{"scan": {"pdf": 8}}"#);
        scratch.write("plugins/skill-router/data/v2_injections.jsonl", r#"{"ts": 1}"#);

        _ = breakage.during(|| Skills::new(scratch.another_engine()).take_over());
        let stats = Skills::new(scratch.another_engine()).stats(5).unwrap();

        assert_eq!((stats.learned[0].loads, stats.feed.len()), (8, 1), "{breakage:?}");
    });
}
