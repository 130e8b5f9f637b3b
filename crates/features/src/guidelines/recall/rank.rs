//! Which lessons apply to a message.

use std::collections::HashSet;

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Store};
use clew_retrieval::{DocId, Embedder, Query, Scores, Snapshot};
use clew_text::{cut, terms};

use super::index::{SMALL_TALK, line};
use crate::guidelines::audience::{self, Audience};
use crate::guidelines::wording::Wording;

/// Of a long message, the words at its two ends are looked up.
const MAX_MESSAGE_CHARS: usize = 2000;
/// For each of words and meaning, beyond the number asked for.
const SPARE_CANDIDATES: usize = 10;

/// The cosine that a lesson needs in a store of one. The best of many unrelated lessons comes
/// closer by chance, so the bar rises with the logarithm of their number.
const BAR: f32 = 0.19;
const BAR_RISE: f32 = 0.022;
/// What words in common add to a cosine, at most.
const WORD_BONUS: f32 = 0.25;
/// Without a cosine the overlap counts, raised by this to stand on the same scale.
const WORDS_ALONE: f32 = 0.1;
/// Once one lesson clears the bar, others may fall this far short of it…
const SLACK: f32 = 0.04;
/// …as long as they have this share of its score.
const SHARE_OF_BEST: f32 = 0.55;
/// A message this close to small talk gets nothing, unless a lesson is closer still.
const SMALL_TALK_BAR: f32 = 0.42;
/// A message that holds this share of a trigger's words names that trigger.
const TRIGGER_SHARE: f32 = 0.7;

pub struct Hit {
    pub path: EntityPath,
    pub entity: Entity,
    pub score: f32,
    /// One that does not may still show that two others say the same.
    pub applies: bool,
}

impl Hit {
    /// Why it was found for this message, in plain words.
    pub fn reason(&self, message: &str) -> String {
        let lesson = Wording::of(&cut::clip(&line(&self.entity), MAX_MESSAGE_CHARS));
        let mut shared = terms::content_words(&cut::head_and_tail(message, MAX_MESSAGE_CHARS));
        let mut seen = HashSet::new();
        shared.retain(|word| lesson.mentions(&terms::stem(word)) && seen.insert(terms::stem(word)));
        let grounds = match shared[..] {
            [] => "close in meaning".to_owned(),
            _ => format!("shared words: {}", shared.join(", ")),
        };
        format!("{grounds} (score {:.2})", self.score)
    }
}

pub struct Ranker<'a> {
    pub snapshot: &'a Snapshot,
    pub files: &'a Store,
    pub audience: &'a Audience,
    pub embedder: Option<&'a Embedder>,
    /// Ranked as if they did not exist.
    pub left_out: &'a [EntityPath],
}

/// A message, in the forms that lessons are compared with.
struct Message {
    words: Wording,
    meaning: Scores<DocId>,
    bar: f32,
}

impl Ranker<'_> {
    /// The closest lessons, best first; none if none applies.
    pub fn rank(&self, text: &str, wanted: usize) -> Result<Vec<Hit>> {
        let view = self.snapshot.view(|label| self.audience.is_given(label));
        let lessons = view.entries().filter(|entry| !self.is_left_out(entry.group)).count();
        if lessons == 0 {
            return Ok(Vec::new());
        }
        let ends = cut::head_and_tail(text, MAX_MESSAGE_CHARS);
        let mut message = Message {
            words: Wording::of(&ends),
            meaning: Scores::default(),
            bar: BAR + BAR_RISE * (lessons as f32).ln(),
        };
        let mut small_talk = None;
        if let Some(embedder) = self.embedder.filter(|embedder| embedder.can_read(text)) {
            let vector = embedder.embed(text)?;
            let view =
                self.snapshot.view(|label| label == SMALL_TALK || self.audience.is_given(label));
            let meaning = view.meaning(embedder, &vector)?;
            let examples = self.snapshot.group(SMALL_TALK);
            let decoy = examples.and_then(|it| self.snapshot.entries_of(it).next()).map(|it| it.id);
            small_talk = decoy.and_then(|decoy| meaning.get(decoy));
            message.meaning =
                meaning.filter_map(|id, cosine| (Some(id) != decoy).then_some(cosine));
        }

        let words = view.words(&Query::of(&ends))?.documents;
        let words = words.filter_map(|_, score| (score > 0.0).then_some(score));
        let count = wanted.saturating_add(SPARE_CANDIDATES + self.left_out.len());
        let best = words.top(count).into_iter().chain(message.meaning.top(count));
        let mut candidates: Vec<_> = best.map(|(id, _)| id).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|id| !self.is_left_out(self.snapshot.entry(*id).group));

        let mut hits: Vec<_> =
            candidates.into_iter().filter_map(|id| self.hit(id, &message)).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.path.cmp(&b.path)));
        let best = hits.first().map_or(0.0, |hit| hit.score);
        if best < message.bar || small_talk.is_some_and(|cosine| cosine > best.max(SMALL_TALK_BAR))
        {
            return Ok(Vec::new());
        }
        let floor = (message.bar - SLACK).max(best * SHARE_OF_BEST);
        hits.iter_mut().for_each(|hit| hit.applies = hit.score >= floor);
        Ok(hits)
    }

    fn is_left_out(&self, path: &str) -> bool {
        self.left_out.iter().any(|left_out| left_out.as_str() == path)
    }

    /// The file is read afresh, so that an index that lags recalls nothing edited or deleted.
    fn hit(&self, id: DocId, message: &Message) -> Option<Hit> {
        let path = EntityPath::from(self.snapshot.entry(id).group.to_owned());
        let entity = self.files.read(&path).inspect_err(|error| tracing::debug!("{error}")).ok()?;
        let score = message.score(&entity, message.meaning.get(id));
        let is_given = self.audience.is_given(&audience::label(&path, &entity));
        is_given.then_some(Hit { path, entity, score, applies: false })
    }
}

impl Message {
    fn score(&self, entity: &Entity, cosine: Option<f32>) -> f32 {
        let lesson = Wording::of(&cut::clip(&line(entity), MAX_MESSAGE_CHARS));
        let trigger = Wording::of(entity.trigger());
        let overlap = self.words.overlap(&lesson).max(self.words.overlap(&trigger));
        let score = match cosine {
            Some(cosine) => cosine + WORD_BONUS * overlap,
            None if overlap > 0.0 => overlap + WORDS_ALONE,
            None => 0.0,
        };
        // The model reads only the start of a long message, whose many words also thin the overlap.
        let names_trigger = trigger.len() > 1 && trigger.share_in(&self.words) >= TRIGGER_SHARE;
        if names_trigger { score.max(self.bar) } else { score }
    }
}
