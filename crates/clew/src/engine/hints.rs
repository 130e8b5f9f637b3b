//! The record of what was added to each turn, and of the hints that the user marked as wrong.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use clew_conversation::Conversation;
use clew_history::{Freshness, ProfileExt, Revision, Revisions, Subscription, or_no_history};
use clew_runtime::advice::{Addition, Item, Proposal};
use clew_runtime::{Chat, ChatKind, Profile};
use clew_text::terms::content_stems;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Older ones are deleted, unless they are marked as wrong.
const MAX_HINTS: u32 = 20_000;
/// A request is told from others by its first words.
const MAX_STEMS: usize = 64;

#[derive(Clone, Copy)]
pub struct Hints<'a>(pub(super) &'a Profile);

/// One thing that a turn was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Given {
    /// Such as `skill` or `guideline`.
    pub kind: String,
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Hint {
    pub id: i64,
    pub turn: usize,
    #[serde(flatten)]
    pub given: Given,
    pub wrong: bool,
}

impl Given {
    /// The kind of a guideline that held a tool call.
    pub const HOLD: &str = "hold";
}

impl From<&Addition> for Given {
    fn from(addition: &Addition) -> Self {
        let [kind, name, reason] = addition.parts().map(|part| part.to_string());
        Self { kind, name, reason }
    }
}

impl Hints<'_> {
    /// Hermes stores a request before the model gets it, so the chat's last turn is the one advised.
    pub(super) fn record(self, chat: &Chat, given: &[Given]) -> Result<()> {
        if given.is_empty() || chat.kind == ChatKind::Review {
            return Ok(());
        }
        let stored = or_no_history(self.0.history().conversation(&chat.session))?;
        let Some(turn) = stored.as_ref().and_then(|it| it.turns.last()) else { return Ok(()) };
        self.0.store().write(|db| {
            let insert = "INSERT OR IGNORE INTO hints (session, turn_key, kind, name, reason)
                          VALUES (?, ?, ?, ?, ?)";
            for Given { kind, name, reason } in given {
                db.execute(insert, (&chat.session, turn.key.cast_signed(), kind, name, reason))?;
            }
            let trim = "DELETE FROM hints
                        WHERE wrong_for IS NULL AND id <= (SELECT max(id) FROM hints) - ?";
            Ok(db.execute(trim, [MAX_HINTS]).map(drop)?)
        })
    }

    /// In the order in which they were given.
    pub fn of(self, chat: &Conversation) -> Result<Vec<Hint>> {
        let query = "SELECT id, turn_key, kind, name, reason, wrong_for NOT NULL
                     FROM hints WHERE session = ? ORDER BY id";
        self.0.store().read(|db| {
            let mut query = db.prepare(query)?;
            let hints = query.query_map([&chat.session.id], |row| {
                let (id, key, kind, name, reason, wrong): (_, i64, _, _, _, _) = row.try_into()?;
                let turn = chat.turns.iter().find(|turn| turn.key == key.cast_unsigned());
                let given = Given { kind, name, reason };
                Ok(turn.map(|turn| Hint { id, turn: turn.number, given, wrong }))
            })?;
            Ok(hints.filter_map(Result::transpose).collect::<Result<_, _>>()?)
        })
    }

    pub fn mark(self, chat: &Conversation, id: i64, is_wrong: bool) -> Result<()> {
        let hint = self.of(chat)?.into_iter().find(|hint| hint.id == id).with_context(|| {
            format!("That chat has no hint {id}. `clew hints {}` lists them.", chat.session.id)
        })?;
        ensure!(
            hint.given.kind != Given::HOLD,
            "A call is held for what it does, whatever was asked. \
             `clew guidelines edit {} --on-command REGEX` changes which calls are.",
            hint.given.name
        );
        let request = chat.turns[hint.turn - 1].typed();
        let wrong_for = is_wrong.then(|| json!(stems(&request)).to_string());
        let update = "UPDATE hints SET wrong_for = ? WHERE id = ?";
        self.0.store().write(|db| Ok(db.execute(update, (wrong_for, id)).map(drop)?))
    }

    /// Whether the user marked this as wrong for a request like `typed`, which does not name it.
    /// Advice goes on without the marks of a store that cannot be read; `status` reports that.
    pub fn is_wrong(self, kind: &str, name: &str, typed: &str) -> bool {
        let query =
            "SELECT wrong_for FROM hints WHERE kind = ? AND name = ? AND wrong_for NOT NULL";
        let read = self.0.store().read(|db| {
            let mut query = db.prepare_cached(query)?;
            let marks = query.query_map((kind, name), |row| row.get::<_, String>(0))?;
            marks.map(|mark| Ok(serde_json::from_str(&mark?)?)).collect::<Result<Vec<_>>>()
        });
        let marks =
            read.inspect_err(|error| tracing::warn!("hints: {error:#}")).unwrap_or_default();
        let is_named = || typed.to_lowercase().contains(&name.to_lowercase());
        marks.iter().any(|marked| are_alike(marked, &stems(typed))) && !is_named()
    }

    /// `None` if all of its items are wrong for this request.
    pub(super) fn without_wrong(self, mut proposal: Proposal, typed: &str) -> Option<Proposal> {
        let is_wrong = |item: &Item| {
            let given = item.addition.as_ref().map(Given::from);
            given.is_some_and(|it| self.is_wrong(&it.kind, &it.name, typed))
        };
        let is_heading_alone = proposal.items.is_empty();
        proposal.items.retain(|item| !is_wrong(item));
        (is_heading_alone || !proposal.items.is_empty()).then_some(proposal)
    }

    /// Erases the hints of deleted and excluded chats, and of turns that were undone.
    pub(super) fn forget_deleted(self, freshness: Freshness) -> Result<()> {
        let (store, history) = (self.0.store(), self.0.history());
        let (seen, last): (Revisions, Option<i64>) = store.read(|db| {
            // A chat with a new hint has no one revision.
            let query = "SELECT session, iif(min(revision) = max(revision), revision, 0)
                         FROM hints GROUP BY session";
            let last = db.query_row("SELECT max(id) FROM hints", [], |row| row.get(0))?;
            let mut query = db.prepare_cached(query)?;
            let seen = query.query_map([], |row| Ok((row.get(0)?, Revision(row.get(1)?))))?;
            Ok((seen.collect::<Result<_, _>>()?, last))
        })?;
        if seen.is_empty() {
            return Ok(());
        }
        let mut subscription = Subscription::new(seen.clone(), None);
        let changes = or_no_history(history.pending(&mut subscription, freshness))?;
        let changed = changes.changed.into_iter().filter(|(id, _)| seen.contains_key(id));
        let deleted = changes.deleted.into_iter().map(|id| (id, Revision::default()));
        for (session, Revision(revision)) in changed.chain(deleted) {
            let chat = history.conversation(&session)?.unwrap_or_default();
            let keys = json!(Vec::from_iter(chat.turns.iter().map(|it| it.key.cast_signed())));
            store.write(|db| {
                // A hint that came since belongs to a turn that was perhaps not read.
                let erase = "DELETE FROM hints WHERE session = ? AND id <= ?
                             AND turn_key NOT IN (SELECT value FROM json_each(?))";
                db.execute(erase, (&session, last, keys.to_string()))?;
                let note = "UPDATE hints SET revision = ? WHERE session = ? AND id <= ?";
                Ok(db.execute(note, (revision, &session, last)).map(drop)?)
            })?;
        }
        Ok(())
    }
}

fn stems(text: &str) -> HashSet<String> {
    content_stems(text).take(MAX_STEMS).collect()
}

/// Whether two requests have most of their words in common.
fn are_alike(one: &HashSet<String>, other: &HashSet<String>) -> bool {
    4 * one.intersection(other).count() > one.len() + other.len()
}
