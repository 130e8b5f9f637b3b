use clew_conversation::{Kind, Outcome};

use super::*;

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "sessionId": "a", "message": {"role": "user", "content": content.into()}})
}

fn assistant(block: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "content": [block]}})
}

fn says(text: &str) -> Value {
    assistant(json!({"type": "text", "text": text}))
}

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

#[test]
fn boilerplate_is_nobodys_words() {
    let chat = read(
        Agent::ClaudeCode,
        &[
            with(user("Some caveat"), "isMeta", true),
            user("<command-name>/model</command-name>\n<command-args>large</command-args>"),
            user("<local-command-stdout>Model set</local-command-stdout>"),
            user(
                "<ide_opened_file>gate.py</ide_opened_file>what is a `<system-reminder>`?<system-reminder>Be brief.</system-reminder>",
            ),
            assistant(json!({"type": "thinking", "thinking": "hm"})),
            says("A hint."),
            user(json!([{"type": "text", "text": "[Request interrupted by user]"}])),
            with(user("What came before, in short."), "isCompactSummary", true),
            user("<bash-input>ls</bash-input>"),
            user(
                "<command-message>audit</command-message>\n<command-name>/audit</command-name>\n<command-args>the barn</command-args>",
            ),
            with(user("The text of the skill"), "isMeta", true),
            says("Sound."),
            user("<task-notification>The roof leaks.</task-notification>"),
            with(says("Out of credit"), "isApiErrorMessage", true),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and the shed"}}),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "hello", "origin": {"kind": "peer"}}}),
        ],
    );

    let turns = [
        ("what is a `<system-reminder>`?", "A hint."),
        ("the barn", "Sound."),
        ("and the shed", ""),
    ];
    assert_eq!(dialogue(&chat), turns);
    assert_eq!(chat.turns[1].skills, ["audit"]);
    let others = chat.messages.iter().filter(|message| message.kind == Kind::Delegation);
    assert_eq!(others.map(|it| &*it.text).collect::<Vec<_>>(), ["The roof leaks.", "hello"]);
    assert_eq!(chat.messages.len(), 7);
}

#[test]
fn results_find_their_calls_in_any_order() {
    let run = |id, line| {
        assistant(json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}}))
    };
    let result = |id, text, failed| {
        user(
            json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}]),
        )
    };
    let chat = read(
        Agent::ClaudeCode,
        &[
            user("build"),
            run("1", "make"),
            run("2", "make check"),
            result("2", "Exit code 2\nno rule", true),
            run("3", "make clean"),
            result("3", "The user doesn't want to proceed.", true),
            result("1", "built", false),
        ],
    );

    let ends: Vec<_> = chat.turns[0].calls.iter().map(|it| (it.outcome, it.exit_code)).collect();
    assert_eq!(
        ends,
        [(Outcome::Succeeded, Some(0)), (Outcome::Failed, Some(2)), (Outcome::Unanswered, None)]
    );
    assert_eq!(chat.turns[0].calls[1].output, "no rule");
}

#[test]
fn tasks_are_a_task_list() {
    let call = |name, input| {
        assistant(json!({"type": "tool_use", "id": name, "name": name, "input": input}))
    };
    let chat = read(
        Agent::ClaudeCode,
        &[
            user("plan"),
            call("TaskCreate", json!({"subject": "dig"})),
            call("TaskCreate", json!({"subject": "sow"})),
            call("TaskUpdate", json!({"taskId": "1", "status": "completed"})),
        ],
    );

    let todos = Facts::of(&chat.turns).todos;
    assert_eq!(
        todos.iter().map(|it| (&*it.text, it.open)).collect::<Vec<_>>(),
        [("dig", false), ("sow", true)]
    );
}

#[test]
fn what_was_taken_back_or_written_twice_is_left_out() {
    let mut records = Chat::new("a").turn("first", "one").turn("secnod", "what?").claude_code();
    records.extend_from_within(1..3);
    records.extend([with(user("second"), "parentUuid", "record-1"), says("two")]);

    assert_eq!(dialogue(&read(Agent::ClaudeCode, &records)), [("first", "one"), ("second", "two")]);
}

#[test]
fn a_summary_titles_only_its_own_chat() {
    let summary = |text, leaf| json!({"type": "summary", "summary": text, "leafUuid": leaf});
    let mut records = vec![summary("Ours", "record-1"), summary("Another's", "elsewhere")];
    records.extend(Chat::new("a").turn("first", "one").claude_code());

    assert_eq!(read(Agent::ClaudeCode, &records).session.title.unwrap(), "Ours");
}

#[test]
fn a_subagents_file_is_no_chat() {
    let records = [user("look around"), says("Nothing.")].map(|it| with(it, "isSidechain", true));

    assert_eq!(read_bytes(Agent::ClaudeCode, lines(&records)).0, None);
}
