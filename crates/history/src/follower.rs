//! Asks the source what changed, once for all subscriptions of a process.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use clew_runtime::guard;

use crate::joined::is_outside;
use crate::{Changes, Cursor, Depth, History, Result, Revisions, Source, Subscription};

/// How old the last thorough look may be for a glance to do. New messages are found either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Freshness(Duration);

impl Freshness {
    /// Always looks thoroughly.
    pub const EXACT: Self = Self(Duration::ZERO);
    /// The features of one round of background work share a look.
    pub const BACKGROUND: Self = Self(Duration::from_secs(1));
    /// Background work looks more often than this, so only an engine without it makes a user wait.
    pub const INTERACTIVE: Self = Self(Duration::from_secs(90));
}

/// What the source held at the last look. It is not stored: each subscriber stores its revisions in
/// the same commit as its own data, so that none can be ahead of that data or lose a change with it.
#[derive(Default)]
pub(crate) struct Follower {
    cursor: Cursor,
    revisions: Revisions,
    /// Counts the changes and deletions found.
    sequence: u64,
    /// The number of each session's latest change or deletion.
    changed_at: HashMap<String, u64>,
    looked_thoroughly: Option<Instant>,
    lacks_hermes: bool,
}

impl History {
    /// What the subscriber has yet to deal with. It stays pending until [`Subscription::acknowledge`].
    pub fn pending(
        &self,
        subscription: &mut Subscription,
        freshness: Freshness,
    ) -> Result<Changes> {
        guard(&self.cache).drop_expired();
        let mut follower = guard(&self.follower);
        if let Some(cursor) = subscription.resumes_at.take() {
            follower.adopt(cursor, &subscription.handled);
        }
        follower.poll(&self.filtered, freshness)?;
        let mut changes = follower.pending(subscription);
        if follower.lacks_hermes {
            changes.changed.retain(|(id, _)| is_outside(id));
            changes.deleted.retain(|id| is_outside(id));
            changes
                .absent
                .extend(subscription.handled.keys().filter(|id| !is_outside(id)).cloned());
            subscription.level_at = None;
        } else if changes.is_empty() {
            subscription.level_at = Some(follower.sequence);
        }
        Ok(changes)
    }
}

impl Follower {
    /// Goes on from a stored point, which spares a new process comparing every chat.
    fn adopt(&mut self, cursor: Cursor, revisions: &Revisions) {
        let before = std::mem::replace(&mut self.revisions, revisions.clone());
        self.cursor = cursor;
        if self.looked_thoroughly.is_some() {
            let changed = revisions.iter().filter(|(id, it)| before.get(*id) != Some(*it));
            let deleted = before.keys().filter(|id| !revisions.contains_key(*id));
            changed.map(|(id, _)| id).chain(deleted).for_each(|id| self.record(id.clone()));
        }
    }

    fn poll(&mut self, source: &dyn Source, Freshness(max_age): Freshness) -> Result<()> {
        let is_fresh = self.looked_thoroughly.is_some_and(|at| at.elapsed() < max_age);
        let depth = if is_fresh { Depth::Glance } else { Depth::Thorough };
        let changes = source.changes(&self.cursor, &self.revisions, depth)?;
        for id in changes.deleted {
            self.revisions.remove(&id);
            self.record(id);
        }
        for (id, revision) in changes.changed.into_iter().rev() {
            self.revisions.insert(id.clone(), revision);
            self.record(id);
        }
        (self.cursor, self.lacks_hermes) = (changes.cursor, changes.lacks_hermes);
        if !is_fresh {
            self.looked_thoroughly = Some(Instant::now());
        }
        Ok(())
    }

    fn record(&mut self, id: String) {
        self.sequence += 1;
        self.changed_at.insert(id, self.sequence);
    }

    fn pending(&self, Subscription { handled, level_at, .. }: &Subscription) -> Changes {
        let mut ids: Vec<_> = match level_at {
            Some(level) => {
                self.changed_at.iter().filter(|(_, at)| *at > level).map(|(id, _)| id).collect()
            }
            None => {
                let deleted = handled.keys().filter(|id| !self.revisions.contains_key(*id));
                self.revisions.keys().chain(deleted).collect()
            }
        };
        ids.retain(|id| self.revisions.get(*id) != handled.get(*id));
        ids.sort_by_cached_key(|id| Reverse((self.changed_at.get(*id), *id)));
        let mut changes = Changes { cursor: self.cursor.clone(), ..Changes::default() };
        for id in ids {
            match self.revisions.get(id) {
                Some(revision) => changes.changed.push((id.clone(), *revision)),
                None => changes.deleted.push(id.clone()),
            }
        }
        changes
    }
}
