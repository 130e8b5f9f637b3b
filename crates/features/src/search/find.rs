//! One search, from the request to its hits.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clew_history::Freshness;
use clew_retrieval::{Embedder, Priority};
use clew_runtime::Chat;

use super::access::Access;
use super::documents::Flags;
use super::files::FileFilter;
use super::found::Found;
use super::hits::HitBuilder;
use super::passages::PassageReader;
use super::query::{MAX_QUERY_BYTES, Plan};
use super::rank::Ranking;
use super::{Coverage, Options, Request, Search, filter, projects, verdict};

/// One-shot runs of Hermes do no background work, so a search makes up a small lag in vectors.
const SMALL_LAG: usize = 200;
const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(1);

impl Search {
    /// Indexes what is new for up to `timeout`, and then searches what the index holds.
    pub fn find(&self, chat: &Chat, request: &Request, timeout: Duration) -> Result<Found> {
        self.find_with(chat, request, &Options::default(), timeout)
    }

    /// [`Self::find`] with more options.
    pub fn find_with(
        &self,
        chat: &Chat,
        request: &Request,
        options: &Options,
        timeout: Duration,
    ) -> Result<Found> {
        request.check()?;
        match self.find_once(chat, request, options, timeout) {
            // The index has now noticed the damage, and starts over.
            Err(error)
                if matches!(error.downcast_ref(), Some(clew_retrieval::Error::Damaged(_))) =>
            {
                self.find_once(chat, request, options, timeout)
            }
            outcome => outcome,
        }
    }

    fn find_once(
        &self,
        chat: &Chat,
        request: &Request,
        options: &Options,
        timeout: Duration,
    ) -> Result<Found> {
        let (embedder, access) = (self.profile.embedder(), Access::new(&self.profile, chat));
        let text = Plan::text_to_embed(request);
        let reader = embedder.as_deref().filter(|it| !text.is_empty() && it.can_read(&text));
        thread::scope(|scope| {
            // The vector takes about as long as all that is done by words.
            let vector = reader.map(|model| (model, scope.spawn(|| model.embed(&text))));
            let (coverage, notes) = self.refresh(embedder.as_deref(), &access, timeout)?;
            let meaning = || {
                let Some((model, vector)) = vector else { return Ok(None) };
                let vector = vector.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?;
                Ok(Some((model, vector)))
            };
            let mut found = self.look_up(&access, request, options, meaning, |_| true)?;
            found.notes.splice(..0, notes);
            found.coverage.sessions = found.hits.len();
            if chat.scope.is_owner() {
                found.coverage = coverage;
            }
            Ok(found)
        })
    }

    /// `meaning` gives the query's vector, if it has one. There are no hits unless the ranking
    /// `is_worth_reading`, since reading the chats takes most of the time.
    pub(super) fn look_up<'a>(
        &self,
        access: &Access,
        request: &Request,
        options: &Options,
        meaning: impl FnOnce() -> Result<Option<(&'a Embedder, Arc<[f32]>)>>,
        is_worth_reading: fn(&Ranking) -> bool,
    ) -> Result<Found> {
        let (chat, now, snapshot) = (access.chat, self.profile.now(), self.store()?.snapshot()?);
        let own = access.visible(&chat.session)?;
        let folder =
            options.folder.clone().or_else(|| own.as_ref()?.cwd.as_ref().map(PathBuf::from));
        let mut view =
            filter::candidates(&snapshot, chat, &access.ancestors(&chat.session)?, request);
        let mut plan = Plan::new(request, &view, self.profile.embedder().as_deref(), &now);
        plan.is_only_filters |= request.query.trim().is_empty() && options.has_filter();
        if plan.is_list() {
            view.retain_by_flags(|flags| !Flags(flags).is_head());
        }
        if let Some(name) = &options.project {
            filter::keep_project(&mut view, chat, name, folder.as_deref())?;
        }
        let file = options.file.as_ref().map(|path| FileFilter::new(path, folder.as_deref()));
        let file = file.transpose()?;
        let naming = file.as_ref().map(|file| filter::keep_file(&mut view, file, plan.is_list()));
        let is_exact = filter::apply_operators(&mut view, &plan, request.within.is_some());

        let present = match &options.folder {
            Some(folder) => projects::of_folder(folder),
            None => own.as_ref().and_then(projects::of),
        };
        let mut ranking = Ranking::new(&view, &plan, request.order)?.preferring(present);
        let meaning = meaning()?.filter(|_| !plan.is_list() && !plan.words.clauses.is_empty());
        if let Some((embedder, vector)) = &meaning {
            ranking.add_meaning(embedder, vector)?;
        }
        let wanted = ranking.wanted();
        let builder = HitBuilder {
            search: self,
            view: &view,
            plan: &plan,
            ranking: &ranking,
            reader: PassageReader { request, wanted: &wanted, caller: &chat.session },
            file: file.as_ref().zip(naming.as_ref()),
            embedder: meaning.map(|(embedder, _)| embedder),
            access,
            options,
        };
        let (hits, has_more) = match &request.within {
            _ if !is_worth_reading(&ranking) => (Vec::new(), false),
            Some(session) => builder.turns_of(session)?,
            None => builder.chats()?,
        };

        let (mut overview, mut notes) = verdict::judge(&hits, &plan, &wanted, &now);
        // A page past the last one says nothing of those before it.
        overview.no_match &= options.offset == 0 || !hits.is_empty();
        overview.next_offset = has_more.then(|| options.offset + request.limit);
        if !is_exact && !hits.is_empty() {
            let note =
                "No chat holds all that the quotes or AND ask for; these hold some of the words.";
            notes.insert(0, note.into());
        }
        if request.query.len() > MAX_QUERY_BYTES {
            notes.insert(
                0,
                format!("Only the first {MAX_QUERY_BYTES} bytes of the query were used."),
            );
        }
        if chat.scope.is_owner() && snapshot.is_empty() {
            notes.extend(access.history.recent_sessions(1).err().map(|why| why.to_string()));
        }
        notes.extend(chat.scope_note().filter(|_| hits.is_empty()));
        let corrections = if hits.is_empty() { Vec::new() } else { plan.corrections.clone() };
        let (coverage, is_list) = (Coverage::default(), plan.is_list());
        Ok(Found { hits, wanted, corrections, notes, coverage, overview, is_list })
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
