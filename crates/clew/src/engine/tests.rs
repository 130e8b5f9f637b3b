use clew_runtime::fixtures::Scratch;
use clew_runtime::{Advice, Status, TurnStart};

use super::*;

/// Advises as many characters as `length` makes of its budget.
struct Adviser {
    name: &'static str,
    length: fn(usize) -> usize,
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

    fn advise(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        Ok(Some(Advice {
            text: self.name[..1].repeat((self.length)(turn.budget)),
            receipt: Value::Null,
        }))
    }

    fn status(&self) -> Result<Status> {
        Ok(Status::default())
    }
}

fn advise(scratch: &Scratch, budget: usize, advisers: [Adviser; 3]) -> String {
    let turn = TurnStart {
        chat: &Chat::local("a"),
        text: "hello",
        is_first: true,
        in_context: &[],
        budget,
    };
    let advisers = advisers.each_ref().map(|adviser| adviser as &dyn Feature);
    Engine::new(scratch.profile.clone()).gather_advice(&advisers, turn).context
}

#[test]
fn skills_and_guidelines_share_a_budget_and_with_a_note_stay_below_hermes_limit() {
    let advisers = || {
        [
            Adviser { name: "handoff", length: |_| 8_000 },
            Adviser { name: "skills", length: |_| 300 },
            Adviser { name: "guidelines", length: |budget| budget },
        ]
    };

    assert_eq!(advise(&Scratch::new(), 1_000, advisers()).matches(['s', 'g']).count(), 998);
    assert_eq!(advise(&Scratch::new(), 9_000, advisers()).len(), 9_900);
}

#[test]
fn a_feature_that_panics_or_overspends_is_reported_and_the_others_still_advise() {
    let scratch = Scratch::new();
    let advisers = [
        Adviser { name: "handoff", length: |_| panic!("on purpose") },
        Adviser { name: "skills", length: |budget| budget + 1 },
        Adviser { name: "guidelines", length: |_| 3 },
    ];

    assert_eq!(advise(&scratch, 1_000, advisers), "ggg");
    assert_eq!(scratch.profile.faults().list().unwrap().len(), 2);
}

#[test]
fn a_feature_stands_down_only_while_its_predecessor_is_installed_and_enabled() {
    let scratch = Scratch::new();
    let (engine, skills) =
        (Engine::new(scratch.profile.clone()), Adviser { name: "skills", length: |_| 0 });

    scratch.write("config.yaml", "plugins: {enabled: [skill-router]}");
    assert!(engine.is_active(&skills));

    scratch.write("plugins/skill-router/plugin.yaml", "name: skill-router");
    assert!(!engine.is_active(&skills));

    scratch.write("config.yaml", "plugins: {enabled: [skill-router], disabled: [skill-router]}");
    assert!(engine.is_active(&skills));
}
