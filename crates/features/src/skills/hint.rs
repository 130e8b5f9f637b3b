//! The text that the model gets, and reading it back on later turns.

use anyhow::Result;
use clew_conversation::{Frame, Injection};
use clew_runtime::template;

use super::route::{Level, Route};

/// Drops the last suggestions until the rest fit in `budget` characters. `None` if nothing does.
/// A route without skills gives the reminder that skills exist.
pub(super) fn render(route: &mut Route, budget: usize) -> Result<Option<String>> {
    loop {
        let text = Frame::Skills.wrap(&template::render(include_str!("hint.jinja"), &*route)?);
        if text.chars().count() <= budget {
            return Ok(Some(text));
        }
        let dropped = route.skills.pop();
        if route.skills.is_empty() {
            return Ok(None);
        }
        if let Some(required) = dropped.filter(|skill| skill.level == Level::Required) {
            route.overflow.insert(0, required.name);
        }
    }
}

/// The skills that earlier hints named.
pub(super) fn suggested(in_context: &[String]) -> Vec<(String, Level)> {
    let framed = in_context.iter().filter(|text| text.contains(Frame::Skills.open()));
    let hints =
        framed.flat_map(|text| Injection::split(text).1).filter(|it| it.frame == Frame::Skills);
    let read = |line: &str| {
        let (name, rest) = line.strip_prefix("- ")?.rsplit_once(": ")?;
        let level = serde_json::from_value(rest.split(' ').next()?.into()).ok()?;
        Some((name.to_owned(), level))
    };
    hints.flat_map(|hint| hint.body.lines().filter_map(read).collect::<Vec<_>>()).collect()
}
