use clew_agent_files::fixture::Chat;

use super::*;

struct Machine {
    scratch: Scratch,
    engine: Arc<Engine>,
}

impl Machine {
    /// With one chat of Claude Code's and one of ChatGPT's, and no `state.db`.
    fn new() -> Self {
        let scratch = Scratch::new();
        let projects = scratch.profile.home().root().join("projects");
        let kiln = Chat { cwd: Some("/shed/kiln".into()), ..Chat::new("kiln") }
            .user("Why does the glaze craze? Never open the kiln early.")
            .call(
                "write_file",
                json!({"path": "/shed/kiln/schedule.txt", "content": "slow"}),
                "",
                0,
            )
            .reply("It cooled too fast, so the schedule is slower now.")
            .turn("No, always log each firing.", "Logged.")
            .turn("What comes next?", "Unloading.");
        kiln.write_claude_code(&projects);
        let mug = Chat { title: Some("Mugs".into()), ..Chat::new("mug") };
        let mug = mug.turn("Which glaze suits a mug?", "A celadon.");
        let export = scratch.write("export.json", json!([mug.chatgpt()]).to_string());
        let machine = Self { engine: Engine::new(scratch.profile.clone()), scratch };
        machine.run(&format!("sources add claude-code '{}'", projects.display()));
        machine.run(&format!("sources add ChatGPT '{}'", export.display()));
        machine
    }

    fn run(&self, words: &str) -> Value {
        query(&self.engine, &split(words)).unwrap()
    }

    fn say(&self, words: &str) -> String {
        reply(&self.engine, &owner(), "clew", words)
    }

    fn found(&self, words: &str) -> Vec<String> {
        let found = self.run(&format!("search {words}"));
        let ids = found["results"].as_array().unwrap().iter().map(|it| it["session_id"].as_str());
        let mut ids: Vec<_> = ids.map(|id| id.unwrap().to_owned()).collect();
        ids.sort();
        ids
    }

    fn hermes(&self) -> Fixture {
        Fixture::create(self.scratch.profile.home().state_db(), Layout::V22).unwrap()
    }

    fn has_on_disk(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.scratch.profile.data_dir()).into_iter().flatten();
        let mut contents = files.filter_map(|file| std::fs::read(file.path()).ok());
        contents.any(|bytes| bytes.windows(text.len()).any(|it| it == text.as_bytes()))
    }
}

#[test]
fn every_way_to_find_and_read_a_chat_works_on_another_agents() {
    let machine = Machine::new();

    assert_eq!(machine.found("glaze"), ["chatgpt:mug", "claude-code:kiln"]);
    for filter in ["glaze --source claude-code", "--project kiln", "--file schedule.txt"] {
        assert_eq!(machine.found(filter), ["claude-code:kiln"], "{filter}");
    }
    let resume = |words| machine.run(words)["results"][0]["resume"].clone();
    assert_eq!(resume("search craze"), "cd '/shed/kiln' && claude --resume kiln");
    assert_eq!(resume("search celadon"), "https://chatgpt.com/c/mug");
    assert_eq!(machine.run("show Mugs")["turns"][0]["reply"], "A celadon.");
    let note = machine.say("handoff draft claude-code:kiln --no-model");
    assert!(note.contains("schedule.txt") && note.contains("Never open the kiln early"), "{note}");

    let tool = |arguments| {
        machine.engine.call_tool(&owner(), "session_search", &arguments).unwrap().unwrap()
    };
    let scrolled = tool(json!({"session_id": "chatgpt:mug", "around_message_id": 2}));
    assert_eq!(scrolled["messages"][1]["content"], "A celadon.");
    assert_eq!(tool(json!({"source": "chatgpt"}))["count"], 1);
}

#[test]
fn a_guest_sees_nothing_of_them() {
    let machine = Machine::new();
    let guest = add_guest(&machine.hermes(), "now", "ann");

    for words in ["search glaze", "show chatgpt:mug", "sources", "handoff draft chatgpt:mug"] {
        let shown = reply(&machine.engine, &guest, "clew", words);
        assert!(!shown.contains("celadon") && !shown.contains("kiln"), "{words}: {shown}");
    }
}

#[test]
fn removing_and_excluding_erase_every_word() {
    let machine = Machine::new();
    machine.run("handoff start claude-code:kiln --no-model");
    assert!(machine.has_on_disk("cooled") && machine.has_on_disk("celadon"));

    machine.run("sources remove claude-code");
    machine.run("exclude Mugs");

    assert!(!["cooled", "celadon", "Mugs"].iter().any(|text| machine.has_on_disk(text)));
    assert!(machine.found("glaze").is_empty());
    machine.run("exclude --undo chatgpt:mug");
    assert_eq!(machine.found("glaze"), ["chatgpt:mug"]);
}

#[test]
fn a_note_waits_for_a_hermes_that_has_no_chat_yet_and_both_are_then_searched() {
    let machine = Machine::new();
    machine.run("handoff start claude-code:kiln --no-model");
    machine.engine.forget_deleted().unwrap();
    assert_eq!(machine.run("handoff cancel claude-code:kiln")["cancelled"], true);

    machine.hermes().add_turn("own", "Order more glaze", "Ordered.").unwrap();

    assert_eq!(machine.found("glaze"), ["chatgpt:mug", "claude-code:kiln", "own"]);
}

#[test]
fn a_wrong_kind_or_path_says_what_was_expected() {
    let machine = Machine::new();
    let export = machine.scratch.profile.home().root().join("export.json");

    for (words, expected) in [
        ("gemini".into(), "claude-code, codex, chatgpt, claude"),
        ("claude".into(), "conversations.json"),
        (format!("claude '{}'", export.display()), "clew sources add chatgpt"),
        ("codex /no/such/folder".into(), "Expected Codex's folder"),
    ] {
        let refusal = machine.say(&format!("sources add {words}"));
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert_eq!(machine.run("sources")["sources"].as_array().unwrap().len(), 2);
}

#[test]
fn they_are_learned_from_only_when_named() {
    let machine = Machine::new();
    let calls = |flags: &str| {
        machine.run(&format!("guidelines learn --dry-run {flags}"))["estimate"]["calls"].clone()
    };

    assert!(machine.engine.hurry(|_| ()).is_empty());

    assert!(machine.scratch.profile.queue().list().unwrap().is_empty());
    assert_eq!((calls(""), calls("--source claude-code")), (json!(0), json!(1)));
}
