//! The steps from one standing to another.

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::Entity;
use jiff::Timestamp;

use super::{Evidence, EvidenceKind, GuidelineStore, HistoryEvent, Record, Standing, now};
use crate::guidelines::conditions::is_enforced;

/// One objection may be about the occasion and not about the lesson.
const DISPUTES_TO_RETIRE: usize = 2;

impl GuidelineStore<'_> {
    pub(super) fn set_standing(&self, key: i64, standing: Standing) -> Result<()> {
        let update = "UPDATE guidelines
                      SET settled = settled AND (status = 'active') = (?1 = 'active'), status = ?1, changed_at = ?2
                      WHERE key = ?3";
        self.run(update, (standing.as_str(), now(), key))?;
        if !standing.is_live() {
            // Those that waited for its approval stay in force.
            let release = "UPDATE guidelines SET successor = NULL
                           WHERE successor = ? AND status IN ('active', 'pending', 'incoming')";
            self.run(release, [key])?;
        }
        Ok(())
    }

    pub(super) fn assert_at(&self, key: i64, at: Timestamp) -> Result<()> {
        let update = "UPDATE guidelines SET said_at = max(said_at, ?) WHERE key = ?";
        self.run(update, (at.as_millisecond(), key)).map(drop)
    }

    pub(super) fn set_successor(&self, key: i64, successor: Option<i64>) -> Result<()> {
        self.run("UPDATE guidelines SET successor = ? WHERE key = ?", (successor, key)).map(drop)
    }

    /// Lets an incoming lesson into the store, or into the review queue.
    pub fn admit(&self, key: i64, review: bool) -> Result<()> {
        match self.get(key)?.standing {
            Standing::Incoming if review => self.set_standing(key, Standing::Pending),
            Standing::Incoming => self.activate(key),
            _ => Ok(()),
        }
    }

    pub fn approve(&self, record: &Record) -> Result<()> {
        self.note(record.key, HistoryEvent::Approved, None)?;
        self.activate(record.key)
    }

    fn activate(&self, key: i64) -> Result<()> {
        self.set_standing(key, Standing::Active)?;
        let winner = self.get(key)?;
        let rivals =
            self.rows("SELECT * FROM guidelines WHERE successor = ?", [key], Record::read)?;
        let mut waiting = rivals.iter().filter(|rival| rival.standing.is_live());
        waiting.try_for_each(|rival| self.supersede(rival, &winner))
    }

    /// A winner that is not in force yet takes over when it is.
    pub fn supersede(&self, loser: &Record, winner: &Record) -> Result<()> {
        self.set_successor(loser.key, Some(winner.key))?;
        if winner.standing == Standing::Active {
            self.set_standing(loser.key, Standing::Superseded)?;
            self.note(loser.key, HistoryEvent::Superseded, Some(winner.path.stem()))?;
            self.note(winner.key, HistoryEvent::Replaced, Some(loser.path.stem()))?;
        }
        Ok(())
    }

    /// Moves a duplicate's evidence to the lesson that stays.
    pub fn merge(&self, duplicate: &Record, keeper: &Record) -> Result<()> {
        let evidence = self.evidence(duplicate.key)?;
        for evidence in &evidence {
            self.add_evidence(keeper.key, evidence)?;
        }
        let is_the_agents =
            !evidence.is_empty() && evidence.iter().all(|it| it.kind == EvidenceKind::Saved);
        if keeper.standing.is_live() && !is_the_agents {
            self.absorb(keeper, &duplicate.entity, evidence.is_empty())?;
        }
        self.assert_at(keeper.key, duplicate.said_at)?;
        self.note(keeper.key, HistoryEvent::Absorbed, Some(&duplicate.entity.content))?;
        self.run(
            "UPDATE guidelines SET successor = ?1 WHERE successor = ?2 AND key <> ?1",
            (keeper.key, duplicate.key),
        )?;
        self.set_standing(duplicate.key, Standing::Merged)?;
        self.set_successor(duplicate.key, Some(keeper.key))?;
        self.note(duplicate.key, HistoryEvent::Merged, Some(keeper.path.stem()))
    }

    /// Leaves a lesson to the memory file or skill that has it already.
    pub fn leave_to_hermes(&self, record: &Record) -> Result<()> {
        self.set_standing(record.key, Standing::Merged)?;
        self.note(record.key, HistoryEvent::Known, None)
    }

    pub fn dispute(&self, key: i64, evidence: &Evidence) -> Result<()> {
        let active = self.find(key)?.is_some_and(|record| record.standing == Standing::Active);
        if !active || !self.add_evidence(key, evidence)? {
            return Ok(());
        }
        self.note(key, HistoryEvent::Disputed, None)?;
        let all = self.evidence(key)?;
        let against = all.iter().filter(|evidence| evidence.kind == EvidenceKind::Disputed).count();
        if against >= DISPUTES_TO_RETIRE.max(all.len() - against)
            && !is_enforced(&self.get(key)?.entity)
        {
            self.set_standing(key, Standing::Retired)?;
            self.note(key, HistoryEvent::Retired, None)?;
        }
        Ok(())
    }

    /// The user had to say it again.
    pub fn repeat(&self, key: i64, evidence: &Evidence) -> Result<()> {
        if self.find(key)?.is_some() && self.add_evidence(key, evidence)? {
            self.assert_at(key, evidence.at)?;
        }
        Ok(())
    }

    pub fn forget(&self, record: &Record) -> Result<()> {
        self.set_standing(record.key, Standing::Forgotten)?;
        self.set_successor(record.key, None)?;
        self.note(record.key, HistoryEvent::Forgotten, None)
    }

    /// Deletes a record that has no file, with the wordings that were merged into it.
    pub fn erase(&self, record: &Record) -> Result<()> {
        self.run("DELETE FROM guideline_recalls WHERE path = ?", [record.path.as_str()])?;
        self.run("DELETE FROM guideline_uses WHERE path = ?", [record.path.as_str()])?;
        // Other lessons' histories quote it, or name it by a stem that is made of its words.
        let unquote = "UPDATE guideline_history SET detail = NULL
            WHERE event <> 'edited' AND detail IN (?, ?)";
        self.run(unquote, (&record.entity.content, record.path.stem()))?;
        let delete = "DELETE FROM guidelines
                      WHERE settled AND status <> 'active' AND (key = ?1 OR successor = ?1 AND status = 'merged')
                      RETURNING path";
        let erased = self.rows(delete, [record.key], |row| Ok(row.get::<_, String>(0)?.into()))?;
        Ok(erased.iter().try_for_each(|path| self.files.discard_set_aside(path))?)
    }

    pub fn restore(&self, record: &Record) -> Result<()> {
        self.set_standing(record.key, Standing::Active)?;
        self.set_successor(record.key, None)?;
        self.vouch_for(record.key, Timestamp::now())?;
        self.note(record.key, HistoryEvent::Restored, None)
    }

    pub(super) fn replace_text(&self, record: &Record, entity: &Entity) -> Result<()> {
        let update = "UPDATE guidelines
                      SET markdown = ?, settled = settled AND status <> 'active', changed_at = ? WHERE key = ?";
        self.run(update, (entity.to_markdown(), now(), record.key)).map(drop)
    }

    pub fn rewrite(&self, record: &Record, entity: &Entity, at: Timestamp) -> Result<()> {
        self.replace_text(record, entity)?;
        self.vouch_for(record.key, at)?;
        self.note(record.key, HistoryEvent::Edited, Some(&record.entity.content))
    }

    /// The user's own decision outweighs earlier objections.
    fn vouch_for(&self, key: i64, at: Timestamp) -> Result<()> {
        self.run(
            "DELETE FROM guideline_evidence WHERE guideline = ? AND kind = 'disputed'",
            [key],
        )?;
        self.assert_at(key, at)
    }
}
