//! A live turn: what is remembered for it, and what is noted of its outcome.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use clew_history::ProfileExt;
use clew_runtime::{Advice, Chat, ChatKind, Event, TurnStart, guard};
use jiff::Timestamp;
use serde_json::Value;

use super::advice::{Memory, Routed};
use super::audit::{self, Decision, session_digest};
use super::learning::{self, Outcome};
use super::recent::Recent;
use super::request::Word;
use super::route::{Level, rounded};
use super::{Skills, loads};

/// A gateway's chats never end, so the longest idle make room.
const MAX_CHATS: usize = 512;

/// What this process remembers of the chats that it serves.
#[derive(Default)]
pub(super) struct Chats {
    by_session: HashMap<String, ChatState>,
    /// Decisions of turns whose end never came.
    abandoned: Vec<OpenTurn>,
    /// The sessions whose loads are to be checked against history.
    pub unchecked: Vec<String>,
    pub last_turn: Option<Instant>,
}

struct ChatState {
    turn: Option<OpenTurn>,
    recent: Option<Recent>,
    /// By a slash command, on the turn under way.
    invoked: Vec<String>,
    used: Instant,
}

#[derive(Clone)]
struct OpenTurn {
    decision: Decision,
    /// Where it is in the audit. Nothing is written while the user waits.
    row: Option<i64>,
    words: Vec<Word>,
}

impl Chats {
    fn of(&mut self, session: &str) -> &mut ChatState {
        if self.by_session.len() >= MAX_CHATS && !self.by_session.contains_key(session) {
            let idlest =
                self.by_session.iter().min_by_key(|(_, chat)| chat.used).map(|(id, _)| id.clone());
            self.close(&idlest.unwrap_or_default());
        }
        let fresh =
            ChatState { turn: None, recent: None, invoked: Vec::new(), used: Instant::now() };
        let chat = self.by_session.entry(session.to_owned()).or_insert(fresh);
        chat.used = Instant::now();
        chat
    }

    fn close(&mut self, session: &str) {
        self.abandoned.extend(self.by_session.remove(session).and_then(|chat| chat.turn));
    }
}

/// A chat as its events have shown it.
struct Live<'a> {
    skills: &'a Skills,
    session: &'a str,
}

impl Memory for Live<'_> {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn loaded(&self) -> Vec<String> {
        let Self { skills, session } = self;
        let mut loaded =
            skills.tolerate(skills.profile.store().read(|db| loads::read(db, session)));
        loaded.extend_from_slice(&guard(&skills.chats).of(session).invoked);
        loaded
    }

    fn recent(&self) -> Recent {
        let Self { skills, session } = self;
        let remembered = guard(&skills.chats).of(session).recent.clone();
        let stored = || {
            let chat = skills.tolerate(skills.profile.history().conversation(session))?;
            Some(Recent::after(&chat.turns, chat.session.last_active))
        };
        remembered.or_else(stored).unwrap_or_default()
    }
}

impl Skills {
    pub(super) fn advise_turn(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        let (started, chat) = (Instant::now(), turn.chat);
        if chat.kind == ChatKind::Review {
            return Ok(None);
        }
        let Routed { route, router, text, words, is_rescued, reminds } =
            self.route_turn(turn, &Live { skills: self, session: &chat.session })?;
        self.cache.consult_host(&chat.origin.platform, false);
        let decision = Decision {
            session: session_digest(&chat.session),
            profile: self.profile.home().profile_name().to_owned(),
            platform: chat.origin.platform.clone(),
            host_listed: router.as_ref().is_some_and(|router| router.offer.confirmed_by_host),
            matrix_source: router.as_ref().and_then(|router| router.catalog.matrix.source()),
            rescued: is_rescued,
            reminded: reminds,
            milliseconds: rounded(started.elapsed().as_secs_f64() * 1000.0),
            ..Decision::of(&route)
        };
        let mut chats = guard(&self.chats);
        let unfinished =
            chats.of(&chat.session).turn.replace(OpenTurn { decision, row: None, words });
        chats.abandoned.extend(unfinished);
        chats.last_turn = Some(started);
        Ok(text.map(|text| Advice { receipt: text.chars().count().into(), text }))
    }

    pub(super) fn note_delivery(&self, chat: &Chat, receipt: &Value) -> Result<()> {
        let chars = receipt.as_u64().unwrap_or(0) as usize;
        self.amend(chat, |decision| decision.delivered_chars = chars)
    }

    pub(super) fn note_event(&self, chat: &Chat, event: &Event) -> Result<()> {
        if chat.kind == ChatKind::Review {
            return Ok(());
        }
        let remember = |note: &dyn Fn(&mut Recent)| {
            if self.settings().context_rescue {
                note(guard(&self.chats).of(&chat.session).recent.get_or_insert_default());
            }
        };
        match event {
            Event::ToolFinished { name, arguments, result, succeeded } => {
                remember(&|recent| recent.note_result(name, result));
                let loaded = loads::loaded_by(name, arguments).filter(|_| *succeeded);
                loaded.map_or(Ok(()), |skill| self.note_load(chat, skill))
            }
            Event::SkillsInvoked { names } => {
                guard(&self.chats).of(&chat.session).invoked.clone_from(names);
                Ok(())
            }
            Event::TurnEnded { completed, reply } => {
                remember(&|recent| recent.note_reply(reply.as_deref().unwrap_or_default()));
                self.cache.consult_host(&chat.origin.platform, true);
                self.finish_turn(chat, *completed)
            }
            Event::SessionClosed { .. } => {
                guard(&self.chats).close(&chat.session);
                self.save_abandoned()
            }
            _ => Ok(()),
        }
    }

    fn note_load(&self, chat: &Chat, written: &str) -> Result<()> {
        let offer =
            self.cache.at_hand().map(|catalog| catalog.offer(&self.profile, &chat.origin.platform));
        let Some(skill) = offer.and_then(|offer| Some(offer.names[offer.find(written)?].clone()))
        else {
            return Ok(());
        };
        self.profile.store().write(|db| loads::add(db, &chat.session, &skill))?;
        self.amend(chat, |decision| {
            if !decision.loaded.contains(&skill) {
                decision.loaded.push(skill);
            }
        })
    }

    /// Changes the decision of the turn under way, and saves it.
    fn amend(&self, chat: &Chat, change: impl FnOnce(&mut Decision)) -> Result<()> {
        let Some(mut turn) = guard(&self.chats).of(&chat.session).turn.take() else {
            return Ok(());
        };
        change(&mut turn.decision);
        let saved = self.profile.store().write(|db| turn.decision.save(db, turn.row));
        turn.row = saved.as_ref().ok().copied().or(turn.row);
        guard(&self.chats).of(&chat.session).turn.get_or_insert(turn);
        saved.map(drop)
    }

    fn finish_turn(&self, chat: &Chat, completed: bool) -> Result<()> {
        let mut chats = guard(&self.chats);
        let Some(turn) = chats.of(&chat.session).turn.take() else { return Ok(()) };
        if !chats.unchecked.contains(&chat.session) && chats.unchecked.len() < MAX_CHATS {
            chats.unchecked.push(chat.session.clone());
        }
        let invoked = std::mem::take(&mut chats.of(&chat.session).invoked);
        drop(chats);
        let Decision { skills, loaded, delivered_chars, .. } = &turn.decision;
        let was_heard = completed && *delivered_chars > 0;
        let ignored = skills
            .iter()
            .filter(|it| was_heard && it.level == Level::Recommended && !loaded.contains(&it.name));
        let ignored: Vec<_> = ignored.map(|skill| skill.name.clone()).collect();
        // A cron job says the same thing every night, and would drown what people say.
        let learns = self.settings().learning && chat.is_foreground() && !turn.words.is_empty();
        self.profile.store().write(|db| {
            turn.decision.save(db, turn.row)?;
            invoked.iter().try_for_each(|skill| loads::add(db, &chat.session, skill))?;
            if learns {
                learning::learn(
                    db,
                    &Outcome { scope: &chat.scope, words: &turn.words, loaded, ignored: &ignored },
                )?;
            }
            audit::trim(db)
        })?;
        self.save_abandoned()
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
