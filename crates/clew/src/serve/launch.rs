//! Starts Hermes for a terminal command, if and when that needs the model or writes a title.

use std::io::{BufRead, BufReader};
use std::process::{ChildStderr, Stdio};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clew_hermes_files::home::Home;
use clew_runtime::host::HostError;
use clew_runtime::{PLUGIN, faults};
use serde_json::{Value, json};

use super::PROTOCOL;
use super::peer::Peer;
use super::remote::{Remote, RemoteHost};
use crate::setup::{hermes_command, wait_or_kill};

/// A first start compiles all of Hermes' Python.
const START_TIMEOUT: Duration = Duration::from_secs(90);
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

pub type LaunchedHost = RemoteHost<Launcher>;

impl LaunchedHost {
    pub fn new(home: Home) -> Self {
        Self(Launcher { home, hermes: OnceLock::new() })
    }
}

/// Hermes exits when the pipe to it closes, so it cannot outlive this process.
pub struct Launcher {
    home: Home,
    hermes: OnceLock<Result<Arc<Peer>, HostError>>,
}

impl Remote for Launcher {
    fn request(&self, method: &str, params: Value, timeout: Duration) -> Result<Value, HostError> {
        // A Hermes of our own shows no chat.
        if method.starts_with("chat/") {
            return Ok(false.into());
        }
        let unavailable = |error| HostError::Unavailable(faults::describe(&error));
        let hermes = self.hermes.get_or_init(|| launch(&self.home).map_err(unavailable));
        hermes.clone()?.request(method, params, timeout)
    }
}

fn launch(home: &Home) -> Result<Arc<Peer>> {
    let mut command = hermes_command(home)?;
    let executable = command.get_program().to_owned();
    let mut child = command
        .args([PLUGIN, "--serve-host"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| {
            format!("cannot start {} as the profile's user; run `clew setup`", executable.display())
        })?;
    let (Some(input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        bail!("Hermes was started without pipes");
    };
    let last_words = thread::spawn(|| last_line(errors));
    let peer = Peer::new(input);
    let listener = peer.clone();
    // Hermes may print notices before the plugin takes over its output.
    thread::spawn(move || listener.listen(BufReader::new(output), |_| ()));

    let Err(error) = peer.request("hello", json!({"protocol": PROTOCOL}), START_TIMEOUT) else {
        return Ok(peer);
    };
    let cause = match (wait_or_kill(&mut child, EXIT_TIMEOUT)?, &error) {
        (Some(_), HostError::Unavailable(_)) => last_words.join().unwrap_or_default(),
        _ => error.to_string(),
    };
    bail!("`hermes clew` does not work here, which `clew setup` mends ({cause})")
}

fn last_line(errors: ChildStderr) -> String {
    let lines = BufReader::new(errors).split(b'\n').map_while(Result::ok);
    let last = lines.filter(|line| !line.trim_ascii().is_empty()).last();
    String::from_utf8_lossy(&last.unwrap_or_default()).into_owned()
}
