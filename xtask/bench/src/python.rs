//! Runs the Python scripts that stand for other tools in a comparison.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Hands the script its input as JSON, and reads its answer as JSON.
pub fn run<Answer: DeserializeOwned>(
    python: impl AsRef<OsStr>,
    script: &str,
    input: &impl Serialize,
) -> Result<Answer> {
    let python = Path::new(&python);
    let (home, mut stdin) = (tempfile::tempdir()?, tempfile::tempfile()?);
    stdin.write_all(&serde_json::to_vec(input)?)?;
    stdin.rewind()?;
    let mut command = Command::new(python);
    command.args(["-X", "utf8", "-c", script]).env("HERMES_HOME", home.path());
    let output = command.stdin(stdin).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {}", python.display()))?;
    ensure!(output.status.success(), "{} ended with {}", python.display(), output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
