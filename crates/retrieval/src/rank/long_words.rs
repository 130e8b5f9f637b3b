//! A dictionary's long words, laid out for finding those that have another word inside them.

use memchr::memmem;

const WORDS_PER_PAGE: usize = if cfg!(test) { 2 } else { 64 };
/// One for each three letters, with some sharing.
const ROWS: usize = 4096;

#[derive(Default)]
pub(crate) struct LongWords {
    /// A word on each line.
    pages: Vec<String>,
    /// For every 64 pages and each row, a bit for each page that has those three letters.
    rows: Vec<[u64; ROWS]>,
    words: usize,
}

impl LongWords {
    pub fn add(&mut self, word: &str) {
        let page = self.words / WORDS_PER_PAGE;
        self.pages.resize_with(page + 1, String::new);
        self.rows.resize_with(page / 64 + 1, || [0; ROWS]);
        self.pages[page].extend([word, "\n"]);
        rows_of(word).for_each(|row| self.rows[page / 64][row] |= 1 << (page % 64));
        self.words += 1;
    }

    pub fn containing<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a str> {
        let finder = memmem::Finder::new(part);
        let pages = self.pages.chunks(64).zip(&self.rows).flat_map(move |(pages, rows)| {
            let likely = rows_of(part).fold(u64::MAX, |likely, row| likely & rows[row]);
            pages.iter().enumerate().filter(move |(at, _)| likely >> at & 1 == 1)
        });
        let pages = pages.filter(move |(_, page)| finder.find(page.as_bytes()).is_some());
        pages.flat_map(|(_, page)| page.lines()).filter(move |word| word.contains(part))
    }
}

fn rows_of(word: &str) -> impl Iterator<Item = usize> {
    let number = |letters: &[u8]| letters.iter().fold(0, |sum, &it| sum * 29 + usize::from(it));
    word.as_bytes().windows(3).map(move |letters| number(letters) % ROWS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(32) })]

        #[test]
        fn it_finds_what_a_plain_scan_finds(
            words in prop::collection::vec("[a-d]{8,12}", 0..300),
            part in "[a-d]{1,6}",
        ) {
            let mut list = LongWords::default();
            words.iter().for_each(|word| list.add(word));
            let expected: Vec<_> = words.iter().filter(|word| word.contains(&part)).collect();
            prop_assert_eq!(list.containing(&part).collect::<Vec<_>>(), expected);
        }
    }
}
