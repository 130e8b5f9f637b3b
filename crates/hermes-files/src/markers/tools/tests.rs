use clew_conversation::{Conversation, Role, Session};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn bridge(arguments: &Value) -> Vec<ToolCall> {
    let function = json!({"name": BRIDGE, "arguments": arguments.to_string()});
    read_calls(json!([{"id": "c1", "function": function}]))
}

/// The messages of a turn in which the bridge was called and answered.
fn exchange(arguments: &Value, result: &Value) -> Conversation {
    let reply = Message { calls: bridge(arguments), ..Message::new(Role::Assistant, "") };
    let (call_id, tool_name) = (Some("c1".into()), Some(BRIDGE.into()));
    let row = Message { call_id, tool_name, ..Message::new(Role::Tool, "") };
    let mut messages = vec![Message::new(Role::User, "go"), reply];
    messages.extend(read_results(&result.to_string(), row));
    Conversation::new(Session::default(), messages)
}

fn endings(conversation: &Conversation) -> Vec<(&str, &str, Outcome)> {
    let calls = conversation.turns[0].calls.iter();
    calls.map(|call| (&*call.name, &*call.output, call.outcome)).collect()
}

#[test]
fn a_deferred_call_has_its_own_name_in_every_form() {
    let call = json!({"name": "todo_list", "arguments": {"merge": true}});
    let encoded = json!({"name": " todo_list", "arguments": r#"{"merge": true}"#});
    let list = json!([call]).to_string();
    for form in [json!({"calls": [call]}), json!({"calls": encoded}), json!({"calls": list}), call]
    {
        let (id, name, arguments) = ("c1".into(), "todo_list".into(), json!({"merge": true}));
        assert_eq!(bridge(&form), [ToolCall { id, name, arguments, ..ToolCall::default() }]);
    }
    for malformed in [json!({"calls": []}), json!({"calls": [{"name": "a"}, 7]}), json!(1)] {
        assert_eq!(bridge(&malformed)[0].name, BRIDGE);
    }
}

#[test]
fn each_call_of_a_batch_gets_its_own_result() {
    let calls = json!({"calls": [{"name": "session_search"}, {"name": "mail"}, {"name": "mail"}]});
    let results = json!({"total_count": 3, "results": [
        {"index": 0, "name": "session_search", "response": {"hit": "an old chat"}},
        {"index": 1, "name": "mail", "error": {"code": "TOOL_ERROR", "message": "full"}},
        {"index": 2, "name": "mail", "error": {"message": "Stopped by the user."}},
    ]});
    let conversation = exchange(&calls, &results);

    assert_eq!(
        endings(&conversation),
        [
            ("session_search", "hit: an old chat", Outcome::Succeeded),
            ("mail", "error: full", Outcome::Failed),
            ("mail", "error: Stopped by the user.", Outcome::Unanswered),
        ]
    );
    assert_eq!(conversation.messages[2].tool_name.as_deref(), Some("session_search"));
}

#[test]
fn a_refused_batch_fails_all_its_calls() {
    let calls = json!({"calls": [{"name": "a"}, {"name": "b"}]});

    let failed = ["a", "b"].map(|name| (name, "error: too many", Outcome::Failed));
    assert_eq!(endings(&exchange(&calls, &json!({"error": "too many"}))), failed);
}

#[test]
fn a_call_that_was_denied_or_interrupted_did_not_fail() {
    for result in [
        r#"{"output": "", "exit_code": -1, "error": "BLOCKED: Command denied by user."}"#,
        r#"{"output": "", "exit_code": -1, "error": "", "status": "pending_approval"}"#,
        r#"{"output": "step 1\n[Command interrupted]", "exit_code": 130}"#,
        r#"{"status": "interrupted", "output": "a\n[execution interrupted]"}"#,
        r#"{"error": "Edit approval denied by ACP client"}"#,
        "[Tool execution skipped — patch was not started]",
    ] {
        assert_eq!(read_result(result).outcome, Outcome::Unanswered, "{result}");
    }
    let quoted = r#"{"output": "BLOCKED: a\n[Command interrupted]", "exit_code": 0}"#;
    assert_eq!(read_result(quoted).outcome, Outcome::Succeeded);
}

#[test]
fn an_explained_exit_code_can_still_be_a_failure() {
    for (code, meaning, outcome) in [
        (1, "No matches found (not an error)", Outcome::Succeeded),
        (1, "Non-zero exit (often normal)", Outcome::Failed),
        (7, "Failed to connect to host", Outcome::Failed),
        (-9, "Command terminated by signal 9", Outcome::Failed),
    ] {
        let result = json!({"exit_code": code, "exit_code_meaning": meaning});
        assert_eq!(read_result(&result.to_string()).outcome, outcome, "{meaning}");
    }
}

fn printed(output: &str) -> String {
    read_result(&json!({"output": output, "exit_code": 0}).to_string()).text
}

#[test]
fn escaped_json_is_read_as_the_text_it_stands_for() {
    for (output, expected) in [
        (r#"{"a":"Malm\u00f6","b":["\u6e56 \ud83c\udf0a"]}"#, r#"{"a":"Malmö","b":["湖 🌊"]}"#),
        ("{\"a\": \"x\\/y\"}\n{\"a\": \"b\\nc\"}", "{\"a\": \"x/y\"}\n{\"a\": \"b\nc\"}"),
        ("[\n  \"a\\tb\"\n]", "[\n  \"a\tb\"\n]"),
        (
            r#"200 OK body={"a": 1e3, "b": "caf\u00e9"} in 3ms"#,
            r#"200 OK body={"a": 1e3, "b": "café"} in 3ms"#,
        ),
        (r#"{"a": "Malm\u00f6 Malm\u00"#, r#"{"a": "Malmö Malm\u00"#),
        (r#"lm\u00f6","b":"c\nd"}"#, "lmö\",\"b\":\"c\nd\"}"),
        (r#"a.json:3:  "city": "Malm\u00f6","#, r#"a.json:3:  "city": "Malmö","#),
        (r#""Malm\u00f6""#, r#""Malmö""#),
        (r#"{"a":"{\"b\":\"Malm\\u00f6\"}"}"#, r#"{"a":"{"b":"Malmö"}"}"#),
        (
            r#"{"a":"C:\\new\\u1234", "b":"\ud83c!"}"#,
            "{\"a\":\"C:\\new\\u1234\", \"b\":\"\u{fffd}!\"}",
        ),
    ] {
        assert_eq!(printed(output), expected);
    }
    assert_eq!(read_result("{\"a\": 1}\n{\"b\": \"\\u6e56\"}").text, "a: 1\n\n{\"b\": \"湖\"}");
    assert_eq!(read_result(r#"{"output": "\u6e56\nand"#).text, "{\"output\": \"湖\nand");
}

#[test]
fn paths_and_source_code_keep_their_backslashes() {
    for output in [
        r#"copied C:\new\u00f6\table.txt to "D:\temp\new""#,
        r#"{"path": "C:\temp\new", "pattern": "\d+\n"}"#,
        r#"printf("%s: \u00f6\n", names["a\tb"], "c\n");"#,
        "ends = {\n  \"unix\": \"\\n\",\n  \"nbsp\": \"\\u00a0\",\n}",
        r#"{"two lines", "a\nb", 2},"#,
        r#"want := []string{"a\n", "b\n"}"#,
        r#"write(out, {"end": "\n"}); x = c ? "a" : "b\n""#,
        r#"let json = "{\"a\": 1}";"#,
    ] {
        assert_eq!(printed(output), output);
    }
}

#[test]
fn a_secret_is_masked_though_it_was_escaped() {
    let text = printed(r#"{"log": "start\nDB_PASSWORD=tr0ub4dor\/x9", "password": "k3\"Zq81vv"}"#);

    assert!(["tr0ub4dor", "x9", "Zq81vv"].iter().all(|part| !text.contains(part)), "{text}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_escaped_text_comes_back(text in r#"[^"\\]{0,40}"#) {
        let escaped: String = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let line = |value| format!("got {{\"a\": [1, \"{value}\"]}}");

        prop_assert_eq!(unescape(&line(&escaped)).into_owned(), line(&text));
    }

    #[test]
    fn any_text_is_read_and_never_grows(text in r#"(["\\{}\[\]:, \nu]|\\ud83c|\\u00|":"|\PC){0,60}"#) {
        prop_assert!(unescape(&text).len() <= text.len());
        prop_assert_eq!(read_results(&text, Message::default()).len(), 1);
    }
}

#[test]
fn a_value_is_masked_by_the_name_beside_it() {
    let variables =
        json!([{"name": "DB_PASSWORD", "value": "otterpond"}, {"key": "MODE", "value": "fast"}]);

    let calls = read_calls(json!([{"name": "deploy", "arguments": {"env": variables}}]));

    let values = [0, 1].map(|at| calls[0].arguments["env"][at]["value"].as_str());
    assert_eq!(values, [Some(secrets::MASK), Some("fast")]);
}
