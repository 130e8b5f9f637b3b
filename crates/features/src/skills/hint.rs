//! The lines that the model gets, and reading them back on later turns.

use clew_conversation::Frame;
use clew_runtime::TurnContext;
use clew_runtime::advice::{Addition, Item, Proposal};
use clew_text::inert;
use serde::Serialize;

use super::route::{Level, Route, Suggestion};

const HEADING: &str = "Load with skill_view what fits:";
const REMINDER: &str = "No skill stands out. If the work turns out to need one, see skills_list.";
/// Of a skill's kinds of evidence, and of the required skills that found no room.
const LISTED: usize = 3;

pub(super) fn reminder() -> Proposal {
    Proposal::new(Frame::Skills, REMINDER, Vec::new())
}

pub(super) fn of(route: &Route) -> Proposal {
    let item = |skill: &Suggestion| {
        let Suggestion { name, level, confidence, evidence } = skill;
        let evidence = evidence.iter().take(LISTED).map(word).collect::<Vec<_>>().join(", ");
        let line =
            format!("- {}: {} {confidence} ({evidence})", inert::for_prompt(name), word(level));
        let reason = route.reason(skill);
        Item::new(name, line, Some(Addition::Skill { name: name.clone(), reason }))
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
