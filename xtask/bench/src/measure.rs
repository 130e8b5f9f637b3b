//! Counting and timing.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};

/// A share of successes, shown as `.73`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rate {
    pub hits: usize,
    pub tries: usize,
}

impl Rate {
    pub fn count(&mut self, hit: bool) {
        self.hits += usize::from(hit);
        self.tries += 1;
    }
}

impl FromIterator<bool> for Rate {
    fn from_iter<Hits: IntoIterator<Item = bool>>(hits: Hits) -> Self {
        let mut rate = Self::default();
        hits.into_iter().for_each(|hit| rate.count(hit));
        rate
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.tries == 0 {
            return formatter.write_str("-");
        }
        formatter.write_str(&share(self.hits as f64 / self.tries as f64))
    }
}

pub fn share(value: f64) -> String {
    format!("{value:.3}").trim_start_matches('0').to_owned()
}

/// Wall-clock times in milliseconds, shown as the median and the 95th percentile.
#[derive(Debug, Clone, Default)]
pub struct Timings(pub Vec<f64>);

impl Timings {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.push(started.elapsed().as_secs_f64() * 1e3);
        result
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied().unwrap_or(f64::NAN)
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.1} / {:.1} ms", self.percentile(50), self.percentile(95))
    }
}

/// `target/bench`, for what is worth keeping between runs.
pub fn scratch_folder() -> Result<PathBuf> {
    let folder = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/bench"));
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder.canonicalize()?)
}
