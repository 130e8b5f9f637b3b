//! A routing decision, with the reasons for it.

use serde::{Deserialize, Serialize};

use super::scoring::{Reading, Signals};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Named by the user, or required by the matrix.
    Required,
    Recommended,
    Optional,
}

/// What speaks for a skill, the strongest kind first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The user named it.
    Named,
    Matrix,
    /// A word of its name.
    Name,
    Tag,
    Description,
    Meaning,
    Body,
    /// Another form or a part of a word.
    Stem,
    Learned,
    /// The running task, the last reply or tool results, rather than the message.
    Context,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub name: String,
    pub level: Level,
    /// From 0.01 to 0.99.
    pub confidence: f64,
    pub evidence: Vec<Evidence>,
}

/// What became of a skill that was considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Chosen,
    /// The message rules it out.
    Negated,
    /// Disabled, or not for this system or agent.
    Withheld,
    /// The message does not seem to want any skill.
    NotWanted,
    /// Only stems or parts of words match.
    SupportOnly,
    /// Others fit much better.
    Outranked,
    OverBudget,
    AlreadyLoaded,
    AlreadySuggested,
}

/// Why no skill was named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Silence {
    NoSkills,
    /// The skills were still being read.
    NotReady,
    SmallTalk,
    /// A question about a subject, not a request to do something.
    Question,
    NoMatch,
    /// The model has the fitting skills or their names already.
    Repeated,
}

#[derive(Clone, Debug, Serialize)]
pub struct Considered {
    pub name: String,
    pub verdict: Verdict,
    /// The verdict in words.
    pub reason: String,
    /// Compares skills for one message. It has no upper bound.
    pub score: f64,
    pub confidence: f64,
    pub evidence: Vec<Evidence>,
    /// The message's words in its name, tags and description.
    pub words: Vec<String>,
    pub signals: Signals,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    pub reading: Reading,
    /// The probability that a skill is wanted at all.
    pub wanted: f64,
    pub threshold: f64,
    /// The skills on offer. Those that are not under `considered` matched less.
    pub catalog_size: usize,
    /// The topics of the matrix that the message is about.
    pub topics: Vec<String>,
    pub considered: Vec<Considered>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Route {
    pub skills: Vec<Suggestion>,
    /// Required skills for which there was no room.
    pub overflow: Vec<String>,
    pub silence: Option<Silence>,
    #[serde(skip)]
    pub explanation: Explanation,
}

impl Route {
    /// Why it names this skill, in plain words.
    pub(super) fn reason(&self, skill: &Suggestion) -> String {
        let considered = self.explanation.considered.iter().find(|it| it.name == skill.name);
        let words = considered.map_or(String::new(), |it| it.words.join(", "));
        let reason = considered.map(|it| &*it.reason);
        let example = reason.filter(|it| *it != Verdict::Chosen.describe()).unwrap_or_default();
        let grounds = match skill.evidence.first() {
            Some(Evidence::Named) => "the message names it".to_owned(),
            Some(Evidence::Matrix) => "the routing matrix lists it for this topic".to_owned(),
            Some(Evidence::Context) => "fits the running task".to_owned(),
            _ if !example.is_empty() => example.to_owned(),
            _ if words.is_empty() => "close in meaning".to_owned(),
            _ => format!("shared words: {words}"),
        };
        format!("{grounds} (confidence {:.2})", skill.confidence)
    }
}

impl Verdict {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Chosen => "chosen",
            Self::Negated => "the message rules it out",
            Self::Withheld => "not on offer",
            Self::NotWanted => "too little says that it is wanted",
            Self::SupportOnly => "it shares no whole word with the message",
            Self::Outranked => "others fit much better",
            Self::OverBudget => "skills.max_suggestions is reached",
            Self::AlreadyLoaded => "already loaded",
            Self::AlreadySuggested => "already suggested for this topic",
        }
    }
}

impl Silence {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NoSkills => "no skills are on offer",
            Self::NotReady => "the skills were still being read",
            Self::SmallTalk => "this reads as small talk",
            Self::Question => "this reads as a question about a subject, not as a request",
            Self::NoMatch => "none fits well enough",
            Self::Repeated => "the model knows of the fitting skills already",
        }
    }
}

/// To two decimals, as it is shown.
pub(super) fn rounded(number: impl Into<f64>) -> f64 {
    (number.into() * 100.0).round() / 100.0
}
