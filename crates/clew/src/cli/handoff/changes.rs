//! The ways to edit a note.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clew_conversation::Session;
use clew_features::handoff::{Edit, NoteOptions};
use clew_hermes_files::text_file;

use super::Target;
use crate::cli::{Invocation, Surface, Usage, chat};

const MAX_FILE_BYTES: usize = 256 << 10;

#[derive(Args)]
pub struct Changes {
    #[command(flatten)]
    pub target: Target,
    /// Add a line
    #[arg(long, value_name = "LINE")]
    add: Vec<String>,
    /// Remove every line with these words
    #[arg(long, value_name = "WORDS")]
    drop: Vec<String>,
    /// Replace the note with this text
    #[arg(long, value_name = "TEXT")]
    replace: Option<String>,
    /// Replace the note with this file's text
    #[arg(long, value_name = "PATH", conflicts_with = "replace")]
    file: Option<PathBuf>,
}

impl Changes {
    pub fn into_edit(self, invocation: &Invocation, session: &Session) -> Result<Edit> {
        let at_terminal = invocation.surface == Surface::Terminal;
        let replace = match (self.replace, self.file) {
            (Some(text), _) => Some(text),
            (None, Some(path)) if at_terminal => Some(read(&path)?),
            (None, Some(_)) => bail!(Usage("--file works only in a terminal.".into())),
            _ if !self.add.is_empty() || !self.drop.is_empty() => None,
            _ if at_terminal && io::stdin().is_terminal() => {
                let handoff = &invocation.engine.features.handoff;
                in_editor(
                    handoff
                        .preview(&invocation.chat, session, &NoteOptions::without_model())?
                        .sections(),
                )?
            }
            _ => bail!(Usage("Say what to change, with --add, --drop or --replace.".into())),
        };
        Ok(Edit { replace, drop: self.drop, add: self.add })
    }
}

/// The text as the user's editor leaves it, if they changed it.
fn in_editor(text: &str) -> Result<Option<String>> {
    let editor = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty());
    let words = chat::split(&editor.context("Set EDITOR, or pass the note with --file.")?);
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("handoff.md");
    clew_hermes_files::private::write(&path, text)?;
    let status = std::process::Command::new(&words[0]).args(&words[1..]).arg(&path).status();
    let status = status.with_context(|| format!("cannot start {}; check EDITOR", words[0]))?;
    ensure!(status.success(), "The editor failed, so the note is unchanged.");
    Ok(Some(read(&path)?).filter(|edited| edited.trim() != text))
}

fn read(path: &Path) -> Result<String> {
    text_file::read(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {}", path.display()))
}
