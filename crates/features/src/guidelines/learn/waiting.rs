//! What the user laid down in a chat that has not been read yet, for the first turn of the next one.
//!
//! The model may take minutes to make a lesson of it, or not run until Hermes starts again.

use anyhow::Result;
use clew_conversation::Conversation;
use clew_conversation::speech::{Commitments, Cue, Sentence, sentences};
use clew_conversation::topics::{has_subject, share_a_word};
use clew_hermes_files::predecessors::evolve::Entity;
use clew_history::{ProfileExt, or_no_history};
use clew_runtime::TurnContext;
use clew_text::dates::deadline;
use jiff::SignedDuration;

use super::grounding::is_for_now;
use super::{TASK, progress, speech};
use crate::guidelines::audience::Audience;
use crate::guidelines::conditions::{Conditions, Kind};
use crate::guidelines::draft::Draft;
use crate::guidelines::merge::likeness::bare;
use crate::guidelines::wording::Wording;
use crate::guidelines::{Guidelines, NAME};

const MAX_TASKS: usize = 20;
const MAX_CHATS: usize = 2;
const MAX_TURNS: usize = 20;
const MAX_SENTENCES: usize = 3;
const MAX_AGE: SignedDuration = SignedDuration::from_hours(72);
const TRIGGER: &str = "the user said in a recent chat";

impl Guidelines {
    /// The user's rules and corrections, word for word, that are habits or touch this message.
    pub(in crate::guidelines) fn waiting(&self, turn: &TurnContext) -> Result<Vec<Entity>> {
        let (chat, settings) = (turn.chat, self.settings());
        let is_opening = turn.is_first && turn.replayed.is_none() && chat.is_foreground();
        if !is_opening || !settings.learn || settings.review || !has_subject(turn.typed) {
            return Ok(Vec::new());
        }
        let audience = self.audience(chat);
        let (mut tasks, mut sessions) = (self.profile.queue().list()?, Vec::new());
        tasks.retain(|task| task.feature == NAME && task.kind == TASK && task.key != chat.session);
        for task in tasks.iter().rev().take(MAX_TASKS) {
            let Some(session) = or_no_history(self.profile.history().session(&task.key))? else {
                continue;
            };
            if turn.now.duration_since(session.last_active) < MAX_AGE
                && self.profile.scope_of(&session)? == chat.scope
                && audience.reads_from(&Audience::new(
                    &chat.scope,
                    &session.origin(),
                    settings.scope,
                ))
            {
                sessions.push(session);
            }
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.last_active));
        let mut found = Vec::new();
        for session in sessions.iter().take(MAX_CHATS) {
            let Some(other) = self.conversation(&session.id)? else { continue };
            let is_same_project =
                self.project_of(&session.id)? == self.project_of(&chat.session)?;
            found.extend(self.unread_orders(&other, turn)?.into_iter().rev().filter(|said| {
                is_same_project && share_a_word(&said.content, turn.typed)
                    || Conditions::of(said).kind == Kind::Habit
            }));
        }
        found.truncate(MAX_SENTENCES);
        found.iter_mut().for_each(|said| said.set("trigger", TRIGGER));
        Ok(found)
    }

    fn unread_orders(&self, chat: &Conversation, now: &TurnContext) -> Result<Vec<Entity>> {
        if chat.turns.len() < self.settings().min_turns {
            return Ok(Vec::new());
        }
        let read = self.profile.store().read(|db| progress::turns_read(db, &chat.session.id))?;
        let recent = &chat.turns[chat.turns.len().saturating_sub(MAX_TURNS)..];
        let (mut commitments, mut orders) = (Commitments::default(), Vec::new());
        for turn in recent.iter().filter(|turn| !read.contains(&turn.key)) {
            commitments.read(turn);
            let holds = |it: &Sentence| {
                deadline(it.text, self.day(turn.at)).is_none_or(|last| last >= self.day(now.now))
            };
            let typed = speech::own_words(turn);
            orders.extend(sentences(&typed).filter(is_order).filter(holds).map(|it| bare(it.text)));
        }
        orders.retain(|said| !commitments.retracted().any(|rule| rule.contains(&said.content)));
        Ok(orders)
    }
}

/// A rule, or a correction that says what to do instead.
fn is_order(sentence: &Sentence) -> bool {
    let redirects = sentence.corrects && !sentence.is_question && sentence.has(Cue::Means);
    let draft = || Draft { content: sentence.text.to_owned(), ..Draft::default() };
    (sentence.is_rule() || redirects)
        && !is_for_now(sentence)
        && Wording::of(sentence.text).len() > 0
        && !draft().is_subversive()
}
