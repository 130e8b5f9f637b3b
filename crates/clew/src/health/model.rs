//! Model calls that keep failing: the cause, and what helps against it.

use clew_runtime::gate::Job;
use clew_runtime::{Finding, Profile};

/// What errors say, and the fix for it. The first that fits is taken.
const FIXES: [(&[&str], &str); 5] = [
    (
        &["401", "403", "key", "unauthorized", "authentication"],
        "The provider refuses its key. Enter a valid one with `hermes model`",
    ),
    (
        &["402", "429", "quota", "credits", "billing"],
        "The provider's limit is reached. Wait, add credit, or choose another model",
    ),
    (&["404"], "The provider does not know the model. Choose one that it has with `hermes model`"),
    (
        &["within", "timeout", "deadline"],
        "The model is too slow. Choose a smaller one, or raise its timeout",
    ),
    (
        &["connection", "502", "503"],
        "The model's server does not answer. Start it, or correct its address with `hermes model`",
    ),
];

pub fn check_calls(profile: &Profile, feature: &str, job: &Job) -> Option<Finding> {
    let failing = profile.gate().failing(job).ok()??;
    let calls = match failing.calls {
        1 => "The last model call".into(),
        count => format!("The last {count} model calls"),
    };
    let cause = failing.last_error.trim_start_matches("the model call failed: ");
    Some(Finding::error(
        format!("{calls} of {feature} ({}) failed: {cause}", job.task),
        format!(
            "{}. The model is `auxiliary.{}` in config.yaml, or else the main one. \
             `clew work` then retries what is queued, and one success clears this.",
            fix_for(cause),
            profile.gate().route(job)
        ),
    ))
}

fn fix_for(cause: &str) -> &'static str {
    let cause = cause.to_lowercase();
    let words: Vec<_> = cause.split(|it: char| !it.is_alphanumeric()).collect();
    // A status tells more than any word.
    let by = |is_status: bool| {
        let is_said =
            |sign: &&str| sign.starts_with(char::is_numeric) == is_status && words.contains(sign);
        FIXES.iter().find(|(signs, _)| signs.iter().any(is_said))
    };
    let is_about_the_reply = cause.starts_with("the model's reply");
    let found = by(true).or_else(|| by(false)).filter(|_| !is_about_the_reply);
    found.map_or("Try another model", |(_, fix)| fix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fix_follows_from_the_cause() {
        for (cause, fix) in [
            ("Error code: 401 - bad token", "refuses its key"),
            ("Error code: 429 - too many requests for this key", "limit is reached"),
            ("no answer within 30 s", "too slow"),
            ("Connection error.", "does not answer"),
            ("the model's reply came and cannot be used: missing key", "another model"),
            ("the request had 14010 tokens", "another model"),
        ] {
            assert!(fix_for(cause).contains(fix), "{cause}");
        }
    }
}
