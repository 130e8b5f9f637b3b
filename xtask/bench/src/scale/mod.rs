//! Speed, memory and disk on generated histories.

mod history;
mod prose;
mod throughput;
mod tools;

use std::path::PathBuf;

use anyhow::Result;

use crate::embeddings::Model;

#[derive(clap::Args)]
pub struct Options {
    /// The sizes of the histories; 0 measures only the embedding model
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    messages: Vec<usize>,
    /// A Python that has onnxruntime and tokenizers, to compare embedding speed with
    #[arg(long, value_name = "PYTHON")]
    onnxruntime: Option<PathBuf>,
    #[command(flatten)]
    model: Model,
}

pub fn run(options: &Options) -> Result<()> {
    for &messages in options.messages.iter().filter(|&&messages| messages > 0) {
        let history = history::History::of(messages)?;
        crate::table::note(format!("{} sessions, {} bytes", history.sessions, history.text_bytes));
    }
    throughput::run(&options.model, options.onnxruntime.as_deref())
}
