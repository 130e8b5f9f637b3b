use super::*;
use crate::fixtures::Scratch;
use crate::host::HostError;

const JOB: Job = Job {
    task: "clew_sample",
    label: "Sample",
    description: "A sample",
    borrows: Some("compression"),
};

fn input(chars: usize) -> String {
    "word ".repeat(chars / 5)
}

fn call() -> Call<'static> {
    Call::new(&JOB, "Be brief.".into(), &input)
}

fn ask(profile: &Profile, call: &Call) -> Result<String, GateError> {
    profile.gate().ask(call, |reply| Ok(reply.to_owned()))
}

fn refusal(status: u16, message: &str) -> HostError {
    HostError::Failed { status: Some(status), message: message.into() }
}

#[test]
fn a_failing_server_gets_no_more_than_the_attempts_and_the_failure_is_kept() {
    let scratch = Scratch::new();
    scratch.host.answer_with(|_| Err(refusal(429, "slow down")));

    assert!(ask(&scratch.profile, &Call { attempts: 2, ..call() }).is_err());

    assert_eq!(scratch.host.requests().len(), 2);
    assert!(scratch.profile.faults().list().unwrap()[0].message.contains("slow down"));

    scratch.host.reply("fine");
    ask(&scratch.profile, &call()).unwrap();
    assert!(scratch.profile.faults().list().unwrap().is_empty());
}

#[test]
fn a_wrong_key_or_a_reply_of_only_reasoning_is_not_retried() {
    let scratch = Scratch::new();
    scratch.host.answer_with(|_| Err(refusal(401, "bad key")));
    assert!(matches!(ask(&scratch.profile, &call()), Err(GateError::Host(_))));

    scratch.host.reply("<think>let me see");
    assert!(matches!(ask(&scratch.profile, &call()), Err(GateError::OnlyReasoning)));

    assert_eq!(scratch.host.requests().len(), 2);
}

#[test]
fn an_overflow_shrinks_the_input_and_a_refused_schema_is_dropped() {
    let scratch = Scratch::new();
    scratch.host.answer_with(|request| match request.messages[1].content.len() {
        4000.. => Err(refusal(
            400,
            "request (6000 tokens) exceeds the available context size (1000 tokens)",
        )),
        _ if request.response_format.is_some() => Err(refusal(400, "unknown parameter")),
        _ => Ok("fits".into()),
    });

    assert_eq!(ask(&scratch.profile, &Call { schema: Some(json!({})), ..call() }).unwrap(), "fits");
}

#[test]
fn a_schema_loses_the_keywords_that_some_provider_refuses() {
    let scratch = Scratch::new();
    scratch.host.reply("fine");
    let object = |list| json!({"type": "object", "properties": {"pattern": list}, "required": ["pattern"], "additionalProperties": false});
    let item =
        json!({"anyOf": [{"type": "integer", "minimum": 1}, {"enum": ["none"], "pattern": "n.*"}]});
    let schema = object(json!({"type": "array", "minItems": 2, "maxItems": 4, "items": item}));

    ask(&scratch.profile, &Call { schema: Some(schema), ..call() }).unwrap();

    let item = json!({"anyOf": [{"type": "integer"}, {"enum": ["none"]}]});
    assert_eq!(
        scratch.host.requests()[0].response_format.as_ref().unwrap()["json_schema"]["schema"],
        object(json!({"type": "array", "items": item, "description": "At most 4 items."}))
    );
}

#[test]
fn no_background_call_starts_during_a_turn_in_another_process() {
    let scratch = Scratch::new();
    scratch.host.reply("fine");
    let gateway = scratch.another_engine();
    gateway.turns().begin("chat").unwrap();

    assert!(matches!(ask(&scratch.profile, &call()), Err(GateError::TurnInProgress)));
    assert!(scratch.host.requests().is_empty());
    assert!(
        ask(&scratch.profile, &Call { urgency: Urgency::Waited { concurrency: 1 }, ..call() })
            .is_ok()
    );
}

#[test]
fn background_calls_of_all_engines_take_turns() {
    let scratch = Scratch::new();
    let other = scratch.another_engine();
    scratch.host.answer_with(move |_| Ok(ask(&other, &call()).unwrap_err().to_string()));

    assert_eq!(ask(&scratch.profile, &call()).unwrap(), GateError::Busy.to_string());
}

#[test]
fn the_daily_cap_holds_across_engines() {
    let scratch = Scratch::new();
    scratch.set("budget.daily_calls", 5);
    scratch.host.reply("fine");

    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                let (engine, call) = (
                    scratch.another_engine(),
                    Call { urgency: Urgency::Waited { concurrency: 4 }, ..call() },
                );
                while ask(&engine, &call).is_ok() {}
            });
        }
    });

    assert_eq!(scratch.host.requests().len(), 5);
    let spend = &usage::spend(&scratch.profile, 1).unwrap()[0];
    assert_eq!((spend.calls, spend.failures, spend.output_tokens), (5, 0, 5));
}

#[test]
fn the_model_gets_no_secret_and_no_more_than_the_limit() {
    let scratch = Scratch::new();
    scratch.host.reply("fine");
    let key = format!("sk-proj-{}", "aB3dE5fG7h".repeat(4));

    ask(
        &scratch.profile,
        &Call { input: &|_| format!("use {key} {}", input(9000)), input_chars: 500, ..call() },
    )
    .unwrap();

    let sent = &scratch.host.requests()[0].messages[1].content;
    assert!(!sent.contains(&key) && sent.chars().count() <= 500);
}

#[test]
fn a_job_borrows_a_route_until_it_has_its_own() {
    let scratch = Scratch::new();
    scratch.host.reply("fine");
    scratch.write(
        "config.yaml",
        "auxiliary: {compression: {extra_body: {top_k: 1}}, clew_sample: {provider: auto}}",
    );
    ask(&scratch.profile, &call()).unwrap();
    scratch.write("config.yaml", "auxiliary: {clew_sample: {model: small}}");
    ask(&scratch.profile, &call()).unwrap();

    let routes: Vec<_> = scratch
        .host
        .requests()
        .into_iter()
        .map(|sent| (sent.route, sent.extra_body.len()))
        .collect();
    assert_eq!(routes, [("compression".into(), 1), ("clew_sample".into(), 0)]);
}

#[test]
fn an_endless_answer_is_refused_but_endless_reasoning_is_not() {
    let scratch = Scratch::new();
    let endless = input(2 * MAX_REPLY_CHARS);

    scratch.host.reply(&endless);
    assert!(matches!(ask(&scratch.profile, &call()), Err(GateError::Unusable { .. })));

    scratch.host.reply(format!("<think>{endless}</think>fine"));
    assert_eq!(ask(&scratch.profile, &call()).unwrap(), "fine");
}
