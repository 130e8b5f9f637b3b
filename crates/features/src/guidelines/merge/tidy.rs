//! Merging for lessons that came into the store by hand or from Evolve.

use anyhow::Result;
use clew_runtime::Chat;

use super::likeness::{Comparer, Likeness};
use crate::guidelines::Guidelines;
use crate::guidelines::manage::ensure_owner;
use crate::guidelines::store::Standing;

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
        let reader = Comparer { embedder: embedder.as_deref(), snapshot: snapshot.as_deref() };
        let readings =
            records.iter().map(|record| reader.read(&record.entity)).collect::<Result<Vec<_>>>()?;
        let lessons: Vec<_> = records.iter().zip(&readings).collect();
        let has_older_neighbour = |place: &usize| {
            let (record, reading) = lessons[*place];
            lessons[..*place].iter().any(|(older, theirs)| {
                older.is_peer_of(&record.path, &record.entity)
                    && reading.likeness(theirs) != Likeness::Apart
            })
        };
        Ok(Tidying(
            (0..lessons.len())
                .filter(has_older_neighbour)
                .map(|place| records[place].key)
                .collect(),
        ))
    }

    /// Queues the comparisons.
    pub fn start_tidying(&self, tidying: &Tidying) -> Result<()> {
        self.profile.store().write(|change| {
            tidying.0.iter().try_for_each(|key| self.queue_comparison(change, *key))
        })
    }
}
