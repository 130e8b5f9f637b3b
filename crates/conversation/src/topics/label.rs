//! Names a stretch of turns with the clause in which the user asked for it.

use std::collections::{HashMap, HashSet};

use clew_text::cut::{fit, head_and_tail, one_line, width};
use clew_text::identifiers::{self, Kind};
use clew_text::inert::for_terminal;
use clew_text::phrases::{Token, tokens};
use clew_text::secrets::MASK;

use super::sketch::READ_CHARS;
use super::words::{has_subject, key_words};
use crate::Turn;
use crate::speech::Cue;

/// The first requests name a task, each with this share of the say of the one before.
const NAMING_TURNS: usize = 3;
const DECAY: f32 = 0.4;
/// The words that matter are those that recur in so many turns, evenly spaced.
const TURNS_READ: usize = 12;

/// What `turns` are about, in at most `columns` columns. Empty if the user typed nothing.
pub fn key_phrase(turns: &[Turn], columns: usize) -> String {
    let mut requests = turns.iter().map(readable).filter(|request| !request.is_empty()).peekable();
    let weights = weights(turns);
    let mut best = (0.0, requests.peek().cloned().unwrap_or_default());
    for (request, later) in requests.filter(|it| has_subject(it)).take(NAMING_TURNS).zip(0..) {
        let tokens = tokens(&request);
        for clause in tokens.chunk_by(|_, next| !next.opens_clause) {
            let phrase = shortened(&request, core(clause), columns);
            let weight: f32 =
                distinct_words(phrase).iter().filter_map(|it| Some(weights.get(it)?.sqrt())).sum();
            let score = weight * DECAY.powi(later);
            if score > best.0 {
                best = (score, phrase.to_owned());
            }
        }
    }
    fit(&capitalised(&one_line(&best.1)), columns).into_owned()
}

/// The typed words. An address or a secret ends its clause, and a long path is its file's name.
fn readable(turn: &Turn) -> String {
    let typed = for_terminal(&head_and_tail(turn.typed().trim(), READ_CHARS)).replace(MASK, "\n");
    let mut text = typed.clone();
    for found in identifiers::find(&typed).into_iter().rev() {
        match found.kind {
            Kind::Url | Kind::Uuid | Kind::Email => text.replace_range(found.range, "\n"),
            Kind::Path if found.text.matches('/').count() > 1 => {
                let name = found.text.trim_end_matches('/').rsplit('/').next();
                text.replace_range(found.range, name.unwrap_or_default());
            }
            _ => {}
        }
    }
    text.replace(['`', '"'], "").trim().to_owned()
}

/// A word weighs more for each request that has it, and for each reply that takes it up.
fn weights(turns: &[Turn]) -> HashMap<u64, f32> {
    let mut weights = HashMap::new();
    for turn in turns.iter().step_by(turns.len().div_ceil(TURNS_READ).max(1)) {
        for (text, weight) in [(&*turn.typed(), 1.0), (&turn.reply, 0.5)] {
            for word in distinct_words(&head_and_tail(text, READ_CHARS)) {
                *weights.entry(word).or_default() += weight;
            }
        }
    }
    weights
}

fn distinct_words(text: &str) -> Vec<u64> {
    let mut seen = HashSet::new();
    key_words(text).into_iter().map(|word| word.id).filter(|id| seen.insert(*id)).collect()
}

/// A clause without "hi, could you" and "please".
fn core(clause: &[Token]) -> &[Token] {
    let [chatter, request, lead, question] =
        [Cue::SmallTalk, Cue::Request, Cue::Lead, Cue::Question].map(|cue| cue.marks(clause));
    let is_filler = |at: &usize| {
        let token = &clause[*at];
        // A character that is a function word by itself may be half of another word.
        let is_function_word = token.stop && !token.is_character;
        let asks_why =
            *at == 0 && question[0] && !Cue::Personal.marks(clause).get(1).unwrap_or(&false);
        !asks_why && (chatter[*at] || request[*at] || lead[*at] || is_function_word)
    };
    let start = (0..clause.len()).find(|at| !is_filler(at)).unwrap_or(clause.len());
    let end = (start..clause.len()).rfind(|at| !is_filler(at)).map_or(start, |last| last + 1);
    &clause[start..end]
}

/// The text of as many tokens as fit. It ends with a whole key word, which in
/// a script without spaces only the end of the clause or a particle shows.
fn shortened<'a>(text: &'a str, tokens: &[Token], columns: usize) -> &'a str {
    let is_joined = |c: char| c.is_ascii_graphic() && !",;:!?()".contains(c);
    let Some(first) = tokens.first() else { return "" };
    let start = text[..first.range.start].trim_end_matches(is_joined).len();
    let ends = tokens.iter().enumerate().filter(|(at, token)| match tokens.get(at + 1) {
        None => true,
        Some(next) if token.is_character && next.range.start == token.range.end => {
            !token.stop && (next.stop || !next.is_character)
        }
        Some(_) => has_subject(&text[token.range.clone()]),
    });
    let phrases = ends.map(|(_, token)| {
        let rest = text[token.range.end..].trim_start_matches(is_joined);
        text[start..text.len() - rest.len()].trim_end_matches('.')
    });
    phrases.take_while(|phrase| width(phrase) <= columns).last().unwrap_or_default()
}

/// A first word that is an identifier keeps its case.
fn capitalised(label: &str) -> String {
    let mut letters = label.chars();
    let opens_with_identifier =
        identifiers::find(label).first().is_some_and(|it| it.range.start == 0);
    match letters.next() {
        Some(first) if !opens_with_identifier => first.to_uppercase().chain(letters).collect(),
        _ => label.to_owned(),
    }
}
