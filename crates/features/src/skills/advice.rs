//! The hint for one turn of a chat.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use clew_conversation::topics::has_subject;
use clew_runtime::advice::Proposal;
use clew_runtime::{ChatKind, TurnContext};

use super::audit::{Decision, session_digest};
use super::precedents::Asker;
use super::recent::Recent;
use super::request::Request;
use super::route::{Route, Silence, rounded};
use super::router::{Background, Router};
use super::{Skills, hint};

/// How many turns back a request may be for "keep going" to mean it.
const REQUESTS_BACK: usize = 5;
/// A follow-up is embedded only if its words give some skill this share of the threshold.
const CANDIDATE_SHARE: f64 = 0.5;

impl Skills {
    pub(super) fn propose_skills(&self, turn: &TurnContext) -> Result<Option<Proposal>> {
        let (started, chat, settings) = (Instant::now(), turn.chat, self.settings());
        if chat.kind == ChatKind::Review {
            return Ok(None);
        }
        let mut request = Request::read(turn.typed);
        if let Some(name) = turn.project().as_deref().and_then(Path::file_name) {
            request.ignore(&name.to_string_lossy());
        }
        let router = self.router(&chat.origin.platform);
        let rescued = !turn.is_first && settings.context_rescue && request.only_proceeds();
        let route = match &router {
            None => Route { silence: Some(Silence::NotReady), ..Route::default() },
            Some(router) if rescued => self.route_by_context(router, turn)?,
            Some(router) => self.route_message(router, turn, &request)?,
        };
        let reminded = turn.is_first
            && chat.is_foreground()
            && settings.first_turn_hint
            && matches!(route.silence, Some(Silence::NoMatch | Silence::Question));
        if turn.replayed.is_none() {
            self.cache.consult_host(&chat.origin.platform, false);
            let decision = Decision {
                session: session_digest(&chat.session),
                profile: self.profile.home().profile_name().to_owned(),
                platform: chat.origin.platform.clone(),
                host_listed: router.as_ref().is_some_and(|router| router.offer.confirmed_by_host),
                matrix_source: router.as_ref().and_then(|router| router.catalog.matrix.source()),
                rescued,
                reminded,
                milliseconds: rounded(started.elapsed().as_secs_f64() * 1000.0),
                ..Decision::of(&route)
            };
            self.open_turn(chat, decision, if rescued { Vec::new() } else { request.words });
        }
        let hint = (!route.skills.is_empty()).then(|| hint::of(&route));
        Ok(hint.or_else(|| reminded.then(hint::reminder)))
    }

    fn route_message(
        &self,
        router: &Router,
        turn: &TurnContext,
        request: &Request,
    ) -> Result<Route> {
        let familiarity = turn.familiarity();
        let route = |router: &Router| {
            router.route(
                request,
                &Background { familiarity, ..self.background(router, turn, request) },
            )
        };
        if turn.is_follow_up() {
            let by_words = route(router)?;
            let bar = CANDIDATE_SHARE * router.settings.threshold;
            if by_words.explanation.considered.iter().all(|it| it.confidence < bar) {
                return Ok(by_words);
            }
        }
        route(&router.with(|| turn.embedder()))
    }

    /// Routes "keep going" by the last request that had a subject, or else by the last reply and tool
    /// results.
    fn route_by_context(&self, router: &Router, turn: &TurnContext) -> Result<Route> {
        let mut route = Route { silence: Some(Silence::NoMatch), ..Route::default() };
        let mut router = router.with(|| turn.embedder());
        let requests = turn.past().in_view().iter().rev().take(REQUESTS_BACK).map(|it| it.typed());
        let (task, recent) = (requests.into_iter().find(|it| has_subject(it)), self.recent(turn));
        let texts = recent.texts(turn.now, self.settings().session_ttl);
        for text in task.as_deref().into_iter().chain(texts) {
            let request = Request::read(text).into_task();
            let background =
                Background { is_context: true, ..self.background(&router, turn, &request) };
            route = router.route(&request, &background)?;
            // The task's skill may be known, and the reply announce a step that needs another.
            let is_served =
                route.silence == Some(Silence::Repeated) && task.as_deref() != Some(text);
            if route.silence.is_none() || is_served {
                break;
            }
            // There is time to embed only one text.
            router.embedder = None;
        }
        Ok(route)
    }

    /// History has the last word. Events stand in for a chat that it does not hold.
    fn recent(&self, turn: &TurnContext) -> Recent {
        let stored = (!turn.is_first).then(|| Recent::of(turn.past())).flatten();
        let observed = || turn.replayed.is_none().then(|| self.observed(turn.chat));
        stored.or_else(observed).unwrap_or_default()
    }

    fn background(&self, router: &Router, turn: &TurnContext, request: &Request) -> Background {
        let automatic = self.profile.sources().config.list(&["skills", "auto_load"]);
        let loaded = [&self.recent(turn).loaded, turn.invoked, &automatic].concat();
        let mut suggested = HashMap::new();
        for (name, level) in hint::suggested(turn) {
            if let Some(skill) = router.offer.find(name) {
                let highest = suggested.entry(skill).or_insert(level);
                *highest = level.min(*highest);
            }
        }
        let asker = Asker { scope: &turn.chat.scope, session: &turn.chat.session, now: turn.now };
        let loaded = loaded.iter().filter_map(|name| router.offer.find(name)).collect();
        Background { loaded, suggested, ..self.learned(router, asker, request) }
    }
}
