//! Prompts, the editor, the pager and `--batch`, on the process's own stdin, stdout and stderr.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clew_hermes_files::private;
use clew_text::decode;
use serde_json::{Value, json};

use crate::cli::grammar::{UsageError, slash};
use crate::cli::render::{self, style};
use crate::cli::run::{Console, Notice, Response, read_note};

const MAX_BATCH_LINE_BYTES: u64 = 1 << 20;

pub struct Stdio;

impl Console for Stdio {
    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal()
    }

    fn notify(&self, notice: Notice) {
        let text = render::notice(notice);
        if !text.is_empty() {
            print_to_stderr(&text);
        }
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        write!(io::stderr(), "{question} [Y/n] ")?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            writeln!(io::stderr())?;
            bail!(UsageError(
                "Nobody answered, so nothing was changed. Pass --yes to go ahead unasked.".into()
            ));
        }
        Ok(matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
    }

    fn edit(&self, text: &str) -> Result<Option<String>> {
        let editor = ["VISUAL", "EDITOR"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|value| !value.trim().is_empty());
        let words = slash::split(&editor.context("Set EDITOR, or pass the note with --file.")?);
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("handoff.md");
        private::write(&path, text)?;
        let status = std::process::Command::new(&words[0]).args(&words[1..]).arg(&path).status();
        let status = status.with_context(|| format!("cannot start {}; check EDITOR", words[0]))?;
        ensure!(
            status.success(),
            "The editor failed, so the note is unchanged. Check EDITOR, or pass --file."
        );
        Ok(Some(read_note(&path)?).filter(|edited| edited.trim() != text))
    }

    fn answer_batch(&self, answer: &dyn Fn(&str) -> Result<Response>) -> Result<bool> {
        answer_lines(io::stdin().lock(), io::stdout().lock(), |query| {
            Ok(render::json(&answer(query)?))
        })
    }
}

pub fn print_to_stderr(text: &str) {
    anstream::eprintln!("{}", style::for_terminal(text));
}

/// Returns false if there is no terminal to page on, or no pager to start.
pub fn page(text: &str) -> Result<bool> {
    let words = slash::split(&std::env::var("PAGER").unwrap_or_else(|_| "less".into()));
    let Some((program, arguments)) = words.split_first().filter(|_| io::stdout().is_terminal())
    else {
        return Ok(false);
    };
    let mut pager = std::process::Command::new(program);
    // As git does: keep the colours, and do not page what fits the screen.
    pager.env("LESS", std::env::var_os("LESS").unwrap_or_else(|| "FRX".into()));
    let Ok(mut pager) = pager.args(arguments).stdin(std::process::Stdio::piped()).spawn() else {
        return Ok(false);
    };
    let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let text = if has_colour { text.into() } else { style::plain(text) };
    let written = pager.stdin.take().map(|mut input| writeln!(input, "{text}"));
    pager.wait()?;
    written.transpose()?;
    Ok(true)
}

fn answer_lines(
    mut input: impl BufRead,
    mut output: impl Write,
    mut answer: impl FnMut(&str) -> Result<Value>,
) -> Result<bool> {
    let mut all_answered = true;
    loop {
        let mut line = Vec::new();
        let length = input.by_ref().take(MAX_BATCH_LINE_BYTES).read_until(b'\n', &mut line)?;
        let query = match decode::decode(&line).trim() {
            _ if length == 0 => return Ok(all_answered),
            _ if length as u64 == MAX_BATCH_LINE_BYTES && !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Err(anyhow!("the line is longer than 1 MB"))
            }
            "" => continue,
            line => query_in(line),
        };
        let result = query.and_then(|query| answer(&query)).unwrap_or_else(|error| {
            all_answered = false;
            json!({"error": format!("{error:#}")})
        });
        writeln!(output, "{result}")?;
        output.flush()?;
    }
}

fn query_in(line: &str) -> Result<String> {
    const SHAPE: &str = r#"each line must look like {"query": "text"}"#;
    let request: Value = serde_json::from_str(line).context(SHAPE)?;
    Ok(request["query"].as_str().context(SHAPE)?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_a_batch_gets_one_answer_whatever_it_holds() {
        let huge = "x".repeat(2 << 20);
        let input = format!("\u{feff}{{\"query\": \"a\"}}\r\n\n[1]\n{huge}\n{{\"query\": \"b\"}}");
        let mut output = Vec::new();

        let all_answered =
            answer_lines(input.as_bytes(), &mut output, |query| Ok(query.into())).unwrap();

        let lines: Vec<_> =
            output.lines().map(|line| line.unwrap().chars().take(3).collect::<String>()).collect();
        assert_eq!(lines, ["\"a\"", "{\"e", "{\"e", "\"b\""]);
        assert!(!all_answered);
    }
}
