//! The one call that a turn makes.

use clew_conversation::{Kind, speech};
use clew_hermes_files::markers;
use clew_runtime::gate::usage;
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Caller, Event, Feature, TurnStart};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Engine, budget};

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
        let is_own = cleaned.kind == Kind::Spoken && !cleaned.embeds_file;
        let typed = speech::typed(if is_own { &cleaned.text } else { "" });
        let turn = TurnStart {
            chat: &chat,
            text: &typed,
            is_first: request.is_first,
            in_context: &request.in_context,
            budget: self.shared_budget(),
        };
        let mut advisers = self.active();
        // A relay opens its new chat with a message of Clew's own.
        advisers.retain(|feature| {
            request.can_carry && (cleaned.kind == Kind::Spoken || feature.carries_notes())
        });
        TurnAdvice { is_owner: chat.scope.is_owner(), ..self.gather_advice(&advisers, turn) }
    }

    pub(super) fn shared_budget(&self) -> usize {
        self.profile.settings::<GeneralSettings>().inject_chars
    }

    pub(super) fn gather_advice(&self, advisers: &[&dyn Feature], turn: TurnStart) -> TurnAdvice {
        let answers =
            budget::share(advisers, turn, |feature, turn| feature.advise(turn), |it| &it.text);
        let given: Vec<_> = answers
            .into_iter()
            .filter_map(|(feature, answer)| Some((feature, self.shielded(feature, || answer)?)))
            .collect();
        let context = budget::joined(given.iter().map(|(_, advice)| &*advice.text));
        let receipts = given.into_iter().map(|(feature, advice)| Receipt {
            feature: feature.into(),
            tokens: usage::estimate_tokens(&advice.text),
            value: advice.receipt,
        });
        TurnAdvice { context, receipts: receipts.collect(), is_owner: false }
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
