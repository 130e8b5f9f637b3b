//! Which pairs reach the merge step, and which are merged without the model.

use anyhow::Result;
use clew_features::guidelines::{Likeness, likeness};
use serde::Deserialize;

use super::evolve_terms;
use crate::Sets;
use crate::measure::Rate;
use crate::table::Table;

pub const SET: &str = "guide-sick";
/// Evolve merges nothing. Its terms stand in, with pairs that share this part of them taken as alike.
const TERM_SHARE: f64 = 0.5;

#[derive(Deserialize)]
struct Pair {
    a: String,
    b: String,
    label: String,
}

pub fn run(sets: &Sets) -> Result<()> {
    let pairs: Vec<Pair> = sets.rows(SET, "pairs.jsonl")?;
    let header = [
        "Method",
        "Duplicates and conflicts brought",
        "Distinct brought",
        "Conflicts and distinct merged unasked",
        "Duplicates merged unasked",
    ];
    let mut table =
        Table::new(format!("{SET} (targets: .90 brought, at most .01 merged unasked)"), &header);
    let mut row = |method: &str, outcomes: Vec<Likeness>| {
        let rate = |labels: &[&str], counts: fn(&Likeness) -> bool| -> Rate {
            let labelled =
                pairs.iter().zip(&outcomes).filter(|(it, _)| labels.contains(&&*it.label));
            labelled.map(|(_, outcome)| counts(outcome)).collect()
        };
        let (brought, merged) =
            (|it: &Likeness| *it != Likeness::Apart, |it: &Likeness| *it == Likeness::Same);
        table.row(&[
            &method,
            &rate(&["duplicate", "conflict"], brought),
            &rate(&["distinct"], brought),
            &rate(&["conflict", "distinct"], merged),
            &rate(&["duplicate"], merged),
        ]);
    };
    let embedder = sets.model.cached()?;
    for (method, embedder) in [("Clew", Some(&*embedder)), ("Clew, words only", None)] {
        let outcomes = pairs.iter().map(|pair| likeness(&pair.a, &pair.b, embedder));
        row(method, outcomes.collect::<Result<_>>()?);
    }
    row("Evolve's terms, half or all shared", pairs.iter().map(by_terms).collect());
    table.print();
    Ok(())
}

fn by_terms(pair: &Pair) -> Likeness {
    let (a, b) = (evolve_terms(&pair.a), evolve_terms(&pair.b));
    let share = a.intersection(&b).count() as f64 / a.union(&b).count().max(1) as f64;
    match share {
        _ if a == b => Likeness::Same,
        TERM_SHARE.. => Likeness::Close(share as f32),
        _ => Likeness::Apart,
    }
}
