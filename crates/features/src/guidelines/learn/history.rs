//! Learning from the chats that came before Clew, when the user asks.

use anyhow::Result;
use clew_conversation::Agent;
use clew_history::{ProfileExt, or_no_history};
use clew_runtime::Chat;
use clew_runtime::settings::ModelSettings;
use jiff::Timestamp;
use serde::Serialize;

use super::progress::Mark;
use super::stretch::LearningPriority;
use crate::guidelines::Guidelines;
use crate::guidelines::manage::ensure_owner;

const CHATS_AT_ONCE: usize = 200;
/// The instructions and a usual reply.
const TOKENS_PER_CALL: usize = 600;
const CHARS_PER_TOKEN: usize = 4;

/// Which chats to learn from. By default, all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A session's id.
    pub session: Option<String>,
    pub active_since: Option<Timestamp>,
    /// The most chats, the most promising first.
    pub limit: Option<usize>,
}

/// What learning would cost. Comparing a new lesson with similar ones takes one more small call.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Estimate {
    pub sessions: usize,
    pub calls: usize,
    pub tokens: usize,
    /// How long the daily budget spreads it out, at least. `None` if the budget allows no call.
    pub days: Option<usize>,
    #[serde(skip)]
    chosen: Vec<String>,
}

struct Cost {
    session: String,
    priority: LearningPriority,
    calls: usize,
    chars: usize,
}

impl Guidelines {
    /// Reads the history, and changes nothing.
    pub fn plan_learning(&self, chat: &Chat, selection: &Selection) -> Result<Estimate> {
        self.plan_learning_from(None, chat, selection)
    }

    /// The same for another agent's chats, which are read only if they or their agent are named.
    pub fn plan_learning_from(
        &self,
        agent: Option<Agent>,
        chat: &Chat,
        selection: &Selection,
    ) -> Result<Estimate> {
        ensure_owner(chat, "learn from the history")?;
        self.ensure_on()?;
        let mut costs = Vec::new();
        for ids in self.selected(agent, selection)?.chunks(CHATS_AT_ONCE) {
            for conversation in self.profile.history().conversations(ids)? {
                let mut stretches = self.plan(&conversation, true)?.stretches;
                stretches.retain(|(_, stretch)| stretch.priority != LearningPriority::Empty);
                costs.extend(stretches.first().map(|(_, best)| Cost {
                    session: conversation.session.id.clone(),
                    priority: best.priority,
                    calls: stretches.len(),
                    chars: stretches.iter().map(|(_, stretch)| stretch.chars).sum(),
                }));
            }
        }
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.priority));
        costs.truncate(selection.limit.unwrap_or(usize::MAX));

        let calls = costs.iter().map(|cost| cost.calls).sum();
        let chars: usize = costs.iter().map(|cost| cost.chars).sum();
        let tokens = calls * TOKENS_PER_CALL + chars / CHARS_PER_TOKEN;
        let budget = self.profile.settings::<ModelSettings>();
        let days = |need: usize, daily: u32| (daily > 0).then(|| need.div_ceil(daily as usize));
        let days = days(calls, budget.daily_calls).zip(days(tokens, budget.daily_tokens));
        let days = days.map(|(by_calls, by_tokens)| by_calls.max(by_tokens));
        let chosen: Vec<_> = costs.into_iter().map(|cost| cost.session).collect();
        Ok(Estimate { sessions: chosen.len(), calls, tokens, days, chosen })
    }

    /// Queues the work.
    pub fn start_learning(&self, estimate: &Estimate) -> Result<()> {
        estimate.chosen.iter().try_for_each(|session| self.review_session(session, Mark::Mined))
    }

    /// Newest first.
    fn selected(&self, agent: Option<Agent>, selection: &Selection) -> Result<Vec<String>> {
        let history = self.profile.history();
        let sessions = match &selection.session {
            Some(id) => history.session(id).map(Vec::from_iter),
            None => history.sessions(),
        };
        let mut sessions = or_no_history(sessions)?;
        sessions.retain(|it| it.is_foreground() && Some(it.last_active) >= selection.active_since);
        sessions.retain(|it| selection.session.is_some() || it.agent() == agent);
        Ok(sessions.into_iter().map(|session| session.id).collect())
    }
}
