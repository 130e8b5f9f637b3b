//! `cargo xtask`: the project's routine jobs, each of which installs what it needs.

mod api;
mod checks;
mod fuzz;
mod workspace;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::Parser;

use crate::checks::Stage;
use crate::workspace::{Workspace, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Job {
    /// Run formatters, linters, type checkers and all tests
    Test {
        /// Run only these stages
        stages: Vec<Stage>,
        /// Arguments for pytest, such as `-k relay`
        #[arg(last = true)]
        pytest: Vec<OsString>,
    },
    /// Show every feature in a real Hermes, in a scratch profile
    #[command(disable_help_flag = true)]
    Demo {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Measure quality or speed, in a release build; `adapter` and `turns` run inside Hermes
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Fuzz the parsers with libFuzzer
    Fuzz {
        /// Only the targets with this in their name
        filter: Option<String>,
        /// For each target
        #[arg(long, default_value_t = 600)]
        seconds: u32,
    },
    /// Rewrite the files that are made from the Rust definitions
    Generate,
    /// List the public items of the crates, for a release to keep
    Api,
}

fn main() -> Result<()> {
    let workspace = Workspace::locate();
    match Job::parse() {
        Job::Test { stages, pytest } => checks::run_all(&workspace, &stages, &pytest),
        Job::Demo { arguments } => {
            let engine = workspace.build_for_demo()?;
            run(workspace
                .python_driving(&engine)?
                .current_dir(workspace.root.join("tests"))
                .args(["-m", "demo"])
                .args(arguments))
        }
        Job::Bench { arguments } => bench(&workspace, &arguments),
        Job::Fuzz { filter, seconds } => {
            fuzz::run_all(&workspace, &filter.unwrap_or_default(), seconds)
        }
        Job::Api => {
            let items = api::list(&workspace)?;
            Ok(items.iter().try_for_each(|item| writeln!(io::stdout(), "{item}"))?)
        }
        Job::Generate => {
            let mut drift_test = workspace.cargo_on_product("test");
            run(drift_test.args(["--bins", "generated::"]).env("CLEW_GENERATE", "1"))
        }
    }
}

fn bench(workspace: &Workspace, arguments: &[OsString]) -> Result<()> {
    // These have to run inside Hermes.
    if let Some((name, rest)) = arguments.split_first()
        && let Some(name @ ("adapter" | "turns")) = name.to_str()
    {
        let engine = workspace.build_release()?;
        let script = format!("tests/bench_{name}.py");
        return run(workspace.python_driving(&engine)?.arg(script).args(rest));
    }
    let drives_engine = arguments.first().is_some_and(|name| name == "scale" || name == "real");
    let names_engine =
        arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"--engine"));
    if drives_engine && !names_engine {
        workspace.build_release()?;
    }
    let mut cargo = workspace.cargo();
    // Paths in the arguments are relative to where the user is.
    cargo.current_dir(std::env::current_dir()?).env("CLEW_HERMES_PYTHON", workspace.python()?);
    run(cargo.args(["run", "--release", "--package", "clew-bench", "--"]).args(arguments))
}
