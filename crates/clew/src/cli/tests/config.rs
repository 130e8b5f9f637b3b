use super::*;
use crate::cli::grammar::UsageError;

fn config(scratch: &Scratch, typed: &str) -> Result<Value> {
    query(&Engine::new(scratch.profile.clone()), &split(&format!("config {typed}")))
}

#[test]
fn a_setting_is_changed_and_reset_and_the_comments_stay() {
    let scratch = Scratch::new();
    let original = "# mine\nmodel: small  # for now\n";
    let file = scratch.write("config.yaml", original);

    let changed = config(&scratch, "daily-calls 7").unwrap();
    assert_eq!((&changed["value"], &changed["source"]), (&json!(7), &json!("config.yaml")));

    assert_eq!(config(&scratch, "budget.daily_calls --reset").unwrap()["source"], "default");
    assert_eq!(std::fs::read_to_string(file).unwrap(), original);
}

#[test]
fn a_typo_or_a_bad_value_is_wrong_usage_with_a_hint() {
    let scratch = Scratch::new();
    for (typed, hint) in [
        ("daly_calls 7", "Did you mean budget.daily_calls?"),
        ("budget.timeout -1", "from 1 to 600"),
    ] {
        let error = config(&scratch, typed).unwrap_err();
        assert!(error.is::<UsageError>() && error.to_string().contains(hint), "{error}");
    }
}

#[test]
fn a_misspelt_key_in_the_file_is_reported() {
    let scratch = Scratch::new();
    scratch.set("budget.daily_cals", 7);

    let finding = &config(&scratch, "").unwrap()["findings"][0];
    assert!(finding["fix"].as_str().unwrap().contains("budget.daily_calls"), "{finding}");
}

#[test]
fn the_predecessors_keys_are_shown_set_and_checked_under_its_command() {
    let scratch = Scratch::new();
    let engine = Engine::new(scratch.profile.clone());
    let run = |typed| reply(&engine, &owner(), "autotitler", typed);
    scratch.write("plugins/hermes-auto-titler/config.yaml", "every_n_turns: often");

    assert!(run("config model tiny").starts_with("titles.title_model = tiny"));
    assert!(run("config enabled").starts_with("titles.enabled = true"));
    assert!(run("config max_title_length null").starts_with("titles.max_title_length = null"));
    assert!(run("config").contains("\"often\"") && !run("config").contains("budget"));
    assert!(run("").contains("Model: tiny") && run("status").contains("\"often\""));

    scratch.write("plugins/hermes-auto-titler/config.yaml", "every_n_turns = 3");
    assert!(run("config").contains("config.yaml is ignored"));
}

#[test]
fn a_file_that_is_not_read_as_it_looks_is_named_with_every_setting() {
    let clean = "plugins:\n  entries:\n    clew:\n      settings:\n        inject_chars: 700\n";
    for (text, cause) in [
        (format!("```yaml\n{clean}```\n"), "line 1"),
        (clean.replace("  ", "\t"), "line 2"),
        (clean.replace("  ", "\u{a0}\u{a0}"), "no-break spaces"),
        (clean.replace(": 700", ":\u{a0}700"), "holds no keys"),
    ] {
        let scratch = Scratch::new();
        scratch.write("config.yaml", &text);
        for typed in ["", "titles", "inject_chars"] {
            let findings = config(&scratch, typed).unwrap()["findings"].to_string();
            assert!(findings.contains(cause), "{text}: {findings}");
        }
    }
}

#[test]
fn a_threshold_that_compaction_never_lets_a_chat_reach_is_saved_with_a_warning() {
    let scratch = Scratch::new();
    let warns = |percent| {
        let changed = config(&scratch, &format!("handoff.threshold_percent {percent}")).unwrap();
        assert_eq!(changed["value"], percent);
        changed["findings"].to_string().contains("Hermes compacts")
    };
    assert_eq!([warns(60), warns(80)], [false, true]);

    scratch.write("config.yaml", "model: {context_length: 1000000}\n");
    assert!(warns(60));
    scratch.write("config.yaml", "compression: {enabled: false}\n");
    assert!(!warns(90));
}
