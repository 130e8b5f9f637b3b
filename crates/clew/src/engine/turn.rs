//! The one call that a turn makes, and its size budget.

use clew_conversation::Kind;
use clew_hermes_files::markers;
use clew_runtime::gate::usage;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Caller, Event, Feature, TurnStart};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Engine;

/// Above 10,000 characters Hermes puts the text in a file and shows the model a pointer.
const MAX_CONTEXT_CHARS: usize = 9_900;
const SEPARATOR: &str = "\n\n";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TurnRequest {
    pub caller: Caller,
    pub text: String,
    pub is_first: bool,
    /// False where Hermes drops added text, as it does for a message with images on 0.19.
    pub can_carry: bool,
    pub in_context: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct TurnAdvice {
    pub context: String,
    pub receipts: Vec<Receipt>,
    pub is_owner: bool,
}

/// Returns from the adapter once the advice is part of the turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    feature: String,
    tokens: u32,
    value: Value,
}

impl Engine {
    pub fn start_turn(&self, request: &TurnRequest) -> TurnAdvice {
        let chat = self.profile.chat(&request.caller);
        if chat.is_foreground() {
            self.shielded("turn", || Ok(self.profile.turns().begin(&chat.session)?));
        }
        let cleaned = markers::read_user_text(&request.text);
        if !cleaned.skills.is_empty() {
            self.tell_features(&chat, &Event::SkillsInvoked { names: cleaned.skills.clone() });
        }
        let turn = TurnStart {
            chat: &chat,
            text: &cleaned.text,
            is_first: request.is_first,
            in_context: &request.in_context,
            budget: self.profile.settings::<GeneralSettings>().inject_chars,
        };
        let mut advisers = self.active();
        // A relay opens its new chat with a message of Clew's own.
        advisers.retain(|feature| {
            request.can_carry && (cleaned.kind == Kind::Spoken || feature.carries_notes())
        });
        TurnAdvice { is_owner: chat.scope.is_owner(), ..self.gather_advice(&advisers, turn) }
    }

    pub(super) fn gather_advice(&self, advisers: &[&dyn Feature], turn: TurnStart) -> TurnAdvice {
        let (mut texts, mut receipts) = (Vec::new(), Vec::new());
        let (mut left, mut shared) = (MAX_CONTEXT_CHARS, turn.budget);
        for feature in advisers {
            let name = feature.name();
            let budget = if feature.carries_notes() { left } else { shared.min(left) };
            let advised = self.shielded(name, || {
                let advice = feature.advise(&TurnStart { budget, ..turn })?;
                let chars = advice.as_ref().map_or(0, |advice| advice.text.chars().count());
                anyhow::ensure!(chars <= budget, "its advice took {chars} characters of {budget}");
                Ok(advice.map(|advice| (advice, chars + SEPARATOR.len())))
            });
            let Some((advice, chars)) = advised.flatten() else { continue };
            left = left.saturating_sub(chars);
            if !feature.carries_notes() {
                shared = shared.saturating_sub(chars);
            }
            let tokens = usage::estimate_tokens(&advice.text);
            receipts.push(Receipt { feature: name.into(), tokens, value: advice.receipt });
            texts.extend(Some(advice.text).filter(|text| !text.is_empty()));
        }
        TurnAdvice { context: texts.join(SEPARATOR), receipts, is_owner: false }
    }

    pub fn delivered(&self, caller: &Caller, receipts: &[Receipt]) {
        let chat = self.profile.chat(caller);
        for feature in self.features.all() {
            for receipt in receipts.iter().filter(|receipt| receipt.feature == feature.name()) {
                self.shielded(feature.name(), || {
                    feature.delivered(&chat, &receipt.value)?;
                    match receipt.tokens {
                        0 => Ok(()),
                        tokens => usage::book_injection(&self.profile, feature.name(), tokens),
                    }
                });
            }
        }
        self.pass_on_announcements();
    }
}
