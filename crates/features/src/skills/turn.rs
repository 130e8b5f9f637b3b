//! One turn of a chat: the advice for it, and what is noted of its outcome.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use clew_runtime::{Advice, Chat, ChatKind, Event, TurnStart, guard};
use serde_json::Value;

use super::audit::{self, Decision, session_digest};
use super::learning::{self, Outcome};
use super::recent::Recent;
use super::request::{Request, Word};
use super::route::{Level, Route, Silence, rounded};
use super::router::{Background, Router};
use super::{Skills, hint, loads};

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

impl Skills {
    pub(super) fn advise_turn(&self, turn: &TurnStart) -> Result<Option<Advice>> {
        let (started, chat) = (Instant::now(), turn.chat);
        if chat.kind == ChatKind::Review {
            return Ok(None);
        }
        let mut request = Request::read(turn.text);
        let router = self.router(&chat.origin.platform, &request)?;
        self.keeper.consult_host(&chat.origin.platform, false);
        let is_rescued =
            !turn.is_first && self.settings().context_rescue && request.only_proceeds();
        let mut route = match &router {
            None => Route { silence: Some(Silence::NotReady), ..Route::default() },
            Some(router) if is_rescued => self.route_by_context(router, turn)?,
            Some(router) => router.route(&request, &self.background(router, turn, &request))?,
        };
        let reminds = turn.is_first
            && chat.is_foreground()
            && self.settings().first_turn_hint
            && matches!(route.silence, Some(Silence::NoMatch | Silence::Question));
        let text =
            (reminds || !route.skills.is_empty()).then(|| hint::render(&mut route, turn.budget));
        let text = text.transpose()?.flatten();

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
        let words = if is_rescued { Vec::new() } else { std::mem::take(&mut request.words) };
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
                self.keeper.consult_host(&chat.origin.platform, true);
                self.finish_turn(chat, *completed)
            }
            Event::SessionClosed { .. } => {
                guard(&self.chats).close(&chat.session);
                self.save_abandoned()
            }
            _ => Ok(()),
        }
    }

    /// The reply says best what comes next. Tool results speak only if it names nothing.
    fn route_by_context(&self, router: &Router, turn: &TurnStart) -> Result<Route> {
        let remembered = guard(&self.chats).of(&turn.chat.session).recent.clone();
        let recent = remembered.or_else(|| {
            let conversation =
                self.tolerate(self.profile.state().conversation(&turn.chat.session))?;
            conversation.turns.last().map(Recent::of)
        });
        let mut route = Route { silence: Some(Silence::NoMatch), ..Route::default() };
        let mut router = router.clone();
        for text in recent.unwrap_or_default().texts(self.settings().session_ttl) {
            let request = Request::read(text).into_task();
            let background =
                Background { is_context: true, ..self.background(&router, turn, &request) };
            route = router.route(&request, &background)?;
            if matches!(route.silence, None | Some(Silence::Repeated)) {
                break;
            }
            // There is time to embed only one text.
            router.embedder = None;
        }
        Ok(route)
    }

    fn background(&self, router: &Router, turn: &TurnStart, request: &Request) -> Background {
        let mut loaded =
            self.tolerate(self.profile.store().read(|db| loads::read(db, &turn.chat.session)));
        loaded.extend(self.profile.sources().config.list(&["skills", "auto_load"]));
        loaded.extend_from_slice(&guard(&self.chats).of(&turn.chat.session).invoked);
        let mut suggested = HashMap::new();
        for (name, level) in hint::suggested(turn.in_context) {
            if let Some(skill) = router.offer.find(&name) {
                suggested
                    .entry(skill)
                    .and_modify(|highest| *highest = level.min(*highest))
                    .or_insert(level);
            }
        }
        Background {
            loaded: loaded.iter().filter_map(|name| router.offer.find(name)).collect(),
            suggested,
            lessons: self.lessons(router, &turn.chat.scope, request),
            is_context: false,
        }
    }

    fn note_load(&self, chat: &Chat, written: &str) -> Result<()> {
        let offer = self
            .keeper
            .at_hand()
            .map(|catalog| catalog.offer(&self.profile, &chat.origin.platform));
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
