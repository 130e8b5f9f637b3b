use clew_conversation::Frame;
use clew_runtime::advice::{Item, Proposal};
use clew_runtime::fixtures::Scratch;
use clew_runtime::{Past, Status, TurnContext, TurnStart};

use super::*;

/// Proposes so many numbered lines of 99 characters, or panics if that is none.
struct Adviser {
    name: &'static str,
    lines: usize,
}

impl Feature for Adviser {
    fn name(&self) -> &'static str {
        self.name
    }

    fn enabled(&self) -> bool {
        true
    }

    fn sections(&self) -> Vec<Section> {
        Vec::new()
    }

    fn carries_notes(&self) -> bool {
        self.name == "handoff"
    }

    fn propose(&self, _: &TurnContext) -> Result<Option<Proposal>> {
        assert!(self.lines > 0, "on purpose");
        let items = (0..self.lines).map(|n| format!("{:.<96}{n:03}", self.name));
        let items = items.map(|text| Item::new("", text, None));
        Ok(Some(Proposal::new(Frame::Notice, "", items.collect())))
    }

    fn status(&self) -> Result<Status> {
        Ok(Status::default())
    }
}

const NAMES: [&str; 3] = ["handoff", "skills", "guidelines"];

/// The advice, and how many lines of it each adviser got.
fn advise(scratch: &Scratch, budget: usize, lines: [usize; 3], seen: &str) -> (String, [usize; 3]) {
    let (chat, in_context) = (&Chat::local("a"), &[seen.to_owned()]);
    let start = TurnStart { chat, text: "hello", is_first: true, in_context, budget };
    let turn = TurnContext::new(&scratch.profile, &start, &Past::default);
    let advisers = [0, 1, 2].map(|at| Adviser { name: NAMES[at], lines: lines[at] });
    let answers = turn::ask(
        &advisers.each_ref().map(|it| it as &dyn Feature),
        &turn,
        budget,
        Hints(&scratch.profile),
    );
    let text = Engine::new(scratch.profile.clone()).gather(answers).context;
    (text.clone(), NAMES.map(|name| text.matches(name).count()))
}

#[test]
fn skills_and_guidelines_share_a_budget_and_with_a_note_stay_below_hermes_limit() {
    assert_eq!(advise(&Scratch::new(), 1_000, [80, 3, 99], "").1, [80, 3, 6]);

    let (text, lines) = advise(&Scratch::new(), 9_000, [80, 3, 99], "");
    assert_eq!(lines, [80, 3, 15]);
    assert!(text.len() <= 9_900);
}

#[test]
fn a_line_that_the_model_still_sees_is_not_given_again() {
    let (first, _) = advise(&Scratch::new(), 1_000, [1, 2, 1], "");

    assert_eq!(advise(&Scratch::new(), 1_000, [1, 2, 3], &first).1, [0, 0, 2]);
}

#[test]
fn a_feature_that_panics_is_reported_and_the_others_still_advise() {
    let scratch = Scratch::new();

    assert_eq!(advise(&scratch, 1_000, [0, 1, 1], "").1, [0, 1, 1]);
    assert_eq!(scratch.profile.faults().list().unwrap().len(), 1);
}

#[test]
fn a_feature_stands_down_only_while_its_predecessor_is_installed_and_enabled() {
    let scratch = Scratch::new();
    let (engine, skills) =
        (Engine::new(scratch.profile.clone()), Adviser { name: "skills", lines: 1 });

    scratch.write("config.yaml", "plugins: {enabled: [skill-router]}");
    assert!(engine.is_active(&skills));

    scratch.write("plugins/skill-router/plugin.yaml", "name: skill-router");
    assert!(!engine.is_active(&skills));

    scratch.write("config.yaml", "plugins: {enabled: [skill-router], disabled: [skill-router]}");
    assert!(engine.is_active(&skills));
}
