//! Every title that Clew writes. Where Hermes records no provenance, only this shows a title to be automatic.

use anyhow::Result;
use clew_conversation::Session;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::host::{SwapOutcome, TitleSwap};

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

#[derive(Clone, Debug, Serialize)]
pub struct TitleChange {
    pub session: String,
    pub old_title: Option<String>,
    pub old_source: Option<Provenance>,
    pub title: Option<String>,
    pub source: Provenance,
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
        let ours = history[since_confirmed..].iter().rfind(|change| change.title == session.title);
        Ok(Some(ours.map_or(Provenance::User, |change| change.source)))
    }

    /// Replaces the title that `session` shows, unless it has changed since.
    ///
    /// The change is noted before it is made, so that a kill in between cannot orphan the title.
    pub fn write(
        self,
        session: &Session,
        title: Option<&str>,
        source: Provenance,
        reason: &str,
    ) -> Result<SwapOutcome> {
        let old_source = self.provenance(session)?.map(Provenance::as_str);
        let now = Timestamp::now().as_millisecond();
        let id: i64 = self.0.store().write(|change| {
            let note = "INSERT INTO title_changes (session, old_title, old_source, title, source, reason, at)
                        VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
            let values = (&session.id, &session.title, old_source, title, source.as_str(), reason, now);
            Ok(change.query_row(note, values, |row| row.get(0))?)
        })?;
        let outcome = self.0.host().swap_title(&TitleSwap {
            session: session.id.clone(),
            expected: session.title.clone(),
            expected_source: session.title_source.clone(),
            title: title.map(str::to_owned),
            source,
        })?;
        let settle = match outcome {
            SwapOutcome::Written => "UPDATE title_changes SET confirmed = 1 WHERE id = ?",
            SwapOutcome::Stale | SwapOutcome::Taken => "DELETE FROM title_changes WHERE id = ?",
        };
        self.0.store().write(|change| Ok(change.execute(settle, [id])?))?;
        Ok(outcome)
    }

    /// Oldest first.
    pub fn history(self, session: &str) -> Result<Vec<TitleChange>> {
        self.0.store().read(|connection| {
            let mut changes = connection
                .prepare_cached("SELECT * FROM title_changes WHERE session = ? ORDER BY id")?;
            let changes = changes.query_map([session], |row| {
                Ok(TitleChange {
                    session: row.get("session")?,
                    old_title: row.get("old_title")?,
                    old_source: row
                        .get::<_, Option<String>>("old_source")?
                        .as_deref()
                        .map(Provenance::parse),
                    title: row.get("title")?,
                    source: Provenance::parse(&row.get::<_, String>("source")?),
                    reason: row.get("reason")?,
                    at: crate::store::moment(row.get("at")?),
                    confirmed: row.get("confirmed")?,
                })
            })?;
            Ok(changes.collect::<Result<_, _>>()?)
        })
    }
}
