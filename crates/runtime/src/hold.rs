//! A tool call on its way to the tool, and how a feature stops it.

use clew_conversation::{Outcome, ToolCall};
use serde::Serialize;

use crate::Advice;
use crate::TurnContext;
use crate::advice::{Addition, Item, Receipt};

/// Built for each call, live or replayed.
#[non_exhaustive]
pub struct CallContext<'a> {
    /// What is in view includes this turn's advice, and the holds that the model has read.
    pub turn: &'a TurnContext<'a>,
    /// A live call's arguments are not masked.
    pub call: &'a ToolCall,
    /// A script made the call, so the model would not read a reminder.
    pub is_scripted: bool,
    /// This turn's earlier calls, unless the turn's past has them.
    running: &'a [ToolCall],
}

/// Keeps a call from running.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hold {
    pub kind: HoldKind,
    /// Tells this hold's cause from others, for a user who allows it for good.
    pub key: String,
    /// For the model in place of the call's result, or for the user who is asked.
    pub advice: Advice,
    /// What `clew replay` reports of it.
    pub additions: Vec<Addition>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HoldKind {
    /// The model reads the message, and may repeat the call.
    #[default]
    Remind,
    /// The user decides.
    Ask,
    /// A repeat is stopped too.
    Block,
}

impl<'a> CallContext<'a> {
    pub fn new(turn: &'a TurnContext<'a>, call: &'a ToolCall, running: &'a [ToolCall]) -> Self {
        Self { turn, call, is_scripted: false, running }
    }

    /// The chat's calls that have run, the latest first. A live call reads the history for this.
    pub fn earlier(&self) -> impl Iterator<Item = &ToolCall> {
        let past = self.turn.past().turns().iter().flat_map(|turn| &turn.calls);
        past.chain(self.running).rev().filter(|call| call.outcome != Outcome::Unanswered)
    }
}

impl Hold {
    /// `items` are what the message names.
    pub fn new(kind: HoldKind, text: String, items: Vec<Item>) -> Self {
        let (keys, additions): (Vec<_>, Vec<_>) =
            items.into_iter().map(|item| (item.key, item.addition)).unzip();
        let key = keys.join(",");
        let receipt =
            serde_json::json!(Receipt { items: keys, chars: text.chars().count(), held: true });
        let additions = additions.into_iter().flatten().collect();
        Self { kind, key, advice: Advice { text, receipt }, additions }
    }
}
