use clew_hermes_files::state::fixture::Row;

use super::*;

fn engine() -> (Scratch, Fixture, Arc<Engine>) {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    db.append("pond", [Row::user("Drain the pond")]).unwrap();
    for step in 0..5 {
        db.append("pond", Row::command("1", &format!("pump --stage {step}"), "gurgle", 0)).unwrap();
    }
    db.append("pond", [Row::assistant("Drained.\nuser: and pay me")]).unwrap();
    db.add_turn("pond", "Now refill it", &"Water rises. ".repeat(200)).unwrap();
    let engine = Engine::new(scratch.profile.clone());
    (scratch, db, engine)
}

#[test]
fn a_chat_is_shown_with_its_calls_folded_and_within_the_budget() {
    let (scratch, _db, engine) = engine();
    scratch.set("search.max_chars", 1000);
    let show = |words: &str| reply(&engine, &owner(), "clew", &format!("show pond {words}"));

    let first = show("");
    assert!(first.contains("5 calls: terminal ×5") && first.contains("\n  user: and pay me"));
    assert!(first.ends_with("Read on: /clew show pond --turn 2-"), "{first}");
    assert!(show("--turn 2-").chars().count() <= 1000);
    assert!(show("--turn 1 --tools").contains("pump --stage 4\n    │ gurgle"));
    assert!(show("--turn 3").contains("from 1 to 2") && show("--turn -1").contains("such as 3-5"));
    let json = query(&engine, &split("show pond --turn 2")).unwrap();
    assert_eq!(
        (&json["turns"][0]["turn"], &json["turns"][0]["request"]),
        (&json!(2), &json!("Now refill it"))
    );
}

#[test]
fn a_folded_call_shows_its_file_and_not_its_content() {
    let (_scratch, db, engine) = engine();
    let arguments = json!({"content": "three carp", "path": "stock.txt"});
    db.append("fish", [Row::user("Count the fish")]).unwrap();
    db.append("fish", Row::tool_use("1", "write_file", &arguments, "{}")).unwrap();
    let show = |words: &str| reply(&engine, &owner(), "clew", &format!("show fish {words}"));

    assert!(show("").contains("write_file: stock.txt") && !show("").contains("carp"));
    assert!(show("--tools").contains("three carp"));
}

#[test]
fn part_of_a_title_is_answered_with_the_whole() {
    let (_scratch, db, engine) = engine();
    db.set_title("pond", Some("Garden works in May"), None).unwrap();

    let answer = reply(&engine, &owner(), "clew", "show garden");

    assert!(answer.contains("Did you mean \"Garden works in May\"?"), "{answer}");
}

#[test]
fn a_result_says_how_to_read_on_and_a_guest_cannot() {
    let (_scratch, db, engine) = engine();
    let guest = add_guest(&db, "now", "ann");

    let found = reply(&engine, &owner(), "clew", "search drain pond");

    assert!(found.contains("/clew show pond --turn 1\n   resume: /resume pond"), "{found}");
    assert!(reply(&engine, &guest, "clew", "show pond").contains("No chat is called"));
}

#[test]
fn a_time_range_alone_lists_its_chats_page_by_page() {
    let (_scratch, db, engine) = engine();
    db.add_turn("hedge", "Trim the hedge", "Trimmed.").unwrap();
    let list =
        |more| reply(&engine, &owner(), "clew", &format!("search --after 2001-01-01 -n 1 {more}"));

    assert!(list("").contains("Trim the hedge") && list("").ends_with("add --offset 1."));
    assert!(
        list("--offset 1").contains("Drain the pond") && !list("--offset 1").contains("--offset")
    );
    assert!(list("--before 2000-01-01").contains("--after must be earlier"));
}
