//! `cargo xtask test`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::resume_unwind;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::api;
use crate::workspace::{Workspace, run};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Stage {
    /// rustfmt and ruff's formatter
    Format,
    /// ruff and mypy
    Python,
    /// Biome and tsc
    Javascript,
    Clippy,
    /// The public items of every release are still there
    Api,
    /// The unit tests of all crates
    Rust,
    /// The tests through real Hermes
    Hermes,
}

/// Runs every chosen stage, also after one has failed.
pub fn run_all(workspace: &Workspace, chosen: &[Stage], pytest: &[OsString]) -> Result<()> {
    let timed = |stages: &[Stage]| -> Vec<_> {
        let stages = stages.iter().filter(|stage| chosen.is_empty() || chosen.contains(stage));
        let timed = |stage: &Stage| {
            let start = Instant::now();
            (*stage, stage.run(workspace, pytest), start.elapsed().as_secs())
        };
        stages.map(timed).collect()
    };
    // Installing and linting leave a core idle, and so does much of a build.
    let mut results = thread::scope(|threads| {
        let build = threads.spawn(|| timed(&[Stage::Rust]));
        let mut results = timed(&[Stage::Format, Stage::Python, Stage::Javascript]);
        results.extend(build.join().unwrap_or_else(|panic| resume_unwind(panic)));
        results
    });
    results.extend(timed(&[Stage::Clippy, Stage::Api, Stage::Hermes]));
    for (stage, result, seconds) in &results {
        let verdict =
            result.as_ref().map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".into());
        writeln!(io::stderr(), "{:<10} {seconds:>4} s  {verdict}", format!("{stage:?}"))?;
    }
    ensure!(results.iter().all(|(_, result, _)| result.is_ok()), "a stage failed");
    Ok(())
}

impl Stage {
    fn run(self, workspace: &Workspace, pytest: &[OsString]) -> Result<()> {
        let python =
            |tool: &[&str]| run(workspace.command(workspace.python()?).arg("-m").args(tool));
        match self {
            Self::Format => run(workspace.cargo().args(["fmt", "--all", "--check"]))
                .and(python(&["ruff", "format", "--check"])),
            Self::Python => python(&["ruff", "check"]).and(python(&["mypy"])),
            Self::Javascript => {
                workspace.npm(&["run", "lint"]).and(workspace.npm(&["run", "types"]))
            }
            Self::Clippy => {
                let all = ["clippy", "--locked", "--workspace", "--all-targets"];
                run(workspace.cargo().args(all).args(["--", "--deny", "warnings"]))
            }
            Self::Api => api::check(workspace),
            Self::Rust => {
                run(workspace.cargo_on_product("test").args(["--quiet", "--no-fail-fast"]))
            }
            Self::Hermes => {
                let mut harness = workspace.python_driving(&workspace.build_debug()?)?;
                let two_at_a_time = ["-m", "pytest", "--numprocesses=2", "--dist=worksteal"];
                run(harness.args(two_at_a_time).arg("--durations=5").args(pytest))
            }
        }
    }
}
