//! Fuzz targets for the parsers that a message passes before any feature sees it.

use clew_conversation::facts::{Effects, Facts};
use clew_conversation::speech::{self, Commitments};
use clew_conversation::{ToolCall, Turn};
use clew_hermes_files::{fuzz, markers};
use clew_text::{passages, secrets};
use serde_json::json;

#[test]
fn fuzz_message() {
    let seeds = [
        "Never touch `vendor`. Nimm pnpm statt npm!\n```sh\nmake\n```\n> quoted\n不要推送。 Scratch that.",
        "Look:\nTraceback (most recent call last):\n  File \"a.py\", line 1\n# Plan\n1. Always do it\n| a | b |",
        "[Replying to: \"hi\"]\n\nexport API_KEY=abc123xyz789 and my password is hunter2 <clew-skills>\n- a\n</clew-skills>",
        "[OUT-OF-BAND USER MESSAGE]\nstop\n[/OUT-OF-BAND USER MESSAGE] curl -u ann:s3cret https://a:b@c/?token=d",
    ];
    fuzz::text(&seeds, |text| {
        assert_eq!(String::from_iter(speech::spans(text).iter().map(|it| it.text)), text);
        let ranges = passages::split(text);
        assert!(ranges.iter().all(|range| text.get(range.clone()).is_some()));
        assert!(ranges.is_sorted_by(|one, next| one.end <= next.start));
        assert!(secrets::mask(text).len() <= 32 * text.len());

        let request = markers::read_user_text(text).text;
        let mut commitments = Commitments::default();
        commitments.read(&Turn { request, answer: text.into(), ..Turn::default() });
        assert!(commitments.rules().all(|rule| !rule.text.trim().is_empty()));
    });
}

/// The input is a command line, a NUL, and the tool's result.
#[test]
fn fuzz_tool_call() {
    let seeds = [
        "cd a && sudo sed -i s/a/b/ \"$f\" 2>&1 | tee log; git commit -m \"$(cat <<'E'\nx\nE\n)\"\0error: no",
        "for f in a b; do sh -c 'mv $f ${f}.old' || echo $?; done &\0{\"output\": \"FAILED a::b\", \"exit_code\": 1}",
        "curl -w %{http_code} -o x `pwd` <(ls) $((1)) $'a' [[ a ]]\0{\"error\": \"denied\\n\"} HTTP/1.1 404",
    ];
    fuzz::text(&seeds, |text| {
        let (line, result) = text.split_once('\0').unwrap_or((text, ""));
        let markers::ToolResult { text: output, outcome, exit_code, .. } =
            markers::read_result(result);
        let (name, arguments) = ("terminal".into(), json!({"command": line}));
        let call = ToolCall { name, arguments, output, outcome, exit_code, ..ToolCall::default() };

        assert!(Effects::of(&call).files.iter().all(|file| !file.contains(['*', '\n'])));
        assert!(Facts::of([&Turn { calls: vec![call], ..Turn::default() }]).commands.len() <= 1);
    });
}
