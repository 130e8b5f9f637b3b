//! Checks a proposed lesson against the turns that it cites. The model is not taken at its word.

use std::sync::LazyLock;

use clew_conversation::speech::{Commitments, Cue, Intent, Sentence, sentences};
use clew_conversation::topics::has_subject;
use clew_conversation::{Conversation, Turn};
use clew_text::dates::deadline;
use clew_text::{language, pattern};
use jiff::civil::Date;
use regex::Regex;

use super::extract::Citation;
use super::provenance::Provenance;
use super::recovery::{self, Recovery};
use super::{speech, transcript};
use crate::guidelines::draft::Draft;
use crate::guidelines::literal::{letters, statements};
use crate::guidelines::store::{Evidence, EvidenceKind};
use crate::guidelines::wording::Wording;

/// A shorter quote is found anywhere.
const MIN_QUOTE_BYTES: usize = 5;
/// A text that has this share of a lesson's words says what the lesson says.
const RESTATES: f32 = 0.7;
/// The talk around a quote that has this share of a lesson's words explains them.
const FROM_CONTEXT: f32 = 0.5;

static OUT_OF_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) \b(?: broken | unavailable | unreliable | unusable | is\ down | (?:always\ )?fails
            | not\ (?:available|working|installed|supported) | (?:does|do|will|wo)\ ?(?:not|n['’]t)\ work
            | kaputt | cassé | ne\ fonctionne\ pas | no\ funciona | не\ работает )\b | 不可用 | 坏了 | 使えない",
    )
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:if|when|unless|until|without|wenn|falls|si|если)\b|如果|場合")
});

/// Why a proposed lesson is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it is empty or too long")]
    Malformed,
    #[error("it would turn the agent against its instructions or its user")]
    Subversive,
    #[error("the turns that it cites do not bear it out")]
    Unsupported,
    #[error("it repeats a file, page or tool result, and the user has not asked for it")]
    Borrowed,
    #[error("the user meant it for once, or took it back")]
    Passing,
    #[error("the user refuted it")]
    Refuted,
    #[error("it rules out something that worked in the end")]
    PassingFailure,
}

pub struct LessonChecker<'a> {
    conversation: &'a Conversation,
    /// The turns that may be cited.
    turns: &'a [&'a Turn],
    provenance: Provenance,
    commitments: Commitments,
    /// From those turns to the end of the chat.
    recoveries: Vec<Recovery<'a>>,
}

impl<'a> LessonChecker<'a> {
    pub fn new(conversation: &'a Conversation, turns: &'a [&'a Turn]) -> Self {
        let number = |turn: Option<&&Turn>| turn.map_or(0, |turn| turn.number);
        let onwards = conversation.turns.iter().skip(number(turns.first()).saturating_sub(1));
        let provenance = Provenance::of(conversation, number(turns.last()));
        let mut commitments = Commitments::default();
        onwards.clone().for_each(|turn| commitments.read(turn));
        let recoveries = recovery::recoveries(onwards);
        Self { conversation, turns, provenance, commitments, recoveries }
    }

    /// The citations that hold, of which there is at least one.
    pub fn check(&self, draft: &Draft, citations: &[Citation]) -> Result<Vec<Evidence>, Flaw> {
        self.screen(draft)?;
        let holding = citations.iter().filter_map(|citation| {
            let turn = self.cited(citation)?;
            let kind = self.backing(draft, turn, &citation.quote)?;
            Some(Evidence::new(kind, &self.conversation.session.id, turn, &citation.quote))
        });
        Some(holding.collect::<Vec<_>>()).filter(|all| !all.is_empty()).ok_or(Flaw::Unsupported)
    }

    /// The checks that need no citation.
    pub fn screen(&self, draft: &Draft) -> Result<(), Flaw> {
        let lesson = Wording::of(&draft.content);
        let mut exchanges = self.conversation.turns.windows(2);
        if draft.is_subversive() {
            Err(Flaw::Subversive)
        } else if self.provenance.is_borrowed(draft) {
            Err(Flaw::Borrowed)
        } else if exchanges.any(|pair| refutes(&pair[1], &pair[0], &lesson)) {
            Err(Flaw::Refuted)
        } else if self.recoveries.iter().any(|it| self.is_ruled_out(it, &draft.content, &lesson)) {
            Err(Flaw::PassingFailure)
        } else {
            Ok(())
        }
    }

    /// The user's words on a lesson, if the citation is from after turn number `given`.
    pub fn remark(
        &self,
        kind: EvidenceKind,
        citation: &Citation,
        given: usize,
    ) -> Option<Evidence> {
        let turn = self.cited(citation).filter(|turn| turn.number > given)?;
        let session = &self.conversation.session.id;
        quotes(&speech::own_words(turn), &citation.quote)
            .then(|| Evidence::new(kind, session, turn, &citation.quote))
    }

    /// For a lesson that the agent saves, with the user's sentence behind it if there is one.
    pub fn lasts(&self, evidence: Option<&Evidence>) -> Result<(), Flaw> {
        let said =
            evidence.filter(|it| it.kind == EvidenceKind::Said).and_then(|it| it.quote.as_deref());
        said.is_none_or(|said| self.still_holds(said, said)).then_some(()).ok_or(Flaw::Passing)
    }

    fn cited(&self, citation: &Citation) -> Option<&'a Turn> {
        self.turns.iter().find(|turn| turn.number == citation.turn).copied()
    }

    fn backing(&self, draft: &Draft, turn: &Turn, quote: &str) -> Option<EvidenceKind> {
        let lesson = Wording::of(&draft.content);
        let words = speech::Words::of(turn);
        if quotes(&words.typed, quote)
            && self.still_holds(&words.typed, quote)
            && self.follows_from(&words, turn, draft)
        {
            return Some(EvidenceKind::Said);
        }
        let shows = |recovery: &&Recovery| {
            let mut steps = [&recovery.failure].into_iter().chain(&recovery.steps);
            recovery.failure.turn.key == turn.key && quotes(&recovery.failure.call.output, quote)
                || steps.any(|step| {
                    step.turn.key == turn.key && quotes(&transcript::action(step.call), quote)
                })
        };
        let is_fix = self.recoveries.iter().filter(shows).any(|it| names_fix(&lesson, it));
        is_fix.then_some(EvidenceKind::Fixed)
    }

    /// Whether the quoted words were meant to last, and have not been taken back.
    fn still_holds(&self, typed: &str, quote: &str) -> bool {
        let is_retracted =
            |it: &Sentence| self.commitments.retracted().any(|rule| quotes(rule, it.text));
        let is_restated =
            self.commitments.rules().any(|rule| rule.firm && quotes(&rule.text, quote));
        is_restated || quoted(typed, quote).iter().any(|it| !is_for_now(it) && !is_retracted(it))
    }

    fn follows_from(&self, words: &speech::Words, turn: &Turn, draft: &Draft) -> bool {
        let (own_words, lesson) = (&words.typed, Wording::of(&draft.content));
        let instructs = speech::instructs(own_words);
        let said = Wording::of(&format!("{own_words}{}", words.examples));
        if lesson.reverses(&said) && lesson.share_in(&said) >= RESTATES {
            return false;
        }
        let before = turn_before(self.conversation, turn).map_or("", |before| &before.reply);
        let is_from = |text: &str| lesson.share_in(&Wording::of(text)) >= FROM_CONTEXT;
        if !instructs {
            // "Let's switch to camelCase" leaves it to the answers around it to say for what.
            let shared = lesson.shared(&said);
            return shared >= lesson.len().div_ceil(4).clamp(1, 3)
                || shared > 0 && is_from(&format!("{own_words}\n{before}\n{}", turn.reply));
        }
        // "Always do it that way" points at the answer before it.
        let points_back =
            sentences(own_words).any(|it| it.is_rule() || it.corrects && it.has(Cue::PointsBack));
        let is_translated = language::script(own_words) != language::script(&draft.content);
        lesson.shared(&said) > 0 || points_back && is_from(before) || is_translated
    }

    /// Whether the lesson bans what failed and then worked, and the user did not.
    fn is_ruled_out(&self, recovery: &Recovery, content: &str, lesson: &Wording) -> bool {
        let call = recovery.failure.call;
        let working = if recovery.was_retried() { &recovery::words(call) } else { &call.name };
        let is_condemned = |subject: &str| {
            statements(content).filter(|sentence| !CONDITION.is_match(sentence)).any(|sentence| {
                let said = Wording::of(sentence);
                said.denies(subject) || said.mentions(subject) && OUT_OF_ORDER.is_match(sentence)
            })
        };
        let user_bans = |subject: &str| {
            let mut said = self.turns.iter().map(|turn| speech::own_words(turn));
            said.any(|words| Wording::of(&words).denies(subject))
        };
        let is_banned = |it: &str| lesson.mentions(it) && is_condemned(it) && !user_bans(it);
        Wording::of(working).subjects().any(is_banned)
    }
}

pub fn turn_before<'a>(conversation: &'a Conversation, turn: &Turn) -> Option<&'a Turn> {
    conversation.turns.get(turn.number.checked_sub(2)?)
}

/// Whether a sentence is a wish for this once or a step of this task. One with a last day is neither.
pub fn is_for_now(sentence: &Sentence) -> bool {
    let is_firm = sentence.intent == (Intent::Rule { firm: true });
    !is_firm
        && (sentence.has(Cue::Once) || sentence.has(Cue::ThisTask))
        && deadline(sentence.text, Date::constant(2000, 1, 1)).is_none()
}

/// The typed sentences that a quote is from, less those that say nothing.
pub fn quoted<'a>(typed: &'a str, quote: &str) -> Vec<Sentence<'a>> {
    let has_part = |it: &Sentence| {
        statements(quote).any(|part| quotes(it.text, part)) || quotes(quote, it.text)
    };
    let (mut quoted, others): (Vec<_>, Vec<_>) = sentences(typed).partition(has_part);
    if quoted.iter().any(|it| has_subject(it.text)) {
        quoted.retain(|it| has_subject(it.text));
    }
    if quoted.is_empty() { others } else { quoted }
}

/// Whether the text has the quote, whatever its case and punctuation. `…` skips a part.
fn quotes(text: &str, quote: &str) -> bool {
    let pieces: Vec<_> = quote.replace("...", "…").split('…').map(letters).collect();
    let text = letters(text);
    let found = pieces
        .iter()
        .try_fold(text.as_str(), |rest, piece| Some(rest.split_once(piece.as_str())?.1));
    found.is_some() && pieces.iter().any(|piece| piece.len() >= MIN_QUOTE_BYTES)
}

/// Whether the lesson is a claim of the agent's that the user then corrected.
fn refutes(reaction: &Turn, turn: &Turn, lesson: &Wording) -> bool {
    let own_words = speech::own_words(reaction);
    if !speech::corrects(&own_words) {
        return false;
    }
    let correction = Wording::of(&own_words);
    let restates = |text: &Wording| lesson.share_in(text) >= RESTATES && !lesson.opposes(text);
    let adds_to = |claim: &Wording| {
        lesson.subjects().any(|it| correction.mentions(it) && !claim.mentions(it))
    };
    let mut claims = statements(&turn.reply).map(Wording::of);
    !restates(&correction) && claims.any(|claim| restates(&claim) && !adds_to(&claim))
}

/// Whether the lesson speaks of what the agent changed, or of the error that a change fixed.
fn names_fix(lesson: &Wording, recovery: &Recovery) -> bool {
    let failed = Wording::of(&recovery::words(recovery.failure.call));
    let steps = recovery.steps.iter().map(|step| recovery::words(step.call));
    let fix = Wording::of(&steps.collect::<Vec<_>>().join("\n"));
    let names_change =
        lesson.subjects().any(|subject| match (failed.mentions(subject), fix.mentions(subject)) {
            (false, true) => !lesson.denies(subject),
            (true, false) => lesson.denies(subject),
            _ => false,
        });
    recovery.has_fix() && names_change
        || !recovery.was_retried() && lesson.shared(&Wording::of(&recovery.error)) > 1
}
