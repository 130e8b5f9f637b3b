//! What only Hermes can do.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ledger::Provenance;

/// A running Hermes. Every method returns in bounded time, whatever Hermes does.
pub trait Host: Send + Sync {
    /// Makes exactly one model request. Features go through [`crate::gate`] instead.
    fn complete(&self, request: &ModelRequest) -> Result<ModelReply, HostError>;

    /// Writes a title in one compare-and-swap. Features go through [`crate::ledger`] instead.
    fn swap_title(&self, swap: &TitleSwap) -> Result<SwapOutcome, HostError>;

    /// The skills that Hermes offers on a platform.
    fn skills(&self, platform: &str) -> Result<Value, HostError>;

    /// Types messages into the interactive CLI once it is idle. False on every other surface.
    fn inject(&self, session: &str, messages: &[String]) -> Result<bool, HostError>;

    /// Shows the user a line that the model does not see. False where the surface has no way to.
    fn notify(&self, session: &str, text: &str) -> Result<bool, HostError>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    #[error("Hermes is not reachable: {0}")]
    Unavailable(String),
    #[error("no answer within {} s", .0.as_secs_f32().round())]
    TimedOut(Duration),
    /// `status` is the HTTP status, if a model's server answered.
    #[error("{message}")]
    Failed { status: Option<u16>, message: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct ModelRequest {
    /// The auxiliary task that the usage is booked under.
    pub task: String,
    /// The auxiliary task whose provider, model and key are used.
    pub route: String,
    /// Override the route's own choice.
    pub provider: Option<String>,
    pub model: Option<String>,
    pub session: Option<String>,
    pub messages: Vec<ModelMessage>,
    pub max_tokens: u32,
    pub timeout_seconds: f64,
    pub response_format: Option<Value>,
    pub extra_body: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ModelMessage {
    pub role: &'static str,
    pub content: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ModelReply {
    pub text: String,
    pub finish_reason: Option<String>,
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TitleSwap {
    pub session: String,
    pub expected: Option<String>,
    /// Compared too, where the host records who wrote a title.
    pub expected_source: Option<String>,
    pub title: Option<String>,
    pub source: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SwapOutcome {
    Written,
    /// The title is no longer the expected one, or the session is gone.
    Stale,
    /// Another session has this title.
    Taken,
}

/// Stands in where no Hermes runs and none may be started.
pub struct NoHost;

impl NoHost {
    fn absent<T>() -> Result<T, HostError> {
        Err(HostError::Unavailable("it is not running".into()))
    }
}

impl Host for NoHost {
    fn complete(&self, _: &ModelRequest) -> Result<ModelReply, HostError> {
        Self::absent()
    }

    fn swap_title(&self, _: &TitleSwap) -> Result<SwapOutcome, HostError> {
        Self::absent()
    }

    fn skills(&self, _: &str) -> Result<Value, HostError> {
        Self::absent()
    }

    fn inject(&self, _: &str, _: &[String]) -> Result<bool, HostError> {
        Ok(false)
    }

    fn notify(&self, _: &str, _: &str) -> Result<bool, HostError> {
        Ok(false)
    }
}
