//! A skill as the index holds it.

use std::collections::HashSet;

use anyhow::Result;
use clew_hermes_files::skills::{Conditions, Skill};
use clew_retrieval::{Document, Layout};
use clew_text::cut::clip;
use clew_text::secrets::mask;
use clew_text::terms::{self, Kind};
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_64;

use super::outline::{Outline, Referral, clauses, is_refusal};
use crate::skills::examples::Examples;
use crate::skills::request::english_words;

/// The hundreds of the version change with the documents, and with the examples of intents.
pub(super) const LAYOUT: Layout = Layout {
    version: 500 + terms::VERSION,
    fields: &["name", "tags", "description", "uses", "body", "examples"],
};

/// The labels of documents. That of a skill's words stores its [`Card`]; the others store their passages.
pub(in crate::skills) mod label {
    pub const WORDS: &str = "words";
    pub const SUMMARY: &str = "summary";
    pub const DETAILS: &str = "details";
    /// Stores its example requests, to explain a match by.
    pub const REQUESTS: &str = "requests";
    /// A message that shows an intent, whatever the skill.
    pub const INTENT: &str = "intent";
}

const OPENING_CHARS: usize = 450;
const USE_CHARS: usize = 200;
const EMBEDDED_USES: usize = 5;

/// What routing needs of a skill without opening its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::skills) struct Card {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub conditions: Conditions,
    pub referrals: Vec<Referral>,
    /// The clauses of its description that say what it is not for.
    pub refusals: String,
    /// Of its name, description and body.
    pub digest: i64,
    /// The codes of the languages in which it has built-in examples.
    pub example_languages: Vec<String>,
}

impl Card {
    /// Secrets are masked on the way in.
    pub(super) fn of(skill: &Skill) -> (Self, Outline) {
        let masked = |text: &str| mask(text).into_owned();
        let skill = Skill {
            name: skill.name.clone(),
            description: masked(&skill.description),
            tags: skill.tags.iter().map(|tag| masked(tag)).collect(),
            conditions: skill.conditions.clone(),
            body: masked(&skill.body),
        };
        let mut outline = Outline::of(&skill);
        let Skill { name, description, tags, conditions, body } = skill;
        let text = format!("{name}\n{description}\n{body}");
        let uses =
            format!("{}\n{}", purposes(&description).collect::<String>(), outline.uses.join("\n"));
        outline.examples = Examples::built_in(&name, &uses, &text);
        let card = Self {
            referrals: std::mem::take(&mut outline.referrals),
            refusals: clauses(&description).skip(1).filter(|it| is_refusal(it)).collect(),
            digest: xxh3_64(text.as_bytes()).cast_signed(),
            example_languages: outline
                .examples
                .languages
                .iter()
                .map(|it| it.code().into())
                .collect(),
            name,
            description,
            tags,
            conditions,
        };
        (card, outline)
    }

    /// Its description, without what it is not for.
    pub fn purpose(&self) -> String {
        purposes(&self.description).collect()
    }

    /// `names` are the catalog's, and `referred` is what other skills say this one is for.
    pub(super) fn documents(
        &self,
        outline: &Outline,
        names: &HashSet<&str>,
        referred: &[String],
    ) -> Result<[Document; 4]> {
        let is_about_another = |clause| {
            let referral = Referral::of(clause, &self.name);
            referral.is_some_and(|it| it.names.iter().any(|name| names.contains(name.as_str())))
        };
        let own = purposes(&self.description).enumerate();
        let own = own.filter(|(at, clause)| *at == 0 || !is_about_another(clause));
        let description: String = own.map(|(_, clause)| clause).collect();
        let (title, tags) = (name_words(&self.name).join(" "), self.tags.join(", "));

        let summary = format!("{title}: {} {tags}", description.trim());
        let opening =
            outline.prose.first().map(|_| format!("{title}: {}", outline.prose.join(" ")));
        let opening = opening.map(|opening| clip(&opening, OPENING_CHARS).into_owned());
        let uses =
            outline.uses.iter().take(EMBEDDED_USES).map(|line| clip(line, USE_CHARS).into_owned());
        let requests = outline.examples.all().collect::<Vec<_>>().join("\n");
        let fields = vec![
            self.name.clone(),
            format!("{tags} {}", english_words(&description).join(" ")),
            description,
            [&outline.uses, referred].concat().join("\n"),
            [outline.prose.join("\n"), outline.other.join("\n")].join("\n"),
            requests.clone(),
        ];
        let details = opening.into_iter().chain(uses).chain(outline.examples.english.clone());
        let payload = serde_json::to_string(self)?;
        Ok([
            Document { label: label::WORDS.into(), fields, payload, ..Document::default() },
            embedded(1, label::SUMMARY, vec![summary]),
            embedded(2, label::DETAILS, details.collect()),
            Document {
                key: 3,
                label: label::REQUESTS.into(),
                payload: requests,
                ..Document::default()
            },
        ])
    }
}

fn purposes(description: &str) -> impl Iterator<Item = &str> {
    let clauses = clauses(description).enumerate();
    clauses.filter(|(at, clause)| *at == 0 || !is_refusal(clause)).map(|(_, clause)| clause)
}

/// A document that is found by meaning only.
pub(super) fn embedded(key: u64, label: &str, passages: Vec<String>) -> Document {
    let payload = passages.join("\n");
    Document { key, label: label.into(), payload, passages, ..Document::default() }
}

/// The folded words of a name, with camel case taken apart.
pub(in crate::skills) fn name_words(name: &str) -> Vec<String> {
    let mut words = terms::terms(name);
    let parted: HashSet<_> =
        words.iter().filter(|it| it.kind == Kind::Part).map(|it| it.position).collect();
    words.retain(|term| match term.kind {
        Kind::Word => !parted.contains(&term.position),
        kind => matches!(kind, Kind::Part | Kind::Gram),
    });
    words.dedup_by(|a, b| a.range == b.range);
    words.into_iter().map(|term| term.text).collect()
}
