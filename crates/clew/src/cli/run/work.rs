//! `clew work`, for those whose Hermes never runs long enough to work through the queue.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use clew_runtime::faults;
use clew_runtime::gate::GateError;
use serde::Serialize;

use super::Invocation;

/// How long to wait for a chat, or another engine, to be done with the model.
const MODEL_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Serialize)]
pub struct WorkReport {
    pub done: u64,
    pub waiting: usize,
    pub errors: Vec<String>,
}

pub fn run(invocation: &Invocation) -> Result<WorkReport> {
    let progress = invocation.progress("Catching up");
    let errors = invocation.engine.hurry(|feature| progress.set_message(feature.to_owned()));
    drop(progress);
    run_queue(invocation, errors)
}

/// Runs the tasks that are due, and reports their failures after `errors`.
pub fn run_queue(invocation: &Invocation, mut errors: Vec<anyhow::Error>) -> Result<WorkReport> {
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
            Some(delay) if last_done.elapsed() + delay < MODEL_TIMEOUT => {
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
    Ok(WorkReport { done, waiting, errors })
}
