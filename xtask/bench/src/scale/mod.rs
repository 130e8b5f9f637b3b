//! Speed, memory and disk on generated histories.

mod busy;
mod export;
mod history;
mod long_chat;
mod prose;
mod throughput;
mod tools;
mod trial;

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;

use self::history::History;
use crate::embeddings::Model;
use crate::engine::Binary;
use crate::table::Table;

#[derive(clap::Args)]
pub struct Options {
    /// The sizes of the histories; 0 measures only the embedding model
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    messages: Vec<usize>,
    /// Measure only what a new turn costs in a chat of 20,000 turns, against one of 200
    #[arg(long)]
    long_chat: bool,
    /// Measure only how long turns wait when up to 32 chats begin one together
    #[arg(long)]
    busy: bool,
    /// Measure only the memory for taking in a ChatGPT export of this size
    #[arg(long, value_name = "MB")]
    export: Option<u64>,
    #[command(flatten)]
    binary: Binary,
    /// A Python that has onnxruntime and tokenizers, to compare embedding speed with
    #[arg(long, value_name = "PYTHON")]
    onnxruntime: Option<PathBuf>,
    #[command(flatten)]
    model: Model,
}

pub fn run(options: &Options) -> Result<()> {
    if options.long_chat {
        return long_chat::run(&options.binary.path()?);
    }
    if let Some(megabytes) = options.export {
        return export::run(&options.binary.path()?, megabytes);
    }
    if options.busy {
        return busy::run(&options.binary.path()?);
    }
    let (mut header, mut columns) = (vec!["Messages".to_owned()], Vec::new());
    for &messages in options.messages.iter().filter(|&&messages| messages > 0) {
        header.push(messages.to_string());
        columns.push(trial::run(&History::of(messages)?, &options.binary.path()?, &options.model)?);
    }
    if let Some(first) = columns.first() {
        let mut table = Table::new("Generated histories; the stored vectors are repeated", &header);
        for (row, (name, _)) in first.iter().enumerate() {
            let figures = columns.iter().map(|column| &column[row].1 as &dyn Display);
            table.row(&[name as &dyn Display].into_iter().chain(figures).collect::<Vec<_>>());
        }
        table.print();
    }
    throughput::run(&options.model, options.onnxruntime.as_deref())
}
