//! What `clew replay` adds at each turn, under the turn numbers of the labels.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use super::chat::Chat;
use super::figure::Figure;
use super::report::{Report, Split};
use crate::engine::Clew;
use crate::table::note;

/// Every turn of a set's chats, in order.
pub struct Replays<'a> {
    pub set: &'static str,
    pub turns: Vec<Turn<'a>>,
}

/// A user's message. Where Clew sees no turn in it, nothing is added.
#[derive(Default)]
pub struct Turn<'a> {
    pub chat: &'a str,
    pub language: Option<&'a str>,
    pub number: usize,
    pub request: &'a str,
    pub chars: usize,
    pub skills: Vec<Advice>,
    /// Those given at a tool call included.
    pub guidelines: Vec<Advice>,
    /// To earlier chats.
    pub pointers: Vec<String>,
}

#[derive(Default, Deserialize)]
pub struct Advice {
    #[serde(alias = "id")]
    pub name: String,
    pub reason: String,
    /// Only a skill has one.
    #[serde(default)]
    pub confidence: f64,
}

#[derive(Deserialize)]
struct Answer {
    turns: Vec<Added>,
}

#[derive(Deserialize)]
struct Added {
    at: Timestamp,
    chars: usize,
    skills: Vec<Advice>,
    guidelines: Vec<Advice>,
    calls: Vec<Call>,
    #[serde(default)]
    chats: Vec<Pointer>,
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

#[derive(Deserialize)]
struct Call {
    guidelines: Vec<Advice>,
}

impl<'a> Replays<'a> {
    pub fn of(set: &'static str, chats: &'a [Chat], clew: &Clew) -> Result<Self> {
        note(format!("Replaying {set}"));
        let (mut turns, mut seen) = (Vec::new(), 0);
        for chat in chats {
            let answer: Answer = clew.json(&["replay", &chat.id])?;
            seen += answer.turns.len();
            turns.extend(answer.numbered(chat)?);
        }
        note(format!("Clew sees {seen} turns in the {} messages from users", turns.len()));
        Ok(Self { set, turns })
    }

    /// The turn that a label names.
    pub fn turn(&self, chat: &str, number: usize) -> Result<&Turn<'a>> {
        let turn = self.in_chat(chat).find(|turn| turn.number == number);
        turn.with_context(|| format!("a label names turn {number} of {chat}, which the data lacks"))
    }

    pub fn in_chat(&self, chat: &str) -> impl Iterator<Item = &Turn<'a>> {
        self.turns.iter().filter(move |turn| turn.chat == chat)
    }
}

impl Answer {
    fn numbered(self, chat: &Chat) -> Result<Vec<Turn<'_>>> {
        let (id, language) = (&*chat.id, chat.language.as_deref());
        let requests = chat.requests().map(|row| &*row.content);
        let silent =
            |(request, number)| Turn { chat: id, language, number, request, ..Turn::default() };
        let mut turns: Vec<_> = requests.zip(1..).map(silent).collect();
        for Added { at, chars, skills, mut guidelines, calls, chats } in self.turns {
            guidelines.extend(calls.into_iter().flat_map(|call| call.guidelines));
            let turn = &mut turns[chat.turn_at(at)? - 1];
            (turn.chars, turn.skills, turn.guidelines) = (chars, skills, guidelines);
            turn.pointers = chats.into_iter().map(|chat| chat.pointer).collect();
        }
        Ok(turns)
    }
}

impl Advice {
    pub fn described(&self) -> String {
        format!("{} ({})", self.name, self.reason)
    }
}

pub fn cost(sets: &[&Replays]) -> Report {
    let mut figures = Vec::new();
    for Replays { set, turns } in sets {
        let each = turns.iter().map(|turn| (turn.chat, turn.chars));
        let chats = turns.chunk_by(|a, b| a.chat == b.chat);
        let sums = chats.map(|chat| (chat[0].chat, chat.iter().map(|turn| turn.chars).sum()));
        figures.push(Figure::mean(&format!("{set}, in a turn"), each));
        figures.push(Figure::mean(&format!("{set}, in a chat"), sums));
    }
    let title = "Characters that all features add, by replay".into();
    Report { title, split: Split::Parts, figures, misses: Vec::new() }
}

#[cfg(test)]
impl<'a> Replays<'a> {
    /// Chats whose turns each get these names, both as skills and as guidelines.
    pub fn giving(chats: &[(&'a str, &[&[&str]])]) -> Self {
        let mut turns = Vec::new();
        for &(chat, given) in chats {
            for (names, number) in given.iter().zip(1..) {
                let advice = |name: &&str| Advice { name: name.to_string(), ..Advice::default() };
                let [skills, guidelines] = [(); 2].map(|()| names.iter().map(advice).collect());
                turns.push(Turn { chat, number, skills, guidelines, ..Turn::default() });
            }
        }
        Self { set: "made-up", turns }
    }
}

#[cfg(test)]
mod tests {

    use serde_json::json;

    use super::*;

    #[test]
    fn advice_goes_to_the_labelled_turn_and_includes_that_at_calls() {
        let chat = Chat::of_turns(2);
        let answer = json!({"turns": [{
            "turn": 1, "at": "1970-01-01T00:00:02Z", "chars": 90,
            "skills": [{"name": "release", "reason": "named"}],
            "guidelines": [{"id": "test-first", "reason": "words"}],
            "calls": [{"guidelines": [{"id": "lint-first", "reason": "command"}]}],
        }]});
        let turns = Answer::deserialize(answer).unwrap().numbered(&chat).unwrap();
        let names = |turn: &Turn| {
            turn.skills.iter().chain(&turn.guidelines).map(|it| it.name.clone()).collect::<Vec<_>>()
        };
        assert!(names(&turns[0]).is_empty());
        assert_eq!(turns[1].number, 2);
        assert_eq!(names(&turns[1]), ["release", "test-first", "lint-first"]);

        let cost = cost(&[&Replays { set: "set", turns }]);
        assert_eq!(cost.totals(), ["set, in a turn: 45 (2)", "set, in a chat: 90 (1)"]);
    }
}
