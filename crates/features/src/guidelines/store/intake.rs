//! Takes a lesson in: as a new one, or as more evidence for one with the same words.

use anyhow::{Context, Result};
use clew_hermes_files::predecessors::evolve::{
    Bucket, Entity, EntityPath, Field, Trajectory, slug,
};
use clew_text::terms::fold;
use jiff::Timestamp;

use super::{Evidence, EvidenceKind, GuidelineStore, HistoryEvent, Record, Standing};
use crate::guidelines::audience::Audience;
use crate::guidelines::conditions::are_for_other_projects;
use crate::guidelines::draft::Draft;
use crate::guidelines::literal::{essence, same_words};

const MAX_SLUG_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// With `add`.
    User,
    /// With its tool.
    Agent,
    Learner,
}

pub struct Offer<'a> {
    pub draft: &'a Draft,
    /// Its conditions, checked already.
    pub fields: &'a [(Field, String)],
    pub audience: &'a Audience,
    pub author: Author,
    pub evidence: &'a [Evidence],
    pub said_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intake {
    /// It is now incoming.
    New(i64),
    Known(i64),
    /// The lesson was forgotten, retired or replaced after this was said.
    Outdated(i64),
}

impl GuidelineStore<'_> {
    pub fn take(&self, offer: &Offer) -> Result<Intake> {
        let bucket =
            offer.audience.home().context("lessons are not kept for an unidentified sender")?;
        let entity = offer.entity();
        let path = self.free_path(bucket, &slug(&fold(&entity.content), MAX_SLUG_CHARS))?;
        let taken = match self.twin(&path, &entity, offer.author)? {
            Some(twin) => {
                let taken = self.take_again(&twin, offer)?;
                if taken != Intake::Outdated(twin.key) {
                    self.take_fields(&twin, &entity, offer)?;
                }
                taken
            }
            None => Intake::New(self.insert(&path, &entity, Standing::Incoming, offer.said_at)?),
        };
        match taken {
            Intake::New(key) => {
                self.note(key, offer.author.event(), None)?;
                self.support(key, offer.evidence.iter(), offer.said_at)?;
            }
            // The agent repeating what it was told is no new evidence.
            Intake::Known(key) => {
                let fresh = offer.evidence.iter().filter(|it| it.kind != EvidenceKind::Saved);
                if offer.author == Author::User || fresh.clone().next().is_some() {
                    self.support(key, fresh, offer.said_at)?;
                }
            }
            Intake::Outdated(_) => {}
        }
        Ok(taken)
    }

    fn take_fields(&self, twin: &Record, entity: &Entity, offer: &Offer) -> Result<()> {
        if offer.author == Author::User {
            self.absorb(twin, entity, true)?;
            let is_joined = |field: &Field| matches!(field, Field::OnCommand | Field::OnFile);
            let stated = offer.fields.iter().filter(|(field, _)| !is_joined(field));
            self.amend(&self.get(twin.key)?, stated.cloned().collect())?;
        } else if offer.evidence.iter().any(|it| it.kind != EvidenceKind::Saved) {
            self.absorb(twin, entity, false)?;
        }
        Ok(())
    }

    fn support<'a>(
        &self,
        key: i64,
        evidence: impl Iterator<Item = &'a Evidence>,
        at: Timestamp,
    ) -> Result<()> {
        for evidence in evidence {
            self.add_evidence(key, evidence)?;
        }
        self.assert_at(key, at)
    }

    /// The lesson with these words, or the one that it was merged into.
    fn twin(&self, path: &EntityPath, entity: &Entity, author: Author) -> Result<Option<Record>> {
        let (content, mut twins) = (essence(&entity.content), self.all()?);
        twins.retain(|record| {
            record.is_peer_of(path, entity)
                && essence(&record.entity.content) == content
                && (author == Author::User || same_words(&record.entity, entity))
        });
        // Only a lesson in force that is learned again in a second project becomes general.
        let can_widen = |it: &Record| {
            author != Author::User && (it.standing.is_live() || it.standing == Standing::Merged)
        };
        twins.retain(|twin| can_widen(twin) || !are_for_other_projects(&twin.entity, entity));
        let Some(twin) = twins.into_iter().min_by_key(|record| !record.standing.is_live()) else {
            return Ok(None);
        };
        match twin.successor.filter(|_| twin.standing == Standing::Merged) {
            Some(keeper) => self.find(keeper),
            None => Ok(Some(twin)),
        }
    }

    fn take_again(&self, twin: &Record, offer: &Offer) -> Result<Intake> {
        if twin.standing.is_live() {
            return Ok(Intake::Known(twin.key));
        }
        let successor = twin.successor.map(|key| self.get(key)).transpose()?;
        let ended_at = successor.map_or(twin.changed_at, |successor| successor.said_at);
        if offer.author != Author::User && offer.said_at <= ended_at {
            return Ok(Intake::Outdated(twin.key));
        }
        self.set_standing(twin.key, Standing::Incoming)?;
        self.set_successor(twin.key, None)?;
        Ok(Intake::New(twin.key))
    }

    /// Whether this lesson may be another wording of one that was rejected after it was said.
    pub fn may_be_rejected(&self, record: &Record) -> Result<bool> {
        Ok(self.all()?.iter().any(|other| {
            other.was_rejected_after(record) && other.is_peer_of(&record.path, &record.entity)
        }))
    }

    /// A name that no file has and no other record keeps.
    pub(super) fn free_path(&self, bucket: &Bucket, stem: &str) -> Result<EntityPath> {
        let query = "SELECT 1 FROM guidelines WHERE store = ? AND path = ?";
        let mut kept = self.db.prepare_cached(query)?;
        let (mut path, mut number) = (bucket.guideline(stem), 1);
        while kept.exists((self.name, path.as_str()))? || self.files.is_taken(&path) {
            number += 1;
            path = bucket.guideline(&format!("{stem}-{number}"));
        }
        Ok(path)
    }
}

impl Offer<'_> {
    fn entity(&self) -> Entity {
        let mut entity = Entity::default();
        entity.set("type", "guideline");
        entity.set("source", clew_runtime::PLUGIN);
        if let (Author::Learner, [first, ..]) = (self.author, self.evidence) {
            entity.set("trajectory", &Trajectory::reference(&first.session_id));
        }
        self.draft.write_into(&mut entity);
        self.fields.iter().for_each(|(field, value)| entity.set(field.name(), value));
        self.audience.sign(&mut entity);
        entity
    }
}

impl Author {
    fn event(self) -> HistoryEvent {
        match self {
            Self::User => HistoryEvent::Added,
            Self::Agent => HistoryEvent::Saved,
            Self::Learner => HistoryEvent::Learned,
        }
    }
}
