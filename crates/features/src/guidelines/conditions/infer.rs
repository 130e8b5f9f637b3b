//! The kind of a lesson whose file states none. In doubt it is a task lesson, which disturbs least.

use clew_conversation::facts::Activity;
use clew_conversation::speech::Cue;
use clew_hermes_files::predecessors::evolve::Entity;
use clew_text::identifiers::{self, Kind};
use clew_text::phrases::{Token, tokens};
use clew_text::{cut, language, prose};
use regex::Regex;

/// A longer text is about something in particular.
const MAX_CHARS: usize = 300;

/// The everyday actions that the lesson is about as a whole: those of "before committing or
/// pushing", and none for "deploying the billing service".
pub fn activities(entity: &Entity) -> Vec<Activity> {
    let mut found = Vec::new();
    match entity.trigger() {
        "" => {
            let content = cut::clip(&entity.content, MAX_CHARS);
            found = occasion(&tokens(prose::sentences(&content).next().unwrap_or_default()));
        }
        trigger => {
            for part in cut::clip(trigger, MAX_CHARS).split([',', ';', '，', '；', '、']) {
                found.extend(alone(&tokens(part), 1.0));
            }
        }
    }
    found.dedup();
    found
}

/// What follows "before" or "when", or what a short sentence forbids.
fn occasion(tokens: &[Token]) -> Vec<Activity> {
    let after = |cue: Cue| {
        let start = (0..tokens.len()).find_map(|at| Some(at + cue.at(tokens, at)?))?;
        let length = tokens[start..].iter().take_while(|token| !token.opens_clause).count();
        Some(alone(&tokens[start..start + length], 1.0)).filter(|found| !found.is_empty())
    };
    [Cue::Negation, Cue::Before, Cue::Setting].into_iter().find_map(after).unwrap_or_default()
}

/// The activities in a phrase that has at most so many other words.
fn alone(tokens: &[Token], other_words: f32) -> Vec<Activity> {
    let mut known = marked(tokens, &[Cue::Before, Cue::Anytime, Cue::ThisProject, Cue::Generic]);
    let found = Activity::find(tokens).map(|(at, activity)| {
        known[at].fill(true);
        activity
    });
    let found: Vec<_> = found.collect();
    if unknown_words(tokens, &known) <= other_words { found } else { Vec::new() }
}

/// The pattern for a trigger such as "editing package.json".
pub fn file(entity: &Entity) -> Option<Regex> {
    const MAX_WORDS: usize = 4;
    let trigger = Some(entity.trigger()).filter(|it| it.contains('.'))?;
    let is_about_writing = trigger.split_whitespace().count() <= MAX_WORDS
        && Cue::Editing.marks(&tokens(trigger)).contains(&true);
    let named = identifiers::find(trigger).into_iter().find(|it| it.kind == Kind::Path);
    let name = named.filter(|_| is_about_writing)?.text;
    Regex::new(&format!("(^|/){}$", regex::escape(name))).ok()
}

/// Whether it says how to talk, or names no occasion but "always".
pub fn is_habit(entity: &Entity) -> bool {
    const FRAME: [Cue; 5] = [Cue::Anytime, Cue::Answering, Cue::Manner, Cue::Lasting, Cue::Habit];
    if !entity.trigger().is_empty() {
        let trigger = tokens(&cut::clip(entity.trigger(), MAX_CHARS));
        let mut known = marked(&trigger, &FRAME);
        let names_no_subject = known.contains(&true);
        known.iter_mut().zip(Cue::Generic.marks(&trigger)).for_each(|(it, mark)| *it |= mark);
        return names_no_subject && unknown_words(&trigger, &known) == 0.0;
    }
    let Some(content) = Some(&entity.content).filter(|it| it.len() <= MAX_CHARS) else {
        return false;
    };
    let tokens = tokens(content);
    let has = |cue: Cue| cue.marks(&tokens).contains(&true);
    let phrasing = [Cue::Negation, Cue::Means, Cue::Generic, Cue::SmallTalk];
    let others = unknown_words(&tokens, &marked(&tokens, &[&FRAME[..], &phrasing].concat()));
    if !has(Cue::Answering) {
        return has(Cue::Manner) && others == 0.0;
    }
    others <= 2.0
        && !has(Cue::Topical)
        && (has(Cue::Manner) || language::named_in(content).is_some())
}

fn marked(tokens: &[Token], cues: &[Cue]) -> Vec<bool> {
    cues.iter().fold(vec![false; tokens.len()], |known, cue| {
        known.into_iter().zip(cue.marks(tokens)).map(|(known, mark)| known || mark).collect()
    })
}

/// Two characters of a script without spaces make a word.
fn unknown_words(tokens: &[Token], known: &[bool]) -> f32 {
    let unknown = tokens.iter().zip(known).filter(|(token, known)| !token.stop && !**known);
    unknown.map(|(token, _)| if token.is_character { 0.5 } else { 1.0 }).sum()
}
