//! The one way to the model: bounded in size, attempts, time, concurrency and daily spend.

mod call;
mod error;
mod outcomes;
mod reasoning;
mod reply;
mod schema;
#[cfg(test)]
mod tests;
pub mod usage;

use std::thread::sleep;
use std::time::{Duration, Instant};

pub use call::{Call, Job, Urgency};
use clew_text::{cut, secrets};
pub use error::GateError;
use error::Remedy;
pub use outcomes::Failing;
pub use reply::{json_in, object_schema};
use serde_json::{Value, json};

use crate::Profile;
use crate::host::{ModelMessage, ModelReply, ModelRequest};
use crate::locks::Held;
use crate::settings::ModelSettings;

const MAX_INPUT_CHARS: usize = 1_000_000;
/// Far above any output cap, which a server may ignore.
const MAX_REPLY_CHARS: usize = 200_000;
/// Below this, an input that overflows is not worth shrinking.
const MIN_INPUT_CHARS: usize = 400;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const SLOT_POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct Gate<'a>(pub(crate) &'a Profile);

/// What a call still tries with, after the failures so far.
struct Attempt {
    input_chars: usize,
    with_schema: bool,
}

impl Gate<'_> {
    /// Asks the model, and returns what `check` makes of its reply without the reasoning.
    /// `check` refuses a reply by saying what is wrong with it.
    pub fn ask<T>(
        self,
        call: &Call,
        check: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, GateError> {
        let outcome = self.answer(call).and_then(|reply| {
            let text = reasoning::without_reasoning(&reply.text);
            let cut_off = reply.finish_reason.as_deref() == Some("length");
            if text.is_empty() {
                return Err(GateError::OnlyReasoning);
            }
            if text.chars().nth(MAX_REPLY_CHARS).is_some() {
                let why = format!("it is longer than {MAX_REPLY_CHARS} characters");
                return Err(GateError::Unusable { why, cut_off });
            }
            check(&secrets::mask(&text)).map_err(|why| GateError::Unusable { why, cut_off })
        });
        match &outcome {
            Ok(_) => self.note_success(call.job)?,
            Err(error) if error.wait().is_none() => {
                usage::book_failure(self.0, call.job)?;
                self.note_failure(call.job, error)?;
            }
            Err(_) => {}
        }
        outcome
    }

    fn answer(self, call: &Call) -> Result<ModelReply, GateError> {
        let timeout = self.timeout(call);
        let deadline = call.deadline.unwrap_or_else(|| Instant::now() + timeout * 2);
        let _slot = self.slot(call, deadline)?;
        let mut attempt = Attempt {
            input_chars: call.input_chars.min(MAX_INPUT_CHARS),
            with_schema: call.schema.is_some(),
        };
        let mut made = 0;
        loop {
            if matches!(call.urgency, Urgency::Background)
                && self.0.turns().any_running().map_err(anyhow::Error::from)?
            {
                return Err(GateError::TurnInProgress);
            }
            let left =
                deadline.checked_duration_since(Instant::now()).ok_or(GateError::OutOfTime)?;
            let request = self.request(call, &attempt, timeout.min(left));
            let reservation = usage::reserve(self.0, call.job, &request)?;
            let outcome = self.0.host().complete(&request);
            reservation.settle(self.0, &outcome)?;
            made += 1;
            let error = match outcome {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let sent = request.messages.last().map_or(0, |input| input.content.chars().count());
            let pause = FIRST_PAUSE * 2_u32.saturating_pow(made - 1);
            match Remedy::of(&error) {
                _ if made >= call.attempts => return Err(error.into()),
                Remedy::Shrink(share) if sent > MIN_INPUT_CHARS => {
                    attempt.input_chars = (sent as f64 * share) as usize
                }
                Remedy::DropSchema if attempt.with_schema => attempt.with_schema = false,
                Remedy::Pause if Instant::now() + pause < deadline => sleep(pause),
                _ => return Err(error.into()),
            }
        }
    }

    /// A place among the calls that run at once, counted across processes.
    fn slot(self, call: &Call, deadline: Instant) -> Result<Held, GateError> {
        let (family, count) = match call.urgency {
            Urgency::Background => ("call", self.0.settings::<ModelSettings>().concurrency),
            Urgency::Waited { concurrency } => (call.job.task, concurrency.max(1)),
        };
        loop {
            match self.0.locks().try_slot(family, count).map_err(anyhow::Error::from)? {
                Some((_, held)) => return Ok(held),
                None if matches!(call.urgency, Urgency::Background) => return Err(GateError::Busy),
                None if Instant::now() >= deadline => return Err(GateError::OutOfTime),
                None => sleep(SLOT_POLL),
            }
        }
    }

    fn request(self, call: &Call, attempt: &Attempt, timeout: Duration) -> ModelRequest {
        let route = self.route(call.job);
        let input = (call.input)(attempt.input_chars);
        let input = cut::head_and_tail(&secrets::mask(&input), attempt.input_chars).to_string();
        let schema = call.schema.as_ref().filter(|_| attempt.with_schema).map(schema::portable);
        let extra_body = self.route_setting(route, "extra_body");
        ModelRequest {
            task: call.job.task.into(),
            route: route.into(),
            provider: call.provider.clone(),
            model: call.model.clone(),
            session: call.session.clone(),
            messages: vec![
                ModelMessage { role: "system", content: secrets::mask(&call.instructions).into_owned() },
                ModelMessage { role: "user", content: input },
            ],
            max_tokens: call.output_tokens,
            timeout_seconds: timeout.as_secs_f64(),
            response_format: schema
                .map(|schema| json!({"type": "json_schema", "json_schema": {"name": call.job.task, "schema": schema}})),
            extra_body: extra_body.as_ref().and_then(Value::as_object).cloned().unwrap_or_default(),
        }
    }

    /// The auxiliary task that serves a job: its own once the user has pointed that somewhere.
    pub fn route(self, job: &Job) -> &'static str {
        let is_chosen = |key| {
            self.route_setting(job.task, key)
                .is_some_and(|value| value.as_str().is_some_and(|v| !v.is_empty() && v != "auto"))
        };
        job.borrows
            .filter(|_| !["provider", "model", "base_url"].into_iter().any(is_chosen))
            .unwrap_or(job.task)
    }

    fn route_setting(self, route: &str, key: &str) -> Option<Value> {
        self.0.sources().config.get(&["auxiliary", route, key]).cloned()
    }

    fn timeout(self, call: &Call) -> Duration {
        call.timeout.unwrap_or_else(|| {
            let general = f64::from(self.0.settings::<ModelSettings>().timeout);
            let routed = self
                .route_setting(self.route(call.job), "timeout")
                .and_then(|value| value.as_f64());
            Duration::from_secs_f64(routed.unwrap_or(general).clamp(general, 600.0))
        })
    }
}
