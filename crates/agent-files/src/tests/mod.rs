mod claude_code;
mod codex;
mod exports;

use std::fs;
use std::path::Path;

use clew_conversation::facts::{Facts, Touch};
use clew_conversation::{Agent, Conversation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::{Chat, write_lines};
use crate::{Folder, Skipped, Transcript, export};

fn read_file(agent: Agent, file: &Path) -> (Option<Transcript>, Skipped) {
    let listing = Folder::at(agent, file.parent().unwrap().into()).list().unwrap();
    listing.read(listing.files.iter().find(|it| it.path == file).unwrap()).unwrap()
}

fn read_bytes(agent: Agent, bytes: impl AsRef<[u8]>) -> (Option<Transcript>, Skipped) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), bytes).unwrap();
    read_file(agent, &folder.path().join("a.jsonl"))
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn conversation(transcript: Transcript) -> Conversation {
    Conversation::new(transcript.session, transcript.messages)
}

fn read(agent: Agent, records: &[Value]) -> Conversation {
    let (transcript, skipped) = read_bytes(agent, lines(records));
    assert_eq!(skipped, Skipped::default());
    conversation(transcript.unwrap())
}

fn dialogue(chat: &Conversation) -> Vec<(&str, &str)> {
    chat.turns.iter().map(|turn| (&*turn.request, &*turn.reply)).collect()
}

fn repair() -> Chat {
    let todos = json!({"todos": [{"content": "oil the gate", "status": "pending"}]});
    Chat { cwd: Some("/farm/gate".into()), title: Some("Gate".into()), ..Chat::new("a1") }
        .user("mend the latch")
        .call("read_file", json!({"path": "/farm/gate/notes.txt"}), "it sticks", 0)
        .call(
            "patch",
            json!({"path": "/farm/gate/latch.py", "new_string": "def lift(): pass"}),
            "ok",
            0,
        )
        .call("todo", todos, "noted", 0)
        .call("terminal", json!({"command": "pytest"}), "FAILED test_latch.py::test_lift - bent", 1)
        .reply("One test still fails.")
}

#[test]
fn both_agents_tools_yield_the_facts_of_hermes_own() {
    for (agent, records) in
        [(Agent::ClaudeCode, repair().claude_code()), (Agent::Codex, repair().codex())]
    {
        let chat = read(agent, &records);
        let facts = Facts::of(&chat.turns);

        assert_eq!(dialogue(&chat), [("mend the latch", "One test still fails.")]);
        assert_eq!(chat.session.id, format!("{}:a1", agent.name()));
        assert_eq!(
            (chat.session.cwd.unwrap(), chat.session.title.unwrap()),
            ("/farm/gate".into(), "Gate".into())
        );
        let changed = facts.files.iter().find(|file| file.touch == Touch::Changed).unwrap();
        assert_eq!((&*changed.path, &*changed.definitions[0]), ("/farm/gate/latch.py", "lift"));
        assert!(facts.files.iter().any(|file| file.path.ends_with("notes.txt")), "{agent}");
        assert_eq!(
            facts.commands.last().map(|it| (&*it.line, it.exit_code)),
            Some(("pytest", Some(1)))
        );
        assert!(facts.errors[0].message.ends_with("bent"), "{:?}", facts.errors);
        assert_eq!((&*facts.todos[0].text, facts.actions.len()), ("oil the gate", 0));
        assert_eq!(chat.turns[0].calls[0].output, "it sticks");
    }
}

#[test]
fn a_half_written_line_waits_and_a_bad_one_costs_only_itself() {
    let records = Chat::new("a").turn("first", "one").turn("second", "two").claude_code();
    let whole = lines(&records);

    let (half, skipped) = read_bytes(Agent::ClaudeCode, &whole[..whole.len() - 9]);
    assert_eq!(dialogue(&conversation(half.unwrap())), [("first", "one"), ("second", "")]);
    assert_eq!(skipped, Skipped::default());

    let marred = format!(
        "{}{{\"type\": \n\n{{\"type\": \"hologram\"}}\n7\n{}",
        lines(&records[..3]),
        lines(&records[3..])
    );
    let (chat, skipped) = read_bytes(Agent::ClaudeCode, marred.trim_end());
    assert_eq!(dialogue(&conversation(chat.unwrap())), [("first", "one"), ("second", "two")]);
    assert_eq!((skipped.unknown, skipped.damaged), (2, 1));
    assert_eq!(skipped.problem.unwrap(), "line 4 is not valid JSON");
}

#[test]
fn every_way_of_saving_reads_alike() {
    let clean = lines(&Chat::new("a").turn("café", "done").claude_code());
    let wide: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let western = clean.chars().map(|letter| letter as u8).collect();
    for bytes in
        [format!("\u{feff}{clean}").into(), clean.replace('\n', "\r\n").into(), wide, western]
    {
        assert_eq!(read_bytes(Agent::ClaudeCode, bytes), read_bytes(Agent::ClaudeCode, &clean));
    }
    let cut_emoji = clean.replace("done", r"\ud83d\ude00 \\ud83d \ud83d");
    let chat = conversation(read_bytes(Agent::ClaudeCode, cut_emoji).0.unwrap());
    assert_eq!(chat.turns[0].reply, "😀 \\ud83d \u{fffd}");
}

#[test]
fn a_wrong_folder_is_refused_with_what_was_expected() {
    let root = tempfile::tempdir().unwrap();
    let (claude, codex) = (root.path().join("claude"), root.path().join("codex"));
    let file = repair().write_claude_code(&claude.join("projects"));
    repair().write_codex(&codex);
    write_lines(root.path().join("logs/a.jsonl"), &[json!({"level": "info"})]);
    let refusal = |agent, path: &Path| Folder::open(agent, path).unwrap_err().to_string();

    assert!(Folder::open(Agent::ClaudeCode, &claude).unwrap().path().ends_with("projects"));
    assert_eq!(Folder::open(Agent::ClaudeCode, &file).unwrap().list().unwrap().files.len(), 1);
    assert!(refusal(Agent::ClaudeCode, &codex).contains("clew sources add codex"));
    assert!(refusal(Agent::Codex, &claude).contains("clew sources add claude-code"));
    assert!(refusal(Agent::Codex, &root.path().join("logs")).contains("such as ~/.codex"));
    assert!(refusal(Agent::Codex, &root.path().join("none")).ends_with("cannot be read"));
}

/// Replaces the value at a place in a walk through `value`.
fn mar(value: &mut Value, place: &mut usize, with: &Value) {
    *place = place.wrapping_sub(1);
    match value {
        _ if *place == 0 => value.clone_from(with),
        Value::Array(items) => items.iter_mut().for_each(|item| mar(item, place, with)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mar(field, place, with)),
        _ => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_field_of_any_type_is_no_cause_to_panic(places in prop::collection::vec((2..150_usize, 0..7_usize), 1..6)) {
        let odd = [json!(null), json!(-1e300), json!("<skill>é"), json!([[]]), json!({}), json!(true), json!("root")];
        let (chat, folder) = (repair(), tempfile::tempdir().unwrap());
        let stored = [chat.claude_code(), chat.codex(), vec![chat.chatgpt()], vec![chat.claude()]];
        for (&agent, records) in Agent::ALL.iter().zip(stored) {
            let mut records = Value::from(records);
            places.iter().for_each(|&(mut place, kind)| mar(&mut records, &mut place, &odd[kind]));
            let file = write_lines(folder.path().join("a.jsonl"), records.as_array().unwrap());
            let mut chats = Vec::new();
            if agent.is_exported() {
                _ = export::read(agent, &file, &mut |chat| { chats.push(chat); Ok(()) });
            } else {
                chats.extend(read_file(agent, &file).0);
            }
            for chat in chats {
                prop_assert_eq!(chat.session.agent(), Some(agent));
                prop_assert!(chat.messages.iter().zip(1..).all(|(message, id)| message.id == id));
            }
        }
    }
}

#[test]
fn fuzz_agent_file() {
    let chat = || Chat::new("a").user("hi").call("terminal", json!({"command": "ls"}), "a", 1);
    let logs = [chat().claude_code(), chat().codex()].map(|records| lines(&records));
    let exports = [chat().reply("ok").chatgpt(), chat().reply("ok").claude()];
    let exports = exports.map(|chat| json!([chat]).to_string());
    let seeds = Vec::from_iter(logs.iter().chain(&exports).map(String::as_str));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.jsonl");
    clew_hermes_files::fuzz::bytes(&seeds, |bytes| {
        fs::write(&file, bytes).unwrap();
        let mut check = |chat: Transcript| {
            assert!(Agent::of_session(&chat.session.id).is_some());
            assert!(chat.messages.is_sorted_by_key(|message| message.id));
            conversation(chat);
            Ok(())
        };
        // A file may be refused, as long as nothing panics or hangs.
        for agent in [Agent::ClaudeCode, Agent::Codex] {
            let listing = Folder::at(agent, folder.path().into()).list().unwrap();
            let chats = listing.files.iter().filter_map(|file| listing.read(file).ok()?.0);
            chats.for_each(|chat| check(chat).unwrap());
        }
        for agent in [Agent::ChatGpt, Agent::Claude] {
            _ = export::read(agent, &file, &mut check);
        }
    });
}
