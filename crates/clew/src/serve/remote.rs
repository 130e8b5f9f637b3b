//! The [`Host`] trait as requests to the adapter.

use std::time::Duration;

use clew_runtime::Host;
use clew_runtime::host::{HostError, ModelReply, ModelRequest, SwapOutcome, TitleSwap};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Above Hermes' own wait for a locked database, so that a write is not given up while it may land.
const TIMEOUT: Duration = Duration::from_secs(30);

/// A way to reach the adapter.
pub trait Remote: Send + Sync {
    fn request(&self, method: &str, params: Value, timeout: Duration) -> Result<Value, HostError>;
}

pub struct RemoteHost<R>(pub(super) R);

impl<R: Remote> RemoteHost<R> {
    fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> Result<T, HostError> {
        serde_json::from_value(self.0.request(method, params, timeout)?).map_err(|error| {
            let message = format!("the plugin's answer to {method} is unreadable: {error}");
            HostError::Failed { status: None, message }
        })
    }
}

impl<R: Remote> Host for RemoteHost<R> {
    fn complete(&self, request: &ModelRequest) -> Result<ModelReply, HostError> {
        // Some of Hermes' clients ignore the timeout that they are given.
        let timeout = Duration::try_from_secs_f64(request.timeout_seconds).unwrap_or(TIMEOUT);
        self.ask("model/complete", json!(request), timeout)
    }

    fn swap_title(&self, swap: &TitleSwap) -> Result<SwapOutcome, HostError> {
        self.ask("title/swap", json!(swap), TIMEOUT)
    }

    fn skills(&self, platform: &str) -> Result<Value, HostError> {
        self.ask("skills/list", json!({"platform": platform}), TIMEOUT)
    }

    fn inject(&self, session: &str, messages: &[String]) -> Result<bool, HostError> {
        self.ask("chat/inject", json!({"session": session, "messages": messages}), TIMEOUT)
    }

    fn notify(&self, session: &str, text: &str) -> Result<bool, HostError> {
        self.ask("chat/notify", json!({"session": session, "text": text}), TIMEOUT)
    }
}
