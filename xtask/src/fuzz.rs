//! `cargo xtask fuzz`: runs the tests named `fuzz_…` under libFuzzer, on stable Rust.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::workspace::{Workspace, run};

/// Where Debian and Fedora put Clang's runtime libraries, and what libFuzzer is called there.
const FIND_LIBFUZZER: &str = "ls /usr/lib*/{,llvm-*/lib/}clang/*/lib/*/libclang_rt.fuzzer_no_main{,-$(uname -m)}.a 2>/dev/null";

/// Runs each target whose name holds `filter`, one after the other.
pub fn run_all(workspace: &Workspace, filter: &str, seconds: u32) -> Result<()> {
    let library = libfuzzer()?;
    let tests = |arguments: &[&str]| {
        let mut cargo = workspace.cargo_on_product("test");
        cargo.args(["--quiet", "--lib", "--bins", "--features", "clew-hermes-files/libfuzzer"]);
        cargo.env("RUSTC_WORKSPACE_WRAPPER", workspace.root.join("xtask/instrument.sh"));
        cargo.env("LIBFUZZER", &library).arg("--").args(arguments);
        cargo
    };
    let listing = tests(&["--list", "::fuzz_"]).stderr(Stdio::inherit()).output()?;
    ensure!(listing.status.success(), "the fuzz targets do not build");
    let listing = String::from_utf8(listing.stdout)?;
    let targets: Vec<_> = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test"))
        .filter_map(|test| Some((test, test.rsplit_once("::fuzz_")?.1)))
        .filter(|(_, name)| name.contains(filter))
        .collect();
    ensure!(!targets.is_empty(), "no fuzz target has {filter:?} in its name");

    let mut failures = Vec::new();
    for (test, name) in targets {
        let folder = workspace.target.join("fuzz").join(name);
        let mut fuzzer = tests(&["--exact", test, "--nocapture"]);
        fuzzer.env("CLEW_FUZZ_DIR", &folder).env("CLEW_FUZZ_SECONDS", seconds.to_string());
        if let Err(error) = fuzz(&mut fuzzer, &folder.join("findings")) {
            failures.push(format!("{name}: {error:#}"));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn fuzz(fuzzer: &mut Command, findings: &Path) -> Result<()> {
    // The corpus stays, so a fault that is not fixed is found again.
    if findings.exists() {
        fs::remove_dir_all(findings)?;
    }
    let outcome = run(fuzzer);
    ensure!(fs::read_dir(findings)?.next().is_none(), "see {}", findings.display());
    outcome
}

fn libfuzzer() -> Result<PathBuf> {
    if let Some(named) = env::var_os("LIBFUZZER") {
        return Ok(named.into());
    }
    let found = Command::new("bash").args(["-c", FIND_LIBFUZZER]).output()?.stdout;
    String::from_utf8(found)?.lines().last().map(PathBuf::from).context(
        "libFuzzer is missing: install libclang-rt-dev, or set LIBFUZZER to a libclang_rt.fuzzer_no_main*.a",
    )
}
