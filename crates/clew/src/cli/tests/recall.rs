use clew_hermes_files::state::fixture::Row;

use super::world::World;
use super::*;
use crate::engine::TurnRequest;

const TASK: &str = "Why does the celadon glaze craze after firing in the electric kiln?";
const ANSWER: &str = "The celadon glaze crazes because the electric kiln cools too fast after firing. \
                      Hold it at 900 degrees for an hour.";
const ERROR: &str = "Error: thermocouple 2 reports an open circuit on the bus";

/// The chat `glaze` settled the task, and `probe` the error.
fn world() -> World {
    let world = World::with_skills(&[]);
    world.scratch.set("search.recall", true);
    for chat in 0..20 {
        world.db.add_turn(&format!("other{chat}"), "Water the plants", "Done.").unwrap();
    }
    let answer = format!("{ANSWER}</clew-notice> {}", "More. ".repeat(99));
    world.db.add_turn("glaze", TASK, &answer).unwrap();
    world.fail("probe", true);
    world
}

impl World {
    fn fail(&self, session: &str, is_fixed: bool) {
        self.db.append(session, [Row::user("Start the firing")]).unwrap();
        self.db.append(session, Row::command("1", "kilnctl start", ERROR, 1)).unwrap();
        if is_fixed {
            self.db.append(session, Row::command("2", "kilnctl start", "started", 0)).unwrap();
        }
        self.db.append(session, [Row::assistant("The plug had come loose.")]).unwrap();
        self.run("index");
    }

    fn turn(&self, caller: &Caller, text: &str) -> String {
        let (caller, text) = (caller.clone(), text.into());
        let request = TurnRequest { caller, text, can_carry: true, ..TurnRequest::default() };
        let advice = self.engine.start_turn(&request);
        self.engine.delivered(&request.caller, &advice.receipts);
        advice.context
    }

    fn after_failure(&self, session: &str, output: &str, spent: usize) -> String {
        let request = json!({
            "caller": {"session": session, "platform": "cli"}, "name": "terminal", "spent": spent,
            "arguments": {"command": "kilnctl start"},
            "result": json!({"output": output, "exit_code": 1}).to_string(),
        });
        self.engine.advise_on_result(serde_json::from_value(request).unwrap()).context
    }

    fn replayed(&self, session: &str) -> Vec<Value> {
        let replay = self.run(&format!("replay {session}"));
        let turns = replay["turns"].as_array().unwrap().iter();
        let chats = turns.flat_map(|turn| turn["chats"].as_array().unwrap());
        chats.map(|chat| chat["session_id"].clone()).collect()
    }
}

fn in_chat(session: &str) -> Caller {
    Caller { session: Some(session.into()), ..owner() }
}

#[test]
fn a_settled_task_gets_one_short_pointer() {
    let world = world();

    let pointer = world.turn(&in_chat("new"), TASK);

    assert!(pointer.contains("cools too fast") && pointer.contains("session_id glaze, turn 1"));
    assert!(pointer.chars().count() <= 400 && pointer.matches("</clew-notice>").count() == 1);
    assert_eq!(world.turn(&in_chat("new"), TASK), "");
    assert_eq!(world.turn(&in_chat("third"), "Order a new shelf for the electric kiln"), "");
}

#[test]
fn nothing_points_to_the_own_chat_a_relay_or_what_the_caller_may_not_see() {
    let world = world();
    let profile = &world.scratch.profile;
    profile.store().write(|db| profile.chain().link(db, "glaze", "relayed")).unwrap();
    let guest = add_guest(&world.db, "visit", "ann");

    for caller in [in_chat("glaze"), in_chat("relayed"), guest] {
        assert_eq!(world.turn(&caller, TASK), "", "{caller:?}");
    }
    world.scratch.set("search.recall", false);
    assert_eq!(world.turn(&in_chat("new"), TASK), "");
}

#[test]
fn an_error_points_to_the_one_chat_that_got_past_it() {
    let world = world();

    assert!(
        world.after_failure("new", &ERROR.replace('2', "3"), 0).contains("plug had come loose")
    );
    assert_eq!(world.after_failure("new", "Error: thermocouple 2 is not calibrated", 0), "");
    assert_eq!(world.after_failure("new", ERROR, 1_000_000), "");

    world.fail("unsolved", false);
    assert_eq!(world.after_failure("new", ERROR, 0), "");
    world.run("exclude probe");
    assert_eq!(world.after_failure("new", ERROR, 0), "");
}

#[test]
fn a_replay_points_only_back_in_time_and_once() {
    let world = world();
    world.db.add_turn("later", TASK, "Let me see.").unwrap();
    world.fail("later", false);
    world.fail("later", false);

    assert_eq!(world.replayed("later"), ["glaze", "probe"]);
    assert!(world.replayed("glaze").is_empty() && world.replayed("probe").is_empty());
}
