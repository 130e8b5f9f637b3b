//! Takes the turns of a stored chat through the advisers again, and records nothing.

use std::sync::Arc;

use anyhow::{Context, Result};
use clew_conversation::{Conversation, ToolCall, Turn};
use clew_runtime::advice::Addition;
use clew_runtime::hold::{CallContext, Hold, HoldKind};
use clew_runtime::{Caller, Chat, Past, TurnContext, TurnStart};

use super::call::check;
use super::turn::{SEPARATOR, ask};
use super::{Engine, failure};

/// What Clew would newly add to one turn.
pub struct ReplayedTurn<'a> {
    pub turn: &'a Turn,
    /// The text that the model would get.
    pub context: String,
    pub additions: Vec<Addition>,
    /// The text that would join the result of a failed call.
    pub after_failure: String,
    /// As it seemed at the time.
    pub starts_task: bool,
    pub calls: Vec<ReplayedCall<'a>>,
}

/// A tool call that Clew would hold.
pub struct ReplayedCall<'a> {
    pub call: &'a ToolCall,
    pub hold: Hold,
}

impl ReplayedTurn<'_> {
    /// Of all that is added, at the turn's start and at its calls.
    pub fn chars(&self) -> usize {
        let messages = self.calls.iter().map(|call| &call.hold.advice.text);
        messages.chain([&self.context, &self.after_failure]).map(|text| text.chars().count()).sum()
    }
}

impl Engine {
    /// Advises each turn as its own speaker would be advised, with today's skills, guidelines
    /// and settings.
    pub fn replay<'a>(&self, conversation: &'a Arc<Conversation>) -> Result<Vec<ReplayedTurn<'a>>> {
        let session = &conversation.session;
        let caller = Caller { session: Some(session.id.clone()), ..Caller::default() };
        let chat = Chat { scope: self.profile.scope_of(session)?, ..self.profile.chat(&caller) };
        let advisers = self.active();
        let (mut replayed, mut in_context) = (Vec::new(), Vec::new());
        let mut given = Vec::new();
        for (turn, past) in Past::of_each_turn(conversation) {
            if past.in_view().is_empty() {
                in_context.clear();
            }
            let start = TurnStart {
                chat: &chat,
                text: &turn.typed(),
                is_first: turn.messages.start == 0,
                in_context: &in_context,
                budget: self.shared_budget(),
            };
            let past = || past.clone();
            let mut context = TurnContext::new(&self.profile, &start, &past);
            (context.invoked, context.now, context.replayed) =
                (&turn.skills, turn.at, Some(turn.number));
            context.replayed_additions = &given;
            let (mut texts, mut additions) = (Vec::new(), Vec::new());
            for (feature, answer) in ask(&advisers, &context, start.budget, self.hints()) {
                let (advice, named) =
                    answer.with_context(|| format!("{feature} failed at turn {}", turn.number))?;
                texts.push(advice.text);
                additions.extend(named);
            }
            let so_far = [&given[..], &additions].concat();
            context.replayed_additions = &so_far;
            let left = start.budget.saturating_sub(texts.join(SEPARATOR).chars().count());
            let mut after_failure = String::new();
            let mut calls = turn.calls.iter();
            if let Some((feature, answer)) =
                calls.find_map(|call| failure::ask(&advisers, &context, call, left, self.hints()))
            {
                let (advice, named) =
                    answer.with_context(|| format!("{feature} failed at turn {}", turn.number))?;
                after_failure = advice.text;
                additions.extend(named);
            }
            let (starts_task, context) = (context.starts_task(), texts.join(SEPARATOR));
            given.extend_from_slice(&additions);
            in_context.extend(texts);
            let calls = self.replay_calls(&chat, turn, &past, &mut in_context)?;
            replayed.push(ReplayedTurn {
                turn,
                context,
                additions,
                after_failure,
                starts_task,
                calls,
            });
        }
        Ok(replayed)
    }

    /// Each held call is taken to be repeated, and so to run as it is stored.
    fn replay_calls<'a>(
        &self,
        chat: &Chat,
        turn: &'a Turn,
        past: &dyn Fn() -> Past,
        in_context: &mut Vec<String>,
    ) -> Result<Vec<ReplayedCall<'a>>> {
        let (features, mut held) = (self.active(), Vec::new());
        for (place, call) in turn.calls.iter().enumerate() {
            let mut context = TurnContext::at_call(&self.profile, chat, in_context, past);
            (context.now, context.replayed) = (turn.at, Some(turn.number));
            let context = CallContext::new(&context, call, &turn.calls[..place]);
            let Some((feature, hold)) = check(&features, &context).next() else { continue };
            let hold = hold.with_context(|| format!("{feature} failed at turn {}", turn.number))?;
            in_context.extend((hold.kind != HoldKind::Ask).then(|| hold.advice.text.clone()));
            held.push(ReplayedCall { call, hold });
        }
        Ok(held)
    }
}
