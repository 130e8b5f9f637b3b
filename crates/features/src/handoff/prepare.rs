//! Writing a note for a stored chat, and changing it before it goes out.

use std::time::Duration;

use anyhow::{Result, ensure};
use clew_conversation::Session;
use clew_history::{ProfileExt, Revision};
use clew_runtime::Chat;
use clew_runtime::faults::describe;
use clew_text::{cut, secrets};
use jiff::Timestamp;
use serde::Serialize;

use super::note::{self, Author, Carryover, Dropped, NoteSpec, Source, Summary};
use super::store::{self, PendingNote, Pickup};
use super::{Handoff, summary};

const MAX_LINE_CHARS: usize = 1_000;
/// The agent's summary is cut to this, so that the other sections still fit.
const MAX_AGENT_CHARS: usize = 3_800;

/// What a caller can choose about a new note.
#[derive(Clone, Debug, Default)]
pub struct NoteOptions {
    /// What the next chat is for.
    pub goal: Option<String>,
    /// The agent's own summary, which saves asking the model.
    pub summary: Option<String>,
    pub no_model: bool,
}

impl NoteOptions {
    pub fn without_model() -> Self {
        Self { no_model: true, ..Self::default() }
    }
}

/// Changes to a prepared note.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub replace: Option<String>,
    /// The sentences in which a word starts with one of these are removed.
    pub drop: Vec<String>,
    pub add: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    pub session_id: String,
    /// Complete with its frame.
    pub note: String,
    pub characters: usize,
    pub goal: Option<String>,
    pub summary_by: Option<Author>,
    /// Why the model's summary is missing, if it was asked for.
    pub warning: Option<String>,
    /// The folder that the chat worked in.
    pub cwd: Option<String>,
    /// The sentences that an edit has just removed.
    pub dropped: Vec<String>,
    #[serde(skip)]
    revision: Option<Revision>,
    #[serde(skip)]
    carryover: Option<Carryover>,
}

impl Draft {
    /// The note without its frame and its opening paragraph.
    pub fn sections(&self) -> &str {
        note::sections_of(&self.note)
    }

    /// Puts this draft in the place of a stored note's.
    pub(super) fn replacing(self, note: PendingNote) -> PendingNote {
        let Self { note: text, carryover, revision, .. } = self;
        PendingNote { text: Some(text), carryover, revision, ..note }
    }
}

impl Handoff {
    /// Writes a note, and stores nothing.
    pub fn draft(&self, session: &Session, options: &NoteOptions) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let (spec, warning) = self.apply_options(&source, NoteSpec::default(), options)?;
        Ok(Draft { warning, ..self.render(&source, &spec)? })
    }

    /// Writes a note and keeps it, with any edits made so far, for the relay.
    pub fn preview(&self, chat: &Chat, session: &Session, options: &NoteOptions) -> Result<Draft> {
        self.prepare(chat, session, options, Pickup::Held)
    }

    pub fn edit(&self, chat: &Chat, session: &Session, edit: &Edit) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let mut spec = self.waiting(&session.id)?.map(|note| note.spec).unwrap_or_default();
        if let Some(text) = &edit.replace {
            let text = secrets::mask(note::sections_of(text)).into_owned();
            ensure!(!text.is_empty(), "The new note is empty. To drop the note, cancel it.");
            spec = NoteSpec { replacement: Some(text), ..NoteSpec::default() };
        }
        let mut removed = Vec::new();
        for phrase in &edit.drop {
            let phrase = [cut::one_line(phrase).to_lowercase()];
            let (dropped, current) = (Dropped(&phrase), self.render(&source, &spec)?);
            let named: Vec<_> = dropped.sentences(current.sections()).collect();
            let is_found = !named.is_empty() && !phrase[0].is_empty();
            ensure!(is_found, "No line of the note contains “{}”.", phrase[0]);
            removed.extend(named.iter().map(|it| it.trim().trim_start_matches("- ").to_owned()));
            for text in spec.added.iter_mut().chain(&mut spec.replacement) {
                *text = dropped.remove_from(text);
            }
            spec.dropped.extend(phrase);
        }
        for line in &edit.add {
            spec.added.extend(user_line("line", line)?);
        }
        let draft = Draft { dropped: removed, ..self.render(&source, &spec)? };
        self.save_draft(chat, session, spec, &draft, Pickup::Held)?;
        Ok(draft)
    }

    /// Drops the session's note, also one that a new chat has not had yet. False if there is none.
    pub fn cancel(&self, session: &str) -> Result<bool> {
        self.profile.store().write(|db| {
            let mut notes = PendingNote::all(db)?;
            notes.retain(|it| it.session == session || it.successor.as_deref() == Some(session));
            notes.retain(|it| it.text.is_some());
            notes.iter().try_for_each(|note| store::erase(db, &note.session))?;
            Ok(!notes.is_empty())
        })
    }

    pub(super) fn prepare(
        &self,
        chat: &Chat,
        session: &Session,
        options: &NoteOptions,
        pickup: Pickup,
    ) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let kept = self.waiting(&session.id)?.map(|note| note.spec).unwrap_or_default();
        let (spec, warning) = self.apply_options(&source, kept, options)?;
        let draft = Draft { warning, ..self.render(&source, &spec)? };
        self.save_draft(chat, session, spec, &draft, pickup)?;
        Ok(draft)
    }

    /// Renders a waiting note again if its chat has changed since.
    pub(super) fn refresh(&self, note: &PendingNote) -> Result<()> {
        if self.history().revision(&note.session)? == note.revision {
            return Ok(());
        }
        let draft = self.render(&self.source(&note.session)?, &note.spec)?;
        self.profile.store().write(|db| match PendingNote::waiting_in(db, &note.session)? {
            Some(current) if current == *note => draft.replacing(current).save(db),
            _ => Ok(()),
        })
    }

    pub(super) fn waiting(&self, session: &str) -> Result<Option<PendingNote>> {
        self.profile.store().read(|db| PendingNote::waiting_in(db, session))
    }

    fn save_draft(
        &self,
        chat: &Chat,
        session: &Session,
        spec: NoteSpec,
        draft: &Draft,
        pickup: Pickup,
    ) -> Result<()> {
        let (origin, route) = match session.agent() {
            // It goes on where the caller is, and only when they have asked for that.
            Some(_) => {
                (chat.origin.clone(), chat.session_key.clone().filter(|_| pickup != Pickup::Held))
            }
            None => {
                let own_route = chat.session_key.clone().filter(|_| chat.session == session.id);
                (session.origin(), own_route.or(session.session_key.clone()))
            }
        };
        let is_local = origin.is_local();
        let mut note = PendingNote {
            session: session.id.clone(),
            scope: self.profile.scope_of(session)?,
            platform: origin.platform,
            route: route.filter(|_| !is_local),
            spec: NoteSpec {
                is_excluded: self.profile.history().is_excluded(&session.id)?,
                ..spec
            },
            text: Some(draft.note.clone()),
            carryover: draft.carryover.clone(),
            revision: draft.revision,
            // A messenger has no other way to a new chat, and names the old one.
            pickup: if is_local || session.agent().is_some() { pickup } else { Pickup::AfterReset },
            successor: None,
            titled: false,
            prepared_at: Timestamp::now(),
        };
        self.profile.store().write(|db| {
            if let Some(earlier) =
                PendingNote::waiting_in(db, &session.id)?.filter(|_| note.pickup == Pickup::Held)
            {
                (note.pickup, note.platform) = (earlier.pickup, earlier.platform);
                note.route = earlier.route;
            }
            note.save(db)
        })
    }

    /// Applies the options to a spec, and asks the model unless its summary is still current.
    /// A failure of the model is returned as a warning.
    fn apply_options(
        &self,
        source: &Source,
        mut spec: NoteSpec,
        options: &NoteOptions,
    ) -> Result<(NoteSpec, Option<String>)> {
        let (settings, turns) = (self.settings(), source.conversation.turns.len());
        let goal = user_line("goal", options.goal.as_deref().unwrap_or_default())?;
        let new_goal = goal.is_some() && goal != spec.goal;
        spec.goal = goal.or(spec.goal);
        let text = options.summary.as_deref().unwrap_or_default().trim();
        if !text.is_empty() {
            let text = cut::head_and_tail(&secrets::mask(text), MAX_AGENT_CHARS).into_owned();
            spec.summary = Some(Summary { text, author: Author::Agent, turns });
        }
        let is_current = |summary: &Summary| {
            summary.turns == turns && (summary.author == Author::Agent || !new_goal)
        };
        let is_unneeded = spec.replacement.is_some()
            || turns == 0
            || spec.summary.as_ref().is_some_and(is_current);
        if is_unneeded || options.no_model || !settings.use_model {
            return Ok((spec, None));
        }
        if self.profile.history().is_excluded(&source.conversation.session.id)? {
            return Ok((spec, Some("The chat is excluded, so the note has no summary.".into())));
        }
        let timeout = Duration::from_secs(settings.wait_seconds.into());
        match summary::ask(&self.profile, source, spec.goal.as_deref(), Some(timeout)) {
            Ok(summary) => Ok((NoteSpec { summary: Some(summary), ..spec }, None)),
            Err(error) => {
                Ok((spec, Some(format!("The note has no fresh summary: {}", describe(&error)))))
            }
        }
    }

    pub(super) fn render(&self, source: &Source, spec: &NoteSpec) -> Result<Draft> {
        let (note, carryover) = source.note(spec, self.settings().note_chars)?;
        let summary = spec.summary.as_ref().filter(|_| spec.replacement.is_none());
        Ok(Draft {
            session_id: source.conversation.session.id.clone(),
            characters: note.chars().count(),
            note,
            goal: spec.goal.clone(),
            summary_by: summary.map(|summary| summary.author),
            warning: None,
            dropped: Vec::new(),
            cwd: source.conversation.session.cwd.clone(),
            revision: source.revision,
            carryover,
        })
    }
}

fn user_line(what: &str, text: &str) -> Result<Option<String>> {
    let length = text.chars().count();
    ensure!(
        length <= MAX_LINE_CHARS,
        "The {what} has {length} characters. Shorten it to {MAX_LINE_CHARS}."
    );
    Ok(Some(cut::one_line(&secrets::mask(text))).filter(|line| !line.is_empty()))
}
