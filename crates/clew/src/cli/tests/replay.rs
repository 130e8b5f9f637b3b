use clew_hermes_files::state::fixture::Row;

use super::world::{CALENDAR_SYNC, PDF_TOOLS, World};
use super::*;

const TURNS: [(&str, &str); 6] = [
    ("merge these PDF files", "Merged."),
    ("now split the PDF files", "Next I will add the meetings to your calendar."),
    ("keep going", "Added."),
    ("install the packages", "Installed."),
    ("why this?\nerror: cannot generate meme images from templates", "No idea."),
    ("install the other packages", "Installed."),
];

fn world() -> World {
    let memes = ("meme-maker", "Generate meme images from templates.");
    let world = World::with_skills(&[PDF_TOOLS, memes, CALENDAR_SYNC]);
    world.run("guidelines add Install packages with pnpm");
    world
}

impl World {
    fn hold(&self, session: &str, turns: &[(&str, &str)]) {
        turns
            .iter()
            .for_each(|(request, reply)| self.db.add_turn(session, request, reply).unwrap());
    }

    /// The skills and guidelines of each turn.
    fn named(&self, session: &str) -> Vec<String> {
        let names = |turn: &Value| {
            let all = ["skills", "guidelines"].into_iter().flat_map(|it| turn[it].as_array());
            let names = all.flatten().filter_map(|it| it["name"].as_str().or(it["id"].as_str()));
            names.collect::<Vec<_>>().join(" ")
        };
        self.run(&format!("replay {session}"))["turns"]
            .as_array()
            .unwrap()
            .iter()
            .map(names)
            .collect()
    }

    fn stored_rows(&self) -> String {
        let dump = |db: &rusqlite::Connection| {
            let mut tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
            let mut dump = String::new();
            for table in tables.query_map([], |row| row.get::<_, String>(0))? {
                let mut rows = db.prepare(&format!("SELECT * FROM {}", table?))?;
                dump.extend(rows.query_map([], |row| Ok(format!("{row:?}")))?.flatten());
            }
            Ok(dump)
        };
        self.scratch.profile.store().read(dump).unwrap()
    }
}

#[test]
fn each_thing_is_named_once_and_only_for_typed_words() {
    let world = world();
    world.hold("a", &TURNS);

    let lesson = "install-packages-with-pnpm";
    assert_eq!(world.named("a"), ["pdf-tools", "", "calendar-sync", lesson, "", ""]);
    let turn = &world.run("replay a")["turns"][3];
    assert!(turn["guidelines"][0]["reason"].as_str().unwrap().contains("install, packages"));
    assert_eq!(turn["chars"], turn["context"].as_str().unwrap().chars().count());
    assert_eq!((&turn["chats"], &turn["calls"]), (&json!([]), &json!([])));
}

#[test]
fn cutting_off_later_turns_changes_nothing_in_the_earlier_ones() {
    let world = world();
    let load = Row::tool_use("1", "skill_view", &json!({"name": "pdf-tools"}), "{}");
    let mut before = Vec::new();
    for (index, turn) in TURNS.iter().chain(&TURNS[..4]).enumerate() {
        world.hold("a", &[*turn]);
        match index {
            1 => world.db.append("a", load.clone()).unwrap(),
            5 => world.db.compact("a", 0, "Files and packages.", 0).unwrap(),
            _ => {}
        }
        let turns = world.run("replay a")["turns"].as_array().unwrap().clone();
        assert_eq!(turns[..index], before);
        before = turns;
    }
    let named = world.named("a");
    assert_eq!(named[6..], named[..4], "compaction took the earlier advice away");
}

#[test]
fn a_guideline_is_not_given_before_the_turn_that_taught_it() {
    let world = world();
    world.hold(
        "a",
        &[("deploy the website", "Done."), ("Always deploy the website by rsync.", "Ok.")],
    );
    let caller = Caller { session: Some("a".into()), ..Caller::default() };
    let lesson = json!({"content": "Always deploy the website by rsync."});
    world.engine.call_tool(&caller, "evolve_save_guideline", &lesson).unwrap();
    world.hold("a", &[("deploy the website again", "Done.")]);

    let given: Vec<_> = world.named("a").iter().map(|names| names.contains("rsync")).collect();
    assert_eq!(given, [false, false, true]);
}

#[test]
fn a_replay_records_nothing_and_asks_no_model() {
    let world = world();
    world.hold("a", &TURNS);
    world.hold("b", &TURNS[..1]);
    let before = world.stored_rows();

    let all = world.run("replay --all");

    assert_eq!([&all["sessions"], &all["turns"], &all["advised_turns"]], [2, 7, 4]);
    assert_eq!(all["skills"][0], json!({"name": "pdf-tools", "turns": 2}));
    assert_eq!(world.stored_rows(), before);
    assert!(world.scratch.host.requests().is_empty());
}

#[test]
fn a_stranger_replays_only_their_own_chats_and_gets_none_of_the_owners_lessons() {
    let world = world();
    let stranger = Caller { session: None, ..add_guest(&world.db, "chat-theirs", "7") };
    world.hold("chat-theirs", &TURNS[3..4]);
    world.hold("chat-owners", &TURNS);
    let reply = |caller: &Caller, typed| reply(&world.engine, caller, "clew", typed);

    assert!(reply(&stranger, "replay chat-owners").starts_with("No chat is called"));
    assert!(reply(&stranger, "replay --all").starts_with("1 chat."));
    assert!(reply(&stranger, "replay chat-").contains("install the packages"));
    assert!(!reply(&stranger, "replay chat-").contains("pnpm"));
    assert!(reply(&owner(), "replay chat-").starts_with("More than one chat is called"));
}
