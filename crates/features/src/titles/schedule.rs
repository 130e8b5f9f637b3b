//! Decides when a title is worth a model call.

use std::time::Duration;

use clew_conversation::Turn;
use clew_conversation::topics::{Topic, has_subject, share_a_word};
use jiff::Timestamp;

use super::TitleSettings;
use super::progress::Progress;

/// A verdict on fewer turns of a topic is provisional.
const TURNS_FOR_A_FIRM_VERDICT: usize = 4;

/// It gets a second look once this many further turns have done without the title's words.
const TURNS_FOR_A_SECOND_LOOK: usize = 3;

/// Each unusable reply doubles the turns until the next call, at most this often.
const MOST_DOUBLINGS: u32 = 4;

pub(super) struct Situation<'a> {
    pub settings: &'a TitleSettings,
    pub progress: &'a Progress,
    pub turns: &'a [Turn],
    /// The running topic.
    pub topic: Option<&'a Topic>,
    /// The chat's title, if a model wrote it.
    pub title: Option<&'a str>,
    /// Clew, not Hermes, writes this chat's first title.
    pub writes_first: bool,
    /// No further turn is to be expected.
    pub closed: bool,
    pub now: Timestamp,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Due {
    No,
    After(Duration),
    Now,
}

/// A failed or interrupted turn has no answer, and does not count.
pub(super) fn completed(turns: &[Turn]) -> impl Iterator<Item = &Turn> {
    turns.iter().filter(|turn| !turn.answer.is_empty())
}

/// Whether a turn gives anything to name, unlike a greeting.
pub(super) fn is_telling(turn: &Turn) -> bool {
    !turn.attachments.is_empty() || !turn.skills.is_empty() || has_subject(&turn.request)
}

impl Situation<'_> {
    pub fn due(&self) -> Due {
        let turns = completed(self.turns).count();
        if !self.cadence_allows(turns) || !self.has_cause(turns) {
            return Due::No;
        }
        let waited = self.progress.asked_at.map(|at| self.now.duration_since(at).unsigned_abs());
        match waited.and_then(|waited| self.settings.cool_down().checked_sub(waited)) {
            Some(left) if !self.closed && !left.is_zero() => Due::After(left),
            _ => Due::Now,
        }
    }

    fn cadence_allows(&self, turns: usize) -> bool {
        let Progress { asked_turns, bad_replies, .. } = *self.progress;
        let has_news = turns > asked_turns;
        if self.closed && bad_replies == 0 {
            return has_news || self.progress.candidate.is_some();
        }
        if self.writes_first && asked_turns == 0 {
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
        if !completed(self.turns).any(is_telling) {
            return false;
        }
        let (judged, drift_check) = (self.progress.judged_turns, self.settings.drift_check_turns);
        !self.settings.follow_topics
            || self.title.is_none() && judged == 0
            || self.progress.candidate.is_some()
            || self.topic_is_new()
            || drift_check > 0 && turns >= judged + drift_check
            || self.title_is_outgrown()
    }

    fn topic_is_new(&self) -> bool {
        self.topic.is_some_and(|topic| topic.first_turn > self.progress.topic_start.max(1))
    }

    /// The title was made from an opening remark, or kept while a new topic was still young.
    fn title_is_outgrown(&self) -> bool {
        let start = self.topic.map_or(1, |topic| topic.first_turn);
        // Hermes' own title is a verdict on the first turn.
        let judged = self.progress.judged_turns.max(1);
        let seen = completed(self.turns).take(judged).filter(|turn| turn.number >= start).count();
        let since = completed(self.turns).skip(judged).filter(|turn| is_telling(turn));
        let since: Vec<_> = since.take(TURNS_FOR_A_SECOND_LOOK).collect();
        let uses_title = |text: &str| self.title.is_some_and(|title| share_a_word(title, text));
        seen < TURNS_FOR_A_FIRM_VERDICT
            && since.len() == TURNS_FOR_A_SECOND_LOOK
            && !since.iter().any(|turn| uses_title(&turn.request))
            && !since.iter().all(|turn| uses_title(&turn.answer))
    }
}
