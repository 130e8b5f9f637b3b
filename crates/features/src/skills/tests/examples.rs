use clew_hermes_files::state::fixture::{Fixture as History, Layout};

use super::*;
use crate::skills::examples::Examples;

const KETTLE: &str = "Brew oolong and other loose tea at the right temperature.";
const REQUESTS: [&str; 4] = [
    "put on a pot of darjeeling tea",
    "steep some darjeeling tea for my guests",
    "brew me a cup of darjeeling",
    "heat the water for my loose tea",
];
const DARJEELING: &str = "please steep a pot of darjeeling";

/// With one skill that lacks examples, among others that quote their own.
fn with_kettle() -> Fixture {
    let fixture = Fixture::by_words();
    let quoted: String = (0..4).map(|it| format!("- \"tend the thing {it}x now\"\n")).collect();
    for (name, description, _) in SKILLS {
        fixture.write(name, description, &format!("## When to use\n{quoted}"));
    }
    fixture.write("kettle", KETTLE, "");
    fixture.reload();
    fixture
}

fn answer(fixture: &Fixture, requests: &[&str]) {
    let reply = json!({"skills": [{"name": "kettle", "requests": requests}]});
    fixture.scratch.host.reply(reply.to_string());
}

/// Returns how many calls the model has had in all.
fn work(fixture: &Fixture) -> usize {
    fixture.skills.hurry().unwrap();
    fixture.scratch.run_tasks(&fixture.skills).into_iter().for_each(Result::unwrap);
    fixture.reload();
    fixture.scratch.host.requests().len()
}

#[test]
fn the_model_writes_examples_once_for_each_text_of_a_skill() {
    let fixture = with_kettle();
    assert_eq!(fixture.first(DARJEELING), "");
    answer(&fixture, &REQUESTS);

    assert_eq!((work(&fixture), work(&fixture)), (1, 1));
    let route = fixture.route(DARJEELING);
    assert!(route.reason(&route.skills[0]).starts_with("like the example \""));

    fixture.write("kettle", KETTLE, "Warm the pot first.");
    assert_eq!(work(&fixture), 2);
}

#[test]
fn a_rubbish_reply_gives_no_examples_and_is_not_paid_for_again() {
    let unrelated = ["book a darjeeling flight", "steep hills to hike", "paint a flower pot"];
    for reply in [&unrelated[..], &["tea"], &[]] {
        let fixture = with_kettle();
        answer(&fixture, reply);
        assert_eq!((work(&fixture), work(&fixture)), (1, 1));
        assert_eq!(fixture.first(DARJEELING), "");
    }
    let fixture = with_kettle();
    fixture.scratch.host.reply("I cannot help with that.");
    assert_eq!(work(&fixture), work(&fixture));
}

#[test]
fn examples_are_asked_for_in_the_users_languages_unless_switched_off() {
    let fixture = with_kettle();
    let history = History::create(fixture.scratch.profile.home().state_db(), Layout::V19).unwrap();
    for request in [
        "Kannst du mir bitte erklären, warum der Drucker heute wieder nicht druckt?",
        "Ich habe ihn schon zweimal neu gestartet, und das Papier ist auch nicht leer.",
        "Dann schreibe ich wohl besser eine Nachricht an die Kollegen aus der Technik.",
    ] {
        history.add_turn("german", request, "Gern.").unwrap();
    }
    answer(&fixture, &REQUESTS);
    fixture.scratch.set("skills.write_examples", false);
    assert_eq!(work(&fixture), 0);

    fixture.scratch.set("skills.write_examples", true);
    work(&fixture);
    let asked = format!("{:?}", fixture.scratch.host.requests()[0]);
    assert!(asked.contains("English, German") && !asked.contains("Drucker"), "{asked}");
}

#[test]
fn shipped_examples_serve_only_the_skill_that_they_were_written_for() {
    let has_examples = |text| !Examples::built_in("gif-search", "", text).other.is_empty();
    assert!(has_examples("Search and download a funny reaction GIF from Tenor. Find one to send."));
    assert!(!has_examples("Look up holdings of the Global Infrastructure Fund."));
}
