//! Cuts a chat's unread turns into stretches that one model call can read.

use clew_conversation::speech::sentences;
use clew_conversation::topics::has_subject;
use clew_conversation::{Conversation, Turn};

use super::{recovery, speech, transcript};
use crate::guidelines::wording::Wording;

/// About 3,000 tokens, which a small local model can still take in.
pub const MAX_CHARS: usize = 12_000;

/// How likely a stretch is to teach something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LearningPriority {
    /// Greetings and questions: nothing that a lesson could cite.
    Empty,
    Plain,
    /// A failure and its fix.
    Fix,
    /// A correction or a rule.
    Instruction,
}

pub struct Stretch<'a> {
    pub chat: &'a Conversation,
    pub turns: Vec<&'a Turn>,
    pub priority: LearningPriority,
    pub chars: usize,
    /// The chat may still add to it.
    pub open: bool,
}

/// Turns up to number `closed` never share a stretch with later ones.
pub fn stretches<'a>(
    chat: &'a Conversation,
    unread: &[&'a Turn],
    closed: usize,
) -> Vec<Stretch<'a>> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for &turn in unread {
        let (chars, open) = (transcript::size(chat, turn), turn.number > closed);
        match stretches.last_mut() {
            Some(last) if last.open == open && last.chars + chars <= MAX_CHARS => {
                last.turns.push(turn);
                last.chars += chars;
            }
            last => {
                if let Some(full) = last {
                    full.open = false;
                }
                let priority = LearningPriority::Empty;
                stretches.push(Stretch { chat, turns: vec![turn], priority, chars, open });
            }
        }
    }
    for stretch in &mut stretches {
        stretch.priority = priority(&stretch.turns);
    }
    stretches
}

fn priority(turns: &[&Turn]) -> LearningPriority {
    let said: Vec<_> = turns.iter().map(|turn| speech::own_words(turn)).collect();
    if said.iter().any(|words| speech::instructs(words)) {
        LearningPriority::Instruction
    } else if recovery::recoveries(turns.iter().copied()).iter().any(|it| it.teaches()) {
        LearningPriority::Fix
    } else if said.iter().any(|words| has_statement(words)) {
        LearningPriority::Plain
    } else {
        LearningPriority::Empty
    }
}

/// Whether the user told the agent anything, apart from greeting it and asking short questions.
fn has_statement(words: &str) -> bool {
    /// A longer question has room for a preference: "could you use metric units in these recipes?"
    const MAX_QUESTION_WORDS: usize = 3;
    sentences(words).any(|sentence| match sentence.is_question {
        true => Wording::of(sentence.text).len() > MAX_QUESTION_WORDS,
        false => has_subject(sentence.text),
    })
}
