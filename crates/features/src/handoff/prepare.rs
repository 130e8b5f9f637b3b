//! Writing a note for a stored chat, and changing it before it goes out.

use std::time::Duration;

use anyhow::{Result, ensure};
use clew_conversation::Session;
use clew_hermes_files::state::Revision;
use clew_runtime::Chat;
use clew_text::{cut, secrets};
use jiff::Timestamp;
use serde::Serialize;

use super::note::{self, Author, Carryover, Recipe, Source, Summary};
use super::store::{self, Pending, Pickup};
use super::{Handoff, summary};

const MAX_LINE_CHARS: usize = 1_000;
/// Leaves the rest of the note its room.
const MAX_AGENT_CHARS: usize = 3_800;

/// What the user wants of a note.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// What the next chat is for.
    pub goal: Option<String>,
    /// The agent's own summary, which saves asking the model.
    pub summary: Option<String>,
    pub no_model: bool,
}

impl Wishes {
    pub fn without_model() -> Self {
        Self { no_model: true, ..Self::default() }
    }
}

/// Changes to a prepared note.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub replace: Option<String>,
    /// Lines that contain one of these go.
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
    pub(super) fn replacing(self, note: Pending) -> Pending {
        Pending {
            text: Some(self.note),
            carryover: self.carryover,
            revision: self.revision,
            ..note
        }
    }
}

impl Handoff {
    /// Writes a note, and stores nothing.
    pub fn draft(&self, session: &Session, wishes: &Wishes) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let (recipe, warning) = self.recipe(&source, Recipe::default(), wishes)?;
        Ok(Draft { warning, ..self.render(&source, &recipe)? })
    }

    /// Writes a note and keeps it, with any edits made so far, for the relay.
    pub fn preview(&self, chat: &Chat, session: &Session, wishes: &Wishes) -> Result<Draft> {
        self.prepare(chat, session, wishes, Pickup::Held)
    }

    pub fn edit(&self, chat: &Chat, session: &Session, edit: &Edit) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let mut recipe = self.waiting(&session.id)?.map(|note| note.recipe).unwrap_or_default();
        if let Some(text) = &edit.replace {
            let text = secrets::mask(note::sections_of(text)).into_owned();
            ensure!(!text.is_empty(), "The new note is empty. To drop the note, cancel it.");
            recipe = Recipe { replacement: Some(text), ..Recipe::default() };
        }
        for phrase in edit.drop.iter().map(|phrase| cut::one_line(phrase).to_lowercase()) {
            let current = self.render(&source, &recipe)?;
            let has = |line: &&str| !phrase.is_empty() && line.to_lowercase().contains(&phrase);
            ensure!(
                current.sections().lines().any(|line| has(&line)),
                "No line of the note contains “{phrase}”."
            );
            recipe.added.retain(|line| !has(&&**line));
            if let Some(text) = &mut recipe.replacement {
                *text = text.lines().filter(|line| !has(line)).collect::<Vec<_>>().join("\n");
            }
            recipe.dropped.push(phrase);
        }
        for line in &edit.add {
            recipe.added.extend(user_line("line", line)?);
        }
        let draft = self.render(&source, &recipe)?;
        self.keep(chat, session, recipe, &draft, Pickup::Held)?;
        Ok(draft)
    }

    /// Drops the session's note, also one that a new chat has not had yet. False if there is none.
    pub fn cancel(&self, session: &str) -> Result<bool> {
        self.profile.store().write(|db| {
            let mut notes = Pending::all(db)?;
            notes.retain(|note| {
                note.text.is_some()
                    && (note.session == session || note.successor.as_deref() == Some(session))
            });
            notes.iter().try_for_each(|note| store::spend(db, &note.session))?;
            Ok(!notes.is_empty())
        })
    }

    pub(super) fn prepare(
        &self,
        chat: &Chat,
        session: &Session,
        wishes: &Wishes,
        pickup: Pickup,
    ) -> Result<Draft> {
        let source = self.source(&session.id)?;
        let kept = self.waiting(&session.id)?.map(|note| note.recipe).unwrap_or_default();
        let (recipe, warning) = self.recipe(&source, kept, wishes)?;
        let draft = Draft { warning, ..self.render(&source, &recipe)? };
        self.keep(chat, session, recipe, &draft, pickup)?;
        Ok(draft)
    }

    /// Writes a waiting note afresh if its chat has gone on since.
    pub(super) fn refresh(&self, note: &Pending) -> Result<()> {
        if self.profile.state().revision(&note.session)? == note.revision {
            return Ok(());
        }
        let draft = self.render(&self.source(&note.session)?, &note.recipe)?;
        self.profile.store().write(|db| match Pending::waiting_in(db, &note.session)? {
            Some(current) if current == *note => draft.replacing(current).save(db),
            _ => Ok(()),
        })
    }

    pub(super) fn waiting(&self, session: &str) -> Result<Option<Pending>> {
        self.profile.store().read(|db| Pending::waiting_in(db, session))
    }

    fn keep(
        &self,
        chat: &Chat,
        session: &Session,
        recipe: Recipe,
        draft: &Draft,
        pickup: Pickup,
    ) -> Result<()> {
        let own_route = chat.session_key.clone().filter(|_| chat.session == session.id);
        let mut note = Pending {
            session: session.id.clone(),
            scope: self.profile.scope_of(session)?,
            platform: session.source.clone(),
            route: own_route
                .or(session.session_key.clone())
                .filter(|_| !session.origin().is_local()),
            recipe,
            text: Some(draft.note.clone()),
            carryover: draft.carryover.clone(),
            revision: draft.revision,
            // A messenger has no other way to a new chat, and names the old one.
            pickup: if session.origin().is_local() { pickup } else { Pickup::AfterReset },
            successor: None,
            titled: false,
            prepared_at: Timestamp::now(),
        };
        self.profile.store().write(|db| {
            if let Some(earlier) =
                Pending::waiting_in(db, &session.id)?.filter(|_| note.pickup == Pickup::Held)
            {
                note.pickup = earlier.pickup;
            }
            note.save(db)
        })
    }

    /// Adds the wishes to a recipe. The model is asked unless the summary at hand will do.
    fn recipe(
        &self,
        source: &Source,
        mut recipe: Recipe,
        wishes: &Wishes,
    ) -> Result<(Recipe, Option<String>)> {
        let (settings, turns) = (self.settings(), source.conversation.turns.len());
        let goal = user_line("goal", wishes.goal.as_deref().unwrap_or_default())?;
        let new_goal = goal.is_some() && goal != recipe.goal;
        recipe.goal = goal.or(recipe.goal);
        if let Some(text) = wishes.summary.as_deref().map(str::trim).filter(|text| !text.is_empty())
        {
            let text = cut::head_and_tail(&secrets::mask(text), MAX_AGENT_CHARS).into_owned();
            recipe.summary = Some(Summary { text, author: Author::Agent, turns });
        }
        let will_do = |summary: &Summary| {
            summary.turns == turns && (summary.author == Author::Agent || !new_goal)
        };
        let needless = recipe.replacement.is_some()
            || turns == 0
            || recipe.summary.as_ref().is_some_and(will_do);
        if needless || wishes.no_model || !settings.use_model {
            return Ok((recipe, None));
        }
        let patience = Duration::from_secs(settings.wait_seconds.into());
        match summary::ask(&self.profile, source, recipe.goal.as_deref(), Some(patience)) {
            Ok(summary) => Ok((Recipe { summary: Some(summary), ..recipe }, None)),
            Err(error) => Ok((
                recipe,
                Some(format!(
                    "The note has no fresh summary: {}",
                    clew_runtime::faults::describe(&error)
                )),
            )),
        }
    }

    pub(super) fn render(&self, source: &Source, recipe: &Recipe) -> Result<Draft> {
        let (note, carryover) = source.note(recipe, self.settings().note_chars)?;
        Ok(Draft {
            session_id: source.conversation.session.id.clone(),
            characters: note.chars().count(),
            note,
            goal: recipe.goal.clone(),
            summary_by: recipe
                .summary
                .as_ref()
                .filter(|_| recipe.replacement.is_none())
                .map(|summary| summary.author),
            warning: None,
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
