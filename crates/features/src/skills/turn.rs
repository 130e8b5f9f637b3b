//! What is noted of a live turn and its outcome.

use std::num::NonZero;
use std::time::Instant;

use anyhow::Result;
use clew_history::ProfileExt;
use clew_runtime::{Chat, ChatKind, Event, guard};
use lru::LruCache;

use super::Skills;
use super::audit::{self, Decision};
use super::learning::{self, Outcome};
use super::recent::{Recent, loaded_by};
use super::request::Word;
use super::route::Level;

/// A gateway's chats never end, so the longest idle make room.
const MAX_CHATS: NonZero<usize> = NonZero::new(512).unwrap();

/// What this process remembers of the chats that it serves.
pub(super) struct Chats {
    by_session: LruCache<String, ChatState>,
    /// Turns whose end never came.
    abandoned: Vec<OpenTurn>,
    pub last_turn: Option<Instant>,
}

#[derive(Default)]
struct ChatState {
    turn: Option<OpenTurn>,
    recent: Recent,
}

struct OpenTurn {
    decision: Decision,
    /// Where it is in the audit. Nothing is written while the user waits.
    row: Option<i64>,
    /// The words that the turn may teach.
    words: Vec<Word>,
}

impl Default for Chats {
    fn default() -> Self {
        Self { by_session: LruCache::new(MAX_CHATS), abandoned: Vec::new(), last_turn: None }
    }
}

impl Chats {
    fn of(&mut self, chat: &Chat) -> &mut ChatState {
        self.by_session.get_or_insert_mut_ref(&chat.session, ChatState::default)
    }
}

impl Skills {
    pub(super) fn open_turn(&self, chat: &Chat, decision: Decision, words: Vec<Word>) {
        let mut chats = guard(&self.chats);
        let unfinished = chats.of(chat).turn.replace(OpenTurn { decision, row: None, words });
        chats.abandoned.extend(unfinished);
        chats.last_turn = Some(Instant::now());
    }

    pub(super) fn observed(&self, chat: &Chat) -> Recent {
        guard(&self.chats).of(chat).recent.clone()
    }

    pub(super) fn note_event(&self, chat: &Chat, event: &Event) -> Result<()> {
        let remember = |note: &dyn Fn(&mut Recent)| note(&mut guard(&self.chats).of(chat).recent);
        match event {
            _ if chat.kind == ChatKind::Review => {}
            Event::ToolFinished { name, arguments, result, succeeded } => {
                remember(&|recent| recent.note_result(name, result));
                if let Some(skill) = loaded_by(name, arguments).filter(|_| *succeeded) {
                    remember(&|recent| recent.note_load(skill));
                    self.note_load(chat, skill)?;
                }
            }
            Event::SkillsInvoked { names } => {
                remember(&|recent| names.iter().for_each(|skill| recent.note_load(skill)));
            }
            Event::TurnEnded { completed, reply } => {
                remember(&|recent| recent.note_reply(reply.as_deref().unwrap_or_default()));
                self.cache.consult_host(&chat.origin.platform, true);
                self.finish_turn(chat, *completed)?;
                self.save_abandoned()?;
            }
            Event::SessionClosed { .. } => {
                let closed = guard(&self.chats).by_session.pop(&chat.session);
                guard(&self.chats).abandoned.extend(closed.and_then(|closed| closed.turn));
                self.save_abandoned()?;
            }
            _ => {}
        }
        Ok(())
    }

    fn note_load(&self, chat: &Chat, written: &str) -> Result<()> {
        let offer =
            self.cache.at_hand().map(|catalog| catalog.offer(&self.profile, &chat.origin.platform));
        let Some(skill) = offer.and_then(|offer| Some(offer.names[offer.find(written)?].clone()))
        else {
            return Ok(());
        };
        self.amend(chat, |decision| {
            if !decision.loaded.contains(&skill) {
                decision.loaded.push(skill);
            }
        })
    }

    /// Changes the decision of the turn under way, and saves it.
    pub(super) fn amend(&self, chat: &Chat, change: impl FnOnce(&mut Decision)) -> Result<()> {
        let Some(mut turn) = guard(&self.chats).of(chat).turn.take() else { return Ok(()) };
        change(&mut turn.decision);
        let saved = self.profile.store().write(|db| turn.decision.save(db, turn.row));
        turn.row = saved.as_ref().ok().copied().or(turn.row);
        guard(&self.chats).of(chat).turn.get_or_insert(turn);
        saved.map(drop)
    }

    fn finish_turn(&self, chat: &Chat, completed: bool) -> Result<()> {
        let Some(turn) = guard(&self.chats).of(chat).turn.take() else { return Ok(()) };
        let Decision { skills, loaded, delivered_chars, .. } = &turn.decision;
        let was_heard = completed && *delivered_chars > 0;
        let ignored = skills
            .iter()
            .filter(|it| was_heard && it.level == Level::Recommended && !loaded.contains(&it.name));
        let ignored = &ignored.map(|skill| skill.name.clone()).collect::<Vec<_>>();
        // A cron job says the same thing every night, and would drown what people say.
        let learns = self.settings().learning
            && chat.is_foreground()
            && !turn.words.is_empty()
            && !self.tolerate(self.profile.history().is_excluded(&chat.session));
        self.profile.store().write(|db| {
            turn.decision.save(db, turn.row)?;
            if learns {
                let (scope, words) = (&chat.scope, &turn.words);
                learning::learn(db, &Outcome { scope, words, loaded, ignored })?;
                learning::note_source(db, &chat.session, words)?;
            }
            audit::trim(db)
        })
    }

    fn save_abandoned(&self) -> Result<()> {
        let abandoned = std::mem::take(&mut guard(&self.chats).abandoned);
        if abandoned.is_empty() {
            return Ok(());
        }
        self.profile.store().write(|db| {
            abandoned.iter().try_for_each(|turn| turn.decision.save(db, turn.row).map(drop))?;
            audit::trim(db)
        })
    }
}
