//! The few short texts whose vectors stand for a turn.

use clew_conversation::speech::Cue;
use clew_text::{phrases, prose};

/// About what the model reads of one text.
const CHUNK_BYTES: usize = 500;
/// A request says what the user was after, so more of it is read than of the reply.
const REQUEST_CHUNKS: usize = 3;
const REPLY_CHUNKS: usize = 1;
const LONGEST_SMALL_TALK: usize = 60;

pub fn chunks(request: &str, reply: &str) -> Vec<String> {
    let mut chunks = if request.len() + reply.len() <= CHUNK_BYTES {
        vec![format!("{request}\n{reply}")]
    } else {
        let chunks = split(request).take(REQUEST_CHUNKS).chain(split(reply).take(REPLY_CHUNKS));
        chunks.map(str::to_owned).collect()
    };
    // The vector of "ok, do it" lies near that of anything else without a subject.
    chunks.retain(|chunk| chunk.len() > LONGEST_SMALL_TALK || is_more_than_small_talk(chunk));
    chunks
}

fn is_more_than_small_talk(text: &str) -> bool {
    let tokens = phrases::tokens(text);
    let idle = [Cue::SmallTalk, Cue::Proceed].map(|cue| cue.marks(&tokens));
    (0..tokens.len()).any(|at| !tokens[at].stop && !idle.iter().any(|marks| marks[at]))
}

/// Pieces that end with a sentence, or at least with a word, where one is near.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let most = &rest[..rest.floor_char_boundary(CHUNK_BYTES)];
        let late = |at: &usize| *at > CHUNK_BYTES / 2 && most.len() < rest.len();
        let sentence = prose::sentences(most).last().map(|last| most.len() - last.len());
        let end = sentence.filter(late).or(most.rfind(' ').filter(late)).unwrap_or(most.len());
        let (chunk, after) = rest.split_at(end);
        rest = after.trim_start();
        (!chunk.is_empty()).then_some(chunk.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_turn_is_one_chunk_and_a_long_one_is_cut_at_sentences() {
        let long = "This sentence has thirty bytes. ".repeat(100);

        assert_eq!(chunks("Oil the hinge", "Done"), ["Oil the hinge\nDone"]);
        assert!(chunks("ok, go on", "Thanks").is_empty());
        let chunks = chunks(&long, &long);
        assert_eq!(chunks.len(), REQUEST_CHUNKS + REPLY_CHUNKS);
        assert!(chunks.iter().all(|chunk| chunk.len() <= CHUNK_BYTES && chunk.ends_with("bytes.")));
    }
}
