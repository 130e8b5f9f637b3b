//! What Clew costs: model calls against the daily cap, and text added to turns.

use anyhow::Result;
use serde::Serialize;

use super::{GateError, Job};
use crate::Profile;
use crate::host::{HostError, ModelReply, ModelRequest};
use crate::settings::ModelSettings;

#[derive(Clone, Debug, Serialize)]
pub struct Spend {
    pub day: String,
    pub job: String,
    pub calls: u32,
    pub failures: u32,
    pub input_tokens: i64,
    pub output_tokens: i64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Injected {
    pub day: String,
    pub feature: String,
    pub turns: u32,
    pub tokens: i64,
}

/// About four ASCII characters make a token, and most others are one each.
pub fn estimate_tokens(text: &str) -> u32 {
    let quarters: usize = text
        .chars()
        .map(|character| if character.is_ascii() { 1 } else { character.len_utf8() })
        .sum();
    quarters.div_ceil(4).try_into().unwrap_or(u32::MAX)
}

/// The day that usage is booked to.
pub fn today(profile: &Profile) -> String {
    profile.now().date().to_string()
}

/// Model calls of the last `days` days, today included, oldest first.
pub fn spend(profile: &Profile, days: u32) -> Result<Vec<Spend>> {
    recent(profile, "usage", days, |row| {
        let (day, job, calls, failures, input_tokens, output_tokens) = row.try_into()?;
        Ok(Spend { day, job, calls, failures, input_tokens, output_tokens })
    })
}

/// Text added to turns in the last `days` days, today included, oldest first.
pub fn injected(profile: &Profile, days: u32) -> Result<Vec<Injected>> {
    recent(profile, "injections", days, |row| {
        let (day, feature, turns, tokens) = row.try_into()?;
        Ok(Injected { day, feature, turns, tokens })
    })
}

pub fn book_injection(profile: &Profile, feature: &str, tokens: u32) -> Result<()> {
    let add = "INSERT INTO injections VALUES (?, ?, 1, ?)
               ON CONFLICT DO UPDATE SET turns = turns + 1, tokens = tokens + excluded.tokens";
    let day = today(profile);
    profile.store().write(|change| Ok(change.execute(add, (day, feature, tokens)).map(drop)?))
}

fn recent<T>(
    profile: &Profile,
    table: &str,
    days: u32,
    read: fn(&rusqlite::Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let query = format!("SELECT * FROM {table} WHERE day > date(?, '-{days} days') ORDER BY 1, 2");
    let day = today(profile);
    profile
        .store()
        .read(|db| Ok(db.prepare(&query)?.query_map([day], read)?.collect::<Result<_, _>>()?))
}

/// A request booked at its greatest cost before it is made, so that the cap holds across
/// processes and through a kill.
pub(super) struct Reservation {
    day: String,
    job: &'static str,
    input_tokens: u32,
    output_tokens: u32,
}

pub(super) fn reserve(
    profile: &Profile,
    job: &Job,
    request: &ModelRequest,
) -> Result<Reservation, GateError> {
    let caps = profile.settings::<ModelSettings>();
    let input_tokens =
        request.messages.iter().map(|message| estimate_tokens(&message.content)).sum();
    let wanted = Reservation {
        day: today(profile),
        job: job.task,
        input_tokens,
        output_tokens: request.max_tokens,
    };
    let exceeded = profile.store().write(|change| {
        let spent =
            "SELECT total(calls), total(input_tokens + output_tokens) FROM usage WHERE day = ?";
        let (calls, tokens): (f64, f64) =
            change.query_row(spent, [&wanted.day], |row| row.try_into())?;
        if calls >= f64::from(caps.daily_calls) {
            return Ok(Some("budget.daily_calls"));
        }
        if tokens + f64::from(wanted.input_tokens) + f64::from(wanted.output_tokens)
            > f64::from(caps.daily_tokens)
        {
            return Ok(Some("budget.daily_tokens"));
        }
        change.execute(
            ADD,
            (&wanted.day, wanted.job, 1, 0, wanted.input_tokens, wanted.output_tokens),
        )?;
        Ok(None)
    })?;
    exceeded.map_or(Ok(wanted), |setting| Err(GateError::DailyCap { setting }))
}

const ADD: &str = "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    calls = calls + excluded.calls, failures = failures + excluded.failures,
    input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens";

impl Reservation {
    /// Corrects the booking to what the request really cost.
    pub fn settle(self, profile: &Profile, outcome: &Result<ModelReply, HostError>) -> Result<()> {
        let (calls, input, output) = match outcome {
            Ok(reply) => (
                1,
                reply.input_tokens.unwrap_or(self.input_tokens),
                reply.output_tokens.unwrap_or_else(|| estimate_tokens(&reply.text)),
            ),
            // The server may have read all of it, and may charge for that.
            Err(HostError::TimedOut(_)) => (1, self.input_tokens, 0),
            Err(HostError::Failed { .. }) => (1, 0, 0),
            Err(HostError::Unavailable(_)) => (0, 0, 0),
        };
        let input = i64::from(input) - i64::from(self.input_tokens);
        let output = i64::from(output) - i64::from(self.output_tokens);
        profile.store().write(|change| {
            Ok(change.execute(ADD, (&self.day, self.job, calls - 1, 0, input, output)).map(drop)?)
        })
    }
}

pub(super) fn book_failure(profile: &Profile, job: &Job) -> Result<()> {
    let day = today(profile);
    profile
        .store()
        .write(|change| Ok(change.execute(ADD, (day, job.task, 0, 1, 0, 0)).map(drop)?))
}
