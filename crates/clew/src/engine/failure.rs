//! Advice that joins the result of a failed call.

use clew_conversation::{Outcome, ToolCall};
use clew_hermes_files::markers;
use clew_history::ProfileExt;
use clew_runtime::{Caller, Feature, TurnContext};
use serde::Deserialize;
use serde_json::Value;

use super::turn::{Answer, TurnAdvice};
use super::{Engine, Hints, caught};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ResultRequest {
    pub caller: Caller,
    pub name: String,
    pub arguments: Value,
    pub result: String,
    /// How many characters Clew has added in this turn so far.
    pub spent: usize,
}

/// The first answer of a feature that fits in `budget`.
pub(super) fn ask(
    advisers: &[&dyn Feature],
    turn: &TurnContext,
    call: &ToolCall,
    budget: usize,
    hints: Hints,
) -> Option<Answer> {
    advisers.iter().filter(|_| call.outcome == Outcome::Failed).find_map(|feature| {
        let proposal = caught(|| feature.propose_after_failure(turn, call));
        let fit = |proposal| {
            // A live turn is stored by now, and is the last of its past.
            let running = turn.past().turns().last().filter(|_| turn.replayed.is_none());
            let typed = running.map_or(turn.typed.into(), |it| it.typed());
            hints.without_wrong(proposal, &typed)?.fit(turn, budget)
        };
        Some((feature.name(), proposal.map(|proposal| fit(proposal?)).transpose()?))
    })
}

impl Engine {
    pub fn advise_on_result(&self, request: ResultRequest) -> TurnAdvice {
        let ResultRequest { caller, name, arguments, result, spent } = request;
        let markers::ToolResult { text: output, outcome, exit_code, .. } =
            markers::read_result(&result);
        let call = ToolCall { name, arguments, output, outcome, exit_code, ..ToolCall::default() };
        let (chat, budget) =
            (self.profile.chat(&caller), self.shared_budget().saturating_sub(spent));
        let past = || self.profile.history().past(&chat.session);
        let turn = TurnContext::at_call(&self.profile, &chat, &[], &past);
        self.gather(Vec::from_iter(ask(&self.active(), &turn, &call, budget, self.hints())))
    }
}
