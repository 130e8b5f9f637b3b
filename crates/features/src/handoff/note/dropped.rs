//! What the user has asked to leave out of a note.

use clew_text::prose;

/// Phrases in lower case. Each stands for the sentences in which a word starts with it.
#[derive(Clone, Copy)]
pub struct Dropped<'a>(pub &'a [String]);

impl Dropped<'_> {
    pub fn is_in(self, text: &str) -> bool {
        let is_letter = |letter: char| letter.is_ascii_alphanumeric();
        self.0.iter().any(|phrase| {
            let text = text.to_lowercase();
            let mut places = text.match_indices(phrase);
            places
                .any(|(at, _)| !(text[..at].ends_with(is_letter) && phrase.starts_with(is_letter)))
        })
    }

    /// The sentences of `text` that go. A phrase that spans several takes their whole line.
    pub fn sentences(self, text: &str) -> impl Iterator<Item = &str> {
        text.lines().filter(move |line| self.is_in(line)).flat_map(move |line| {
            let named: Vec<_> = prose::sentences(line).filter(|it| self.is_in(it)).collect();
            if named.is_empty() { vec![line] } else { named }
        })
    }

    pub fn remove_from(self, text: &str) -> String {
        let kept = text.lines().filter_map(|line| {
            let rest =
                self.sentences(line).fold(line.to_owned(), |rest, it| rest.replacen(it, "", 1));
            (rest == line || !rest.trim().is_empty()).then(|| rest.trim_end().to_owned())
        });
        kept.collect::<Vec<_>>().join("\n")
    }
}
