//! Turns of phrase that tell what a message is for, whatever its subject.

use std::sync::LazyLock;

use clew_conversation::speech;
use clew_text::phrases::{Phrases, Token, section};

/// Each is a section of `cues.txt`.
#[derive(Clone, Copy)]
pub(in crate::skills) enum Cue {
    Explain,
    Why,
    Define,
    Personal,
    You,
    Tell,
    Not,
    NotAfter,
    Link,
    Use,
    Skill,
    And,
    Broad,
}

const LONGEST_TERM: usize = 2;

/// In the order of [`Cue`].
const SECTIONS: &str =
    "explain why define personal you tell not not_after link use skill and broad";

static LISTS: LazyLock<Vec<Phrases<()>>> = LazyLock::new(|| {
    let read = |name| {
        let mut phrases = Phrases::default();
        section(include_str!("cues.txt"), name).for_each(|line| phrases.add_list(line, ()));
        phrases
    };
    SECTIONS.split(' ').map(read).collect()
});

impl Cue {
    /// The number of tokens that the cue takes, if one stands at `at`.
    pub fn at(self, tokens: &[Token], at: usize) -> Option<usize> {
        LISTS[self as usize].opening(tokens.get(at..)?).map(|(length, ())| length)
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
        for at in 0..tokens.len() {
            let opens = |cue: Cue| tokens[at].opens_clause && cue.at(tokens, at).is_some();
            manner.commands |=
                tokens[at].opens_clause && speech::Cue::Command.at(tokens, at).is_some();
            manner.is_personal |= Cue::Personal.at(tokens, at).is_some();
            manner.is_about_you |= Cue::You.at(tokens, at).is_some();
            manner.seeks_explanation |= opens(Cue::Why) || Cue::Explain.at(tokens, at).is_some();
            // "Can you explain" is a question, however politely it asks.
            match speech::Cue::Request.at(tokens, at).map(|length| at + length) {
                Some(next)
                    if [Cue::Why, Cue::Explain]
                        .iter()
                        .any(|cue| cue.at(tokens, next).is_some()) =>
                {
                    manner.seeks_explanation = true;
                }
                Some(next) if Cue::Tell.at(tokens, next).is_some() => {}
                Some(next) => manner.requests |= speech::Cue::Request.at(tokens, next).is_none(),
                None => {}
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
    fn every_cue_has_its_list() {
        assert_eq!(LISTS.len(), Cue::Broad as usize + 1);
        for name in SECTIONS.split(' ') {
            assert!(section(include_str!("cues.txt"), name).next().is_some(), "{name}");
        }
    }

    #[test]
    fn a_polite_question_is_still_a_question() {
        for (text, requests) in [
            ("Could you please explain how PDFs store fonts?", false),
            ("Can you find out why the build fails?", true),
            ("请解释一下这个原理", false),
            ("Kannst du die PDFs zusammenführen?", true),
        ] {
            let manner = Manner::of(&tokens(text));
            assert_eq!(
                (manner.requests, manner.seeks_explanation),
                (requests, !requests),
                "{text}"
            );
        }
    }
}
