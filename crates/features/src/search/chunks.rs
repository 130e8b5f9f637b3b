//! The few short texts whose vectors stand for a turn.

use clew_text::prose;

/// About what the model reads of one text.
const CHUNK_BYTES: usize = 500;
/// A request says what the user was after, so more of it is read than of the reply.
const REQUEST_CHUNKS: usize = 3;
const REPLY_CHUNKS: usize = 1;

pub fn chunks(request: &str, reply: &str) -> Vec<String> {
    if request.len() + reply.len() <= CHUNK_BYTES {
        return vec![format!("{request}\n{reply}")];
    }
    let chunks = split(request).take(REQUEST_CHUNKS).chain(split(reply).take(REPLY_CHUNKS));
    chunks.map(str::to_owned).collect()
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

        assert_eq!(chunks("Hello", "Hi"), ["Hello\nHi"]);
        let chunks = chunks(&long, &long);
        assert_eq!(chunks.len(), REQUEST_CHUNKS + REPLY_CHUNKS);
        assert!(chunks.iter().all(|chunk| chunk.len() <= CHUNK_BYTES && chunk.ends_with("bytes.")));
    }
}
