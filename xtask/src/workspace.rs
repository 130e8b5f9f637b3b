//! The checkout, and the tools that are installed beside it.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// Those that Hermes 0.19 runs on.
const PYTHONS: [&str; 5] = ["python3", "python3.13", "python3.12", "python3.11", "python"];
const SUPPORTED: &str = "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))";

pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Workspace {
    pub fn locate() -> Self {
        let xtask = env::var_os("CARGO_MANIFEST_DIR");
        let mut root = xtask.map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
        root.pop();
        let target = root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        Self { root, target }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let models = env::var_os("HF_HUB_CACHE");
        command.current_dir(&self.root);
        command.env("HF_HUB_CACHE", models.unwrap_or_else(|| self.target.join("models").into()));
        // Some build scripts rerun when these differ from a run of cargo by hand.
        for (name, _) in env::vars_os() {
            let is_ours =
                |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
            if name.to_str().is_some_and(is_ours) {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn cargo(&self) -> Command {
        self.command(env::var_os("CARGO").unwrap_or("cargo".into()))
    }

    /// One choice of packages means one choice of features, so each dependency is built once.
    pub fn cargo_on_product(&self, subcommand: &str) -> Command {
        let mut cargo = self.cargo();
        cargo.args([subcommand, "--locked", "--workspace", "--exclude", "xtask"]);
        cargo
    }

    /// Builds the tests too, and returns the engine.
    pub fn build_debug(&self) -> Result<PathBuf> {
        run(self.cargo_on_product("build").arg("--all-targets"))?;
        Ok(self.engine("debug"))
    }

    pub fn build_release(&self) -> Result<PathBuf> {
        run(self.cargo().args(["build", "--locked", "--release"]))?;
        Ok(self.engine("release"))
    }

    /// In whichever profile has less left to compile.
    pub fn build_for_demo(&self) -> Result<PathBuf> {
        let only_debug = self.engine("debug").exists() && !self.engine("release").exists();
        if only_debug { self.build_debug() } else { self.build_release() }
    }

    fn engine(&self, profile: &str) -> PathBuf {
        self.target.join(profile).join(format!("clew{EXE_SUFFIX}"))
    }

    /// The interpreter of a private environment that has Hermes and the Python tools.
    pub fn python(&self) -> Result<PathBuf> {
        let folder = self.target.join("python");
        let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        let requirements = self.root.join("tests/requirements.txt");
        install_once(&requirements, &folder, || {
            let is_supported = |name: &&str| {
                let check = Command::new(name).args(["-c", SUPPORTED]).output();
                check.is_ok_and(|check| check.status.success())
            };
            let base = PYTHONS.into_iter().find(is_supported);
            let base = base.context("Hermes 0.19 needs Python 3.11, 3.12 or 3.13 on PATH")?;
            run(self.command(base).args(["-m", "venv", "--clear"]).arg(&folder))?;
            let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"];
            run(self.command(&python).args(pip).arg(&requirements))
        })?;
        // Off the path, since Hermes would import it at every start.
        let (list, client) =
            (self.root.join("tests/requirements-mcp.txt"), folder.join("mcp-client"));
        install_once(&list, &client, || {
            let pip =
                ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade"];
            run(self.command(&python).args(pip).arg("--target").arg(&client).arg("-r").arg(&list))
        })?;
        Ok(python)
    }

    /// Python for the harness, which stays offline: the embedding model is fetched first.
    pub fn python_driving(&self, engine: &Path) -> Result<Command> {
        let python = self.python()?;
        let home = self.target.join("model-fetch");
        fs::create_dir_all(&home)?;
        let mut setup = self.command(engine);
        setup.arg("--home").arg(&home).args(["setup", "--yes", "--hermes"]);
        run(setup.arg(python.with_file_name(format!("hermes{EXE_SUFFIX}"))).stdout(io::stderr()))?;
        fs::remove_dir_all(&home)?;

        let mut command = self.command(python);
        command.env("CLEW_TEST_BIN", engine);
        Ok(command)
    }

    /// `npm ARGUMENTS…`, with the packages of `package-lock.json` in place.
    pub fn npm(&self, arguments: &[&str]) -> Result<()> {
        let npm = || self.command(if cfg!(windows) { "npm.cmd" } else { "npm" });
        install_once(
            &self.root.join("package-lock.json"),
            &self.root.join("node_modules"),
            || {
                run(npm().args(["ci", "--no-audit", "--no-fund"]))
                    .context("Node.js 20 or later is needed")
            },
        )?;
        run(npm().args(arguments))
    }
}

/// Installs into `folder` again only when `list` has changed.
fn install_once(list: &Path, folder: &Path, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let (wanted, stamp) = (fs::read(list)?, folder.join(".installed"));
    if fs::read(&stamp).ok().as_ref() != Some(&wanted) {
        install()?;
        fs::write(stamp, wanted)?;
    }
    Ok(())
}

pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args()).map(OsStr::to_string_lossy);
    let line = words.collect::<Vec<_>>().join(" ");
    writeln!(io::stderr(), "$ {line}")?;
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}
