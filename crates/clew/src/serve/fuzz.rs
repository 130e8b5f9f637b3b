use clew_hermes_files::fuzz;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::fixtures::Scratch;
use serde_json::json;

use super::dispatch::Service;
use super::frame::{Call, Frame};
use super::*;
use crate::cli::grammar::slash::SLASH_COMMANDS;

const SEEDS: &[&str] = &[
    r#"{"id":1, "method":"turn/start", "params":{"caller":{"session":"a", "platform":"cli"}, "text":"merge PDFs", "is_first":true, "can_carry":true, "in_context":["<clew-skills>"]}}"#,
    r#"{"method":"turn/delivered", "params":{"caller":{"user_id":"7", "platform":"telegram"}, "receipts":[{"feature":"handoff", "tokens":3, "value":{"note":"a"}}]}}"#,
    r#"{"method":"event", "params":{"caller":{"session":"a"}, "event":{"kind":"context_measured", "used":18446744073709551, "window":100, "compacts_at":0}}}"#,
    r#"{"method":"event", "params":{"caller":{"session":"a"}, "event":{"kind":"tool_finished", "name":"skill_view", "arguments":{"name":"pdf"}, "result":"", "succeeded":true}}}"#,
    r#"{"method":"event", "params":{"caller":{"session":"a"}, "event":{"kind":"session_reset", "previous":"b"}}}"#,
    r#"{"method":"tool/call", "params":{"caller":{"platform":"cli"}, "name":"session_search", "arguments":{"session_id":"a", "around_message_id":1, "window":9223372036854775807, "offset":2}}}"#,
    r#"{"method":"tool/call", "params":{"caller":{"platform":"cli"}, "name":"session_search", "arguments":{"query":"wombat", "limit":"3", "after":"7d", "sort":"newest"}}}"#,
    r#"{"method":"command/run", "params":{"arguments":"search “a b” —limit 'c' add: \ud83d\ude00"}}"#,
    "{\"id\":2, \"error\":{\"code\":1, \"message\":\"m\", \"data\":[]}}\r\n{\"id\":\"3\", \"result\":null}",
];

#[test]
fn fuzz_protocol() {
    let scratch = Scratch::new();
    scratch.write("skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Merge PDFs.\n---\n");
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    db.add_turn("a", "the wombat rollout", "Noted.").unwrap();
    let methods = Methods::new(Engine::new(scratch.profile.clone()));
    methods.handle("hello", json!({"protocol": PROTOCOL})).unwrap();

    fuzz::bytes(SEEDS, |bytes| {
        let input = [bytes, b"\n"].concat();
        let mut unread = &input[..];
        let frames: Vec<_> = std::iter::from_fn(|| Frame::read(&mut unread).unwrap()).collect();
        assert_eq!(frames.len(), bytes.split(|byte| *byte == b'\n').count());
        for frame in frames.into_iter().flatten() {
            let line = frame.encode().unwrap();
            assert_eq!(line.find('\n'), Some(line.len() - 1));
            assert!(matches!(Frame::read(&mut line.as_bytes()), Ok(Some(Ok(_)))), "{line}");
            if let Frame::Call(call) = frame {
                serve(&methods, call);
            }
        }
    });

    let faults = scratch.profile.faults().list().unwrap();
    assert!(!faults.iter().any(|fault| fault.message.contains("a bug in Clew")), "{faults:?}");
}

/// Commands are only split into words: some would write to whichever path the fuzzer makes up.
fn serve(methods: &Methods, Call { method, params, .. }: Call) {
    if method.starts_with("command/") {
        let typed = params["arguments"].as_str().unwrap_or_default();
        SLASH_COMMANDS.iter().for_each(|slash| drop((slash.words)(typed)));
    } else if let Ok(answer) = methods.handle(&method, params) {
        assert!(answer["context"].as_str().is_none_or(|text| text.chars().count() < 10_000));
    }
}
