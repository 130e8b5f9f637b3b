//! What was added to the turns of a chat.

use super::join_lines;
use super::style::{bad, bold, dim, highlight, title_of};
use crate::cli::run::hints::ChatHints;
use crate::engine::{Given, Hint};

pub fn list(ChatHints { chat, hints }: &ChatHints) -> String {
    let line = |Hint { id, turn, given: Given { kind, name, reason }, wrong }: &Hint| {
        let mark = if *wrong { bad(" (marked as wrong)") } else { String::new() };
        format!("{id:>4}  turn {turn}, {kind} {}: {reason}{mark}", highlight(name))
    };
    let advice = match hints.is_empty() {
        true => "No hint is on record for this chat.".to_owned(),
        false => dim(format!(
            "`clew hints {} --wrong NUMBER` keeps one from requests like its own.",
            chat.session_id
        )),
    };
    let heading = bold(title_of(&chat.title));
    join_lines([heading].into_iter().chain(hints.iter().map(line)).chain([advice]))
}
