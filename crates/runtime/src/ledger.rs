//! Every title that Clew writes. Where Hermes records no provenance, only this shows a title to be automatic.

use anyhow::Result;
use clew_conversation::Session;
use clew_text::secrets::mask;
use jiff::Timestamp;
use rusqlite::{Params, Row, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Profile;
use crate::host::{SwapOutcome, TitleSwap};

/// The reason given for a title that somebody set without Clew.
pub const BY_HAND: &str = Reason::SetByHand.label();

/// Hermes refuses a longer title.
pub const MAX_TITLE_CHARS: usize = 100;

/// Who wrote a title. A later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Derived,
    Llm,
    User,
}

impl Provenance {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Derived => "derived",
            Self::Llm => "llm",
            Self::User => "user",
        }
    }

    /// A title of unknown origin is protected like the user's.
    fn parse(source: &str) -> Self {
        [Self::Derived, Self::Llm]
            .into_iter()
            .find(|known| known.as_str() == source)
            .unwrap_or(Self::User)
    }
}

crate::choice! {
    /// Why a title changed. The ledger stores the code, and users see the [label](Self::label).
    #[non_exhaustive]
    pub enum Reason {
        /// The user's key words, until the model has given a title.
        KeyWords = "key_words",
        FirstTitle = "first_title",
        /// The only one that counts towards `titles.max_renames_per_session`.
        FollowedSubject = "followed_subject",
        RenameNow = "rename_now",
        RetitleAll = "retitle_all",
        Undo = "undo",
        Relay = "relay",
        SetByHand = "set_by_hand",
    }
}

impl Reason {
    pub const fn label(self) -> &'static str {
        match self {
            Self::KeyWords => "key words",
            Self::FirstTitle => "first title",
            Self::FollowedSubject => "followed the subject",
            Self::RenameNow => "rename-now",
            Self::RetitleAll => "retitle-all",
            Self::Undo => "undo",
            Self::Relay => "relay",
            Self::SetByHand => "set by hand",
        }
    }

    /// Stored text that is not a known code is shown as it is.
    fn label_of(stored: String) -> String {
        Self::deserialize(&Value::from(&*stored)).map_or(stored, |known| known.label().to_owned())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct TitleChange {
    pub session: String,
    pub old_title: Option<String>,
    pub old_source: Option<Provenance>,
    pub title: Option<String>,
    pub source: Provenance,
    /// For display. [`TitleChange::has_reason`] tests it.
    pub reason: String,
    pub at: Timestamp,
    /// False if Hermes never said whether it wrote the title.
    pub confirmed: bool,
}

#[derive(Clone, Copy)]
pub struct Ledger<'a>(pub(crate) &'a Profile);

impl Ledger<'_> {
    /// Who wrote the session's title, if it has one.
    pub fn provenance(self, session: &Session) -> Result<Option<Provenance>> {
        if session.title.is_none() {
            return Ok(None);
        }
        if let Some(source) = &session.title_source {
            return Ok(Some(Provenance::parse(source)));
        }
        let history = self.history(&session.id)?;
        let since_confirmed = history.iter().rposition(|change| change.confirmed).unwrap_or(0);
        let title = session.masked_title();
        let ours = history[since_confirmed..].iter().rfind(|change| change.title == title);
        Ok(Some(ours.map_or(Provenance::User, |change| change.source)))
    }

    /// Replaces the title that `session` shows, unless it has changed since.
    ///
    /// The change is noted before it is made, so that a kill in between cannot orphan the title.
    pub fn retitle(
        self,
        session: &Session,
        title: Option<&str>,
        source: Provenance,
        reason: Reason,
    ) -> Result<SwapOutcome> {
        self.write(session, title, source, reason.as_str())
    }

    /// As [`Ledger::retitle`], with a reason in the caller's own words.
    pub fn write(
        self,
        session: &Session,
        title: Option<&str>,
        source: Provenance,
        reason: &str,
    ) -> Result<SwapOutcome> {
        let old = (session.title.as_deref(), self.provenance(session)?);
        let id = self.note(&session.id, old, (title, source), reason)?;
        let outcome = self.0.host().swap_title(&TitleSwap {
            session: session.id.clone(),
            expected: session.title.clone(),
            expected_source: session.title_source.clone(),
            title: title.map(str::to_owned),
            source,
        })?;
        self.settle(id, outcome == SwapOutcome::Written)?;
        Ok(outcome)
    }

    /// Notes that Clew's last title has been replaced by hand, if it has. Where Hermes records no
    /// provenance, this keeps a user who later types that title again from losing it.
    pub fn notice(self, session: &str) -> Result<()> {
        // The session is read last, so that a title just written is not taken for a foreign one.
        let Some(last) = self.history(session)?.pop() else { return Ok(()) };
        let Some(now) = self.0.state().session(session)? else { return Ok(()) };
        if last.source != Provenance::User && self.provenance(&now)? == Some(Provenance::User) {
            let old = (last.title.as_deref(), Some(last.source));
            let new = (now.title.as_deref(), Provenance::User);
            let id = self.note(session, old, new, Reason::SetByHand.as_str())?;
            self.settle(id, true)?;
        }
        Ok(())
    }

    fn note(
        self,
        session: &str,
        (old_title, old_source): (Option<&str>, Option<Provenance>),
        (title, source): (Option<&str>, Provenance),
        reason: &str,
    ) -> Result<i64> {
        let note = "INSERT INTO title_changes
                    (session, old_title, old_source, title, source, reason, at)
                    VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
        let [old_title, title] = [old_title, title].map(|title| title.map(mask));
        let (old_source, source) = (old_source.map(Provenance::as_str), source.as_str());
        let now = Timestamp::now().as_millisecond();
        let values = (session, old_title, old_source, title, source, reason, now);
        self.0.store().write(|change| Ok(change.query_row(note, values, |row| row.get(0))?))
    }

    fn settle(self, id: i64, happened: bool) -> Result<()> {
        let settle = if happened {
            "UPDATE title_changes SET confirmed = 1 WHERE id = ?"
        } else {
            "DELETE FROM title_changes WHERE id = ?"
        };
        self.0.store().write(|change| Ok(change.execute(settle, [id]).map(drop)?))
    }

    /// Oldest first, with the changes that may not have happened.
    pub fn history(self, session: &str) -> Result<Vec<TitleChange>> {
        self.select("WHERE session = ? ORDER BY id", [session])
    }

    /// The changes that happened, oldest first. An unconfirmed one did if its title was seen next.
    pub fn changes(self, session: &Session) -> Result<Vec<TitleChange>> {
        let mut seen_next = session.title.clone();
        let mut changes = Vec::new();
        for change in self.history(&session.id)?.into_iter().rev() {
            if change.confirmed || change.title == seen_next {
                seen_next.clone_from(&change.old_title);
                changes.push(change);
            }
        }
        changes.reverse();
        Ok(changes)
    }

    /// The last confirmed changes of all sessions, newest first.
    pub fn latest(self, limit: u32) -> Result<Vec<TitleChange>> {
        self.select("WHERE confirmed ORDER BY id DESC LIMIT ?", [limit])
    }

    /// Every session that has a history.
    pub fn sessions(self) -> Result<Vec<String>> {
        self.0.store().read(|connection| {
            let mut sessions = connection.prepare("SELECT DISTINCT session FROM title_changes")?;
            Ok(sessions.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Erases a session's history, as a part of a larger change.
    pub fn forget(self, change: &Transaction, session: &str) -> Result<()> {
        Ok(change.execute("DELETE FROM title_changes WHERE session = ?", [session]).map(drop)?)
    }

    fn select(self, clauses: &str, values: impl Params) -> Result<Vec<TitleChange>> {
        self.0.store().read(|connection| {
            let query = format!("SELECT * FROM title_changes {clauses}");
            let mut changes = connection.prepare_cached(&query)?;
            Ok(changes.query_map(values, TitleChange::read)?.collect::<Result<_, _>>()?)
        })
    }
}

impl TitleChange {
    pub fn has_reason(&self, reason: Reason) -> bool {
        self.reason == reason.label()
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let old_source: Option<String> = row.get("old_source")?;
        Ok(Self {
            session: row.get("session")?,
            old_title: row.get("old_title")?,
            old_source: old_source.as_deref().map(Provenance::parse),
            title: row.get("title")?,
            source: Provenance::parse(&row.get::<_, String>("source")?),
            reason: Reason::label_of(row.get("reason")?),
            at: crate::store::moment(row.get("at")?),
            confirmed: row.get("confirmed")?,
        })
    }
}
