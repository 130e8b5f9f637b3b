//! Why a call failed, and what may help.

use std::sync::LazyLock;
use std::time::Duration;

use clew_text::pattern;
use regex::Regex;

use crate::host::HostError;

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("a chat is using the model")]
    TurnInProgress,
    #[error("another background call is using the model")]
    Busy,
    #[error("today's model budget is spent; raise it with `clew config {setting} NUMBER`")]
    DailyCap { setting: &'static str },
    #[error("the deadline passed before the model could be asked")]
    OutOfTime,
    #[error("the model call failed: {0}")]
    Host(HostError),
    #[error(
        "the model gave no answer, or only reasoning; turn its thinking off or pick another model"
    )]
    OnlyReasoning,
    #[error("the model's reply {} and cannot be used: {why}", if *.cut_off { "was cut off" } else { "came" })]
    Unusable { why: String, cut_off: bool },
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl From<HostError> for GateError {
    fn from(error: HostError) -> Self {
        Self::Host(error)
    }
}

impl GateError {
    /// How long to wait, if nothing is wrong but the moment.
    pub fn wait(&self) -> Option<Duration> {
        match self {
            Self::TurnInProgress | Self::Busy => Some(Duration::from_secs(2)),
            Self::DailyCap { .. } => Some(Duration::from_secs(15 * 60)),
            _ => None,
        }
    }
}

pub(super) enum Remedy {
    /// Send this share of the input.
    Shrink(f64),
    DropSchema,
    Pause,
    None,
}

const OVERFLOW_PHRASES: [&str; 9] = [
    "context size",
    "context_size",
    "context length",
    "context_length",
    "context window",
    "too long",
    "too large",
    "too many tokens",
    "maximum number of tokens",
];

static TOKEN_COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d{3,9}) tokens"));

impl Remedy {
    pub fn of(error: &HostError) -> Self {
        let (status, message) = match error {
            HostError::Unavailable(_) => return Self::None,
            HostError::TimedOut(_) => return Self::Pause,
            HostError::Failed { status, message } => (*status, message.to_lowercase()),
        };
        let overflows = OVERFLOW_PHRASES.iter().any(|phrase| message.contains(phrase));
        match status {
            _ if overflows || status == Some(413) => Self::Shrink(share_that_fits(&message)),
            Some(500..) if message.contains("schema") || message.contains("response_format") => {
                Self::DropSchema
            }
            None | Some(408 | 409 | 429 | 500..) => Self::Pause,
            Some(400 | 422) => Self::DropSchema,
            Some(_) => Self::None,
        }
    }
}

/// Most servers name both the request's size and the window. Some of the window is left for the rest.
fn share_that_fits(message: &str) -> f64 {
    let counts: Vec<f64> =
        TOKEN_COUNT.captures_iter(message).filter_map(|count| count[1].parse().ok()).collect();
    match counts[..] {
        [first, second, ..] if first.min(second) > 0.0 => {
            (0.6 * first.min(second) / first.max(second)).min(0.5)
        }
        _ => 0.5,
    }
}
