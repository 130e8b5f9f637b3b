//! One search, from the request to its hits.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use clew_history::Freshness;
use clew_retrieval::{Embedder, Priority, View};
use clew_runtime::Chat;

use super::access::Access;
use super::evidence::HitBuilder;
use super::found::{Found, Hit, Reach};
use super::jobs::fold_jobs;
use super::query::{MAX_QUERY_BYTES, Plan};
use super::rank::{self, Ranked, Ranking};
use super::{Coverage, Order, Request, Search, filter};

/// One-shot runs of Hermes do no background work, so a search makes up a small lag in vectors.
const SMALL_LAG: usize = 200;
const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(1);

impl Search {
    /// Indexes what is new for up to `timeout`, and then searches what the index holds.
    pub fn find(&self, chat: &Chat, request: &Request, timeout: Duration) -> Result<Found> {
        self.find_with(Reach::default(), chat, request, timeout)
    }

    /// Also reads the messages around the matches.
    pub(super) fn find_with(
        &self,
        reach: Reach,
        chat: &Chat,
        request: &Request,
        timeout: Duration,
    ) -> Result<Found> {
        match self.find_once(reach, chat, request, timeout) {
            // The index has now noticed the damage, and starts over.
            Err(error)
                if matches!(error.downcast_ref(), Some(clew_retrieval::Error::Damaged(_))) =>
            {
                self.find_once(reach, chat, request, timeout)
            }
            outcome => outcome,
        }
    }

    fn find_once(
        &self,
        reach: Reach,
        chat: &Chat,
        request: &Request,
        timeout: Duration,
    ) -> Result<Found> {
        let embedder = self.profile.embedder();
        let access = Access::new(&self.profile, chat);
        let (mut coverage, mut notes) = self.refresh(embedder.as_deref(), &access, timeout)?;
        let snapshot = self.store()?.snapshot()?;
        let mut view =
            filter::candidates(&snapshot, chat, &access.ancestors(&chat.session)?, request);
        let plan = Plan::new(request, &view, &self.profile.now());

        if request.query.len() > MAX_QUERY_BYTES {
            notes.push(format!("Only the first {MAX_QUERY_BYTES} bytes of the query were used."));
        }
        let is_exact = filter::apply_operators(&mut view, &plan, request.within.is_some());

        let embedder =
            embedder.filter(|_| request.searches_all_prose() && !plan.words.clauses.is_empty());
        let ranking = Ranking::new(&view, &plan, request.order, embedder.as_deref())?;
        let (access, snapshot, wanted) = (&access, &*snapshot, ranking.wanted());
        let builder = HitBuilder {
            search: self,
            access,
            snapshot,
            request,
            plan: &plan,
            wanted: &wanted,
            reach,
        };
        let hits = match &request.within {
            Some(session) => builder.turns_of(session, &ranking)?,
            None => builder.chats(&view, &ranking)?,
        };
        if !is_exact && !hits.is_empty() {
            notes.push(
                "No chat holds all that the quotes or AND ask for; these hold some of the words."
                    .into(),
            );
        }
        if chat.scope.is_owner() && snapshot.is_empty() {
            notes.extend(access.history.recent_sessions(1).err().map(|why| why.to_string()));
        }
        notes.extend(chat.scope_note().filter(|_| hits.is_empty()));
        if !chat.scope.is_owner() {
            coverage = Coverage { sessions: hits.len(), ..Coverage::default() };
        }
        let corrections = if hits.is_empty() { Vec::new() } else { plan.corrections };
        Ok(Found { hits, wanted, corrections, notes, coverage })
    }

    /// Catches up, and says what is still missing. An index that cannot be written, as on a full
    /// disk, still answers from what it holds.
    fn refresh(
        &self,
        embedder: Option<&Embedder>,
        access: &Access,
        timeout: Duration,
    ) -> Result<(Coverage, Vec<String>)> {
        let catch_up = |timeout| -> Result<Coverage> {
            let coverage =
                self.catch_up_words(&access.history, Freshness::INTERACTIVE, timeout, |_| {})?;
            let lag = embedder.map(|embedder| self.top_up_vectors(embedder, access, timeout));
            Ok(Coverage { vectors_pending: lag.transpose()?.unwrap_or(0), ..coverage })
        };
        let error = match catch_up(timeout) {
            Ok(coverage) => return Ok((coverage, coverage.note().into_iter().collect())),
            Err(error) if error.is::<clew_history::Error>() => return Err(error),
            Err(error) => error,
        };
        if self.store()?.snapshot()?.is_empty() {
            return Err(error);
        }
        let coverage = catch_up(Duration::ZERO)?;
        self.profile.faults().report("search index", &error);
        Ok((coverage, vec!["Recent chats may be missing: the index could not be updated. `clew doctor` says why.".into()]))
    }

    /// Returns how many documents of other chats still lack a vector.
    fn top_up_vectors(
        &self,
        embedder: &Embedder,
        access: &Access,
        timeout: Duration,
    ) -> Result<usize> {
        let chat = access.chat;
        let lag = || -> Result<usize> {
            let snapshot = self.store()?.snapshot()?;
            Ok(snapshot
                .without_vectors(embedder)?
                .iter()
                .filter(|it| it.group != chat.session)
                .count())
        };
        match lag()? {
            1..=SMALL_LAG if !timeout.is_zero() => {
                access.history.pause();
                self.embed(
                    embedder,
                    timeout.min(EMBEDDING_TIMEOUT),
                    Priority::Foreground,
                    &chat.session,
                )?;
                lag()
            }
            lag => Ok(lag),
        }
    }
}

impl HitBuilder<'_> {
    /// One hit for each chat, with cron jobs after the user's own chats.
    fn chats(&self, view: &View, ranking: &Ranking) -> Result<Vec<Hit>> {
        let request = self.request;
        let excluded = request.excluded_sessions.iter().map(|id| self.access.root(id));
        let mut seen: HashSet<_> = excluded.collect::<Result<_>>()?;
        // Jobs are folded only if one of their runs may rank above a chat that is shown.
        let mut may_trail_a_run = request.order != Order::Relevance;
        let own = ranking.best_first().filter(|chat| {
            may_trail_a_run |= chat.job().is_some();
            chat.job().is_none()
        });
        let mut hits = self.distinct_hits(own, 0..request.limit, ranking, &mut seen)?;
        // A job that matches better than the last chat takes its place, though never the first's.
        let is_full = hits.len() == request.limit;
        let last = hits.last().filter(|_| is_full && hits.len() > 1).map(|last| last.score);
        let displaces = |run: &Ranked| last.is_some_and(|last| run.score > last);
        if is_full && !(may_trail_a_run && last.is_some()) {
            return Ok(hits);
        }
        let jobs = fold_jobs(ranking.chats(), view);
        let spare = usize::from(jobs.first().is_some_and(displaces));
        let jobs =
            self.distinct_hits(jobs, hits.len() - spare..request.limit, ranking, &mut seen)?;
        hits.truncate(request.limit - jobs.len());
        hits.extend(jobs);
        Ok(hits)
    }

    /// Hits for these ranks, from the first chats that are not among those `seen`.
    fn distinct_hits<'a>(
        &self,
        ranked: impl IntoIterator<Item = Ranked<'a>>,
        ranks: Range<usize>,
        ranking: &Ranking,
        seen: &mut HashSet<String>,
    ) -> Result<Vec<Hit>> {
        let (mut hits, mut ranked) = (Vec::new(), ranked.into_iter());
        while hits.len() < ranks.len()
            && let Some(chat) = ranked.next()
        {
            let root = self.access.root(chat.entry.group)?;
            if seen.contains(&root) {
                continue;
            }
            let turns = ranking.turns(chat.entry.group_id);
            if let Some(hit) = self.chat_hit(&chat, &turns, ranks.start + hits.len())? {
                seen.insert(root);
                hits.push(hit);
            }
        }
        Ok(hits)
    }

    fn turns_of(&self, session: &str, ranking: &Ranking) -> Result<Vec<Hit>> {
        let Some(chat) = self.snapshot.group(session) else { return Ok(Vec::new()) };
        let mut turns = ranking.turns(chat);
        rank::order_by_date(&mut turns, self.request.order, &self.plan.times);
        turns.sort_unstable();
        self.turn_hits(chat, &turns)
    }
}
