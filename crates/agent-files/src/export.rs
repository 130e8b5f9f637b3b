//! An export of ChatGPT or Claude: the downloaded zip, the folder that it unpacks to, or its JSON.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clew_conversation::Agent;
use serde_json::Value;
use zip::ZipArchive;

use crate::records::{Fields, Items};
use crate::{Skipped, Transcript, chatgpt, claude, format};

/// For the chats of one archive together. Nothing else in it is unpacked.
const MAX_UNPACKED_BYTES: u64 = 8 << 30;

/// Gives each chat to `take`, holding one at a time. Fails if there is none, or if `take` does.
pub fn read(
    agent: Agent,
    path: &Path,
    take: &mut dyn FnMut(Transcript) -> Result<()>,
) -> Result<Skipped> {
    let mut reading = Reading { agent, path, take, skipped: Skipped::default(), chats: 0 };
    let files = files(path).with_context(|| reading.expected("cannot be read"))?;
    files.iter().try_for_each(|file| reading.read_file(file))?;
    let Reading { chats, skipped, .. } = &reading;
    let cause = skipped.problem.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    ensure!(*chats > 0, reading.expected(&format!("holds no chats{cause}")));
    Ok(reading.skipped)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let metadata = path.metadata()?;
    if !metadata.is_dir() {
        // Opening a named pipe would wait for ever.
        ensure!(metadata.is_file(), "it is not a regular file");
        return Ok(vec![path.to_owned()]);
    }
    let mut files = fs::read_dir(path)?.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|it| it.is_file() && [".json", ".zip"].iter().any(|end| holds_chats(it, end)));
    files.sort();
    Ok(files)
}

/// A large export has `conversations-000.json` and so on.
fn holds_chats(file: &Path, ending: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with("conversations") && name.ends_with(ending)
}

struct Reading<'a> {
    agent: Agent,
    path: &'a Path,
    take: &'a mut dyn FnMut(Transcript) -> Result<()>,
    skipped: Skipped,
    chats: usize,
}

impl Reading<'_> {
    fn read_file(&mut self, path: &Path) -> Result<()> {
        let file = File::open(path).with_context(|| self.expected("cannot be read"))?;
        let mut file = BufReader::new(file);
        if file.fill_buf()?.starts_with(b"PK") {
            return self.read_archive(file, path);
        }
        self.read_list(file, path)
    }

    fn read_archive(&mut self, file: BufReader<File>, path: &Path) -> Result<()> {
        let shown = path.display();
        let damaged = || format!("{shown} is a damaged or incomplete zip; download it again");
        let mut archive = ZipArchive::new(file).with_context(damaged)?;
        let named =
            |ending| archive.file_names().filter(move |it| holds_chats(it.as_ref(), ending));
        let names: Vec<_> = named(".json").map(str::to_owned).collect();
        if let (None, Some(inner)) = (names.first(), named(".zip").next()) {
            bail!("{shown} holds further archives, such as {inner}. Unpack it, and add those.");
        }
        let mut unpacked = 0_u64;
        for name in &names {
            unpacked = unpacked.saturating_add(archive.by_name(name).map_or(0, |it| it.size()));
        }
        ensure!(
            unpacked <= MAX_UNPACKED_BYTES,
            "The chats in {shown} unpack to over {} GB. Unpack it yourself, and add the folder.",
            MAX_UNPACKED_BYTES >> 30
        );
        for name in &names {
            match archive.by_name(name) {
                // An archive may understate a size.
                Ok(entry) => {
                    let size = entry.size();
                    self.read_list(entry.take(size + 1), name.as_ref())?;
                }
                Err(error) => self.skipped.note_damage(format!("{name}: {error}")),
            }
        }
        Ok(())
    }

    fn read_list(&mut self, input: impl Read, file: &Path) -> Result<()> {
        let (mut items, mut skipped) = (Items::new(input), Skipped::default());
        let mut next = |skipped: &mut Skipped| {
            items.next(skipped).unwrap_or_else(|error| {
                skipped.note_damage(error.to_string());
                None
            })
        };
        while let Some(item) = next(&mut skipped) {
            match item["conversations"].items() {
                [] => self.read_chat(&item)?,
                chats => chats.iter().try_for_each(|chat| self.read_chat(chat))?,
            }
        }
        self.skipped.damaged += skipped.damaged;
        let name = file.file_name().filter(|_| file != self.path).map(|it| it.to_string_lossy());
        let place = name.map(|name| format!("{name}: ")).unwrap_or_default();
        self.skipped.problem =
            self.skipped.problem.take().or(skipped.problem.map(|it| place + &it));
        Ok(())
    }

    fn read_chat(&mut self, chat: &Value) -> Result<()> {
        let built = match (self.agent, format::of_record(chat)) {
            (Agent::ChatGpt, Some(Agent::ChatGpt)) => chatgpt::read(chat, &mut self.skipped),
            (Agent::Claude, Some(Agent::Claude)) => claude::read(chat, &mut self.skipped),
            (_, Some(other)) if self.chats == 0 => {
                bail!(format::mismatch(self.path, self.agent, other))
            }
            _ => Default::default(),
        };
        if built.id.is_empty() {
            self.skipped.unknown += 1;
            return Ok(());
        }
        self.chats += 1;
        built.finish(self.agent).map_or(Ok(()), &mut self.take)
    }

    fn expected(&self, problem: &str) -> String {
        let (path, agent) = (self.path.display(), self.agent);
        format!(
            "Expected {agent}'s export, as the downloaded zip or its conversations.json, but {path} {problem}"
        )
    }
}
