//! How well topic shifts are found.

use anyhow::Result;
use clew_conversation::Turn;
use clew_conversation::topics::Outline;

use super::{Dialogue, SPLICED};
use crate::Sets;
use crate::measure::{Rate, Timings};
use crate::table::Table;

/// These mark every shift, however brief.
const FINE_SETS: [&str; 2] = ["topic-tiage", "topic-crosswoz-zh"];
const LONG_CHAT_TURNS: usize = 2_000;

/// The turns at which one dialogue's topics begin, the first left out.
struct Shifts {
    labelled: Vec<usize>,
    found: Vec<usize>,
}

pub fn run(sets: &Sets) -> Result<()> {
    if sets.wants(SPLICED) {
        let dialogues = Dialogue::read(sets, SPLICED)?;
        let header = ["Found within a turn (target .90)", "and no other", "Whole (target .90)"];
        let mut table = Table::new("Lasting shifts, and chats without one: topic-spliced", &header);
        let (shifting, steady): (Vec<_>, Vec<_>) =
            dialogues.iter().map(Shifts::of).partition(|it| !it.labelled.is_empty());
        let is_found = |it: &Shifts| it.found.iter().any(|turn| turn.abs_diff(it.labelled[0]) <= 1);
        let found: Rate = shifting.iter().map(is_found).collect();
        let alone: Rate = shifting.iter().map(|it| is_found(it) && it.found.len() == 1).collect();
        let whole: Rate = steady.iter().map(|it| it.found.is_empty()).collect();
        table.row(&[&found, &alone, &whole]);
        table.print();
        time_a_long_chat(&dialogues);
    }
    let header = ["Set", "Precision", "Recall", "F1"];
    let mut table = Table::new("Every shift, at its exact turn", &header);
    for set in FINE_SETS.into_iter().filter(|set| sets.wants(set)) {
        let all: Vec<_> = Dialogue::read(sets, set)?.iter().map(Shifts::of).collect();
        let precision: Rate =
            all.iter().flat_map(|it| it.found.iter().map(|at| it.labelled.contains(at))).collect();
        let recall = Rate { tries: all.iter().map(|it| it.labelled.len()).sum(), ..precision };
        let f1 = Rate { hits: 2 * precision.hits, tries: precision.tries + recall.tries };
        table.row(&[&set, &precision, &recall, &f1]);
    }
    table.print();
    Ok(())
}

impl Shifts {
    fn of(dialogue: &Dialogue) -> Self {
        let (mut outline, turns) = (Outline::default(), dialogue.conversation().turns);
        let found = outline.topics(&turns).iter().skip(1).map(|topic| topic.first_turn).collect();
        Self { labelled: dialogue.shifts(), found }
    }
}

fn time_a_long_chat(dialogues: &[Dialogue]) {
    let all: Vec<_> = dialogues.iter().flat_map(|it| it.conversation().turns).collect();
    let numbered = |(turn, number): (&Turn, usize)| Turn { number, ..turn.clone() };
    let turns: Vec<_> = all.iter().cycle().zip(1..=LONG_CHAT_TURNS + 100).map(numbered).collect();
    let (mut outline, mut first, mut again) =
        (Outline::default(), Timings::default(), Timings::default());
    for length in LONG_CHAT_TURNS..=turns.len() {
        let timings = if length == LONG_CHAT_TURNS { &mut first } else { &mut again };
        timings.time(|| outline.topics(&turns[..length]).len());
    }
    let header = ["First time", "After each new turn, p50 / p95"];
    let mut table = Table::new("Topics of a chat of 2,000 turns", &header);
    table.row(&[&format!("{:.0} ms", first.percentile(50)), &again]);
    table.print();
}
