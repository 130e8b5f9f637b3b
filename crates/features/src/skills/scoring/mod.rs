//! Measures how well a message and each skill fit.

mod aptness;
mod intent;
mod model;
mod words;

use std::collections::BTreeSet;

use anyhow::Result;
pub(super) use aptness::Circumstances;
use clew_retrieval::{DocId, Embedder, Scores};
use clew_text::terms::stem;
use intent::Intent;
pub(super) use intent::intents;
pub use model::{Model, Reading, Signal, Signals, Weights};
use words::WordMatch;

use super::catalog::{Catalog, Documents, label, name_words};
use super::precedents::Likeness;
use super::request::{Request, Word};
use super::route::Silence;

/// So many skills go on from the words, and as many again from the meaning.
const SHORTLIST: usize = 12;
/// Longer messages match more words, but not in proportion.
const LENGTH_EXPONENT: f32 = 0.75;
/// A remark to the assistant with more content words than this may hold a request.
const LONGEST_REMARK: f32 = 4.0;
/// This much nearer to small talk than to anything else, a message is small talk.
const PLAINLY_CHAT: f32 = 0.1;

/// One reading of a message.
pub(super) struct Measured {
    pub reading: Reading,
    pub words: Vec<Word>,
    pub is_foreign: bool,
    pub candidates: Vec<Candidate>,
    pub is_small_talk: bool,
    /// How much it is like this user's turns that needed no skill.
    pub ordinary: f32,
    /// Why no skill is wanted, whatever the candidates score.
    pub objection: Option<Silence>,
}

pub(super) struct Candidate {
    pub documents: Documents,
    /// Those of the message included.
    pub signals: Signals,
    pub body_matches: bool,
    /// Counted only for the reading by meaning, since no other weighs it.
    pub shared_words: usize,
    pub has_examples: bool,
    /// The share of the message's words that the skill's examples hold.
    pub in_examples: f32,
    /// The similarity to an earlier request after which this skill was loaded.
    pub precedent: f32,
    /// Stems support a match, and never make one.
    pub is_grounded: bool,
}

pub(super) struct Scorer<'a> {
    pub catalog: &'a Catalog,
    pub request: &'a Request,
    pub likeness: &'a Likeness,
    /// The skills that may be chosen.
    pub is_eligible: &'a dyn Fn(usize) -> bool,
}

struct Meaning<'a> {
    embedder: &'a Embedder,
    vector: std::sync::Arc<[f32]>,
    intent: Intent,
    summaries: Scores<DocId>,
}

impl Scorer<'_> {
    /// By the message's own words, and by its meaning where the vectors are ready.
    pub fn as_written(&self, embedder: Option<&Embedder>) -> Result<Measured> {
        let (snapshot, words) = (&*self.catalog.snapshot, self.request.words.clone());
        let matched = WordMatch::new(snapshot, words)?;
        let mut shortlist = self.best(|it| matched.whole(it.words));
        let meaning = embedder.map(|embedder| self.meaning(embedder)).transpose()?.flatten();
        // A skill that still waits for its vector must not lose to those that have theirs.
        let meaning = meaning.filter(|meaning| {
            shortlist.first().is_none_or(|it| meaning.summaries.get(it.summary).is_some())
        });
        let Some(meaning) = meaning else {
            return Ok(self.by_words(Reading::Words, matched, &shortlist));
        };
        shortlist.extend(self.best(|it| meaning.summaries.get(it.summary).unwrap_or(0.0)));
        shortlist.extend(self.best(|it| self.precedent(it, &meaning.intent)));
        shortlist.sort_by_key(|it| it.skill);
        shortlist.dedup_by_key(|it| it.skill);
        self.with_meaning(self.by_words(Reading::Meaning, matched, &shortlist), &meaning)
    }

    /// By those of `words` that the catalog knows: that it lacks the others says nothing.
    pub fn glossed(&self, words: Vec<Word>) -> Result<Measured> {
        let words = words::known(&self.catalog.snapshot, words);
        let matched = WordMatch::new(&self.catalog.snapshot, words)?;
        let shortlist = self.best(|it| matched.whole(it.words));
        Ok(self.by_words(Reading::Glossed, matched, &shortlist))
    }

    fn meaning<'a>(&self, embedder: &'a Embedder) -> Result<Option<Meaning<'a>>> {
        let (snapshot, vector) = (&self.catalog.snapshot, embedder.embed(&self.request.gist)?);
        let Some(intent) = Intent::of(snapshot, embedder, &vector)? else { return Ok(None) };
        let summaries = snapshot.view(|it| it == label::SUMMARY).meaning(embedder, &vector)?;
        Ok(Some(Meaning { embedder, vector, intent, summaries }))
    }

    fn precedent(&self, skill: &Documents, intent: &Intent) -> f32 {
        let cosine = self.likeness.of_skill(&self.catalog.card(skill.skill).name);
        cosine.map_or(0.0, |cosine| intent.similarity(cosine))
    }

    /// The eligible skills with the highest scores above 0, best first.
    fn best(&self, score: impl Fn(&Documents) -> f32) -> Vec<Documents> {
        let mut best: Vec<(f32, Documents)> = Vec::new();
        for documents in self.catalog.documents.iter().flatten() {
            let (score, least) = (score(documents), best.get(SHORTLIST - 1).map_or(0.0, |it| it.0));
            if score > least && (self.is_eligible)(documents.skill) {
                best.insert(best.partition_point(|it| it.0 >= score), (score, *documents));
                best.truncate(SHORTLIST);
            }
        }
        best.into_iter().map(|(_, documents)| documents).collect()
    }

    fn by_words(&self, reading: Reading, matched: WordMatch, shortlist: &[Documents]) -> Measured {
        let (manner, words) = (self.request.manner, &matched.words);
        let of_message = Signals::from([
            (Signal::Requests, f32::from(manner.requests)),
            (Signal::SeeksExplanation, f32::from(manner.seeks_explanation)),
            (Signal::AboutYou, f32::from(manner.is_about_you)),
        ]);
        let documents: Vec<_> = shortlist.iter().map(|it| it.words).collect();
        let (grounded, shared) = match reading {
            Reading::Meaning => (vec![true; documents.len()], matched.shared_words(&documents)),
            _ => (matched.holds_exactly(&documents), vec![0; documents.len()]),
        };
        let candidate = |((&documents, is_grounded), shared_words): ((&Documents, bool), usize)| {
            let (whole, head) = (matched.whole(documents.words), matched.head(documents.words));
            let name = name_words(&self.catalog.card(documents.skill).name);
            let is_said =
                |part: &&String| words.iter().any(|word| word.is(part) || word.stem == stem(part));
            let name = name.iter().filter(is_said).count() as f32 / name.len().max(1) as f32;
            let density = whole / (1.0 + matched.said).powf(LENGTH_EXPONENT);
            let mut signals = of_message.clone();
            signals.extend([
                (Signal::Words, density),
                (Signal::HeadWords, head.ln_1p()),
                (Signal::RequestedWords, f32::from(manner.requests) * density),
                (Signal::Name, name),
                (Signal::CommandedName, f32::from(manner.commands) * name),
            ]);
            Candidate {
                documents,
                signals,
                body_matches: whole > head * 1.01,
                shared_words,
                has_examples: self.catalog.has_examples(documents.skill),
                in_examples: matched.in_examples(documents.words),
                precedent: 0.0,
                is_grounded,
            }
        };
        let candidates = shortlist.iter().zip(grounded).zip(shared).map(candidate).collect();
        let is_small_talk =
            !manner.asks_for_work() && (manner.is_about_you || self.request.length() < 2.0);
        let objection = self.objection(reading, words);
        Measured {
            reading,
            words: matched.words,
            is_foreign: self.request.foreign,
            candidates,
            is_small_talk,
            ordinary: 0.0,
            objection,
        }
    }

    /// Some messages want no skill, however well one fits their subject.
    fn objection(&self, reading: Reading, words: &[Word]) -> Option<Silence> {
        let (manner, length) = (self.request.manner, self.request.length());
        if manner.asks_for_work() {
            None
        } else if manner.seeks_explanation && !manner.is_personal {
            Some(Silence::Question)
        } else if reading != Reading::Meaning && manner.is_about_you && length <= LONGEST_REMARK {
            Some(Silence::SmallTalk)
        } else {
            // One known word in a foreign sentence says too little of what the sentence wants.
            (reading == Reading::Glossed && words.len() < 2 && length > 2.0)
                .then_some(Silence::NoMatch)
        }
    }

    fn with_meaning(&self, mut measured: Measured, meaning: &Meaning) -> Result<Measured> {
        let Meaning { embedder, vector, intent, summaries } = meaning;
        let mut view = self.catalog.snapshot.view(|it| it == label::DETAILS);
        let wanted: BTreeSet<_> =
            measured.candidates.iter().map(|it| it.documents.details).collect();
        view.retain(|entry| wanted.contains(&entry.id));
        let details = view.meaning(embedder, vector)?;
        // A short order can sound like anything, but its verb has settled what it is.
        let lean = |lean: f32| if self.request.manner.commands { 0.0 } else { lean.max(0.0) };
        let chat_only = lean(intent.chat - intent.task.max(intent.question));
        measured.ordinary = self.likeness.ordinary.map_or(0.0, |it| intent.similarity(it));
        for Candidate { documents, signals, precedent, .. } in &mut measured.candidates {
            *precedent = self.precedent(documents, intent);
            let summary = summaries.get(documents.summary).map_or(0.0, |it| intent.similarity(it));
            let details = details.get(documents.details).map(|it| intent.similarity(it));
            let closest = details.map_or(summary, |details| details.max(summary)).max(*precedent);
            signals.extend([
                (Signal::Summary, summary),
                (Signal::Closest, closest),
                (Signal::QuestionLean, lean(intent.question - intent.task)),
                (Signal::RequestedSummary, f32::from(self.request.manner.requests) * summary),
                (Signal::ChatLean, intent.chat - intent.task),
                (Signal::ChatOnly, chat_only),
                (Signal::Chore, intent.chore),
            ]);
        }
        measured.is_small_talk |= chat_only > 0.0;
        if chat_only > PLAINLY_CHAT {
            measured.objection = Some(Silence::SmallTalk);
        }
        Ok(measured)
    }
}
