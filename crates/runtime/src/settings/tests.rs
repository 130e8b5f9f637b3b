use serde_json::json;

use super::*;
use crate::fixtures::Scratch;

crate::choice! { enum Mode { Off = "off", Offer = "offer" } }

crate::settings! {
    struct Sample in "sample", inherits earlier_plugin, all unprefixed {
        /// Turns between checks.
        turns: u32 = 2, range(1, 100), variable("SAMPLE_TURNS");
        /// Calls at once.
        width: u32 = 3, clamp(1, 5), host_key("auxiliary.sample.width");
        /// When to act.
        mode: Mode = Mode::Offer;
        /// Who may act.
        names: Vec<String> = Vec::new();
        /// Whether to act.
        enabled: bool = true;
    }
}

fn earlier_plugin(_: &Home, config: &Config) -> Vec<Layer> {
    let values = config.get(&["earlier"]).and_then(Value::as_object).cloned().unwrap_or_default();
    vec![Layer { origin: "earlier".into(), values: Ok(values) }]
}

#[test]
fn variables_win_over_the_config_which_wins_over_a_predecessor() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "earlier: {turns: 7}\n");
    assert_eq!(scratch.profile.settings::<Sample>().turns, 7);

    scratch.set("sample.turns", 8);
    assert_eq!(scratch.profile.settings::<Sample>().turns, 8);

    scratch.write(".env", "SAMPLE_TURNS=9\n");
    assert_eq!(scratch.profile.settings::<Sample>().turns, 9);
}

#[test]
fn values_read_as_people_and_hermes_write_them() {
    let scratch = Scratch::new();
    scratch.set(
        "sample",
        json!({"turns": " 12 ", "mode": false, "names": "['a:1', b:2]", "enabled": "No"}),
    );

    let sample = scratch.profile.settings::<Sample>();

    assert_eq!((sample.turns, sample.mode.as_str(), sample.enabled), (12, "off", false));
    assert_eq!(sample.names, ["a:1", "b:2"]);
}

#[test]
fn a_bad_value_falls_back_to_its_default_and_is_named() {
    let scratch = Scratch::new();
    scratch.set("sample", json!({"turns": 0, "mode": "sometimes", "enabled": false}));

    let sample = scratch.profile.settings::<Sample>();
    let (_, findings) =
        scratch.profile.sources().resolve(scratch.profile.home(), Sample::section());

    assert_eq!((sample.turns, sample.mode, sample.enabled), (2, Mode::Offer, false));
    assert!(findings[0].problem.starts_with("sample.turns takes a whole number from 1 to 100"));
    assert!(findings[1].problem.starts_with("sample.mode takes one of off, offer"));
}

#[test]
fn a_clamped_number_moves_to_the_nearer_end() {
    let scratch = Scratch::new();
    for (written, read) in [("-4", 1), ("1e12", 5), ("4", 4), ("wide", 3)] {
        scratch.write("config.yaml", format!("auxiliary: {{sample: {{width: {written}}}}}\n"));
        assert_eq!(scratch.profile.settings::<Sample>().width, read, "{written}");
    }
}

#[test]
fn a_config_broken_in_mid_edit_keeps_the_last_good_values() {
    let scratch = Scratch::new();
    scratch.set("sample.turns", 8);
    scratch.profile.settings::<Sample>();

    scratch.write("config.yaml", "plugins: {entries: [");

    assert_eq!(scratch.profile.settings::<Sample>().turns, 8);
    assert!(scratch.profile.sources().config_error.is_some());
}

#[test]
fn a_key_reads_in_any_spelling_and_is_changed_where_it_stands() {
    let turns = &Sample::section().definitions[0];
    for entry in ["sample_turns: 8", "sample.turns: 8", "Sample: {Turns: 8}", "turns: 8"] {
        let scratch = Scratch::new();
        let text = format!("plugins: {{entries: {{clew: {{settings: {{{entry}}}}}}}}}\n");
        let file = scratch.write("config.yaml", &text);
        assert_eq!(scratch.profile.settings::<Sample>().turns, 8, "{entry}");

        scratch.profile.configure(turns, Some(&json!(9))).unwrap();
        assert_eq!(std::fs::read_to_string(file).unwrap(), text.replace('8', "9"));
    }
}

#[test]
fn what_the_settings_form_saved_wins_over_another_spelling_which_is_reported() {
    let scratch = Scratch::new();
    scratch.set("sample.turns", 7);
    scratch.set("sample_turns", 8);

    let sources = scratch.profile.sources();
    let (values, findings) = sources.review(scratch.profile.home(), vec![Sample::section()]);

    assert_eq!(values[0].value, 8);
    assert_eq!(findings[0].problem, "config.yaml sets both sample_turns and sample.turns.");
}
