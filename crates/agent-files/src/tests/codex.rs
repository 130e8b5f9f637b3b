use clew_conversation::Outcome;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn call(id: &str, name: &str, arguments: Value, output: &str) -> [Value; 2] {
    [
        item(
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
        ),
        item(json!({"type": "function_call_output", "call_id": id, "output": output})),
    ]
}

#[test]
fn a_message_counts_once_in_either_form_or_both() {
    let both = Chat::new("a").turn("yes", "Done.").turn("yes", "Done.").codex();
    for dropped in ["", "event_msg", "response_item"] {
        let records: Vec<_> = both.iter().filter(|it| it["type"] != dropped).cloned().collect();

        assert_eq!(dialogue(&read(Agent::Codex, &records)), [("yes", "Done."); 2], "{dropped}");
    }
}

#[test]
fn instructions_and_an_editors_context_are_not_the_request() {
    let text = |text| json!({"type": "input_text", "text": text});
    let user = |content| item(json!({"type": "message", "role": "user", "content": content}));
    let asked = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nwhy red?";
    let chat = read(
        Agent::Codex,
        &[
            user(json!([text("# AGENTS.md instructions for /farm\n\nAlways whistle.")])),
            user(
                json!([text("<image name=[Image #1]>"), {"type": "input_image"}, text("</image>"), text(asked)]),
            ),
            event(json!({"type": "user_message", "message": asked})),
            json!({"type": "compacted", "payload": {"message": "In short.", "replacement_history": []}}),
            user(json!([text("<turn_aborted>Stopped.</turn_aborted>")])),
        ],
    );

    assert_eq!((dialogue(&chat), chat.messages.len()), (vec![("why red?", "")], 1));
    assert_eq!(chat.turns[0].attachments, ["image"]);
}

#[test]
fn a_command_ends_as_its_last_poll_says() {
    let mut records = Chat::new("a").user("test it").codex();
    let running =
        "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 42\nOutput:\nstarted\n";
    records.extend(call("1", "exec_command", json!({"cmd": "make test"}), running));
    records.extend(call(
        "2",
        "write_stdin",
        json!({"session_id": 42}),
        "Process exited with code 2\nOutput:\nbroke",
    ));
    let wrapped = json!({"output": "fine", "metadata": {"exit_code": 0}}).to_string();
    records.extend(call("3", "shell", json!({"command": ["bash", "-lc", "make lint"]}), &wrapped));

    let calls = &read(Agent::Codex, &records).turns[0].calls;
    let calls: Vec<_> =
        calls.iter().map(|it| (it.argument("command").unwrap(), &*it.output, it.outcome)).collect();
    assert_eq!(
        calls,
        [
            ("make test", "started\nbroke", Outcome::Failed),
            ("make lint", "fine", Outcome::Succeeded)
        ]
    );
}

#[test]
fn the_first_versions_bare_items_are_read() {
    let chat = read(
        Agent::Codex,
        &[
            json!({"id": "old", "timestamp": "2025-06-01T10:00:00Z"}),
            json!({"record_type": "state"}),
            json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "hello"}]}),
        ],
    );

    assert_eq!((&*chat.session.id, dialogue(&chat)), ("codex:old", vec![("hello", "")]));
}

#[test]
fn a_rollback_takes_turns_back_and_a_subagent_has_no_chat() {
    let mut records = Chat::new("a").turn("first", "one").turn("second", "two").codex();
    records.push(event(json!({"type": "thread_rolled_back", "num_turns": 1})));
    assert_eq!(dialogue(&read(Agent::Codex, &records)), [("first", "one")]);

    records[0]["payload"]["source"] = json!({"subagent": "review"});
    assert_eq!(read_bytes(Agent::Codex, lines(&records)).0, None);
}

#[test]
fn a_reverted_thread_goes_on_from_its_compressed_beginning() {
    const THREAD: &str = "00000000-0000-7000-8000-000000000001";
    let home = tempfile::tempdir().unwrap();
    let kept = Chat::new(THREAD).turn("first", "one");
    let mut later = Chat::new(THREAD).turn("third", "three").codex();
    later[0]["payload"]["history_base"] =
        json!({"thread_id": THREAD, "end_byte_offset": lines(&kept.codex()).len()});
    write_lines(home.path().join(format!("sessions/rollout-2-{THREAD}_b.jsonl")), &later);
    let packed = compress_to_vec(
        lines(&kept.turn("second", "two").codex()).as_bytes(),
        CompressionLevel::Fastest,
    );
    fs::write(home.path().join(format!("sessions/rollout-1-{THREAD}.jsonl.zst")), packed).unwrap();
    write_lines(
        home.path().join("session_index.jsonl"),
        &[json!({"id": THREAD, "thread_name": "Counting"})],
    );

    let listing = Folder::open(Agent::Codex, home.path()).unwrap().list().unwrap();
    let file = listing.files.iter().find(|it| it.path.extension().unwrap() == "jsonl").unwrap();
    let chat = conversation(listing.read(file).unwrap().0.unwrap());

    assert_eq!(dialogue(&chat), [("first", "one"), ("third", "three")]);
    assert_eq!((listing.files.len(), chat.session.title.unwrap()), (2, "Counting".into()));
}
