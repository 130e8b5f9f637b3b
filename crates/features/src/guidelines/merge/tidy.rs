//! Merging for lessons that came into the store by hand or from Evolve.

use anyhow::Result;
use clew_runtime::Chat;

use super::likeness::{Comparer, Likeness, Reading};
use crate::guidelines::Guidelines;
use crate::guidelines::manage::ensure_owner;
use crate::guidelines::store::{Record, Standing};

/// The guidelines that may repeat or contradict an older one.
#[derive(Debug)]
pub struct Tidying(Vec<i64>);

impl Tidying {
    /// At most one model call is made for each.
    pub fn guidelines(&self) -> usize {
        self.0.len()
    }
}

impl Guidelines {
    pub fn plan_tidying(&self, chat: &Chat) -> Result<Tidying> {
        ensure_owner(chat, "tidy the guidelines")?;
        self.ensure_on()?;
        self.index()?;
        let mut records = self.change(|store, _| store.all())?;
        records.retain(|record| record.standing == Standing::Active);
        records.sort_by_key(|record| record.said_at);
        let (embedder, snapshot) = (self.profile.embedder(), self.index.snapshot()?);
        let comparer = Comparer { embedder: embedder.as_deref(), snapshot: snapshot.as_deref() };
        let (mut older, mut keys) = (Vec::<(&Record, Reading)>::new(), Vec::new());
        for record in &records {
            let own = comparer.read(&record.entity)?;
            let mut peers =
                older.iter().filter(|(it, _)| it.is_peer_of(&record.path, &record.entity));
            if peers.any(|(_, theirs)| own.likeness(theirs) != Likeness::Apart) {
                keys.push(record.key);
            }
            older.push((record, own));
        }
        Ok(Tidying(keys))
    }

    /// Queues the comparisons.
    pub fn start_tidying(&self, tidying: &Tidying) -> Result<()> {
        self.profile.store().write(|change| {
            tidying.0.iter().try_for_each(|key| self.queue_comparison(change, *key))
        })
    }
}
