//! Which lessons apply to a message.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use clew_conversation::facts::Activity;
use clew_conversation::speech;
use clew_hermes_files::predecessors::evolve::{Entity, EntityPath, Store};
use clew_retrieval::{DocId, Embedder, Query, Scores, Snapshot, similarity};
use clew_text::{cut, terms};

use super::index::{ROUTINE_WORK, SMALL_TALK, line};
use super::lessons::Lesson;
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
/// Habits can wait for a message that is further from it.
const HABITS_WAIT: f32 = 0.35;
/// A message that holds this share of a trigger's words names that trigger.
const TRIGGER_SHARE: f32 = 0.7;
/// Lessons on software are all close to every request for software, so their bar rises faster…
const SOFTWARE_RISE: f32 = 0.085;
/// …up to this, and those beside the best must be nearly as good.
const MAX_BAR: f32 = 0.55;
const SOFTWARE_SHARE_OF_BEST: f32 = 0.8;
/// Between these cosines to routine work, a lesson comes to count as one on software.
const SOFTWARE: [f32; 2] = [0.2, 0.3];
/// One such lesson alone is no crowd. It takes so many others among the closest.
const SOFTWARE_CROWD: f32 = 3.0;
/// The bar sinks by this for each time that the user had to say a lesson again.
const PER_REPEAT: f32 = 0.03;
const MAX_REPEATS: u32 = 3;
/// The score of a lesson on an action that the message asks for.
const ORDERED: f32 = 0.5;

pub struct Hit {
    pub path: EntityPath,
    pub entity: Entity,
    pub score: f32,
    /// One that does not may still show that two others say the same.
    pub applies: bool,
    grounds: Grounds,
}

#[derive(Clone, Copy)]
pub enum Grounds {
    Likeness,
    Ordered(Activity),
    Habit,
}

pub struct Ranking {
    /// The closest lessons, best first; none if none applies.
    pub hits: Vec<Hit>,
    pub is_small_talk: bool,
}

impl Hit {
    pub fn of(lesson: &Lesson, grounds: Grounds) -> Self {
        let score = if matches!(grounds, Grounds::Habit) { 0.0 } else { ORDERED };
        Self {
            path: lesson.path.clone(),
            entity: lesson.entity.clone(),
            score,
            applies: true,
            grounds,
        }
    }

    /// Why it was found for this message, in plain words.
    pub fn reason(&self, message: &str) -> String {
        match self.grounds {
            Grounds::Habit => return "a habit".to_owned(),
            Grounds::Ordered(activity) => {
                return format!("the message asks for {}", activity.name());
            }
            Grounds::Likeness => {}
        }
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
    /// The paths of those that are ranked as if they did not exist.
    pub left_out: &'a HashSet<&'a str>,
    /// Added to the bar.
    pub margin: f32,
    /// How often the user has said a lesson again. `None` for one that has gone quiet.
    pub repeats: &'a dyn Fn(&EntityPath) -> Option<u32>,
}

/// A message, in the forms that lessons are compared with.
struct Message {
    words: Wording,
    meaning: Scores<DocId>,
    /// The logarithm of the number of lessons.
    crowd: f32,
    /// The vectors of routine work, if the message has one too.
    routine: Vec<Arc<[f32]>>,
}

struct Candidate {
    hit: Hit,
    /// The score that it needs on its own.
    bar: f32,
    /// From 0 to 1, how surely it is one of several lessons on software.
    software: f32,
}

impl Ranker<'_> {
    pub fn rank(&self, text: &str, wanted: usize) -> Result<Ranking> {
        let mut view = self.snapshot.view(|label| self.audience.is_given(label));
        if !self.left_out.is_empty() {
            view.retain(|entry| !self.left_out.contains(entry.group));
        }
        let ends = cut::head_and_tail(text, MAX_MESSAGE_CHARS);
        let lessons = view.entries().count().max(1);
        let mut message = Message {
            words: Wording::of(&ends),
            meaning: Scores::default(),
            crowd: (lessons as f32).ln(),
            routine: Vec::new(),
        };
        let mut small_talk = 0.0;
        if let Some(embedder) = self.embedder.filter(|embedder| embedder.can_read(text)) {
            let vector = embedder.embed(&speech::gist(text))?;
            message.meaning = view.meaning(embedder, &vector)?;
            small_talk =
                self.snapshot.view(|it| it == SMALL_TALK).meaning(embedder, &vector)?.highest(0.0);
            for sample in ROUTINE_WORK.lines() {
                message.routine.extend(self.snapshot.vector(embedder, sample)?);
            }
        }

        let words = view.words(&Query::of(&ends))?.documents;
        let words = words.filter_map(|_, score| (score > 0.0).then_some(score));
        let count = wanted.saturating_add(SPARE_CANDIDATES);
        let best = words.top(count).into_iter().chain(message.meaning.top(count));
        let mut candidates: Vec<_> = best.map(|(id, _)| id).collect();
        candidates.sort_unstable();
        candidates.dedup();

        let read: Vec<_> = candidates.into_iter().filter_map(|id| self.read(id)).collect();
        let software = read.iter().map(|(.., entity)| self.software(entity, &message));
        let software = software.collect::<Result<Vec<_>>>()?;
        let all_software: f32 = software.iter().sum();
        let scored = read.into_iter().zip(software).filter_map(|(lesson, own)| {
            let company = ((all_software - own) / SOFTWARE_CROWD).min(1.0);
            self.candidate(lesson, own * company, &message)
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|Candidate { hit: a, .. }, Candidate { hit: b, .. }| {
            b.score.total_cmp(&a.score).then_with(|| a.path.cmp(&b.path))
        });
        let best = scored.iter().find(|it| it.hit.score >= it.bar).map(|it| it.hit.score);
        let is_small_talk = small_talk > HABITS_WAIT;
        let Some(best) = best.filter(|best| small_talk <= best.max(SMALL_TALK_BAR)) else {
            return Ok(Ranking { hits: Vec::new(), is_small_talk });
        };
        let hits = scored.into_iter().map(|Candidate { hit, bar, software }| {
            let share = SHARE_OF_BEST + software * (SOFTWARE_SHARE_OF_BEST - SHARE_OF_BEST);
            Hit { applies: hit.score >= (bar - SLACK * (1.0 - software)).max(best * share), ..hit }
        });
        Ok(Ranking { hits: hits.collect(), is_small_talk })
    }

    /// The file is read afresh, so that an index that lags recalls nothing edited or deleted.
    fn read(&self, id: DocId) -> Option<(DocId, EntityPath, Entity)> {
        let path = EntityPath::from(self.snapshot.entry(id).group.to_owned());
        let entity = self.files.read(&path).inspect_err(|error| tracing::debug!("{error}")).ok()?;
        self.audience.is_given(&audience::label(&path, &entity)).then_some((id, path, entity))
    }

    fn candidate(
        &self,
        (id, path, entity): (DocId, EntityPath, Entity),
        software: f32,
        message: &Message,
    ) -> Option<Candidate> {
        let rise = (BAR_RISE + software * SOFTWARE_RISE) * message.crowd;
        let mut bar = (BAR + rise).min(MAX_BAR) + self.margin;
        let score = message.score(&entity, message.meaning.get(id), bar);
        if score >= bar - SLACK - PER_REPEAT * MAX_REPEATS as f32 {
            bar -= PER_REPEAT * (self.repeats)(&path)?.min(MAX_REPEATS) as f32;
        }
        let hit = Hit { path, entity, score, applies: false, grounds: Grounds::Likeness };
        Some(Candidate { hit, bar, software })
    }

    fn software(&self, entity: &Entity, Message { routine, .. }: &Message) -> Result<f32> {
        let Some(embedder) = self.embedder.filter(|_| !routine.is_empty()) else { return Ok(0.0) };
        let Some(vector) = self.snapshot.vector(embedder, &line(entity))? else { return Ok(0.0) };
        let closest = routine.iter().map(|sample| similarity(sample, &vector)).fold(0.0, f32::max);
        let [from, to] = SOFTWARE;
        Ok(((closest - from) / (to - from)).clamp(0.0, 1.0))
    }
}

impl Message {
    fn score(&self, entity: &Entity, cosine: Option<f32>, bar: f32) -> f32 {
        let lesson = Wording::of(&cut::clip(&line(entity), MAX_MESSAGE_CHARS));
        let triggers: Vec<_> = entity.trigger().split([';', ',']).map(Wording::of).collect();
        let overlaps = triggers.iter().chain([&lesson]).map(|it| self.words.overlap(it));
        let overlap = overlaps.fold(0.0, f32::max);
        let score = match cosine {
            Some(cosine) => cosine + WORD_BONUS * overlap,
            None if overlap > 0.0 => overlap + WORDS_ALONE,
            None => 0.0,
        };
        // The model reads only the ends of a long message, whose many words also thin the overlap.
        let is_named = |it: &Wording| it.len() > 1 && it.share_in(&self.words) >= TRIGGER_SHARE;
        if triggers.iter().any(is_named) { score.max(bar) } else { score }
    }
}
