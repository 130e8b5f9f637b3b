use clew_conversation::Session;
use clew_hermes_files::state::fixture::{Fixture as State, Layout};

use super::*;
use crate::testing::assert_has;

/// A list as Hermes writes it, long enough to be worth compacting.
fn hermes_list() -> String {
    let rows =
        (0..20).map(|n| format!("\n    - chore-{n}: Does household chore {n}, step by step."));
    let head = "  garden: Things that grow.\n    - roses: Prune roses.\nAlso in winter.\n    \
        - shed:tools: Sharpen: saws\n    - weeds\n  pets [names only]: cats, dogs\n  house:";
    head.to_owned() + &String::from_iter(rows)
}

fn compact() -> Fixture {
    let fixture = Fixture::by_words();
    fixture.scratch.set("skills.index", "compact");
    fixture
}

fn block(fixture: &Fixture, session: &str, original: &str) -> Option<String> {
    let restarted = Skills::new(fixture.scratch.another_engine());
    restarted.compact_block(&Chat::local(session), original).unwrap()
}

fn state(fixture: &Fixture) -> State {
    State::create(fixture.scratch.profile.home().root().join("state.db"), Layout::V19).unwrap()
}

fn add_chat(state: &State, id: &str, parent: Option<&str>) {
    let (source, parent) = ("cli".into(), parent.map(Into::into));
    state.add_session(&Session { id: id.into(), source, parent, ..Session::default() }).unwrap();
    state.add_turn(id, "water the roses", "Done.").unwrap();
}

#[test]
fn the_block_names_every_skill_and_describes_the_pinned_and_often_used() {
    let fixture = compact();
    fixture.scratch.set("skills.pinned", ["Shed:Tools"]);
    let usage = json!({
        "roses": {"pinned": true},
        "chore-1": {"use_count": 9},
        "chore-2": {"use_count": 9, "last_used_at": "2020-01-01T00:00:00.5+00:00"},
        "chore-3": {"use_count": 1},
        "chore-4": "odd",
    });
    fixture.scratch.write("skills/.usage.json", usage.to_string());

    let block = block(&fixture, "a", &hermes_list()).unwrap();

    let garden = "\n  garden: weeds\n    - roses: Prune roses. Also in winter.\n    \
        - shed:tools: Sharpen: saws\n  pets: cats, dogs\n  house: chore-0, chore-2, chore-3, chore-4,";
    assert_has(&block, &["skills_list(query=", garden, "chore-19\n    - chore-1: Does"]);
    assert_eq!(block.matches("household").count(), 1);
}

#[test]
fn an_unknown_shape_a_short_list_and_the_default_setting_change_nothing() {
    assert_eq!(block(&Fixture::by_words(), "a", &hermes_list()), None);
    let fixture = compact();
    let other_rows = hermes_list().replace("- chore", "* chore");
    let no_category = hermes_list().replace("  garden: Things that grow.\n", "");
    let tags = "  <skill>\n    <name>roses: red</name>\n  </skill>\n".repeat(30);
    for odd in [&other_rows, &no_category, &tags, "", "  garden:\n    - roses: Prune roses."] {
        assert_eq!(block(&fixture, "a", odd), None, "{odd}");
    }
    assert_eq!(block(&fixture, "", &hermes_list()), None);
}

#[test]
fn a_chat_keeps_the_list_that_it_began_with_until_it_is_deleted() {
    let (fixture, list) = (compact(), hermes_list());
    let state = state(&fixture);
    let first = block(&fixture, "../a", &list).unwrap();
    add_chat(&state, "../a", None);
    add_chat(&state, "begun", None);
    add_chat(&state, "continued", Some("../a"));
    fixture.scratch.set("skills.pinned", ["roses"]);

    assert_eq!(block(&fixture, "../a", &list).unwrap(), first);
    assert_eq!(block(&fixture, "continued", &list).unwrap(), first);
    assert_eq!(block(&fixture, "begun", &list), None);
    assert_ne!(block(&fixture, "new", &list).unwrap(), first);
    let rebuilt = block(&fixture, "../a", &format!("{list}\n    - mending: Darn socks."));
    assert_has(&rebuilt.unwrap(), &["mending"]);

    fixture.scratch.set("skills.index", "full");
    state.delete_session("continued").unwrap();
    fixture.skills.forget_deleted().unwrap();
    assert_eq!(block(&fixture, "../a", &list).unwrap(), first);
    assert_eq!(block(&fixture, "continued", &list), None);
    assert_eq!(fixture.skills.status().unwrap().details["index"]["compact_chats"], 1);
}

#[test]
fn a_hint_carries_the_description_and_is_still_given_once() {
    let (description, request) = ("\n  Merge, split and compress PDF files.", "use pdf-tools");
    assert!(!Fixture::by_words().say(request).contains(description));

    let mut fixture = compact();
    assert_has(&fixture.say(request), &["- pdf-tools: ", description]);
    assert_eq!(fixture.say(request), "");
}

#[test]
fn the_agent_finds_skills_on_offer_by_need() {
    let fixture = compact();
    let search = |query: Value| {
        fixture.skills.call_tool(&fixture.chat, "skills_list", &json!({"query": query}))
    };
    let wanted = json!({"name": "pdf-tools", "description": SKILLS[0].1});

    assert!(fixture.skills.tools()[0].parameters["properties"]["query"].is_object());
    assert_eq!(search("compress PDF".into()).unwrap()["skills"][0], wanted);
    assert_eq!(search("Why are PDF files so large?".into()).unwrap()["skills"][0], wanted);
    assert_eq!(search("xylophone".into()).unwrap()["count"], 0);
    assert!(search(7.into()).is_err());

    fixture.scratch.write("config.yaml", "skills:\n  disabled: [pdf-tools]\n");
    assert!(!search("compress PDF".into()).unwrap().to_string().contains("pdf-tools"));
}

#[test]
fn status_reports_the_saving() {
    let fixture = compact();
    (0..40).for_each(|n| fixture.write(&format!("chore-{n}"), &"Sweep the floor. ".repeat(9), ""));

    let cost = fixture.skills.index_cost().unwrap();

    // Each row loses 60 characters of description, and its indent.
    assert!((40 * 15..cost.full_tokens).contains(&cost.saved_tokens), "{cost:?}");
    let saving = format!("saves about {} tokens", cost.saved_tokens);
    assert_has(&fixture.skills.status().unwrap().summary, &[&saving]);
}
