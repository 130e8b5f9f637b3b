//! The words that a message rules out: "no plan", "ohne plan", "不要计划".

use std::ops::Range;

use clew_conversation::speech;
use clew_text::phrases::{Token, is_boundary};

use super::cues::{Cue, gap};

/// Most words of Chinese, Japanese and Korean take two characters.
const CHARACTERS_PER_WORD: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Negation {
    #[default]
    None,
    /// The clause goes on, so the word may only qualify another: "no GitHub token".
    Open,
    /// The word itself is refused: "no plan, just do it".
    Closed,
}

/// One entry for each token.
pub(super) fn find(text: &str, tokens: &[Token], foreign: bool) -> Vec<Negation> {
    let mut marks = vec![Negation::None; tokens.len()];
    let is_glued = |at: usize| at < tokens.len() && matches!(gap(text, tokens, at), "-" | "_");
    let word_from = |start: usize| {
        let characters = tokens[start..].iter().take_while(|token| token.is_character);
        let end = start + characters.take(CHARACTERS_PER_WORD).count().max(1);
        start..(end..).find(|&at| !is_glued(at)).unwrap_or(end)
    };
    let mut mark = |word: Range<usize>, negation: Negation| {
        marks[word].iter_mut().for_each(|mark| *mark = negation.max(*mark));
    };
    for at in 0..tokens.len() {
        if at > 0 && Cue::NotAfter.at(tokens, at).is_some() && !is_boundary(tokens, at) {
            let width = if tokens[at - 1].is_character { CHARACTERS_PER_WORD } else { 1 };
            let start = (0..=at.saturating_sub(width)).rfind(|&start| !is_glued(start));
            mark(start.unwrap_or(0)..at, Negation::Closed);
        }
        let Some(length) = Cue::Not.at(tokens, at) else { continue };
        // In Portuguese, "no" is "in the". And "no-code" is a word.
        let is_preposition = foreign && length == 1 && tokens[at].text == "no";
        if is_preposition || is_glued(at) || is_glued(at + length) {
            continue;
        }
        let mut next = Some(at + length);
        while let Some(start) = next.and_then(|next| object(text, tokens, next)) {
            let word = word_from(start);
            next = Cue::And.at(tokens, word.end).map(|length| word.end + length);
            next = next.filter(|_| !is_boundary(tokens, word.end));
            let closer =
                Cue::Skill.at(tokens, word.end).or(speech::Cue::SmallTalk.at(tokens, word.end));
            let closes = is_boundary(tokens, word.end) || closer.is_some();
            mark(word, if closes { Negation::Closed } else { Negation::Open });
            // "No plan and use spike" turns to what is wanted.
            let is_order = |at: usize| {
                let verb = Cue::Use.at(tokens, at).or(speech::Cue::Command.at(tokens, at));
                verb.is_some_and(|length| !is_boundary(tokens, at + length))
            };
            next = next.filter(|&next| !is_order(next));
        }
    }
    marks
}

/// Where the negated word begins, after "use the" and the like, if the clause has one.
fn object(text: &str, tokens: &[Token], mut at: usize) -> Option<usize> {
    while !is_boundary(tokens, at) {
        let link = [Cue::Use, Cue::Link, Cue::Skill].iter().find_map(|cue| cue.at(tokens, at));
        match link.filter(|length| !matches!(gap(text, tokens, at + length), "-" | "_")) {
            Some(length) => at += length,
            None => return Some(at),
        }
    }
    None
}
