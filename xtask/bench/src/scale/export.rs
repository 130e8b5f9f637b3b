//! The memory and time that taking in a large export needs.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use clew_agent_files::fixture::Chat;
use fastrand::Rng;
use serde_json::{Value, json};

use super::prose::{Language, size_around};
use crate::engine::Clew;
use crate::measure::scratch_folder;
use crate::table::{Table, note};

/// Real exports repeat fields like these in every message, and are mostly made of them.
fn metadata(random: &mut Rng) -> Value {
    let mut id = || format!("{:032x}", random.u128(..));
    json!({
        "finish_details": {"type": "stop", "stop_tokens": [200_002]}, "is_complete": true,
        "citations": [], "content_references": [], "message_type": null, "model_slug": "model",
        "default_model_slug": "model", "parent_id": id(), "request_id": id(), "timestamp_": "absolute",
        "turn_exchange_id": id(), "serialization_metadata": {"custom_symbol_offsets": []},
    })
}

pub fn run(binary: &Path, megabytes: u64) -> Result<()> {
    let folder = tempfile::tempdir_in(scratch_folder()?)?;
    let (export, home) = (folder.path().join("conversations.json"), folder.path().join("home"));
    note("Writing the export");
    let (chats, prose_bytes) = write(&export, megabytes * 1_000_000)?;
    fs::create_dir(&home)?;
    let (clew, started) = (Clew::new(binary, &home), Instant::now());
    note("Adding it");
    let memory = clew.most_megabytes(&["sources", "add", "chatgpt", &export.to_string_lossy()])?;
    let seconds = started.elapsed().as_secs();
    let indexed: Value = clew.json(&["index", "--words-only"])?;
    ensure!(indexed["sessions"] == chats, "of {chats} chats the index has {}", indexed["sessions"]);

    let mut table = Table::new("`clew sources add chatgpt`, index of words included", &["", ""]);
    table.row(&[&"Export, MB", &(export.metadata()?.len() / 1_000_000)]);
    table.row(&[&"Of that prose, MB", &(prose_bytes / 1_000_000)]);
    table.row(&[&"Chats", &chats]);
    table.row(&[&"Seconds", &seconds]);
    table.row(&[&"Most memory, MB", &memory[0]]);
    table.row(&[&"With mapped files, MB", &memory[1]]);
    table.print();
    Ok(())
}

/// Returns the number of chats, and the bytes of prose in them.
fn write(path: &Path, bytes: u64) -> Result<(usize, usize)> {
    let random = &mut Rng::with_seed(1);
    let (language, mut file) = (Language::english(random)?, BufWriter::new(File::create(path)?));
    let (mut chats, mut prose_bytes) = (0, 0);
    while file.stream_position()? < bytes {
        let (subject, mut chat) = (language.subject(random), Chat::new(&format!("chat-{chats}")));
        for _ in 0..size_around(6, random) {
            let [request, reply] =
                [100, 700].map(|it| subject.text(size_around(it, random), random));
            prose_bytes += request.len() + reply.len();
            chat = chat.turn(&request, &reply);
        }
        let mut item = chat.chatgpt();
        let nodes = item["mapping"].as_object_mut().into_iter().flat_map(|it| it.values_mut());
        for message in nodes.map(|node| &mut node["message"]).filter(|it| it.is_object()) {
            message["metadata"] = metadata(random);
        }
        write!(file, "{}{item}", if chats == 0 { '[' } else { ',' })?;
        chats += 1;
    }
    write!(file, "]")?;
    file.flush()?;
    Ok((chats, prose_bytes))
}
