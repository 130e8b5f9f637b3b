//! The hint for one turn of a chat, be it live or replayed. Nothing is recorded here.

use std::collections::HashMap;

use anyhow::Result;
use clew_runtime::TurnStart;
use clew_runtime::replay::{Addition, Past, Preview};
use jiff::Timestamp;

use super::recent::Recent;
use super::request::{Request, Word};
use super::route::{Route, Silence};
use super::router::{Background, Router};
use super::{Skills, hint, loads};

/// What routing knows of the chat before a turn.
pub(super) trait Memory {
    fn now(&self) -> Timestamp;
    /// The skills whose text the model has.
    fn loaded(&self) -> Vec<String>;
    fn recent(&self) -> Recent;
}

impl Memory for Past<'_> {
    fn now(&self) -> Timestamp {
        self.now
    }

    fn loaded(&self) -> Vec<String> {
        [&loads::in_turns(self.in_context), self.invoked].concat()
    }

    fn recent(&self) -> Recent {
        Recent::after(self.earlier, self.last_active)
    }
}

pub(super) struct Routed {
    pub route: Route,
    pub router: Option<Router>,
    pub text: Option<String>,
    /// The words that the turn may teach.
    pub words: Vec<Word>,
    /// It was routed by the last reply, since the message only says to go on.
    pub is_rescued: bool,
    pub reminds: bool,
}

impl Skills {
    pub(super) fn route_turn(&self, turn: &TurnStart, memory: &dyn Memory) -> Result<Routed> {
        let request = Request::read(turn.text);
        let router = self.router(&turn.chat.origin.platform, &request)?;
        let is_rescued =
            !turn.is_first && self.settings().context_rescue && request.only_proceeds();
        let mut route = match &router {
            None => Route { silence: Some(Silence::NotReady), ..Route::default() },
            Some(router) if is_rescued => self.route_by_context(router, turn, memory)?,
            Some(router) => {
                router.route(&request, &self.background(router, turn, memory, &request))?
            }
        };
        let reminds = turn.is_first
            && turn.chat.is_foreground()
            && self.settings().first_turn_hint
            && matches!(route.silence, Some(Silence::NoMatch | Silence::Question));
        let text =
            (reminds || !route.skills.is_empty()).then(|| hint::render(&mut route, turn.budget));
        let text = text.transpose()?.flatten();
        let words = if is_rescued { Vec::new() } else { request.words };
        Ok(Routed { route, router, text, words, is_rescued, reminds })
    }

    pub(super) fn preview_turn(&self, turn: &TurnStart, past: &Past) -> Result<Option<Preview>> {
        let Routed { route, text, .. } = self.route_turn(turn, past)?;
        let additions = route
            .skills
            .iter()
            .map(|skill| Addition::Skill { name: skill.name.clone(), reason: route.reason(skill) });
        Ok(text.map(|text| Preview::new(text, additions.collect())))
    }

    /// The reply says best what comes next. Tool results speak only if it names nothing.
    fn route_by_context(
        &self,
        router: &Router,
        turn: &TurnStart,
        memory: &dyn Memory,
    ) -> Result<Route> {
        let mut route = Route { silence: Some(Silence::NoMatch), ..Route::default() };
        let mut router = router.clone();
        for text in memory.recent().texts(memory.now(), self.settings().session_ttl) {
            let request = Request::read(text).into_task();
            let background =
                Background { is_context: true, ..self.background(&router, turn, memory, &request) };
            route = router.route(&request, &background)?;
            if matches!(route.silence, None | Some(Silence::Repeated)) {
                break;
            }
            // There is time to embed only one text.
            router.embedder = None;
        }
        Ok(route)
    }

    fn background(
        &self,
        router: &Router,
        turn: &TurnStart,
        memory: &dyn Memory,
        request: &Request,
    ) -> Background {
        let mut loaded = memory.loaded();
        loaded.extend(self.profile.sources().config.list(&["skills", "auto_load"]));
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
            boosts: self.boosts(router, &turn.chat.scope, request),
            is_context: false,
        }
    }
}
