//! Turns of phrase that tell what a message is for, whatever its subject.

use clew_conversation::speech;
use clew_text::phrases::Token;

const FILES: [&str; 1] = [include_str!("cues.txt")];
/// After "what is", more words than this are no bare term.
const LONGEST_TERM: usize = 2;

clew_text::cues! {
    pub(in crate::skills) enum Cue in FILES {
        Explain = "explain",
        Why = "why",
        Define = "define",
        Personal = "personal",
        You = "you",
        Tell = "tell",
        Not = "not",
        NotAfter = "not_after",
        Link = "link",
        Use = "use",
        Skill = "skill",
        And = "and",
        Turn = "turn",
        Broad = "broad",
    }
}

/// How a message is put.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::skills) struct Manner {
    pub requests: bool,
    pub commands: bool,
    pub seeks_explanation: bool,
    /// It speaks of the user's own things.
    pub is_personal: bool,
    pub is_about_you: bool,
}

impl Manner {
    pub fn of(tokens: &[Token]) -> Self {
        let mut manner = Self::default();
        for (at, token) in tokens.iter().enumerate() {
            let is_at = |cue: Cue, at| cue.at(tokens, at).is_some();
            manner.commands |= token.opens_clause && speech::Cue::Command.at(tokens, at).is_some();
            manner.is_personal |= is_at(Cue::Personal, at);
            manner.is_about_you |= is_at(Cue::You, at);
            manner.seeks_explanation |=
                token.opens_clause && is_at(Cue::Why, at) || is_at(Cue::Explain, at);
            let Some(next) = speech::Cue::Request.at(tokens, at).map(|length| at + length) else {
                continue;
            };
            if is_at(Cue::Why, next) || is_at(Cue::Explain, next) {
                // "Can you explain" is a question, however politely it asks.
                manner.seeks_explanation = true;
            } else if !is_at(Cue::Tell, next) {
                manner.requests |= speech::Cue::Request.at(tokens, next).is_none();
            }
        }
        // "What is Docker?" asks for a definition; "what is the weather?" and "what's on?" do not.
        let subject = Cue::Define.at(tokens, 0).and_then(|length| tokens.get(length..));
        manner.seeks_explanation |= subject
            .is_some_and(|words| words.len() <= LONGEST_TERM && !words.iter().any(|it| it.stop));
        manner
    }

    pub fn asks_for_work(self) -> bool {
        self.requests || self.commands
    }
}

/// What stands between a token and the one before it.
pub(super) fn gap<'a>(text: &'a str, tokens: &[Token], at: usize) -> &'a str {
    let start = at.checked_sub(1).map_or(0, |before| tokens[before].range.end);
    text.get(start..tokens.get(at).map_or(text.len(), |token| token.range.start)).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;
    use clew_text::phrases::tokens;

    #[test]
    fn a_polite_question_is_still_a_question() {
        for (text, requests) in [
            ("Could you please explain how PDFs store fonts?", false),
            ("Can you find out why the build fails?", true),
            ("请解释一下这个原理", false),
            ("Kannst du die PDFs zusammenführen?", true),
        ] {
            let Manner { requests: is_request, seeks_explanation, .. } = Manner::of(&tokens(text));
            assert_eq!((is_request, seeks_explanation), (requests, !requests), "{text}");
        }
    }
}
