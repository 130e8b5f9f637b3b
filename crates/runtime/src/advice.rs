//! What an adviser proposes for a turn, and how that becomes text for the model.

use clew_conversation::Frame;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Advice, TurnContext};

/// A heading and the items below it, the best first. Users' text in them must be inert.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proposal {
    pub frame: Frame,
    pub heading: String,
    pub items: Vec<Item>,
    pub is_numbered: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// Comes back in the [`Receipt`].
    pub key: String,
    pub text: String,
    /// What `clew replay` reports of it.
    pub addition: Option<Addition>,
}

/// One thing that advice names, with the reason in plain words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Addition {
    Skill { name: String, reason: String, confidence: f64 },
    Guideline { id: String, reason: String },
    Chat { session_id: String, turn: usize, reason: String, pointer: String },
}

/// What [`Feature::delivered`](crate::Feature::delivered) gets, as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The keys of the items that were given.
    pub items: Vec<String>,
    pub chars: usize,
    /// They were given at a tool call.
    #[serde(default)]
    pub held: bool,
}

impl Addition {
    /// What it is, its name, and the reason.
    pub fn parts(&self) -> [&str; 3] {
        match self {
            Self::Skill { name, reason, .. } => ["skill", name, reason],
            Self::Guideline { id, reason } => ["guideline", id, reason],
            Self::Chat { session_id, reason, .. } => ["chat", session_id, reason],
        }
    }
}

impl Item {
    pub fn new(key: impl Into<String>, text: String, addition: Option<Addition>) -> Self {
        Self { key: key.into(), text, addition }
    }
}

impl Proposal {
    pub fn new(frame: Frame, heading: impl Into<String>, items: Vec<Item>) -> Self {
        Self { frame, heading: heading.into(), items, is_numbered: false }
    }

    pub fn numbered(self) -> Self {
        Self { is_numbered: true, ..self }
    }

    /// Frames the items that the model does not see already and that fit in `budget` characters.
    /// `None` if that leaves none of them. Only an item of one line is known again: whoever proposes
    /// a longer one, or a heading alone, must see to it that it is given once.
    pub fn fit(self, turn: &TurnContext, budget: usize) -> Option<(Advice, Vec<Addition>)> {
        let mut body = self.heading;
        let mut room = budget.checked_sub(self.frame.overhead() + body.chars().count())?;
        let (mut keys, mut additions, is_heading_alone) = (vec![], vec![], self.items.is_empty());
        for Item { key, text, addition } in self.items {
            let is_same = |line: &str| without_number(line).unwrap_or(line) == text;
            let separator = if body.is_empty() { "" } else { "\n" };
            let entry = match self.is_numbered {
                true => format!("{separator}{}. {text}", keys.len() + 1),
                false => format!("{separator}{text}"),
            };
            if let Some(left) = room.checked_sub(entry.chars().count())
                && !turn.in_view(self.frame).any(is_same)
            {
                (body, room) = (body + &entry, left);
                keys.push(key);
                additions.extend(addition);
            }
        }
        (is_heading_alone || !keys.is_empty()).then(|| {
            let text = self.frame.wrap(&body);
            let receipt = json!(Receipt { items: keys, chars: text.chars().count(), held: false });
            (Advice { text, receipt }, additions)
        })
    }
}

/// The item on a line of a numbered list.
pub fn without_number(line: &str) -> Option<&str> {
    let (number, item) = line.trim_start().split_once(". ")?;
    number.parse::<usize>().is_ok().then_some(item)
}
