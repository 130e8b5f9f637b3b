//! Quality and speed benchmarks.

mod builtin;
mod data;
mod embeddings;
mod engine;
mod guidelines;
mod handoff;
mod measure;
mod python;
mod real;
mod scale;
mod search;
mod skill;
mod skills;
mod table;
mod titles;
mod transcript;

use std::path::PathBuf;

use clap::{Args, Parser};

/// Measures one part of Clew. `cargo xtask bench` runs this in release mode.
#[derive(Parser)]
enum Benchmark {
    /// Search, skills, guidelines, hand-off and topics on real chats, through the clew binary
    Real(real::Options),
    /// How often the right past chat is found
    Search(Sets),
    /// How often the right skill is named, or none
    Skills(Sets),
    /// How well changes of subject are noticed
    Titles(Sets),
    /// How many facts a hand-off note keeps
    Handoff(Sets),
    /// How well guidelines are recalled and merged
    Guidelines(Sets),
    /// Speed, memory and disk on generated histories
    Scale(scale::Options),
}

/// What the quality benchmarks are given.
#[derive(Args)]
struct Sets {
    /// The folder that holds the evaluation sets
    #[arg(value_name = "DATA_DIR", env = "CLEW_BENCH_DATA")]
    folder: PathBuf,
    /// Run only the sets whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    model: embeddings::Model,
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Real(options) => real::run(&options),
        Benchmark::Search(sets) => search::run(&sets),
        Benchmark::Skills(sets) => skills::run(&sets),
        Benchmark::Titles(sets) => titles::run(&sets),
        Benchmark::Handoff(sets) => handoff::run(&sets),
        Benchmark::Guidelines(sets) => guidelines::run(&sets),
        Benchmark::Scale(options) => scale::run(&options),
    }
}
