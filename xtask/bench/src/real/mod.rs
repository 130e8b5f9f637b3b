//! Search, skills, guidelines, hand-off and topics on real chats, through the `clew` binary.

mod chat;
mod figure;
mod guidelines;
mod handoff;
mod index_cache;
mod literal;
mod profile;
mod recall;
mod replay;
mod report;
mod search;
mod skills;
mod sources;
mod topics;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde::de::DeserializeOwned;

use self::chat::Chats;
use self::figure::Part;
use self::profile::Profile;
use self::replay::Replays;
use self::report::Report;
use crate::embeddings::Model;
use crate::engine::Binary;
use crate::table::note;

const CODING: &str = "real-coding";
const EVERYDAY: &str = "real-everyday";
const SHORT_REQUESTS: &str = "route-short";
/// The set whose skills the labels speak of.
const CATALOG: &str = "route-hermes";

#[derive(Args)]
pub struct Options {
    /// The folder that holds the evaluation sets
    #[arg(long, value_name = "DATA_DIR", env = "CLEW_BENCH_DATA")]
    data: PathBuf,
    /// Measure only these features
    #[arg(long, value_name = "FEATURE", value_delimiter = ',')]
    only: Vec<Feature>,
    /// Print each miss, with its turn and what Clew gave; with PART, only those in that part
    #[arg(long, value_name = "PART")]
    misses: Option<Option<Part>>,
    /// Install the skills under names for which no example requests ship
    #[arg(long)]
    no_examples: bool,
    /// Change a setting from its default
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    model: Model,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Feature {
    Search,
    Skills,
    Guidelines,
    Handoff,
    Topics,
    Recall,
    Sources,
}

pub fn run(options: &Options) -> Result<()> {
    // Without the model on disk, the engine would go by words alone.
    options.model.uncached()?;
    let reports = measure(options)?;
    if let Some(part) = options.misses {
        reports.iter().for_each(|report| report.print_misses(part));
    }
    reports.iter().for_each(Report::print_figures);
    Ok(())
}

fn measure(options: &Options) -> Result<Vec<Report>> {
    let chats = Chats::read(options)?;
    if options.only == [Feature::Handoff] {
        return Ok(vec![handoff::measure(options, &chats)?]);
    }
    let profile = Profile::indexed(options, &chats)?;
    let (clew, mut reports) = (&profile.clew, Vec::new());
    if options.wants(Feature::Search) {
        reports.push(search::measure(options, &chats, clew)?);
    }
    if options.wants(Feature::Skills) || options.wants(Feature::Guidelines) {
        if clew.has_command("replay")? {
            reports.extend(by_replay(options, &chats, &profile)?);
        } else {
            note("This build has no `replay`, so skills and guidelines in chats are left out");
        }
    }
    if options.wants(Feature::Skills) {
        reports.push(skills::on_short_requests(options, clew)?);
    }
    if options.wants(Feature::Handoff) {
        reports.push(handoff::measure(options, &chats)?);
    }
    if options.wants(Feature::Topics) {
        reports.push(topics::measure(options, &chats, clew)?);
    }
    let has_sources = clew.has_command("sources")?;
    if options.wants(Feature::Recall) && has_sources {
        reports.push(recall::measure(&chats, clew)?);
    }
    if options.wants(Feature::Sources) && has_sources {
        reports.push(sources::measure(options, &chats, &profile)?);
    }
    Ok(reports)
}

fn by_replay(options: &Options, chats: &Chats, profile: &Profile) -> Result<Vec<Report>> {
    let coding = Replays::of(CODING, &chats.coding, &profile.clew)?;
    let everyday = Replays::of(EVERYDAY, &chats.everyday, &profile.clew)?;
    let mut reports = vec![replay::cost(&[&coding, &everyday])];
    if options.wants(Feature::Guidelines) {
        reports.push(guidelines::measure(options, &coding)?);
    }
    if options.wants(Feature::Skills) {
        reports.push(skills::in_chats(options, &coding)?);
        reports.push(skills::in_chats(options, &everyday)?);
    }
    Ok(reports)
}

impl Options {
    fn wants(&self, feature: Feature) -> bool {
        self.only.is_empty() || self.only.contains(&feature)
    }

    fn rows<Row: DeserializeOwned>(&self, set: &str, file: &str) -> Result<Vec<Row>> {
        crate::data::rows(&self.data, set, file)
    }
}

fn setting(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').context("it has no `=`; write KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
