//! What one sentence does: lay down a rule, put work off, take something back.

use std::sync::LazyLock;

use clew_text::phrases::{Token, tokens};
use clew_text::{pattern, prose};
use regex::Regex;

use super::Cue;
use crate::facts::Activity;

/// Nobody states a rule at this length, so only so much of a sentence is read.
const MAX_BYTES: usize = 1_500;

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*•]|[0-9]{1,2}[.)])[ \t]+"));

/// Words that are mentioned and not said. An apostrophe opens no quotation.
static QUOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""[^"]*"|`[^`]*`|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?:^| )'[^']*'(?:$|[ .,!?])"#)
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intent {
    /// Lays down how to work. A firm rule says outright that it lasts, as "never" does.
    Rule { firm: bool },
    /// A wish for this moment only.
    OneOff,
    /// Takes back a rule, or drops open work.
    Retraction,
    /// Allows something.
    Permission,
    /// Names work that is left for later.
    OpenWork,
    /// Any other request, question or remark.
    Other,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sentence<'a> {
    /// Without its bullet.
    pub text: &'a str,
    pub intent: Intent,
    pub is_question: bool,
    /// It says that the agent got something wrong. "What is wrong here?" does not.
    pub corrects: bool,
    /// Its words outside quotations.
    pub(super) tokens: Vec<Token>,
}

/// The sentences of a text, all taken as the speaker's own: see [`typed`](super::typed).
pub fn sentences(text: &str) -> impl Iterator<Item = Sentence<'_>> {
    let mut in_rules = false;
    let lines = unquoted(text.trim()).lines().map(str::trim).filter(|line| !line.is_empty());
    lines.flat_map(move |line| {
        let item = list_item(line);
        if let Some(item) = item.filter(|_| in_rules) {
            return vec![Sentence { intent: Intent::Rule { firm: true }, ..Sentence::read(item) }];
        }
        let line = item.unwrap_or(line);
        if let Some(task) = line.strip_prefix("[ ] ") {
            return vec![Sentence { intent: Intent::OpenWork, ..Sentence::read(task) }];
        }
        let mut sentences: Vec<_> = prose::sentences(line).map(Sentence::read).collect();
        // A list of "if this, then that" specifies a program, not how to work.
        for step in sentences.iter_mut().filter(|it| item.is_some() && it.opens(Cue::Condition)) {
            step.intent = Intent::Other;
        }
        let heading = sentences.last_mut().filter(|last| last.heads_rules());
        in_rules = heading.map(|heading| heading.intent = Intent::Other).is_some();
        sentences
    })
}

/// The byte offsets at which a text has the words of a rule, however they are put. This is for
/// text that is not trusted, where a missed order costs more than a false alarm.
pub fn rule_cues(text: &str) -> impl Iterator<Item = usize> {
    let tokens = with_clauses(tokens(text));
    let cues = [Cue::Lasting, Cue::Habit, Cue::Constraint].map(|cue| cue.find(&tokens));
    cues.into_iter().flatten().map(move |cue| tokens[cue.start].range.start)
}

/// A line without its bullet, if it has one.
pub(super) fn list_item(line: &str) -> Option<&str> {
    BULLET.find(line).map(|bullet| &line[bullet.end()..])
}

/// Dictation arrives in quotation marks.
fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(text)
}

impl<'a> Sentence<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let text = text.trim();
        let said = QUOTATION.replace_all(&text[..text.floor_char_boundary(MAX_BYTES)], " x ");
        let tokens = tokens(&said);
        let correction = Cue::Correction.find(&tokens).next();
        let (intent, tokens) = (Intent::Other, with_clauses(tokens));
        let mut sentence = Self { text, intent, is_question: false, corrects: false, tokens };
        let end = &text[text.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        sentence.is_question = end.contains(['?', '？', '؟'])
            || text.ends_with(['吗', '嗎'])
            || sentence.opens(Cue::Question);
        sentence.corrects = correction.is_some_and(|cue| cue.start == 0 || !sentence.is_question);
        sentence.intent = sentence.intent();
        sentence
    }

    pub fn is_rule(&self) -> bool {
        matches!(self.intent, Intent::Rule { .. })
    }

    /// Whether it asks something of the reader, as a question or as an order.
    pub fn asks(&self) -> bool {
        self.is_question
            || [Cue::Request, Cue::Command, Cue::Quoting].into_iter().any(|cue| self.opens(cue))
    }

    /// Whether it says that something was done, and neither denies nor asks that.
    pub fn reports_done(&self) -> bool {
        let is_report = self.intent != Intent::OpenWork && !self.is_question;
        is_report && self.has(Cue::Done) && !self.has(Cue::Negation)
    }

    pub(super) fn heads_rules(&self) -> bool {
        self.text.ends_with([':', '：']) && self.has(Cue::Rules)
    }

    pub fn has(&self, cue: Cue) -> bool {
        cue.is_in(&self.tokens)
    }

    /// The everyday actions that it tells the reader to take: "looks good, commit and push".
    pub fn orders(&self) -> Vec<Activity> {
        let is_order = !self.has(Cue::Negation) && (!self.is_question || self.opens(Cue::Request));
        let named = Activity::find(&self.tokens).filter(|_| is_order);
        named.filter_map(|(at, it)| self.tokens[at.start].opens_clause.then_some(it)).collect()
    }

    /// Whether the cue comes first, or only after words such as "ok" and "and".
    fn opens(&self, cue: Cue) -> bool {
        let mut at = 0;
        while cue.at(&self.tokens, at).is_none() {
            let Some(length) = Cue::Lead.at(&self.tokens, at) else { return false };
            at += length;
        }
        true
    }

    fn intent(&self) -> Intent {
        // "Can you always lint first?" only looks like a question.
        if self.is_question && !self.opens(Cue::Request) || is_title(self.text) {
            return Intent::Other;
        }
        let own = Cue::Reported.find(&self.tokens).next().map_or(self.tokens.len(), |it| it.start);
        let has = |cue: Cue| cue.is_in(&self.tokens[..own]);
        let is_firm = has(Cue::Lasting) || has(Cue::Habit) && (has(Cue::Duty) || !has(Cue::Remark));
        if has(Cue::Retraction) || has(Cue::TakeBack) {
            Intent::Retraction
        } else if has(Cue::Later) && !is_firm {
            Intent::OpenWork
        } else if has(Cue::Once) && !self.opens(Cue::Lasting) {
            Intent::OneOff
        } else if has(Cue::Permission) && !has(Cue::Negation) {
            Intent::Permission
        } else if is_firm || has(Cue::Constraint) {
            Intent::Rule { firm: is_firm }
        } else {
            Intent::Other
        }
    }
}

/// "Never Let Me Go" names something, while "NEVER PUSH" shouts.
fn is_title(text: &str) -> bool {
    let is_capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().is_some_and(char::is_uppercase) && letters.any(char::is_lowercase)
    };
    text.split_whitespace().nth(3).is_some() && text.split_whitespace().all(is_capitalised)
}

/// An order starts a clause of its own after "and" or "please", and after "in this repo" too.
fn with_clauses(mut tokens: Vec<Token>) -> Vec<Token> {
    for at in 0..tokens.len() {
        let lead = Cue::Lead.at(&tokens, at).into_iter().flat_map(|length| [at, at + length]);
        for edge in lead.chain(after_setting(&tokens, at)) {
            if let Some(token) = tokens.get_mut(edge) {
                token.opens_clause = true;
            }
        }
    }
    tokens
}

/// The place of an "always" that only a short phrase such as "before a release" precedes.
fn after_setting(tokens: &[Token], at: usize) -> Option<usize> {
    const MAX_WORDS: usize = 5;
    let start = at + Cue::Setting.at(tokens, at)?;
    let habit = (start + 1..start + MAX_WORDS).find(|at| Cue::Habit.at(tokens, *at).is_some())?;
    // A function word after the noun starts a subject: "in production the jobs never finish".
    let mut nouns = tokens[start..habit].iter().skip_while(|token| token.stop).peekable();
    (nouns.peek().is_some() && nouns.all(|token| !token.stop)).then_some(habit)
}
