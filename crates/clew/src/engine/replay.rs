//! Takes the turns of a stored chat through the advisers again, and records nothing.

use anyhow::{Context, Result};
use clew_conversation::{Conversation, Turn};
use clew_runtime::replay::{Addition, Past, Preview};
use clew_runtime::{Caller, Chat, TurnStart};

use super::{Engine, budget};

/// What Clew would newly add to one turn.
pub struct ReplayedTurn<'a> {
    pub turn: &'a Turn,
    /// The text that the model would get.
    pub context: String,
    pub additions: Vec<Addition>,
}

impl Engine {
    /// Advises each turn as its own speaker would be advised, with today's skills, guidelines
    /// and settings.
    pub fn replay<'a>(&self, conversation: &'a Conversation) -> Result<Vec<ReplayedTurn<'a>>> {
        let session = &conversation.session;
        let caller = Caller { session: Some(session.id.clone()), ..Caller::default() };
        let chat = Chat { scope: self.profile.scope_of(session)?, ..self.profile.chat(&caller) };
        let advisers = self.active();
        let (mut replayed, mut in_context) = (Vec::new(), Vec::new());
        for (turn, past) in Past::of_each_turn(conversation) {
            if past.in_context.is_empty() {
                in_context.clear();
            }
            let start = TurnStart {
                chat: &chat,
                text: &turn.typed(),
                is_first: turn.messages.start == 0,
                in_context: &in_context,
                budget: self.shared_budget(),
            };
            let answers = budget::share(
                &advisers,
                start,
                |feature, start| feature.preview(start, &past),
                |preview| &preview.text,
            );
            let previews = answers.into_iter().map(|(feature, answer)| {
                answer.with_context(|| format!("{feature} failed at turn {}", turn.number))
            });
            let previews: Vec<Preview> = previews.collect::<Result<_>>()?;
            let context = budget::joined(previews.iter().map(|preview| &*preview.text));
            let mut additions = Vec::new();
            for preview in previews {
                in_context.push(preview.text);
                additions.extend(preview.additions);
            }
            replayed.push(ReplayedTurn { turn, context, additions });
        }
        Ok(replayed)
    }
}
