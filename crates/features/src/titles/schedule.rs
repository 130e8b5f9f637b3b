//! Decides when a title is worth a model call.

use std::time::Duration;

use clew_conversation::Turn;
use clew_conversation::topics::{has_subject, share_a_word};
use jiff::Timestamp;

use super::evaluate::OpenChat;
use super::progress::Progress;

/// A verdict on fewer turns of a topic is provisional.
const TURNS_FOR_A_FIRM_VERDICT: usize = 4;

/// It gets a second look once this many further turns have done without the title's words.
const TURNS_FOR_A_SECOND_LOOK: usize = 3;

/// Each unusable reply doubles the turns until the next call, at most this often.
const MOST_DOUBLINGS: u32 = 4;

/// A failed or interrupted turn has no answer, and does not count.
pub(super) fn completed(turns: &[Turn]) -> impl Iterator<Item = &Turn> {
    turns.iter().filter(|turn| !turn.answer.is_empty())
}

/// Whether a turn gives anything to name, unlike a greeting.
pub(super) fn has_content(turn: &Turn) -> bool {
    !turn.attachments.is_empty() || !turn.skills.is_empty() || has_subject(&turn.request)
}

impl OpenChat {
    /// The time until the model is to be asked, or `None` if there is no cause. `closed` says that
    /// no further turn is expected, and `writes_first` that Clew writes this chat's first title.
    pub fn due_in(&self, closed: bool, writes_first: bool) -> Option<Duration> {
        let turns = completed(&self.chat.turns).count();
        let asked_at = self.progress.asked_at.filter(|_| !closed);
        let waited =
            asked_at.map_or(Duration::MAX, |at| Timestamp::now().duration_since(at).unsigned_abs());
        let is_due = self.cadence_allows(turns, closed, writes_first) && self.has_cause(turns);
        is_due.then(|| self.settings.cool_down().saturating_sub(waited))
    }

    fn cadence_allows(&self, turns: usize, closed: bool, writes_first: bool) -> bool {
        let Progress { asked_turns, bad_replies, .. } = self.progress;
        let has_news = turns > asked_turns;
        if closed && bad_replies == 0 {
            return has_news || self.progress.candidate.is_some();
        }
        if writes_first && asked_turns == 0 {
            return has_news;
        }
        let step = self.settings.every_n_turns << bad_replies.saturating_sub(1).min(MOST_DOUBLINGS);
        if self.settings.follow_topics {
            turns >= asked_turns + step
        } else {
            turns / step > asked_turns / step
        }
    }

    fn has_cause(&self, turns: usize) -> bool {
        if !completed(&self.chat.turns).any(has_content) {
            return false;
        }
        let (judged, drift_check) = (self.progress.judged_turns, self.settings.drift_check_turns);
        !self.settings.follow_topics
            || self.model_title().is_none() && judged == 0
            || self.progress.candidate.is_some()
            || self.topic_start() > self.progress.topic_start.max(1)
            || drift_check > 0 && turns >= judged + drift_check
            || self.title_is_outgrown()
    }

    /// The title was made from an opening remark, or kept while a new topic was still young.
    fn title_is_outgrown(&self) -> bool {
        let start = self.topic_start();
        // Hermes' own title is a verdict on the first turn.
        let judged = self.progress.judged_turns.max(1);
        let seen =
            completed(&self.chat.turns).take(judged).filter(|turn| turn.number >= start).count();
        let since = completed(&self.chat.turns).skip(judged).filter(|turn| has_content(turn));
        let since: Vec<_> = since.take(TURNS_FOR_A_SECOND_LOOK).collect();
        let uses_title =
            |text: &str| self.model_title().is_some_and(|title| share_a_word(title, text));
        seen < TURNS_FOR_A_FIRM_VERDICT
            && since.len() == TURNS_FOR_A_SECOND_LOOK
            && !since.iter().any(|turn| uses_title(&turn.request))
            && !since.iter().all(|turn| uses_title(&turn.answer))
    }
}
