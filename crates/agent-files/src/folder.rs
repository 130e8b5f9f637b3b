//! The folder in which Claude Code or Codex keeps a file for each chat.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::Agent;
use jiff::Timestamp;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::xxh3_64;

use crate::records::{Fields, Lines};
use crate::transcript::Builder;
use crate::{Skipped, Transcript, claude_code, codex, format};

/// A chat is held whole while it is read. Of a compressed file, this is its unpacked size.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_DEPTH: usize = 6;
/// How many rollouts back a reverted thread is followed.
const MAX_BASES: usize = 64;
/// The kind of a folder is told by this many of its files.
const SAMPLED: usize = 32;
const CODEX_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// Where Codex keeps the names of its threads.
const CODEX_TITLES: &str = "session_index.jsonl";
const UUID_BYTES: usize = 36;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    agent: Agent,
    path: PathBuf,
}

/// A folder's files at one moment.
#[non_exhaustive]
pub struct Listing {
    agent: Agent,
    /// The least recently written first.
    pub files: Vec<ChatFile>,
    /// What could not be listed, and may still hold chats, with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
}

#[non_exhaustive]
pub struct ChatFile {
    pub path: PathBuf,
    /// Changes when the file or its chat's title does.
    pub stamp: u64,
    modified: Option<Timestamp>,
    title: Option<String>,
}

impl Folder {
    /// Where the agent keeps its chats on this machine, whether or not it is there.
    pub fn usual_path(agent: Agent) -> Option<PathBuf> {
        let (variable, in_home) = match agent {
            Agent::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude"),
            Agent::Codex => ("CODEX_HOME", ".codex"),
            _ => return None,
        };
        let named = std::env::var_os(variable).filter(|path| !path.is_empty());
        named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(in_home)))
    }

    /// One that [`Self::open`] has accepted before.
    pub fn at(agent: Agent, path: PathBuf) -> Self {
        Self { agent, path }
    }

    /// Takes the agent's own folder, a folder of chats or one chat's file, and refuses anything else.
    pub fn open(agent: Agent, given: &Path) -> Result<Self> {
        let expected = |problem: &str| {
            let example = if agent == Agent::Codex { "~/.codex" } else { "~/.claude/projects" };
            let given = given.display();
            format!(
                "Expected {agent}'s folder of .jsonl chats, such as {example}, but {given} {problem}"
            )
        };
        let mut path = given.canonicalize().with_context(|| expected("cannot be read"))?;
        if agent == Agent::ClaudeCode && path.join("projects").is_dir() {
            path.push("projects");
        }
        let folder = Self { agent, path };
        let files = folder.list().map(|listing| listing.files).unwrap_or_default();
        let sample = files.iter().rev().take(SAMPLED).map(|file| &file.path);
        let export = folder.path.join("conversations.json");
        let sample = sample.chain([&folder.path, &export]).filter(|path| path.is_file());
        let writers: Vec<_> = sample.filter_map(|path| format::of_file(open(path).ok()?)).collect();
        let is_new =
            files.is_empty() && (folder.is_codex_home() || folder.path.ends_with("projects"));
        if !writers.contains(&agent) && !is_new {
            let other = writers.first().with_context(|| expected("holds none"))?;
            bail!(format::mismatch(given, agent, *other));
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` while the folder is missing, or is as empty as the mount point of an absent disk.
    pub fn list(&self) -> Option<Listing> {
        if !self.path.is_file() {
            self.path.read_dir().ok()?.next()?.ok()?;
        }
        let (titles, is_home) = (self.titles(), self.is_codex_home());
        let may_hold_chats = |entry: &DirEntry| match (entry.depth(), entry.file_name().to_str()) {
            (0, _) => true,
            (1, Some(name)) if is_home => CODEX_FOLDERS.contains(&name),
            (_, name) => name.is_some_and(|it| it != "subagents" && !it.starts_with("._")),
        };
        let mut listing = Listing { agent: self.agent, files: Vec::new(), unreadable: Vec::new() };
        let walk = WalkDir::new(&self.path).follow_links(true).max_depth(MAX_DEPTH).into_iter();
        for entry in walk.filter_entry(may_hold_chats) {
            match entry.and_then(|entry| ChatFile::of(entry, &titles)) {
                Ok(file) => listing.files.extend(file),
                Err(error) => {
                    let cause = error.io_error().filter(|it| it.kind() != io::ErrorKind::NotFound);
                    let path = error.path().map(Path::to_owned);
                    listing.unreadable.extend(path.zip(cause.map(io::Error::to_string)));
                }
            }
        }
        listing.files.sort_by(|a, b| (a.modified, &a.path).cmp(&(b.modified, &b.path)));
        Some(listing)
    }

    fn is_codex_home(&self) -> bool {
        self.agent == Agent::Codex && CODEX_FOLDERS.iter().any(|it| self.path.join(it).is_dir())
    }

    /// By thread. A chat can do without its title, so a fault here costs only that.
    fn titles(&self) -> HashMap<String, String> {
        let home = self.path.parent().filter(|_| self.path.ends_with("sessions"));
        let index = home.unwrap_or(&self.path).join(CODEX_TITLES);
        let Ok(mut lines) = open(&index).map(Lines::new) else { return HashMap::new() };
        let entries = std::iter::from_fn(|| lines.next(&mut Skipped::default()).ok()?);
        let title = |it: Value| Some((it["id"].given()?.into(), it["thread_name"].given()?.into()));
        entries.filter_map(title).collect()
    }
}

impl ChatFile {
    fn of(
        entry: DirEntry,
        titles: &HashMap<String, String>,
    ) -> Result<Option<Self>, walkdir::Error> {
        let Some(stem) = stem(entry.path()).filter(|_| entry.file_type().is_file()) else {
            return Ok(None);
        };
        let thread = stem.split('_').next().unwrap_or(stem);
        let title =
            thread.get(thread.len().saturating_sub(UUID_BYTES)..).and_then(|id| titles.get(id));
        let metadata = entry.metadata()?;
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        let stamp = xxh3_64(format!("{} {modified:?} {title:?}", metadata.len()).as_bytes());
        Ok(Some(Self { title: title.cloned(), path: entry.into_path(), stamp, modified }))
    }

    fn is_rollout(&self, id: &str) -> bool {
        stem(&self.path).is_some_and(|stem| stem.ends_with(id))
    }

    fn complete(&self, mut built: Builder) -> Builder {
        if built.id.is_empty() {
            stem(&self.path).unwrap_or_default().clone_into(&mut built.id);
        }
        built.title = self.title.clone().or(built.title);
        built
    }
}

impl Listing {
    /// No transcript if the file is a subagent's, or nothing was said in it.
    pub fn read(&self, file: &ChatFile) -> Result<(Option<Transcript>, Skipped)> {
        let mut skipped = Skipped::default();
        let built = match self.agent {
            Agent::Codex => {
                let mut reader = codex::Reader::default();
                self.read_rollout(file, u64::MAX, &mut reader, &mut skipped, MAX_BASES)?;
                if reader.is_subagent() { Builder::default() } else { reader.finish() }
            }
            Agent::ClaudeCode => {
                let mut reader = claude_code::Reader::default();
                let read = |record, _: &mut _| Ok(reader.read(record));
                read_lines(&file.path, u64::MAX, &mut skipped, read)?;
                reader.finish()
            }
            other => bail!("{other} keeps no folder of chats"),
        };
        Ok((file.complete(built).finish(self.agent), skipped))
    }

    /// A reverted or forked thread may leave its beginning in another rollout.
    fn read_rollout(
        &self,
        file: &ChatFile,
        bytes: u64,
        reader: &mut codex::Reader,
        skipped: &mut Skipped,
        bases: usize,
    ) -> Result<()> {
        let mut is_first = true;
        read_lines(&file.path, bytes, skipped, |record, skipped| {
            let is_known = reader.is_subagent() || reader.read(&record);
            if std::mem::take(&mut is_first)
                && let Some((rollout, bytes)) = codex::base(&record).filter(|_| bases > 0)
                && let Some(base) = self.files.iter().find(|it| it.is_rollout(rollout))
            {
                self.read_rollout(base, bytes, reader, skipped, bases - 1)?;
            }
            Ok(is_known)
        })
    }
}

/// `read` says whether it knows the record.
fn read_lines(
    path: &Path,
    bytes: u64,
    skipped: &mut Skipped,
    mut read: impl FnMut(Value, &mut Skipped) -> Result<bool>,
) -> Result<()> {
    let too_large = || format!("it is over {} GB", MAX_FILE_BYTES >> 30);
    ensure!(path.metadata()?.len() <= MAX_FILE_BYTES, too_large());
    let mut whole = open(path)?.take(MAX_FILE_BYTES + 1);
    let mut lines = Lines::new((&mut whole).take(bytes));
    while let Some(record) = lines.next(skipped)? {
        let is_known = read(record, skipped)?;
        skipped.unknown += u32::from(!is_known);
    }
    drop(lines);
    ensure!(whole.limit() > 0, too_large());
    Ok(())
}

/// The name of a file that may hold a chat, without its endings.
fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

/// Codex compresses the rollouts that are no longer in use.
fn open(path: &Path) -> Result<Box<dyn Read>> {
    // Opening a named pipe would wait for ever.
    ensure!(path.is_file(), "it is not a regular file");
    let file = File::open(path)?;
    Ok(match path.extension().is_some_and(|ending| ending == "zst") {
        true => Box::new(StreamingDecoder::new(io::BufReader::new(file))?),
        false => Box::new(file),
    })
}
