//! Whether `clew topics` splits a chat where its task changes, and only there.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use super::chat::{Chat, Chats};
use super::figure::Figure;
use super::report::{Miss, Report, Split};
use super::{CODING, Options};
use crate::engine::Clew;
use crate::table::note;

/// How many turns a split may be off.
const TOLERANCE: usize = 2;

#[derive(Deserialize)]
struct Label {
    session: String,
    /// The first turn of each new task.
    shifts: Vec<usize>,
}

#[derive(Deserialize)]
struct Outline {
    topics: Vec<Topic>,
}

#[derive(Deserialize)]
struct Topic {
    label: String,
    /// The time of its first turn.
    at: Timestamp,
}

pub fn measure(options: &Options, chats: &Chats, clew: &Clew) -> Result<Report> {
    note("Finding topics");
    let mut outlines = Vec::new();
    for Label { session, shifts } in options.rows(CODING, "topics.jsonl")? {
        outlines.push((chats.get(&session)?, shifts, clew.json(&["topics", &session])?));
    }
    score(outlines)
}

fn score(outlines: Vec<(&Chat, Vec<usize>, Outline)>) -> Result<Report> {
    let [mut found, mut right, mut whole] = [const { Vec::new() }; 3];
    let mut misses = Vec::new();
    for (chat, mut shifts, Outline { topics }) in outlines {
        shifts.sort_unstable();
        let starts =
            topics.iter().map(|topic| chat.turn_at(topic.at)).collect::<Result<Vec<_>>>()?;
        let splits = starts.get(1..).unwrap_or_default();
        let pairs = pair(&shifts, splits);
        let miss = |turn, fault| -> Result<Miss> {
            let given =
                starts.iter().zip(&topics).map(|(at, it)| format!("from turn {at}: {}", it.label));
            let miss = Miss::at(&chat.id, turn, fault).with("user", chat.request(turn)?);
            Ok(miss.with_each("given", given))
        };
        for &shift in &shifts {
            let is_found = pairs.iter().any(|pair| pair.0 == shift);
            found.push((&*chat.id, is_found));
            misses.extend((!is_found).then(|| miss(shift, "a change of task is not found")));
        }
        for &split in splits {
            let is_right = pairs.iter().any(|pair| pair.1 == split);
            right.push((&*chat.id, is_right));
            misses.extend((!is_right).then(|| miss(split, "the task does not change here")));
        }
        whole.extend(shifts.is_empty().then_some((&*chat.id, splits.is_empty())));
    }
    Ok(Report {
        title: format!("Topics, within {TOLERANCE} turns, {CODING}"),
        split: Split::Folds,
        figures: vec![
            Figure::share("Changes of task found", found),
            Figure::share("Splits that are right", right),
            Figure::share("Chats of one task left whole", whole),
        ],
        misses: misses.into_iter().collect::<Result<_>>()?,
    })
}

/// As many pairs of a shift and a split near it as can be, with none used twice. Both are in order.
fn pair(shifts: &[usize], splits: &[usize]) -> Vec<(usize, usize)> {
    let mut splits = splits.iter().copied().peekable();
    let partner = |&shift: &usize| {
        while splits.next_if(|split| split + TOLERANCE < shift).is_some() {}
        Some((shift, splits.next_if(|&split| split <= shift + TOLERANCE)?))
    };
    shifts.iter().filter_map(partner).collect()
}

#[cfg(test)]
mod tests {

    use super::*;

    fn outline(seconds: &[i64]) -> Outline {
        let topic = |&second| Topic { label: String::new(), at: Timestamp::constant(second, 0) };
        Outline { topics: seconds.iter().map(topic).collect() }
    }

    #[test]
    fn a_split_finds_one_shift_and_a_shift_excuses_one_split() {
        assert_eq!(pair(&[4, 8], &[6]), [(4, 6)]);
        assert_eq!(pair(&[5], &[4, 5, 6]), [(5, 4)]);
        assert_eq!(pair(&[5, 20], &[2, 8, 18]), [(20, 18)]);
    }

    #[test]
    fn the_first_topic_is_no_split() {
        let chat = Chat::of_turns(12);
        let outlines =
            vec![(&chat, vec![12, 3], outline(&[1, 5, 8])), (&chat, vec![], outline(&[1]))];
        let report = score(outlines).unwrap();
        assert_eq!(
            report.totals(),
            [
                "Changes of task found: .500 (1/2)",
                "Splits that are right: .500 (1/2)",
                "Chats of one task left whole: 1.000 (1/1)"
            ]
        );
        assert_eq!(
            report.faults(),
            [(12, "a change of task is not found"), (8, "the task does not change here")]
        );
    }

    #[test]
    fn a_topic_that_begins_at_no_request_is_an_error() {
        assert!(score(vec![(&Chat::of_turns(12), vec![], outline(&[1, 99]))]).is_err());
    }
}
