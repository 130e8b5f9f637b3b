use clew_hermes_files::state::fixture::{Fixture as History, Layout, Row};

use super::*;

const CHORE: &str = "please bundle the quarterly zanzibar paperwork";

/// Stores a chat for each request, in which the agent loads `skill`, and learns from them.
fn after(requests: &[&str], skill: Option<&str>) -> (Fixture, History) {
    let fixture = Fixture::by_meaning();
    let history = History::create(fixture.scratch.profile.home().state_db(), Layout::V19).unwrap();
    for (number, request) in requests.iter().enumerate() {
        let chat = format!("chat-{number}");
        history.add_turn(&chat, "hello", "Hello.").unwrap();
        let load = skill.map(|name| Row::tool_use("1", "skill_view", &json!({"name": name}), "{}"));
        let rows = [Row::user(*request)].into_iter().chain(load.into_iter().flatten());
        history.append(&chat, rows.chain([Row::assistant("Done.")])).unwrap();
    }
    assert!(fixture.skills.learn_from_history(Priority::Foreground, Duration::MAX).unwrap());
    (fixture, history)
}

#[test]
fn a_request_that_led_to_a_skill_is_its_example_within_that_scope_until_the_chat_goes() {
    assert_eq!(Fixture::by_meaning().first(CHORE), "");
    let (fixture, history) = after(&["bundle the quarterly zanzibar paperwork"], Some("pdf-tools"));

    let skill = &fixture.route(CHORE).skills[0];
    assert!(skill.name == "pdf-tools" && skill.evidence.contains(&Evidence::Learned));
    let guest = Scope::Person { platform: "telegram".into(), user_id: "7".into() };
    assert_eq!(fixture.skills.route(CHORE, LOCAL, &guest).unwrap().skills, []);

    history.delete_session("chat-0").unwrap();
    fixture.skills.forget_deleted().unwrap();
    assert_eq!(fixture.first(CHORE), "");
}

#[test]
fn a_request_like_those_that_needed_no_skill_is_less_sure_of_one() {
    const ROUTINE: &str = "please move the dashboard events into the meetings table";
    let confidence =
        |fixture: &Fixture| fixture.route(ROUTINE).explanation.considered[0].confidence;
    let earlier = [
        "move the login events into the meetings table",
        "add the dashboard events to the meetings table",
        "move the dashboard events out of the meetings table",
    ];
    let (fixture, _history) = after(&earlier, None);
    let (taught, untaught) = (confidence(&fixture), confidence(&Fixture::by_meaning()));
    assert!(taught < untaught, "{taught} {untaught}");

    fixture.scratch.set("skills.learning", false);
    assert_eq!(confidence(&fixture), untaught);
}
