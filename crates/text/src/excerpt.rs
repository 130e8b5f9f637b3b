//! The stretch of a text that best shows why it matched.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input};
use foldhash::fast::RandomState;

use crate::cut::{clip, one_line};
use crate::terms::{self, Kind, Term};

/// How far a cut moves to spare a word.
const NEAR_BYTES: usize = 20;

/// BM25's parameters, and the length of a usual passage.
const K1: f32 = 1.2;
const B: f32 = 0.5;
const USUAL_BYTES: f32 = 350.0;

/// The terms to look for. Several terms can stand for one idea, which then counts once.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    terms: HashMap<String, usize, RandomState>,
    prefixes: Vec<(String, usize)>,
    weights: Vec<f32>,
    /// Finds the few places that are worth analysing. `None` if the terms are too many for that.
    sieve: OnceLock<Option<AhoCorasick>>,
}

/// A piece of a text, with `…` where it was cut.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of `text` that matched, in order and apart from each other.
    pub marks: Vec<Range<usize>>,
}

struct Hit {
    range: Range<usize>,
    idea: usize,
}

impl Wanted {
    /// Adds an idea that any of these terms, or any word with one of these prefixes, expresses.
    pub fn add(&mut self, weight: f32, terms: Vec<String>, prefixes: Vec<String>) {
        let idea = self.weights.len();
        self.weights.push(weight);
        for term in terms {
            self.terms.entry(term).or_insert(idea);
        }
        self.prefixes.extend(prefixes.into_iter().map(|prefix| (prefix, idea)));
        self.sieve.take();
    }

    /// Gives the ideas other weights, in the order in which they were added.
    pub fn reweigh(&mut self, weights: &[f32]) {
        self.weights.iter_mut().zip(weights).for_each(|(old, new)| *old = *new);
    }

    /// The summed weight of the ideas that the text holds.
    pub fn weight_in(&self, text: &str) -> f32 {
        self.weight_of(&self.hits(text))
    }

    /// The weight of all ideas.
    pub fn weight(&self) -> f32 {
        self.weights.iter().sum()
    }

    /// The BM25 score of a passage: 1 for one of usual length that holds each idea once.
    pub fn score(&self, passage: &str) -> f32 {
        let mut counts = vec![0.0; self.weights.len()];
        self.hits(passage).iter().for_each(|hit| counts[hit.idea] += 1.0);
        let damping = K1 * (1.0 - B + B * passage.len() as f32 / USUAL_BYTES);
        let saturated = counts.iter().map(|count| (K1 + 1.0) * count / (count + damping));
        let sum: f32 = saturated.zip(&self.weights).map(|(count, weight)| count * weight).sum();
        sum / self.weight().max(f32::MIN_POSITIVE)
    }

    /// The whole lines around the best stretch, and the next ones as far as `max_bytes` reaches.
    pub fn best_lines(&self, text: &str, max_bytes: usize) -> Option<Range<usize>> {
        let best = self.densest(&self.hits(text), max_bytes)?;
        let start = text[..best.start].rfind('\n').map_or(0, |at| at + 1);
        let breaks = text[best.end..].match_indices('\n').map(|(at, _)| best.end + at);
        let mut ends = breaks.chain([text.len()]);
        let first = ends.next()?;
        Some(start..ends.take_while(|end| end - start <= max_bytes).last().unwrap_or(first))
    }

    /// The best stretch on one line, in at most `max_chars` characters.
    pub fn excerpt(&self, text: &str, max_chars: usize) -> Excerpt {
        self.mark(self.cut(&one_line(text), max_chars))
    }

    /// The whole text, with its matches.
    pub fn mark(&self, text: String) -> Excerpt {
        let mut marks: Vec<Range<usize>> = Vec::new();
        for Hit { range, .. } in self.hits(&text) {
            match marks.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => marks.push(range),
            }
        }
        Excerpt { text, marks }
    }

    /// The text itself if it fits in `max_chars`, else its best stretch, or its start if none matches.
    pub fn cut(&self, text: &str, max_chars: usize) -> String {
        let length = text.chars().count();
        if length <= max_chars {
            return text.into();
        }
        let room = max_chars.saturating_sub(2);
        // The window is measured in bytes, at this text's own bytes for a character.
        let window = room * text.len() / length;
        let Some(best) = self.densest(&self.hits(text), window * 3 / 4) else {
            return clip(text, max_chars).into();
        };
        let spare = room.saturating_sub(text[best.clone()].chars().count());
        let after = text[best.end..].chars().take(spare).count();
        let lead = (spare / 3).max(spare - after);
        let before = text[..best.start].char_indices().rev().take(lead).last();
        let start = word_start(text, before.map_or(best.start, |(at, _)| at), best.start);
        let opening = if start > 0 { "…" } else { "" };
        let beyond =
            text[start..].char_indices().nth(max_chars.saturating_sub(usize::from(start > 0)));
        let shown = match beyond {
            None => format!("{opening}{}", &text[start..]),
            Some((length, _)) => {
                let last = text.floor_char_boundary((start + length).saturating_sub(1)).max(start);
                format!("{opening}{}…", &text[start..word_end(text, last, best.end)])
            }
        };
        clip(&shown, max_chars).into()
    }

    fn hits(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::new();
        if self.weights.is_empty() {
            return hits;
        }
        terms::with_analyzer(|analyzer| {
            for Range { start, end } in self.suspects(text) {
                analyzer.each(&text[start..end], |term| {
                    let range = start + term.range.start..start + term.range.end;
                    hits.extend(self.idea_of(&term).map(|idea| Hit { range, idea }));
                });
            }
        });
        hits.sort_by_key(|hit| hit.range.start);
        hits
    }

    fn idea_of(&self, term: &Term<&str>) -> Option<usize> {
        let by_prefix = || {
            let mut prefixes = self.prefixes.iter().filter(|_| term.kind != Kind::Stem);
            prefixes.find(|(prefix, _)| term.text.starts_with(prefix)).map(|(_, idea)| idea)
        };
        self.terms.get(term.text).or_else(by_prefix).copied()
    }

    /// The stretches between spaces that may hold a term. No term reaches across a space.
    fn suspects(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let (sieve, bytes, mut done) =
            (self.sieve.get_or_init(|| self.sieve()), text.as_bytes(), 0);
        let is_space = |byte: &u8| b" \t\n".contains(byte);
        let mut ascii_to = 0;
        std::iter::from_fn(move || {
            // Any other letter may fold to an ASCII one, so all text beyond ASCII is analysed.
            if ascii_to <= done {
                ascii_to = done + encoding_rs::Encoding::ascii_valid_up_to(bytes.get(done..)?);
            }
            let sift = |sieve: &AhoCorasick| {
                let found = sieve.find(Input::new(text).range(done..ascii_to));
                found.map_or(ascii_to, |found| found.start())
            };
            let at = Some(sieve.as_ref().map_or(done, sift)).filter(|at| *at < text.len())?;
            let start = bytes[done..at].iter().rposition(is_space).map_or(done, |it| done + it + 1);
            let end = bytes[at..].iter().position(is_space).map_or(text.len(), |it| at + it);
            done = end + 1;
            Some(start..end)
        })
    }

    fn sieve(&self) -> Option<AhoCorasick> {
        let prefixes = self.prefixes.iter().map(|(prefix, _)| prefix.as_str());
        let traces = self.terms.keys().flat_map(|term| terms::traces(term)).chain(prefixes);
        let signs = traces.filter(|trace| trace.is_ascii());
        AhoCorasick::builder().ascii_case_insensitive(true).prefilter(false).build(signs).ok()
    }

    fn weight_of(&self, hits: &[Hit]) -> f32 {
        let mut present = vec![false; self.weights.len()];
        hits.iter().for_each(|hit| present[hit.idea] = true);
        self.weights
            .iter()
            .zip(present)
            .filter(|(_, present)| *present)
            .map(|(weight, _)| weight)
            .sum()
    }

    /// The earliest run of hits within `window` bytes that holds the most weight.
    fn densest(&self, hits: &[Hit], window: usize) -> Option<Range<usize>> {
        let mut counts = vec![0_usize; self.weights.len()];
        let (mut first, mut best, mut most) = (0, None, 0.0);
        for (last, hit) in hits.iter().enumerate() {
            counts[hit.idea] += 1;
            let is_spare = |counts: &[usize], hit: &Hit| counts[hit.idea] > 1;
            while first < last
                && (hit.range.end - hits[first].range.start > window
                    || is_spare(&counts, &hits[first]))
            {
                counts[hits[first].idea] -= 1;
                first += 1;
            }
            let held = self.weights.iter().zip(&counts).filter(|(_, count)| **count > 0);
            let weight: f32 = held.map(|(weight, _)| weight).sum();
            if weight > most {
                (best, most) = (Some(hits[first].range.start..hit.range.end), weight);
            }
        }
        best
    }
}

/// Moves `at` on to the start of a word, if one is near and not past `limit`.
fn word_start(text: &str, at: usize, limit: usize) -> usize {
    if at == 0 || text[..at].ends_with(char::is_whitespace) {
        return at;
    }
    let space =
        text[at..limit].bytes().take(NEAR_BYTES).position(|byte| byte.is_ascii_whitespace());
    space.map_or(at, |offset| at + offset + 1)
}

/// Moves `at` back to the end of a word, if one is near and not before `limit`.
fn word_end(text: &str, at: usize, limit: usize) -> usize {
    let is_space = |at: &usize| text.as_bytes()[*at].is_ascii_whitespace();
    (limit..=at).rev().take(NEAR_BYTES).find(is_space).unwrap_or(at)
}

impl Excerpt {
    /// The text in order, each piece with whether it matched.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        let edges =
            self.marks.iter().flat_map(|mark| [mark.start, mark.end]).chain([self.text.len()]);
        let mut start = 0;
        let pieces = edges.enumerate().map(move |(index, end)| {
            (&self.text[std::mem::replace(&mut start, end)..end], index % 2 == 1)
        });
        pieces.filter(|(text, _)| !text.is_empty())
    }

    /// The text with each match between `open` and `close`.
    pub fn marked(&self, open: &str, close: &str) -> String {
        let wrap = |(text, matched)| if matched { [open, text, close] } else { ["", text, ""] };
        self.pieces().flat_map(wrap).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn wanted(ideas: &[&str]) -> Wanted {
        let mut wanted = Wanted::default();
        ideas.iter().for_each(|term| wanted.add(1.0, vec![term.to_string()], Vec::new()));
        wanted
    }

    #[test]
    fn the_stretch_with_the_most_ideas_wins_over_repeats() {
        let filler = "lorem ipsum ".repeat(30);
        let text = format!("redis redis redis {filler}the Redis worker\nleaks memory {filler}");

        let excerpt = wanted(&["redis", "~leak"]).excerpt(&text, 50);

        assert_eq!(
            excerpt.marked("[", "]"),
            "…ipsum the [Redis] worker [leaks] memory lorem ipsum…"
        );
    }

    #[test]
    fn overlapping_grams_make_one_mark() {
        let excerpt = wanted(&["服务", "务端"]).excerpt("修改服务端配置", 50);
        assert_eq!(excerpt.marked("[", "]"), "修改[服务端]配置");
    }

    #[test]
    fn a_match_at_the_end_gets_its_context_from_before() {
        let text = format!("{}port 7443", "word ".repeat(50));
        assert_eq!(wanted(&["7443"]).cut(&text, 26), "…word word word port 7443");
    }

    #[test]
    fn the_best_lines_are_whole() {
        let text = "port up\nerror: the port is taken\n  at bind\n  at main";
        assert_eq!(&text[wanted(&["port", "taken"]).best_lines(text, 36).unwrap()], &text[8..42]);
    }

    #[test]
    fn a_cut_splits_no_word() {
        let excerpt = wanted(&["port"]).cut("the port was unreachable all night", 20);
        assert_eq!(excerpt, "the port was…");
    }

    #[test]
    fn without_a_match_the_start_is_shown() {
        assert_eq!(wanted(&["x"]).excerpt("one two three", 9).text, "one two…");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_term_of_a_text_is_found_in_it(
            text in "([a-zA-Z]{0,5}(ing|ying|ies|bility|ational|ly|ed|y|ness|ization|enci|logy|s)?\
                |went|skies|Müller|ﬁle|漢字|v1\\.2|--x|[ \r\n._/]){1,8}",
        ) {
            let all = terms::terms(&text);
            for term in &all {
                let found = wanted(&[&term.text]).hits(&text).into_iter().map(|hit| hit.range);
                let same = all.iter().filter(|other| other.text == term.text);
                prop_assert_eq!(found.count(), same.count(), "{}", term.text);
            }
        }

        #[test]
        fn any_excerpt_keeps_to_its_limit(text in "(\\PC| ab |漢|a\\.b){0,80}", limit in 0..60_usize) {
            let excerpt = wanted(&["ab", "漢", "a.b", "b"]).excerpt(&text, limit);
            prop_assert!(excerpt.text.chars().count() <= limit);
            prop_assert_eq!(excerpt.marked("", ""), excerpt.text);
        }
    }
}
