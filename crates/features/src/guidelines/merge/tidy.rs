//! Merging for lessons that came into the store by hand or from Evolve.

use anyhow::Result;
use clew_runtime::Chat;

use super::candidates::Candidates;
use super::likeness::{Comparer, Likeness, Reading};
use crate::guidelines::Guidelines;
use crate::guidelines::conditions::are_for_other_projects;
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
        let mut candidates = Candidates::default();
        for record in &records {
            let own = comparer.read(&record.entity)?;
            let is_alike = |(other, theirs): &(&Record, Reading)| {
                own.likeness(theirs) != Likeness::Apart
                    && other.is_peer_of(&record.path, &record.entity)
                    && !are_for_other_projects(&other.entity, &record.entity)
            };
            if candidates.add(own.keys()).into_iter().any(|place| is_alike(&older[place])) {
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
