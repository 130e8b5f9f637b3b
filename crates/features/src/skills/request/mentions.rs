//! The skills that a message names, to ask for them or to refuse them.

use std::ops::Range;

use clew_conversation::speech;
use clew_text::phrases::{is_boundary, tokens};
use clew_text::terms::{fold, stem};

use super::Request;
use super::cues::{Cue, gap};
use super::negation::Negation;
use crate::skills::catalog::OfferedSkills;

/// Skills by their place in the catalog.
#[derive(Debug, Default)]
pub(in crate::skills) struct Mentions {
    pub named: Vec<usize>,
    pub refused: Vec<usize>,
}

impl Request {
    pub fn mentions(&self, offer: &OfferedSkills) -> Mentions {
        let names = &offer.spoken_names;
        let mut mentions = Mentions::default();
        let mut found = names.find(&self.tokens);
        found.retain(|(words, skill)| {
            let is_refused = [words.start, words.end - 1].iter().any(|&at| self.is_negated(at))
                || self.follows_a_refusal(words.start) && offer.names[*skill].contains(['-', '_']);
            let stands_alone = !self.is_joined(words.start) && !self.is_joined(words.end);
            mentions.refused.extend((is_refused && stands_alone).then_some(*skill));
            stands_alone && !is_refused
        });
        for list in found.chunk_by(|a, b| self.is_listed(a.0.end..b.0.start)) {
            let whole = list[0].0.start..list[list.len() - 1].0.end;
            let is_called = self.is_called_a_skill(whole);
            let named = list.iter().filter(|(words, skill)| {
                is_called || self.is_unmistakable(words.clone(), &offer.names[*skill])
            });
            mentions.named.extend(named.map(|(_, skill)| *skill));
        }
        for (words, english) in &self.glosses {
            let skill = names.opening(&tokens(english)).filter(|_| self.is_negated(words.start));
            mentions.refused.extend(skill.map(|(_, skill)| skill));
        }
        mentions
    }

    /// Whether a word of the name is refused outright, and wanted nowhere else in the message.
    pub fn refuses_part_of(&self, name: &str) -> bool {
        let own = self.tokens.iter().enumerate().filter(|(at, token)| {
            !token.is_character && !token.stop && !self.is_joined(*at) && !self.is_joined(at + 1)
        });
        let glossed = self.glosses.iter().map(|(words, english)| (words.start, *english));
        let words = own.map(|(at, token)| (at, token.text.as_str())).chain(glossed);
        let mut refused = words.filter(|(at, _)| self.negations[*at] == Negation::Closed);
        refused.any(|(_, word)| {
            let refused = stem(word);
            !self.words.iter().any(|word| word.stem == refused)
                && tokens(name).iter().any(|part| stem(&part.text) == refused)
        })
    }

    /// Whether a negation comes before this token, with no turn of the clause between them.
    fn follows_a_refusal(&self, token: usize) -> bool {
        let is_at = |cue: Cue, at| cue.at(&self.tokens, at).is_some();
        let turns = |at| is_at(Cue::Turn, at) || is_at(Cue::And, at) && is_at(Cue::Use, at + 1);
        let mut clause =
            (0..token).rev().take_while(|&at| !is_boundary(&self.tokens, at + 1) && !turns(at));
        clause.any(|at| is_at(Cue::Not, at) && !(at > 0 && is_at(Cue::Turn, at - 1)))
    }

    /// Written as only a skill's name would be: `/plan`, or `pdf-extraction` with its hyphen.
    fn is_unmistakable(&self, words: Range<usize>, name: &str) -> bool {
        let written =
            &self.text[self.tokens[words.start].range.start..self.tokens[words.end - 1].range.end];
        let before = self.gap(words.start);
        let is_command = before.ends_with(" /") || words.start == 0 && before == "/";
        let is_quoted = before.ends_with('`') && self.gap(words.end).starts_with('`');
        fold(written) == fold(name) && (is_command || is_quoted || name.contains(['-', '_']))
    }

    /// After "use" or "skill", or before "skill".
    fn is_called_a_skill(&self, words: Range<usize>) -> bool {
        let ends_here = |cue: Cue, at: usize| cue.at(&self.tokens, at) == Some(words.start - at);
        // In "use linear interpolation", the name only qualifies the next word.
        let qualifies = !is_boundary(&self.tokens, words.end)
            && !self.tokens[words.end].stop
            && !self.tokens[words.end].is_character
            && speech::Cue::SmallTalk.at(&self.tokens, words.end).is_none();
        let is_ordered = |at| !qualifies && self.opens_order(at) && ends_here(Cue::Use, at);
        Cue::Skill.at(&self.tokens, words.end).is_some()
            || (words.start.saturating_sub(3)..words.start)
                .any(|at| ends_here(Cue::Skill, at) || is_ordered(at))
    }

    /// "Use notion" is an order; "I use notion" is not.
    fn opens_order(&self, at: usize) -> bool {
        is_boundary(&self.tokens, at)
            || (at.saturating_sub(2)..at).any(|start| {
                [speech::Cue::Request.at(&self.tokens, start), Cue::And.at(&self.tokens, start)]
                    .contains(&Some(at - start))
            })
    }

    fn is_listed(&self, between: Range<usize>) -> bool {
        let joins = Cue::And.at(&self.tokens, between.start) == Some(between.len());
        joins || between.is_empty() && self.gap(between.end).contains([',', '，', '、', '+'])
    }

    /// The token continues a longer name, a path or an address.
    fn is_joined(&self, at: usize) -> bool {
        let gap = self.gap(at);
        let is_within = (1..self.tokens.len()).contains(&at);
        is_within && matches!(gap, "-" | "_" | "." | "/" | "\\" | "=" | "@" | "#" | "://" | "::")
            || at > 0 && gap.starts_with('/')
    }

    fn gap(&self, at: usize) -> &str {
        gap(&self.text, &self.tokens, at)
    }
}
