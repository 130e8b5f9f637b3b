//! The path of a turn through the advisers, and the live turn that takes it.

use std::path::PathBuf;

use anyhow::Result;
use clew_conversation::{Kind, speech};
use clew_hermes_files::markers;
use clew_history::{ProfileExt, WorkingFolders};
use clew_runtime::advice::Addition;
use clew_runtime::gate::usage;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Advice, Caller, Event, Feature, TurnContext, TurnStart};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Engine, Given, Hints, caught};

/// Above 10,000 characters Hermes puts the text in a file and shows the model a pointer.
const MAX_CONTEXT_CHARS: usize = 9_900;
pub(super) const SEPARATOR: &str = "\n\n";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TurnRequest {
    pub caller: Caller,
    pub text: String,
    pub is_first: bool,
    /// False where Hermes drops added text, as it does for a message with images on 0.19.
    pub can_carry: bool,
    pub in_context: Vec<String>,
    /// Where the agent works.
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Default, Serialize)]
pub struct TurnAdvice {
    pub context: String,
    pub receipts: Vec<Delivery>,
    pub is_owner: bool,
}

/// Returns from the adapter once a feature's advice is part of the turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    feature: String,
    tokens: u32,
    value: Value,
    #[serde(default)]
    given: Vec<Given>,
}

impl Delivery {
    /// As the answer to a tool call, and not to a request.
    pub(super) fn held(mut self) -> Self {
        self.given.iter_mut().for_each(|given| given.kind = Given::HOLD.into());
        self
    }

    pub(super) fn of(
        feature: &str,
        Advice { text, receipt }: &Advice,
        additions: &[Addition],
    ) -> Self {
        Self {
            feature: feature.into(),
            tokens: usage::estimate_tokens(text),
            value: receipt.clone(),
            given: additions.iter().map(Given::from).collect(),
        }
    }
}

/// One feature's name, and its advice with what that names.
pub(super) type Answer = (&'static str, Result<(Advice, Vec<Addition>)>);

/// Asks each adviser in order, and gives it what the earlier ones have left of `budget`.
/// A carried note is bound only by Hermes' limit.
pub(super) fn ask(
    advisers: &[&dyn Feature],
    turn: &TurnContext,
    budget: usize,
    hints: Hints,
) -> Vec<Answer> {
    let (mut left, mut shared) = (MAX_CONTEXT_CHARS, budget);
    let answers = advisers.iter().filter_map(|&feature| {
        let budget = if feature.carries_notes() { left } else { shared.min(left) };
        let proposal = caught(|| feature.propose(turn));
        let fit = |proposal| hints.without_wrong(proposal, turn.typed)?.fit(turn, budget);
        let answer = proposal.map(|proposal| fit(proposal?)).transpose()?;
        if let Ok((advice, _)) = &answer {
            let spent = advice.text.chars().count() + SEPARATOR.len();
            left = left.saturating_sub(spent);
            shared = shared.saturating_sub(if feature.carries_notes() { 0 } else { spent });
        }
        Some((feature.name(), answer))
    });
    answers.collect()
}

impl Engine {
    pub fn start_turn(&self, request: &TurnRequest) -> TurnAdvice {
        let chat = self.profile.chat(&request.caller);
        if chat.is_foreground() {
            self.shielded("turn", || Ok(self.profile.turns().begin(&chat.session)?));
        }
        if let Some(folder) = &request.folder {
            WorkingFolders::note(&self.profile, &chat, folder);
        }
        let cleaned = markers::read_user_text(&request.text);
        if !cleaned.skills.is_empty() {
            self.tell_features(&chat, &Event::SkillsInvoked { names: cleaned.skills.clone() });
        }
        let is_own = cleaned.kind == Kind::Spoken && !cleaned.embeds_file;
        let typed = speech::typed(if is_own { &cleaned.text } else { "" });
        let start = TurnStart {
            chat: &chat,
            text: &typed,
            is_first: request.is_first,
            in_context: &request.in_context,
            budget: self.shared_budget(),
        };
        let past = || self.profile.history().past(&chat.session);
        let mut turn = TurnContext::new(&self.profile, &start, &past);
        turn.invoked = &cleaned.skills;
        let mut advisers = self.active();
        // A relay opens its new chat with a message of Clew's own.
        advisers.retain(|feature| {
            request.can_carry && (cleaned.kind == Kind::Spoken || feature.carries_notes())
        });
        let answers = ask(&advisers, &turn, start.budget, self.hints());
        TurnAdvice { is_owner: chat.scope.is_owner(), ..self.gather(answers) }
    }

    /// What replaces Hermes' list of skills in this chat's requests, if anything.
    pub fn skill_block(&self, caller: &Caller, original: &str) -> Option<String> {
        let skills = Some(&self.features.skills).filter(|skills| self.is_active(*skills))?;
        self.shielded(skills.name(), || skills.compact_block(&self.profile.chat(caller), original))?
    }

    pub(super) fn shared_budget(&self) -> usize {
        self.profile.settings::<GeneralSettings>().inject_chars
    }

    /// A feature that failed is reported, and the others still advise.
    pub(super) fn gather(&self, answers: Vec<Answer>) -> TurnAdvice {
        let (mut texts, mut receipts) = (Vec::new(), Vec::new());
        for (feature, answer) in answers {
            if let Some((advice, additions)) = self.shielded(feature, || answer) {
                receipts.push(Delivery::of(feature, &advice, &additions));
                texts.push(advice.text);
            }
        }
        TurnAdvice { context: texts.join(SEPARATOR), receipts, is_owner: false }
    }

    pub fn delivered(&self, caller: &Caller, receipts: &[Delivery]) {
        let chat = self.profile.chat(caller);
        for feature in self.features.all() {
            for receipt in receipts.iter().filter(|receipt| receipt.feature == feature.name()) {
                self.shielded(feature.name(), || {
                    feature.delivered(&chat, &receipt.value)?;
                    usage::book_injection(&self.profile, feature.name(), receipt.tokens)
                });
            }
        }
        for receipt in receipts {
            self.shielded("hints", || self.hints().record(&chat, &receipt.given));
        }
        self.pass_on_announcements();
    }
}
