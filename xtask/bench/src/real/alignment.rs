//! Finds the user's messages that Clew's turns stand for.
//!
//! The labels count every message. Clew leaves out those that are no turn of the user's, and shows
//! a request masked, shortened or without what the host added. So turns are matched by their text,
//! in order.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

type Trigrams = HashSet<[char; 3]>;

/// For each request, the index of its message. Of equal messages, the later is taken: a message
/// that is sent again is the one that gets answered.
pub fn align(requests: &[&str], messages: &[&str]) -> Result<Vec<usize>> {
    let of_messages: Vec<_> = messages.iter().map(|message| trigrams(message)).collect();
    let mut scores = Vec::new();
    for (turn, request) in (1..).zip(requests) {
        let request = trigrams(request);
        let row: Vec<_> = of_messages.iter().map(|message| likeness(&request, message)).collect();
        ensure!(row.iter().any(Option::is_some), "Clew's turn {turn} is like no user's message");
        scores.push(row);
    }
    let (turns, count) = (requests.len(), messages.len());
    let latest = best_path(turns, count, |turn, message| scores[turn][message]);
    let backwards =
        best_path(turns, count, |turn, message| scores[turns - 1 - turn][count - 1 - message]);
    let (latest, backwards) =
        latest.zip(backwards).context("Clew's turns do not follow the user's messages in order")?;
    let earliest = backwards.iter().rev().map(|message| count - 1 - message);
    for ((turn, early), &late) in (1..).zip(earliest).zip(&latest) {
        ensure!(
            messages[early] == messages[late],
            "Clew's turn {turn} could be the user's message {} or {}",
            early + 1,
            late + 1
        );
    }
    Ok(latest)
}

/// A later message for each later turn, with the greatest sum of scores. Ties go to later messages.
fn best_path(
    turns: usize,
    messages: usize,
    score: impl Fn(usize, usize) -> Option<usize>,
) -> Option<Vec<usize>> {
    // The best way to place the turns so far within the first so many messages.
    let mut best = vec![Some((0, Vec::new())); messages + 1];
    for turn in 0..turns {
        let mut next = vec![None];
        for (message, before) in best[..messages].iter().enumerate() {
            let here = before.as_ref().zip(score(turn, message));
            let here =
                here.map(|((sum, path), score)| (sum + score, [path, &[message][..]].concat()));
            next.push(here.max(next[message].clone()));
        }
        best = next;
    }
    best.pop()?.map(|(_, path)| path)
}

/// How much of the request the message holds, and among equals how little else: a request may be
/// the opening of a long message. `None` if it holds less than half.
fn likeness(request: &Trigrams, message: &Trigrams) -> Option<usize> {
    let shared = request.intersection(message).count();
    let thousandths = |of: &Trigrams| (1000 * shared).checked_div(of.len()).unwrap_or(1000);
    (thousandths(request) >= 500).then(|| 1000 * thousandths(request) + thousandths(message))
}

/// Of letters and digits only, which works in any script.
fn trigrams(text: &str) -> Trigrams {
    let letters: Vec<_> = text.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let padded = |at: usize| [0, 1, 2].map(|ahead| letters.get(at + ahead).copied().unwrap_or(' '));
    (0..letters.len().saturating_sub(2).max(letters.len().min(1))).map(padded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_that_are_no_turn_are_passed_over() {
        let messages =
            ["[System: the job ended]", "好", "yes, and the docs", "yes", "[Note]", "ok"];
        assert_eq!(align(&["好", "yes", "ok"], &messages).unwrap(), [1, 3, 5]);
        assert!(align(&[], &messages).unwrap().is_empty());
    }

    #[test]
    fn a_request_may_be_masked_shortened_or_empty() {
        let messages = [
            "log in to the wiki with hunter2",
            "[Note]",
            "why does this fail? It ran before",
            "[image]",
        ];
        let requests = ["log in to the wiki with [secret]", "why does this…", ""];
        assert_eq!(align(&requests, &messages).unwrap(), [0, 2, 3]);
    }

    #[test]
    fn an_opening_goes_to_its_long_message_and_not_to_a_short_one_like_it() {
        let long = "rename the folder, then tell me which scripts still use its old name, and why";
        assert_eq!(
            align(&["rename the folder, then…"], &[long, "rename the folder"]).unwrap(),
            [0]
        );
    }

    #[test]
    fn repeated_messages_keep_their_places() {
        let messages = ["go on", "go on", "stop it", "go on"];
        assert_eq!(align(&messages, &messages).unwrap(), [0, 1, 2, 3]);
        assert_eq!(align(&["go on", "stop it", "go on"], &messages).unwrap(), [1, 2, 3]);
    }

    #[test]
    fn what_cannot_be_matched_is_an_error() {
        let error =
            |requests: &[&str]| align(requests, &["first", "second"]).unwrap_err().to_string();
        assert!(error(&["first", "another"]).contains("turn 2 is like no"));
        assert!(error(&["second", "first"]).contains("in order"));
        assert!(error(&["first", "second", "second"]).contains("in order"));
        assert!(error(&[""]).contains("message 1 or 2"));
    }
}
