//! The lines that the model gets, and reading them back on later turns.

use clew_conversation::Frame;
use clew_runtime::TurnContext;
use clew_runtime::advice::{Addition, Item, Proposal};
use clew_text::cut::clip;
use clew_text::inert;
use serde::Serialize;

use super::route::{Level, Route, Suggestion};

const HEADING: &str = "Load with skill_view what fits:";
const REMINDER: &str = "No skill stands out. If the work turns out to need one, see skills_list.";
/// Of a skill's kinds of evidence, and of the required skills that found no room.
const LISTED: usize = 3;
const DESCRIPTION_CHARS: usize = 200;
/// Less than this says nothing.
const LEAST_DESCRIPTION_CHARS: usize = 20;

pub(super) fn reminder() -> Proposal {
    Proposal::new(Frame::Skills, REMINDER, Vec::new())
}

pub(super) fn of(route: &Route) -> Proposal {
    let item = |skill: &Suggestion| {
        let Suggestion { name, level, confidence, evidence } = skill;
        let evidence = evidence.iter().take(LISTED).map(word).collect::<Vec<_>>().join(", ");
        let line =
            format!("- {}: {} {confidence} ({evidence})", inert::for_prompt(name), word(level));
        let (reason, confidence) = (route.reason(skill), *confidence);
        Item::new(name, line, Some(Addition::Skill { name: name.clone(), reason, confidence }))
    };
    let mut items: Vec<_> = route.skills.iter().map(item).collect();
    if let count @ 1.. = route.overflow.len() {
        let names = route.overflow[..count.min(LISTED)].join(", ");
        let (names, more) = (inert::for_prompt(&names), if count > LISTED { ", …" } else { "" });
        items.push(Item::new(
            "",
            format!("No room for {count} more required: {names}{more}"),
            None,
        ));
    }
    Proposal::new(Frame::Skills, HEADING, items)
}

/// Puts each skill's description below it. Together they take at most a third of `budget`, so
/// that they crowd out neither a skill nor the guidelines.
pub(super) fn described<'a>(
    mut hint: Proposal,
    budget: usize,
    description_of: impl Fn(&str) -> Option<&'a str>,
) -> Proposal {
    let chars = (budget / 3 / hint.items.len().max(1)).min(DESCRIPTION_CHARS);
    for item in hint.items.iter_mut().filter(|_| chars >= LEAST_DESCRIPTION_CHARS) {
        if let Some(description) = description_of(&item.key).filter(|it| !it.is_empty()) {
            item.text += &format!("\n  {}", clip(&inert::for_prompt(description), chars));
        }
    }
    hint
}

/// The skills named by the hints that the model still sees.
pub(super) fn suggested<'a>(turn: &'a TurnContext) -> impl Iterator<Item = (&'a str, Level)> {
    turn.in_view(Frame::Skills).filter_map(|line| {
        let (name, rest) = line.strip_prefix("- ")?.rsplit_once(": ")?;
        Some((name, serde_json::from_value(rest.split(' ').next()?.into()).ok()?))
    })
}

fn word(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
