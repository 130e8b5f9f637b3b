//! Cuts a message into passages that can be read alone.
//!
//! A passage ends at a heading or a paragraph where it can. It ends within a sentence, a line of
//! code or a short code block only if that is longer than anyone would quote.

use std::ops::Range;

use crate::prose;

/// What a passage aims at.
const USUAL_BYTES: usize = 500;
const LEAST_BYTES: usize = USUAL_BYTES / 3;
const LONGEST_BLOCK: usize = 1_000;
const LONGEST_LINE: usize = 2_000;

/// How good a place is for a cut, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// Between a heading or a colon and what it announces.
    Announced,
    Sentence,
    Line,
    Paragraph,
    Heading,
    End,
}

/// The passages in order, which together are `text`.
pub fn split(text: &str) -> Vec<Range<usize>> {
    let breaks = breaks(text);
    let (mut passages, mut start, mut ahead) = (Vec::new(), 0, &breaks[..]);
    while start < text.len() {
        let near = ahead.iter().take_while(|(at, _)| at - start <= USUAL_BYTES).count();
        // What is announced may run over, so that it stays with its announcement.
        let is_good = |&(at, kind): &(usize, Break)| {
            kind == Break::End || kind > Break::Announced && at - start >= LEAST_BYTES
        };
        let best = (0..near).filter(|&it| is_good(&ahead[it])).max_by_key(|&it| ahead[it].1);
        let chosen = best.unwrap_or(near.min(ahead.len() - 1));
        passages.push(start..ahead[chosen].0);
        (start, ahead) = (ahead[chosen].0, &ahead[chosen + 1..]);
    }
    passages
}

/// Every place at which a passage may end, in order. The last is the end of the text.
fn breaks(text: &str) -> Vec<(usize, Break)> {
    let mut breaks = Vec::new();
    let (mut at, mut previous, mut after_blank) = (0, "", false);
    // Where the open code block began, and how many breaks came before its second line.
    let mut block = None;
    for line in text.split_inclusive('\n') {
        let (start, content) = (at, line.trim());
        at += line.len();
        if content.is_empty() {
            after_blank = true;
            continue;
        }
        let is_heading = |line: &str| block.is_none() && line.starts_with('#');
        let kind = match () {
            _ if is_heading(content) => Break::Heading,
            _ if is_heading(previous) || previous.trim_end_matches('*').ends_with([':', '：']) => {
                Break::Announced
            }
            _ if after_blank && block.is_none() => Break::Paragraph,
            _ => Break::Line,
        };
        if !previous.is_empty() && !previous.ends_with('\\') {
            breaks.push((start, kind));
        }
        let is_code = block.is_some() || line.starts_with(['\t', '$']) || line.starts_with("    ");
        if line.len() > USUAL_BYTES {
            breaks.extend(within(line, is_code).map(|offset| (start + offset, Break::Sentence)));
        }
        if content.starts_with("```") && content.matches("```").count() == 1 {
            match block.take() {
                None => block = Some((start, breaks.len())),
                Some((opened, before)) if at - opened <= LONGEST_BLOCK => breaks.truncate(before),
                Some(_) => {}
            }
        }
        (previous, after_blank) = (content, false);
    }
    breaks.push((text.len(), Break::End));
    breaks
}

/// The places inside a long line: after sentences outside `code`, and at spaces where those are
/// too far apart.
fn within(line: &str, is_code: bool) -> impl Iterator<Item = usize> {
    let (mut end, mut in_code) = (0, false);
    let sentences = prose::sentences(line).filter_map(|sentence| {
        end += sentence.len();
        in_code ^= sentence.matches('`').count() % 2 == 1;
        (!is_code && !in_code && end < line.len()).then_some(end)
    });
    let (mut places, mut start) = (Vec::new(), 0);
    for end in sentences.chain([line.len()]) {
        let is_too_long = end - start > LONGEST_LINE;
        while is_too_long && end - start > USUAL_BYTES {
            let most = &line[start..line.floor_char_boundary(start + USUAL_BYTES)];
            start += most.rfind(' ').map_or(most.len(), |space| space + 1);
            places.push(start);
        }
        places.push(end);
        start = end;
    }
    places.into_iter().filter(move |at| *at < line.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        split(text).into_iter().map(|range| text[range].trim()).collect()
    }

    #[test]
    fn a_passage_ends_at_a_heading_and_keeps_a_block_with_its_announcement() {
        let prose = "The pump ran dry again. ".repeat(14);
        let block = format!("Run this:\n```sh\n{}```", "valve --open\n\n".repeat(20));
        let text = format!("{prose}\n\n## Repair\n{block}\n\n{prose}");

        assert_eq!(texts(&text), [prose.trim(), &format!("## Repair\n{block}"), prose.trim()]);
    }

    #[test]
    fn a_long_command_is_never_cut() {
        let flags = "--label 'Done. Next' ".repeat(40);
        let continued = format!("tar \\\n{}  .", "  --exclude cache \\\n".repeat(60));
        for command in [format!("`tar {flags}`"), format!("$ tar {flags}-v"), continued] {
            let text = format!("{}\n{command}\nThat is all.", "First some words. ".repeat(25));
            assert!(texts(&text).iter().any(|it| it.contains(&command)), "{command}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn the_passages_are_the_text(
            pieces in prop::collection::vec(("(\\PC|\n|```|\\. |# |:\n| |漢){0,4}", 1..400_usize), 0..6),
        ) {
            let text: String = pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect();
            let passages = split(&text);
            prop_assert!(passages.iter().all(|range| !range.is_empty()));
            prop_assert_eq!(passages.into_iter().map(|it| &text[it]).collect::<String>(), text);
        }
    }
}
