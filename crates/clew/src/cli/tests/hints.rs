use super::world::{CALENDAR_SYNC, PDF_TOOLS, World};
use super::*;
use crate::engine::TurnRequest;

fn world() -> World {
    let world = World::with_skills(&[PDF_TOOLS, CALENDAR_SYNC]);
    world.run("skills route warm up");
    world
}

impl World {
    /// A turn as Hermes takes it. Returns what Clew added.
    fn say(&self, session: &str, text: &str) -> String {
        let caller = Caller { session: Some(session.into()), ..owner() };
        let request =
            TurnRequest { caller, text: text.into(), can_carry: true, ..Default::default() };
        let advice = self.engine.start_turn(&request);
        self.db.add_turn(session, text, "Done.").unwrap();
        self.engine.delivered(&request.caller, &advice.receipts);
        advice.context
    }

    fn rows(&self) -> u32 {
        let count = "SELECT count(*) FROM hints";
        self.scratch
            .profile
            .store()
            .read(|db| Ok(db.query_row(count, [], |it| it.get(0))?))
            .unwrap()
    }
}

#[test]
fn each_hint_is_on_record_with_its_turn_and_its_reason() {
    let world = world();
    world.run("guidelines add Install packages with pnpm");
    for text in ["hello", "merge these PDF files", "now install the packages"] {
        world.say("a", text);
    }

    let hints = &world.run("hints a")["hints"];

    let named =
        |it: &Value| format!("{} {} {}", it["turn"], it["kind"], it["name"]).replace('"', "");
    let all: Vec<_> = hints.as_array().unwrap().iter().map(named).collect();
    assert_eq!(all, ["2 skill pdf-tools", "3 guideline install-packages-with-pnpm"]);
    assert!(hints[1]["reason"].as_str().unwrap().contains("packages"), "{hints}");
}

#[test]
fn a_wrong_hint_stays_away_from_requests_like_its_own_until_the_mark_is_taken_back() {
    let world = world();
    world.say("a", "merge these PDF files");
    let id = &world.run("hints a")["hints"][0]["id"];

    assert_eq!(world.run(&format!("hints a --wrong {id}"))["hints"][0]["wrong"], true);

    assert_eq!(world.say("b", "please merge my PDF files"), "");
    assert_eq!(world.run("skills route merge the PDF files")["skills"], json!([]));
    assert!(world.say("c", "compress this scanned PDF").contains("pdf-tools"));
    assert!(world.say("d", "use pdf-tools to merge these PDF files").contains("pdf-tools"));
    assert!(query(&world.engine, &split(&format!("hints b --wrong {id}"))).is_err());
    world.run(&format!("hints a --wrong {id} --undo"));
    assert!(world.say("e", "please merge my PDF files").contains("pdf-tools"));
}

#[test]
fn hints_go_with_an_undone_turn_and_with_a_deleted_or_excluded_chat() {
    let world = world();
    for session in ["undone", "deleted", "excluded", "kept"] {
        world.say(session, "hello");
        world.say(session, "merge these PDF files");
    }
    world.engine.forget_deleted().unwrap();
    assert_eq!(world.rows(), 4);

    world.db.undo("undone").unwrap();
    world.db.delete_session("deleted").unwrap();
    world.run("exclude excluded");

    assert_eq!(world.rows(), 1);
    assert_eq!(world.run("hints kept")["hints"][0]["turn"], 2);
}

#[test]
fn a_held_call_is_on_record_and_a_mark_that_would_do_nothing_is_refused() {
    let world = world();
    world.run("guidelines add Lint first --on-command 'git commit' --enforce block");
    world.say("a", "hello");
    let caller = Caller { session: Some("a".into()), ..owner() };
    let call = json!({"caller": {"session": "a"}, "name": "terminal", "arguments": {"command": "git commit"}});
    let call = serde_json::from_value(call).unwrap();

    world.engine.delivered(&caller, &world.engine.check_call(call).unwrap().receipts);

    let hint = &world.run("view chat a")["turns"][0]["hints"][0];
    assert_eq!([&hint["kind"], &hint["label"]], ["hold", "Lint first"]);
    let refusal = query(&world.engine, &split(&format!("hints a --wrong {}", hint["id"])));
    assert!(refusal.unwrap_err().to_string().contains("--on-command"));
}
