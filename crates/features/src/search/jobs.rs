//! Folds the many runs of each cron job into one.

use std::collections::{HashMap, HashSet};
use std::slice;

use clew_retrieval::{Entry, GroupId, View};

use super::documents::Flags;
use super::rank::Ranked;

/// The best run of each cron job, best first.
pub fn fold_jobs<'a>(ranked: &[Ranked<'a>], view: &View<'a>) -> Vec<Ranked<'a>> {
    let is_prompt = |entry: &Entry| Flags::of(entry).is_prompt();
    let prompt_of = |entry: &Entry| Some((Flags::of(entry).job()?, entry.key));
    // A prompt stands for every run that was given it.
    let prompts = ranked.iter().filter(|it| is_prompt(&it.entry));
    let mut given: HashMap<_, Vec<_>> =
        prompts.filter_map(|it| Some((prompt_of(&it.entry)?, Vec::new()))).collect();
    if !given.is_empty() {
        for turn in view.entries().filter(|entry| !is_prompt(entry)) {
            if let Some(turns) = prompt_of(&turn).and_then(|prompt| given.get_mut(&prompt)) {
                turns.push(turn);
            }
        }
    }
    let mut jobs = HashMap::<u64, (Ranked, HashSet<GroupId>)>::new();
    for found in ranked {
        let Some(prompt @ (job, _)) = prompt_of(&found.entry) else { continue };
        let turns =
            if is_prompt(&found.entry) { &given[&prompt] } else { slice::from_ref(&found.entry) };
        let Some(newest) = turns.iter().max_by_key(|it| (it.at, it.group_id)) else { continue };
        let run = found.standing_for(*newest, 0);
        let (best, runs) = jobs.entry(job).or_insert_with(|| (run, HashSet::new()));
        *best = run.min(*best);
        runs.extend(turns.iter().map(|turn| turn.group_id));
    }
    let mut jobs: Vec<_> =
        jobs.into_values().map(|(best, runs)| best.standing_for(best.entry, runs.len())).collect();
    jobs.sort_unstable();
    jobs
}
