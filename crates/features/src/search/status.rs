//! What the index holds, and what is wrong with it.

use anyhow::Result;
use clew_history::{Freshness, ProfileExt};
use clew_runtime::{Finding, Status};

use super::documents::Flags;
use super::{Coverage, Indexed, Search, summary};

impl Search {
    /// Changes nothing, and creates no index where there is none.
    pub(super) fn indexed(&self) -> Result<Indexed> {
        let blank = clew_retrieval::Index::in_memory(super::documents::LAYOUT);
        let snapshot =
            if self.has_index() { self.store()?.snapshot()? } else { blank.snapshot()? };
        let (_, mut coverage) = self.look(&self.profile.history(), Freshness::EXACT, &snapshot)?;
        let embedder = self.profile.embedder();
        if let Some(embedder) = &embedder {
            coverage.vectors_pending = snapshot.without_vectors(embedder)?.len();
        }
        let flags = snapshot.entries().map(|entry| Flags::of(&entry));
        let turns = flags.filter(|it| !it.is_head() && !it.is_prompt()).count();
        Ok(Indexed { turns, by_meaning: embedder.is_some(), coverage })
    }

    pub(super) fn report(&self) -> Result<Status> {
        let indexed = self.indexed()?;
        let Coverage { sessions, sessions_pending, vectors_pending } = indexed.coverage;
        let mut summary =
            format!("{sessions} {} indexed", if sessions == 1 { "chat" } else { "chats" });
        if sessions_pending > 0 {
            summary += &format!(", {sessions_pending} to go");
        } else if vectors_pending > 0 {
            summary += &format!(", {vectors_pending} not yet by meaning");
        }
        Ok(Status {
            summary,
            details: serde_json::to_value(indexed)?,
            findings: self.route_findings(),
        })
    }

    /// The keys of the summary route that no setting of Clew's declares.
    fn route_findings(&self) -> Vec<Finding> {
        let (sources, task) = (self.profile.sources(), summary::JOB.task);
        let expected = [
            ("provider", "text"),
            ("model", "text"),
            ("base_url", "text"),
            ("extra_body", "a mapping"),
        ];
        let malformed = expected.into_iter().filter(|(key, kind)| {
            let value =
                sources.config.get(&["auxiliary", task, key]).filter(|value| !value.is_null());
            value.is_some_and(
                |value| if *kind == "text" { !value.is_string() } else { !value.is_object() },
            )
        });
        let finding = |(key, kind)| {
            Finding::warning(
                format!("auxiliary.{task}.{key} is not {kind}."),
                "Correct or remove it in config.yaml.",
            )
        };
        malformed.map(finding).collect()
    }
}

impl Coverage {
    /// What a reader of the results should know, if anything.
    pub(super) fn note(&self) -> Option<String> {
        let percent = 100 * self.sessions / (self.sessions + self.sessions_pending).max(1);
        if self.sessions_pending > 0 {
            Some(format!(
                "Indexing is under way: {percent}% of the chats are covered, newest first."
            ))
        } else if self.vectors_pending > 0 {
            Some(
                "Some chats can so far be found only by their words; `clew index` catches up."
                    .into(),
            )
        } else {
            None
        }
    }
}
