//! Replays the user's own chats to show what a model or a strategy would have named them.
//! Their titles are neither shown to the model nor changed.

use std::sync::Arc;

use anyhow::Result;
use clew_conversation::Conversation;
use clew_history::ProfileExt;
use clew_runtime::faults::describe;
use clew_runtime::gate::{GateError, json_in, object_schema};
use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ask::{Question, RUNAWAY_CHARS, TitleModel, is_bad_reply};
use super::evidence::Evidence;
use super::reply::Verdict;
use super::schedule::has_content;
use super::{TitleSettings, Titles};

/// Chats are sampled from this many of the latest.
const SAMPLED_FROM: usize = 500;

pub struct Review {
    /// Each is tried on the same turns.
    pub variants: Vec<TitleSettings>,
    /// The lengths to replay, in user turns. Each chat's full length is added.
    pub lengths: Vec<usize>,
    /// The settings whose route grades each title.
    pub judge: Option<TitleSettings>,
}

/// What one variant named one chat at one length.
#[derive(Debug, Serialize)]
pub struct Replay {
    pub session_id: String,
    /// An index into [`Review::variants`].
    pub variant: usize,
    pub turns: usize,
    pub title: Option<String>,
    pub renamed: bool,
    /// Why the model's or the judge's reply was refused.
    pub error: Option<String>,
    pub grade: Option<Grade>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Grade {
    /// From 1 to 5.
    pub score: u8,
    #[serde(default)]
    pub reason: String,
}

impl Titles {
    /// Up to `count` recent chats that have a subject. The seed fixes which.
    pub fn sample_chats(&self, count: usize, seed: u64) -> Result<Vec<Conversation>> {
        let mut sessions = self.profile.hermes_history().recent_sessions(SAMPLED_FROM)?;
        sessions.retain(|session| session.is_foreground() && !session.hidden);
        sessions.sort_by_key(|session| xxh3_64_with_seed(session.id.as_bytes(), seed));
        let history = self.profile.hermes_history();
        let chats = sessions.iter().filter_map(|it| history.conversation(&it.id).transpose());
        let with_content =
            chats.filter(|chat| chat.as_ref().map_or(true, |it| it.turns.iter().any(has_content)));
        Ok(with_content
            .take(count)
            .map(|chat| chat.map(Arc::unwrap_or_clone))
            .collect::<Result<_, _>>()?)
    }

    /// Each length is shown the title that the length before it earned, and needs no confirmation.
    pub fn replay(&self, chat: &Conversation, review: &Review) -> Result<Vec<Replay>> {
        let first =
            chat.turns.iter().find(|turn| has_content(turn)).map_or(usize::MAX, |it| it.number);
        let is_wanted =
            |turns: &usize| review.lengths.contains(turns) || *turns == chat.turns.len();
        let mut replays = Vec::new();
        for (variant, settings) in review.variants.iter().enumerate() {
            let mut title = None;
            for turns in (first..=chat.turns.len()).filter(is_wanted) {
                let evidence = Evidence::gather(chat, turns, settings);
                let question =
                    Question { evidence: &evidence, current: title.as_deref(), proposed: None };
                let mut error = None;
                let verdict = TitleModel::waited_for(&self.profile, settings).verdict(question);
                let earlier = title.clone();
                if let Some(Verdict::Rename(new)) = tolerate(verdict, &mut error)? {
                    title = Some(new);
                }
                let judged = review.judge.as_ref().zip(title.as_ref());
                let grade = judged.map(|(judge, title)| self.grade(judge, &evidence, title));
                let grade = tolerate(grade.transpose(), &mut error)?.flatten();
                let renamed = earlier.is_some() && earlier != title;
                let (session_id, title) = (chat.session.id.clone(), title.clone());
                replays.push(Replay { session_id, variant, turns, title, renamed, error, grade });
            }
        }
        Ok(replays)
    }

    fn grade(
        &self,
        judge: &TitleSettings,
        evidence: &Evidence,
        title: &str,
    ) -> Result<Grade, GateError> {
        let reason = json!({"type": "string", "maxLength": RUNAWAY_CHARS});
        let schema = object_schema(json!({"reason": reason, "score": {"type": "integer"}}));
        let check = |reply: &str| match json_in::<Grade>(reply)? {
            grade if (1..=5).contains(&grade.score) => Ok(grade),
            _ => Err("its score is not from 1 to 5".to_owned()),
        };
        let question = Question { evidence, current: None, proposed: Some(title) };
        let instructions = include_str!("prompts/judge.jinja").to_owned();
        TitleModel::waited_for(&self.profile, judge).ask(instructions, question, schema, check)
    }
}

/// A bad reply is a finding of the review. Any other failure ends it.
fn tolerate<T>(outcome: Result<T, GateError>, note: &mut Option<String>) -> Result<Option<T>> {
    match outcome {
        Err(error) if is_bad_reply(&error) => {
            *note = Some(describe(&error.into()));
            Ok(None)
        }
        outcome => Ok(Some(outcome?)),
    }
}
