//! The time of a warm decision, through the call that a turn makes.

use anyhow::Result;
use clew_features::skills::Skills;
use clew_runtime::{Chat, Feature, Profile, TurnStart};

use super::Set;
use super::catalog::{Installed, sample};
use crate::Sets;
use crate::measure::Timings;
use crate::table::{Table, note};

const SIZES: [(usize, &str); 3] = [(100, ""), (1_000, "15 ms"), (10_000, "25 ms")];
const REQUESTS: usize = 300;

pub fn run(options: &Sets, sets: &[Set]) -> Result<()> {
    let header = [
        "Skills",
        "Decision, p50 / p95",
        "Target",
        "Of that, without embedding",
        "First turn of a new process",
    ];
    let mut table = Table::new("Speed", &header);
    let per_set = REQUESTS / sets.len();
    for (size, target) in SIZES {
        note(format!("timing {size} skills"));
        let real = || sets.iter().flat_map(|set| &set.skills);
        // A copy's name differs in its punctuation alone, so that it shares the original's vectors.
        let copies = (0..).flat_map(|copy| real().map(move |it| it.with_suffix(&"-".repeat(copy))));
        let skills: Vec<_> = copies.take(size).collect();
        let Installed { scratch, .. } = Installed::new(&skills, &options.model.cached()?)?;
        scratch.set("embedding_model", &options.model.name);
        let profile = Profile::new(scratch.profile.home().clone(), scratch.host.clone());
        let (skills, chat) = (Skills::new(profile), Chat::local("bench"));
        let decide = |timings: &mut Timings, text: &str| {
            let turn =
                TurnStart { chat: &chat, text, is_first: true, in_context: &[], budget: 1_500 };
            timings.time(|| skills.advise(&turn)).map(drop)
        };
        let [mut cold, mut warm, mut embedded] = [(); 3].map(|()| Timings::default());
        decide(&mut cold, "Merge these invoices into one file")?;
        skills.warm_up()?;
        for query in sets.iter().flat_map(|set| sample(&set.queries, per_set, 0)) {
            decide(&mut warm, &query.query)?;
            decide(&mut embedded, &query.query)?;
        }
        table.row(&[&size, &warm, &target, &embedded, &format!("{:.0} ms", cold.percentile(50))]);
    }
    table.print();
    Ok(())
}
