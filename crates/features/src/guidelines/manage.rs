//! The changes that people make: add, edit, approve, forget and restore.
//!
//! Anyone may add and forget their own lessons. The rest is the owner's.

use anyhow::{Result, bail, ensure};
use clew_hermes_files::predecessors::evolve::Field;
use clew_runtime::Chat;
use jiff::Timestamp;
use serde::Serialize;

use super::Guidelines;
use super::conditions;
use super::draft::{self, Draft};
use super::store::{Author, GuidelineStore, Intake, Offer, Record, Standing};
use super::view::{Guideline, Visible};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Added,
    /// A guideline with these words was there already.
    Merged,
    /// It was forgotten or replaced after it was said. The user's own additions never are.
    Refused,
}

/// The parts of a guideline to change.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub content: Option<String>,
    pub trigger: Option<String>,
    pub rationale: Option<String>,
}

pub(super) fn ensure_owner(chat: &Chat, action: &str) -> Result<()> {
    ensure!(
        chat.scope.is_owner(),
        "only the owner can {action}, in the terminal or a direct message"
    );
    Ok(())
}

impl Guidelines {
    pub fn add(&self, chat: &Chat, draft: &Draft) -> Result<(Outcome, Guideline)> {
        self.add_with(chat, draft, &[])
    }

    /// [`Self::add`] with conditions, such as a pattern or a project.
    pub fn add_with(
        &self,
        chat: &Chat,
        draft: &Draft,
        fields: &[(Field, String)],
    ) -> Result<(Outcome, Guideline)> {
        self.ensure_on()?;
        if fields.iter().any(|(field, _)| *field == Field::Project) {
            ensure_owner(chat, "bind a guideline to a project")?;
        }
        let fields = &self.checked(fields.iter())?;
        let (draft, audience) = (&draft.cleaned()?, &self.audience(chat));
        let offer = Offer {
            draft,
            fields,
            audience,
            author: Author::User,
            evidence: &[],
            said_at: Timestamp::now(),
        };
        let (outcome, record) = self.accept(&offer)?;
        Ok((outcome, self.written(chat, record.key)?))
    }

    /// Saves a lesson at once. It is compared with its neighbours when the model is free.
    pub(super) fn accept(&self, offer: &Offer) -> Result<(Outcome, Record)> {
        let is_owners = offer.author == Author::User && offer.audience.is_owner();
        let review = self.settings().review && !is_owners;
        self.change(|store, change| {
            let (outcome, key) = match store.take(offer)? {
                Intake::New(key) => (Outcome::Added, key),
                Intake::Known(key) => (Outcome::Merged, key),
                Intake::Outdated(key) => return Ok((Outcome::Refused, store.get(key)?)),
            };
            let record = store.get(key)?;
            if outcome == Outcome::Added {
                self.queue_comparison(change, key)?;
            }
            if is_owners && record.standing == Standing::Pending {
                store.approve(&record)?;
            } else if offer.author == Author::User || !store.may_be_rejected(&record)? {
                store.admit(key, review)?;
            }
            Ok((outcome, store.get(key)?))
        })
    }

    pub fn edit(&self, chat: &Chat, name: &str, edit: &Edit) -> Result<Guideline> {
        let typed = [
            (Field::Content, &edit.content),
            (Field::Trigger, &edit.trigger),
            (Field::Rationale, &edit.rationale),
        ];
        let typed = typed.into_iter().filter_map(|(field, text)| Some((field, text.clone()?)));
        self.edit_fields(chat, name, &typed.collect::<Vec<_>>())
    }

    /// An empty value removes its field.
    pub fn edit_fields(
        &self,
        chat: &Chat,
        name: &str,
        fields: &[(Field, String)],
    ) -> Result<Guideline> {
        ensure_owner(chat, "edit a guideline")?;
        self.alter(chat, name, |store, record| {
            // The dashboard sends every field, as it was shown unless the user changed it.
            let changes = fields.iter().filter(|(field, text)| text != field.of(&record.entity));
            store.edit(record, &self.checked(changes)?)
        })
    }

    fn checked<'a>(
        &self,
        fields: impl Iterator<Item = &'a (Field, String)>,
    ) -> Result<Vec<(Field, String)>> {
        let today = self.day(Timestamp::now());
        let checked = fields.map(|(field, text)| {
            Ok((*field, conditions::normalised(*field, &draft::checked(*field, text)?, today)?))
        });
        checked.collect()
    }

    pub fn approve(&self, chat: &Chat, name: &str) -> Result<Guideline> {
        ensure_owner(chat, "approve a guideline")?;
        self.alter(chat, name, |store, record| match record.standing {
            Standing::Active => Ok(()),
            Standing::Pending | Standing::Incoming => store.approve(record),
            other => bail!(
                "{name} is {}, and waits for no approval; use `clew guidelines restore`",
                other.as_str()
            ),
        })
    }

    /// With `erase`, its text and evidence go too, and it cannot be restored.
    pub fn forget(&self, chat: &Chat, name: &str, erase: bool) -> Result<Guideline> {
        let forgotten = self.alter(chat, name, |store, record| match record.standing {
            Standing::Forgotten => Ok(()),
            _ => store.forget(record),
        })?;
        if erase {
            let audience = self.audience(chat);
            self.change(|store, _| {
                store.erase(
                    Visible::new(store, &audience)?.named(forgotten.path.as_str(), &audience)?,
                )
            })?;
            self.index.tidy()?;
        }
        Ok(forgotten)
    }

    pub fn restore(&self, chat: &Chat, name: &str) -> Result<Guideline> {
        ensure_owner(chat, "restore a guideline")?;
        self.alter(chat, name, |store, record| match record.standing {
            Standing::Active if !store.weight(&record.path)?.is_quiet => Ok(()),
            Standing::Pending | Standing::Incoming => store.approve(record),
            _ => store.restore(record),
        })
    }

    fn alter(
        &self,
        chat: &Chat,
        name: &str,
        step: impl FnOnce(&GuidelineStore, &Record) -> Result<()>,
    ) -> Result<Guideline> {
        let audience = self.audience(chat);
        let key = self.change(|store, _| {
            let visible = Visible::new(store, &audience)?;
            let record = visible.named(name, &audience)?;
            step(store, record).map(|()| record.key)
        })?;
        self.written(chat, key)
    }

    /// The guideline, once its file is as it should be.
    fn written(&self, chat: &Chat, key: i64) -> Result<Guideline> {
        if let Some((_, error)) =
            self.write_store(|store| store.settle())?.iter().find(|(failed, _)| *failed == key)
        {
            bail!("{error}; the change is kept, and is carried out once that is mended");
        }
        self.read_store(|store| {
            Ok(Visible::new(store, &self.audience(chat))?.describe(&store.get(key)?))
        })
    }
}
