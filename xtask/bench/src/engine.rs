//! The real program, driven by its commands, or over its pipe as the plugin drives it.

use std::env::consts::EXE_SUFFIX;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Linux counts processor time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);
/// Longer than the pause before an engine starts its background work.
const QUIET: Duration = Duration::from_millis(1500);
const MOST_QUIET_WAITS: usize = 80;

#[derive(clap::Args)]
pub struct Binary {
    /// The clew binary [default: the one beside this program]
    #[arg(long, value_name = "EXE")]
    engine: Option<PathBuf>,
}

/// A binary, and the profile that it works on.
pub struct Clew {
    binary: PathBuf,
    home: PathBuf,
}

/// A running `clew serve`.
pub struct Engine {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    calls: u64,
    /// The most memory seen after any call, mapped files aside. Known on Linux only.
    pub most_megabytes: Option<u64>,
}

impl Binary {
    pub fn path(&self) -> Result<PathBuf> {
        let beside = std::env::current_exe()?.with_file_name(format!("clew{EXE_SUFFIX}"));
        let path = self.engine.clone().unwrap_or(beside);
        path.canonicalize().with_context(|| {
            format!("cannot find {}; build it, or name it with --engine", path.display())
        })
    }
}

impl Clew {
    pub fn new(binary: &Path, home: &Path) -> Self {
        Self { binary: binary.into(), home: home.into() }
    }

    /// Runs a command to its end.
    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        output(self.command().args(arguments)).map(drop)
    }

    /// Runs a command, and gives its most memory without and with mapped files. Needs Linux.
    pub fn most_megabytes(&self, arguments: &[&str]) -> Result<[u64; 2]> {
        let mut process = self.command().args(arguments).stdout(Stdio::null()).spawn()?;
        let mut most = [None; 2];
        while process.try_wait()?.is_none() {
            let now = ["RssAnon:", "VmHWM:"].map(|field| megabytes(&process, field));
            most = [most[0].max(now[0]), most[1].max(now[1])];
            std::thread::sleep(TICK);
        }
        ensure!(process.wait()?.success(), "`clew {}` failed", arguments.join(" "));
        most[0].zip(most[1]).map(Into::into).context("memory is measured on Linux only")
    }

    pub fn json<Answer: DeserializeOwned>(&self, arguments: &[&str]) -> Result<Answer> {
        let answer = output(self.command().arg("--json").args(arguments))?;
        serde_json::from_slice(&answer).with_context(|| unexpected(arguments))
    }

    /// Runs a command with `--batch`, for one answer to each query.
    pub fn batch<Answer: DeserializeOwned>(
        &self,
        arguments: &[&str],
        queries: &[&str],
    ) -> Result<Vec<Answer>> {
        let mut input = tempfile::tempfile()?;
        queries.iter().try_for_each(|query| writeln!(input, "{}", json!({"query": query})))?;
        input.rewind()?;
        let lines = output(self.command().args(arguments).arg("--batch").stdin(input))?;
        let answers = serde_json::Deserializer::from_slice(&lines).into_iter();
        let answers: Vec<_> =
            answers.collect::<Result<_, _>>().with_context(|| unexpected(arguments))?;
        ensure!(answers.len() == queries.len(), unexpected(arguments));
        Ok(answers)
    }

    /// An older build may lack a command.
    pub fn has_command(&self, name: &str) -> Result<bool> {
        Ok(self.command().args(["help", name]).output()?.status.success())
    }

    /// Starts the engine. Only a long-lived one works in the background.
    pub fn serve(&self, long_lived: bool) -> Result<Engine> {
        let mut serve = self.command();
        serve.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = serve.spawn().with_context(|| format!("cannot start {serve:?}"))?;
        let input = process.stdin.take().context("no pipe to the engine")?;
        let output = BufReader::new(process.stdout.take().context("no pipe from the engine")?);
        let mut engine = Engine { process, input, output, calls: 0, most_megabytes: None };
        engine.call("hello", json!({"protocol": 1, "long_lived": long_lived}))?;
        Ok(engine)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("--home").arg(&self.home);
        command
    }
}

impl Engine {
    /// A whole turn, as far as the engine sees it.
    pub fn turn(&mut self, text: &str) -> Result<()> {
        self.call("turn/start", json!({"caller": caller(), "text": text, "is_first": true}))?;
        let ended = json!({"kind": "turn_ended", "completed": true});
        self.call("event", json!({"caller": caller(), "event": ended})).map(drop)
    }

    /// Begins a turn in each of the chats 0, 1, … and gives the milliseconds until each answer.
    pub fn turns_at_once(&mut self, texts: Vec<String>) -> Result<Vec<f64>> {
        let started = Instant::now();
        for (chat, text) in texts.iter().enumerate() {
            let caller = json!({"session": chat.to_string(), "platform": "cli"});
            self.request("turn/start", json!({"caller": caller, "text": text, "can_carry": true}))?;
        }
        let wait = |_| self.answer("turn/start").map(|_| started.elapsed().as_secs_f64() * 1e3);
        texts.iter().map(wait).collect()
    }

    /// What the `session_search` tool gives the agent.
    pub fn session_search(&mut self, query: &str) -> Result<Value> {
        let call =
            json!({"caller": caller(), "name": "session_search", "arguments": {"query": query}});
        let mut answer = self.call("tool/call", call)?;
        ensure!(answer["result"]["results"].is_array(), "no search: {answer}");
        Ok(answer["result"].take())
    }

    /// The sessions that the `session_search` tool finds.
    pub fn search(&mut self, query: &str) -> Result<Vec<String>> {
        let result = self.session_search(query)?;
        let hits = result["results"].as_array().into_iter().flatten();
        Ok(hits.filter_map(|hit| hit["session_id"].as_str()).map(str::to_owned).collect())
    }

    /// Waits until the background work is over.
    pub fn settle(&self) {
        (0..MOST_QUIET_WAITS)
            .any(|_| self.processor_time_in(QUIET).is_none_or(|used| used <= TICK));
    }

    /// Known on Linux only.
    pub fn processor_time_in(&self, period: Duration) -> Option<Duration> {
        let ticks = || {
            let status = process_file(&self.process, "stat")?;
            let times = status.rsplit(") ").next()?.split(' ').skip(11).take(2);
            times.map(|ticks| ticks.parse::<u32>().ok()).sum::<Option<u32>>()
        };
        let before = ticks();
        std::thread::sleep(period);
        Some(TICK * (ticks()? - before?))
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.request(method, params)?;
        self.answer(method)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<()> {
        self.calls += 1;
        self.send(&json!({"id": self.calls, "method": method, "params": params}))
    }

    fn answer(&mut self, method: &str) -> Result<Value> {
        loop {
            let mut line = String::new();
            ensure!(self.output.read_line(&mut line)? > 0, "the engine ended during {method}");
            let mut frame: Value = serde_json::from_str(&line)?;
            match (frame.get("method"), frame.get("error")) {
                (Some(_), _) => {
                    let refusal = json!({"code": -32601, "message": "there is no Hermes here"});
                    self.send(&json!({"id": frame["id"], "error": refusal}))?;
                }
                (None, Some(error)) => bail!("{method} failed: {error}"),
                (None, None) => {
                    self.most_megabytes =
                        self.most_megabytes.max(megabytes(&self.process, "RssAnon:"));
                    return Ok(frame["result"].take());
                }
            }
        }
    }

    fn send(&mut self, frame: &Value) -> Result<()> {
        Ok(self.input.write_all(format!("{frame}\n").as_bytes())?)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Err(error) = self.process.kill().and_then(|()| self.process.wait()) {
            crate::table::note(format!("cannot stop the engine: {error}"));
        }
    }
}

/// `field` names a line of the process's status.
fn megabytes(process: &Child, field: &str) -> Option<u64> {
    let status = process_file(process, "status")?;
    let kibibytes = status.split_once(field)?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024 / 1_000_000)
}

fn process_file(process: &Child, name: &str) -> Option<String> {
    std::fs::read_to_string(format!("/proc/{}/{name}", process.id())).ok()
}

fn caller() -> Value {
    json!({"session": "benchmark", "platform": "cli"})
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let (out, error) = (&output.stdout, &output.stderr);
    let said = String::from_utf8_lossy(if error.is_empty() { out } else { error });
    ensure!(output.status.success(), "{command:?} failed: {said}");
    Ok(output.stdout)
}

fn unexpected(arguments: &[&str]) -> String {
    format!("unexpected answer from `clew {}`", arguments.join(" "))
}
