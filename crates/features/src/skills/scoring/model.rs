//! Two small linear models: one ranks skills, and one says whether any is wanted. What they find
//! goes into each skill's confidence: see `aptness`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// How a message is compared with the skills. Each way has its own weights.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// By words and by meaning.
    Meaning,
    /// By words alone.
    #[default]
    Words,
    /// By the names in a message in another language, and the English of its common words.
    Glossed,
}

/// Something measured about a message, or about a message and a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// BM25 over the whole skill, for the length of the message.
    Words,
    /// The logarithm of BM25 over name, tags and description.
    HeadWords,
    /// The share of the name's words that the message holds.
    Name,
    /// The similarity to name, description and tags.
    Summary,
    /// The similarity to the closest of the summary, the body's opening, its listed uses and
    /// its example requests.
    Closest,
    /// What the ranking made of the signals above.
    Score,
    /// "Please", "can you", "I need".
    Requests,
    /// `Summary` if the message requests, so that politeness adds to a match but cannot make one.
    RequestedSummary,
    /// The same for `Words`.
    RequestedWords,
    /// `Name` if a clause opens with a verb of action: "make a meme".
    CommandedName,
    /// "Why", "explain", "the difference between".
    SeeksExplanation,
    /// "Are you", "your".
    AboutYou,
    /// How much more it sounds like a general question than like a task, unless it gives an order.
    QuestionLean,
    /// How much more it sounds like small talk than like a task.
    ChatLean,
    /// How much more it sounds like small talk than like anything else, likewise.
    ChatOnly,
    /// How much it sounds like the work that an agent does without any skill.
    Chore,
}

pub type Signals = BTreeMap<Signal, f32>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    pub rank: Signals,
    /// Logistic regression on the signals of the best skill.
    pub gate: Signals,
    pub bias: f32,
}

/// A model for each reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weights(pub BTreeMap<Reading, Model>);

impl Model {
    pub fn score(&self, signals: &Signals) -> f32 {
        weigh(&self.rank, signals)
    }

    /// The probability that a skill is wanted, had the best one scored `score`.
    pub fn wanted(&self, best: &Signals, score: f32) -> f32 {
        let by_score = self.gate.get(&Signal::Score).map_or(0.0, |weight| weight * score);
        1.0 / (1.0 + (-(self.bias + by_score + weigh(&self.gate, best))).exp())
    }
}

/// The weights that `cargo xtask bench skills` fitted.
impl Default for Weights {
    fn default() -> Self {
        static FITTED: LazyLock<Weights> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json"))
                .expect("the bundled weights are valid")
        });
        FITTED.clone()
    }
}

fn weigh(weights: &Signals, signals: &Signals) -> f32 {
    signals.iter().filter_map(|(signal, value)| Some(weights.get(signal)? * value)).sum()
}
