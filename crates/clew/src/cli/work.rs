//! `clew work`, for those whose Hermes never runs long enough to work through the queue.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_runtime::faults;
use clew_runtime::gate::GateError;
use serde_json::json;

use super::{Invocation, Output, style};

/// How long it waits for a chat, or another engine, to be done with the model.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn run(invocation: &Invocation) -> Result<Output> {
    let progress = invocation.progress("Catching up");
    let errors = invocation.engine.hurry(|feature| progress.set_message(feature.to_owned()));
    drop(progress);
    run_queue(invocation, errors)
}

/// Runs the tasks that are due, and reports their failures after `errors`.
pub fn run_queue(invocation: &Invocation, mut errors: Vec<anyhow::Error>) -> Result<Output> {
    let (engine, queue) = (invocation.engine, invocation.profile().queue());
    let progress = invocation.progress("Working");
    queue.retry_failed()?;
    let (mut done, mut last_done) = (0, Instant::now());
    while let Some(task) = engine.claim()? {
        let label = format!("{} {}", task.feature, task.kind);
        progress.set_length(done + queue.list()?.len() as u64);
        progress.set_position(done);
        progress.set_message(label.clone());
        let Err(error) = engine.run_task(task)? else {
            (done, last_done) = (done + 1, Instant::now());
            continue;
        };
        match error.downcast_ref().and_then(GateError::wait) {
            Some(delay) if last_done.elapsed() + delay < PATIENCE => {
                progress.set_message(format!("waiting: {error}"));
                sleep(delay);
            }
            wait => {
                errors.push(error.context(label));
                if wait.is_some() {
                    break;
                }
            }
        }
    }
    let waiting = queue.list()?.len();
    let mut errors: Vec<_> = errors.iter().map(faults::describe).collect();
    errors.dedup();
    let summary = format!("{} done, {waiting} waiting.", style::count(done, "task"));
    let lines: Vec<_> = errors.iter().map(style::bad).chain([summary]).collect();
    let json = json!({"done": done, "waiting": waiting, "errors": errors});
    Ok(Output::new(json, lines.join("\n")).failing_if(!errors.is_empty()))
}
