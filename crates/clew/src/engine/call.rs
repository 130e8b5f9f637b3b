//! The path of a tool call past the features that may hold it, and the live call that takes it.

use anyhow::Result;
use clew_conversation::ToolCall;
use clew_history::ProfileExt;
use clew_runtime::hold::{CallContext, Hold, HoldKind};
use clew_runtime::{Caller, Feature, TurnContext};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::turn::Delivery;
use super::{Engine, caught};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CallRequest {
    pub caller: Caller,
    pub name: String,
    pub arguments: Value,
    /// Clew's text that the model had seen when it made the call.
    pub in_context: Vec<String>,
    pub is_scripted: bool,
}

#[derive(Debug, Serialize)]
pub struct HeldCall {
    pub kind: HoldKind,
    pub key: String,
    pub message: String,
    pub receipts: [Delivery; 1],
}

/// The answers of the features that hold the call or fail, each asked when its answer is read.
pub(super) fn check<'a>(
    features: &'a [&dyn Feature],
    call: &'a CallContext,
) -> impl Iterator<Item = (&'static str, Result<Hold>)> {
    features.iter().filter_map(|it| Some((it.name(), caught(|| it.check_call(call)).transpose()?)))
}

impl Engine {
    /// `None` lets the call run, as does a feature that fails.
    pub fn check_call(&self, request: CallRequest) -> Option<HeldCall> {
        let CallRequest { caller, name, arguments, in_context, is_scripted } = request;
        let chat = self.profile.chat(&caller);
        let past = || self.profile.history().past(&chat.session);
        let turn = TurnContext::at_call(&self.profile, &chat, &in_context, &past);
        let call = ToolCall { name, arguments, ..ToolCall::default() };
        let (features, mut call) = (self.active(), CallContext::new(&turn, &call, &[]));
        call.is_scripted = is_scripted;
        check(&features, &call).find_map(|(feature, answer)| {
            let Hold { kind, key, advice, additions, .. } = self.shielded(feature, || answer)?;
            Some(HeldCall {
                kind,
                key,
                receipts: [Delivery::of(feature, &advice, &additions).held()],
                message: advice.text,
            })
        })
    }
}
