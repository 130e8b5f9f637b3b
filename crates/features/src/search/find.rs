//! One search, from the request to its hits.

use std::collections::HashSet;
use std::time::Duration;
use std::{panic, thread};

use anyhow::Result;
use clew_hermes_files::state::StateError;
use clew_retrieval::{Embedder, Priority, View};
use clew_runtime::Chat;

use super::evidence::Witness;
use super::found::{Found, Hit};
use super::query::{MAX_QUERY_BYTES, Plan};
use super::rank::{self, Ranking};
use super::{Coverage, Request, Search, filter};

/// One-shot runs of Hermes do no background work, so a search makes up a small lag in vectors.
const SMALL_LAG: usize = 200;
const EMBEDDING_PATIENCE: Duration = Duration::from_secs(1);
const CHATS_AT_ONCE: usize = 3;

impl Search {
    /// Indexes what is new for up to `patience`, and then searches what the index holds.
    pub fn find(&self, chat: &Chat, request: &Request, patience: Duration) -> Result<Found> {
        match self.find_once(chat, request, patience) {
            // The index has now noticed the damage, and starts over.
            Err(error)
                if matches!(error.downcast_ref(), Some(clew_retrieval::Error::Damaged(_))) =>
            {
                self.find_once(chat, request, patience)
            }
            outcome => outcome,
        }
    }

    fn find_once(&self, chat: &Chat, request: &Request, patience: Duration) -> Result<Found> {
        let embedder = self.profile.embedder();
        let (mut coverage, mut notes) = self.refresh(embedder.as_deref(), chat, patience)?;
        let snapshot = self.store()?.snapshot()?;
        let mut view =
            filter::candidates(&snapshot, chat, &self.ancestors(&chat.session)?, request);
        let plan = Plan::new(request, &view, &self.profile.now());

        if request.query.len() > MAX_QUERY_BYTES {
            notes.push(format!("Only the first {MAX_QUERY_BYTES} bytes of the query were used."));
        }
        let is_exact = filter::apply_operators(&mut view, &plan, request.within.is_some());

        let embedder =
            embedder.filter(|_| request.searches_all_prose() && !plan.words.clauses.is_empty());
        let ranking = Ranking::new(&view, &plan, embedder.as_deref())?;
        let witness = Witness { search: self, chat, request, plan: &plan };
        let hits = match &request.within {
            Some(session) => witness.turns_of(session, &view, &ranking)?,
            None => witness.chats(&view, &ranking)?,
        };
        if !is_exact && !hits.is_empty() {
            notes.push(
                "No chat holds all that the quotes or AND ask for; these hold some of the words."
                    .into(),
            );
        }
        if chat.scope.is_owner() && snapshot.is_empty() {
            notes.extend(self.profile.state().recent_sessions(1).err().map(|why| why.to_string()));
        }
        if !chat.scope.is_owner() {
            coverage = Coverage { sessions: hits.len(), ..Coverage::default() };
        }
        let corrections = if hits.is_empty() { Vec::new() } else { plan.corrections };
        Ok(Found { hits, wanted: plan.wanted, corrections, notes, coverage })
    }

    /// Catches up, and says what is still missing. An index that cannot be written, as on a full
    /// disk, still answers from what it holds.
    fn refresh(
        &self,
        embedder: Option<&Embedder>,
        chat: &Chat,
        patience: Duration,
    ) -> Result<(Coverage, Vec<String>)> {
        let catch_up = |patience| -> Result<Coverage> {
            let coverage = self.index_words(patience)?;
            let lag = embedder.map(|embedder| self.top_up_vectors(embedder, chat, patience));
            Ok(Coverage { vectors_pending: lag.transpose()?.unwrap_or(0), ..coverage })
        };
        let error = match catch_up(patience) {
            Ok(coverage) => return Ok((coverage, coverage.note().into_iter().collect())),
            Err(error) if error.is::<StateError>() => return Err(error),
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
        chat: &Chat,
        patience: Duration,
    ) -> Result<usize> {
        let lag = || -> Result<usize> {
            let snapshot = self.store()?.snapshot()?;
            Ok(snapshot
                .without_vectors(embedder)?
                .iter()
                .filter(|it| it.group != chat.session)
                .count())
        };
        match lag()? {
            1..=SMALL_LAG if !patience.is_zero() => {
                self.embed(
                    embedder,
                    patience.min(EMBEDDING_PATIENCE),
                    Priority::Foreground,
                    &chat.session,
                )?;
                lag()
            }
            lag => Ok(lag),
        }
    }
}

impl Witness<'_> {
    /// One hit for each chat, with cron jobs after the user's own chats.
    fn chats(&self, view: &View, ranking: &Ranking) -> Result<Vec<Hit>> {
        let (request, search) = (self.request, self.search);
        let mut ranked = ranking.chats();
        rank::by_date(&mut ranked, request.order, &self.plan.times);
        let jobs = rank::fold_jobs(&mut ranked, view);
        let mut seen: HashSet<_> =
            request.excluded_sessions.iter().map(|id| search.root(id)).collect::<Result<_>>()?;
        let mut take = |ranked, limit| self.distinct_hits(ranked, limit, ranking, &mut seen);
        let mut hits = take(&ranked, request.limit)?;
        // A job that matches better than the last chat takes its place, though never the first's.
        let yields_place = |last: &Hit| jobs.first().is_some_and(|job| job.score > last.score);
        let spare = usize::from(
            hits.len() == request.limit && hits.len() > 1 && hits.last().is_some_and(yields_place),
        );
        let jobs = take(&jobs, request.limit - hits.len() + spare)?;
        hits.truncate(request.limit - jobs.len());
        hits.extend(jobs);
        Ok(hits)
    }

    /// The first hits whose chats are not among those `seen`. Reading a chat takes longer than
    /// ranking them all, so several are read at once.
    fn distinct_hits(
        &self,
        mut ranked: &[rank::Ranked],
        limit: usize,
        ranking: &Ranking,
        seen: &mut HashSet<String>,
    ) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        while hits.len() < limit && !ranked.is_empty() {
            let (next, rest) =
                ranked.split_at(ranked.len().min(limit - hits.len()).min(CHATS_AT_ONCE));
            ranked = rest;
            let read = |chat: &rank::Ranked| -> Result<_> {
                let root = self.search.root(chat.entry.group)?;
                if seen.contains(&root) {
                    return Ok(None);
                }
                Ok(self.chat_hit(chat, &ranking.turns(chat.entry.group_id))?.map(|hit| (root, hit)))
            };
            let found: Result<Vec<_>> = thread::scope(|threads| {
                let readers: Vec<_> =
                    next.iter().map(|chat| threads.spawn(|| read(chat))).collect();
                readers
                    .into_iter()
                    .map(|it| it.join().unwrap_or_else(|bug| panic::resume_unwind(bug)))
                    .collect()
            });
            hits.extend(
                found?
                    .into_iter()
                    .flatten()
                    .filter_map(|(root, hit)| seen.insert(root).then_some(hit)),
            );
        }
        Ok(hits)
    }

    fn turns_of(&self, session: &str, view: &View, ranking: &Ranking) -> Result<Vec<Hit>> {
        let mut turns =
            view.snapshot().group(session).map(|group| ranking.turns(group)).unwrap_or_default();
        rank::by_date(&mut turns, self.request.order, &self.plan.times);
        self.turn_hits(session, &turns)
    }
}
