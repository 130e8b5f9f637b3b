use clew_hermes_files::state::fixture::Row;

use super::*;

fn world() -> (Scratch, Fixture, impl Fn(&[&str]) -> Result<Value>) {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.state().path(), Layout::V22).unwrap();
    let engine = Engine::new(scratch.profile.clone());
    let run = move |words: &[&str]| {
        query(&engine, &Vec::from_iter(words.iter().map(|it| it.to_string())))
    };
    (scratch, db, run)
}

#[test]
fn the_pages_of_a_list_or_a_search_hold_every_chat_once_and_name_it() {
    let (_scratch, db, run) = world();
    for number in 0..7 {
        let id = format!("chat-{number}");
        db.add_turn(&id, "hi", "Hello.").unwrap();
        db.add_turn(&id, &format!("repair kiln number {number}"), "Done.").unwrap();
    }
    for words in ["", "kiln"] {
        let (mut names, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let page =
                run(&["view", "chats", "--limit=3", &format!("--offset={offset}"), words]).unwrap();
            names.extend(page["chats"].as_array().unwrap().iter().map(|it| it["name"].to_string()));
            offset = page["next_offset"].clone();
        }
        assert_eq!(names.len(), 7, "{names:?}");
        assert!(
            (0..7).all(|number| names.iter().any(|it| it.contains(&format!("number {number}"))))
        );
    }
}

#[test]
fn a_chat_opens_at_the_page_of_a_turn_with_its_calls_folded() {
    let (_scratch, db, run) = world();
    (1..=12).for_each(|turn| db.add_turn("a", &format!("step {turn}"), "Done.").unwrap());
    let call = Row::tool_use("1", "terminal", &json!({"command": "fire"}), "the kiln is cold");
    db.append("a", call).unwrap();

    let page = run(&["view", "chat", "a", "--turn=99", "--find=kiln"]).unwrap();

    assert_eq!([&page["earlier"], &page["turns"][0]["turn"], &page["matches"][0]], [10, 11, 12]);
    assert_eq!(page["turns"][1]["best_block"], 1);
    let folded = &page["turns"][1]["blocks"][1]["calls"][0];
    assert_eq!((&folded["tool"], &folded["matches"]), (&json!("terminal"), &json!(true)));
    let call = |step: &Value| run(&["view", "call", "a", "--turn=12", &format!("--step={step}")]);
    assert_eq!(call(&folded["step"]).unwrap()["output"], json!(["the kiln is cold"]));
    assert!(call(&json!(7)).unwrap_err().to_string().contains("Reload"));
}

#[test]
fn a_change_that_was_made_on_an_older_version_is_refused() {
    let (_scratch, _db, run) = world();
    let added = &run(&["guidelines", "add", "Use pnpm."]).unwrap()["guidelines"][0];
    let expect = format!("--expect={}", added["changed_at"].as_str().unwrap());
    let edit = |text| run(&["guidelines", "edit", "use-pnpm", &expect, "--content", text]);
    let set = |folder| run(&["config", "--expect=[]", "exclude.folders", folder]);
    std::thread::sleep(std::time::Duration::from_millis(2));

    edit("Use yarn.").unwrap();
    set("/srv/tax").unwrap();

    for refused in [edit("Use bun."), set("/srv/diary")] {
        assert!(refused.unwrap_err().to_string().contains("changed elsewhere"));
    }
    assert_eq!(run(&["guidelines"]).unwrap()["guidelines"][0]["content"], "Use yarn.");
    assert_eq!(run(&["config", "exclude.folders"]).unwrap()["value"], json!(["/srv/tax"]));
}
