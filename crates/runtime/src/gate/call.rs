//! What a feature asks of the model, and within which limits.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::Value;

/// A kind of model call, which Hermes knows as an auxiliary task.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Job {
    /// Its key under `auxiliary` in the config, and the name that usage is booked under.
    pub task: &'static str,
    pub label: &'static str,
    pub description: &'static str,
    /// The auxiliary task whose route it takes until the user gives it one.
    pub borrows: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Urgency {
    /// Never starts while a user's turn runs in any process.
    Background,
    /// Somebody asked for it and waits. At most `concurrency` calls of its job run at once.
    Waited { concurrency: usize },
}

/// Build one with `Call { …, ..Call::new(…) }`.
pub struct Call<'a> {
    pub job: &'a Job,
    pub instructions: String,
    /// Makes the input in at most so many characters. After an overflow it is asked for less.
    pub input: &'a dyn Fn(usize) -> String,
    pub input_chars: usize,
    pub output_tokens: u32,
    /// A JSON schema for the reply. Servers may ignore it, and it is dropped if one refuses it.
    /// Only the keywords that all main providers accept are sent.
    pub schema: Option<Value>,
    pub urgency: Urgency,
    /// The most requests, whatever goes wrong.
    pub attempts: u32,
    /// For one request. By default the user's setting.
    pub timeout: Option<Duration>,
    /// For the whole call. By default twice the timeout away.
    pub deadline: Option<Instant>,
    /// The session that Hermes books the usage to.
    pub session: Option<String>,
    pub provider: Option<String>,
    pub model: Option<String>,
}

impl<'a> Call<'a> {
    pub fn new(job: &'a Job, instructions: String, input: &'a dyn Fn(usize) -> String) -> Self {
        Self {
            job,
            instructions,
            input,
            input_chars: 24_000,
            output_tokens: 1024,
            schema: None,
            urgency: Urgency::Background,
            attempts: 3,
            timeout: None,
            deadline: None,
            session: None,
            provider: None,
            model: None,
        }
    }
}
