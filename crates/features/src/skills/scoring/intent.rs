//! Whether a message sounds like small talk, a general question, a task or a routine chore.
//!
//! It is compared with examples rather than passed through fitted weights, so that any embedding
//! model can do it.

use anyhow::Result;
use clew_conversation::speech::SMALL_TALK;
use clew_retrieval::{Embedder, Snapshot};
use clew_text::phrases::section;

use crate::skills::catalog::label;

/// The sections of `intents.txt`, which follow small talk.
const INTENTS: [&str; 3] = ["question", "task", "chore"];
/// Low, so that the few closest examples decide.
const TEMPERATURE: f32 = 0.1;

/// Each with the number of its intent. Their order gives their keys in the index.
pub(in crate::skills) fn intents() -> impl Iterator<Item = (usize, &'static str)> {
    let of =
        |(intent, name)| section(include_str!("intents.txt"), name).map(move |text| (intent, text));
    SMALL_TALK.lines().map(|text| (0, text)).chain((1..).zip(INTENTS).flat_map(of))
}

/// Similarities, on a scale where unrelated text has 0.
pub(super) struct Intent {
    pub chat: f32,
    pub question: f32,
    pub task: f32,
    pub chore: f32,
    /// The cosine of unrelated text, which differs widely between models.
    floor: f32,
}

impl Intent {
    /// `None` until every example has its vector.
    pub fn of(snapshot: &Snapshot, embedder: &Embedder, vector: &[f32]) -> Result<Option<Self>> {
        let cosines = snapshot.view(|it| it == label::INTENT).meaning(embedder, vector)?;
        let intents: Vec<_> = self::intents().map(|(intent, _)| intent).collect();
        let labelled =
            |(id, cosine)| Some((*intents.get(snapshot.entry(id).key as usize)?, cosine));
        let mut found: Vec<(usize, f32)> = cosines.iter().filter_map(labelled).collect();
        if found.len() < intents.len() {
            return Ok(None);
        }
        found.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        let floor = found[found.len() / 4].1;
        let [chat, question, task, chore] = [0, 1, 2, 3].map(|wanted| {
            let own = found.iter().filter(|(intent, _)| *intent == wanted);
            let sum: f32 =
                own.clone().map(|(_, it)| (rescale(*it, floor) / TEMPERATURE).exp()).sum();
            (sum / own.count() as f32).ln() * TEMPERATURE
        });
        Ok(Some(Self { chat, question, task, chore, floor }))
    }

    pub fn similarity(&self, cosine: f32) -> f32 {
        rescale(cosine, self.floor)
    }
}

fn rescale(cosine: f32, floor: f32) -> f32 {
    (cosine - floor) / (1.0 - floor).max(0.01)
}
