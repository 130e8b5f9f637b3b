//! Texts taken letter by letter: their statements, and when two are the same.

use clew_hermes_files::predecessors::evolve::Entity;
use clew_text::prose;
use clew_text::terms::fold;

/// Words that can be dropped without changing anything.
const FILLERS: [&str; 5] = ["a", "an", "the", "please", "always"];

/// Each sentence or list item, without its bullet and its closing mark.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    let bare = prose::sentences(text).map(|sentence| {
        let sentence = sentence.trim().trim_start_matches(['-', '*', '#', ' ']);
        sentence.trim_end_matches(['.', '!', '?', '。', '！', '？'])
    });
    bare.filter(|sentence| sentence.contains(char::is_alphabetic))
}

/// Whether two lessons may be merged without asking the model.
pub fn same_words(one: &Entity, other: &Entity) -> bool {
    let triggers = [one.trigger(), other.trigger()];
    essence(&one.content) == essence(&other.content)
        && (triggers.contains(&"") || essence(triggers[0]) == essence(triggers[1]))
}

/// The text without the differences that cannot matter: case, articles and end punctuation.
pub fn essence(text: &str) -> String {
    let words = text.split_whitespace().map(|word| {
        let word = word.trim_end_matches(['.', ',', '!', '。', '！']).trim_matches(['`', '"', '*']);
        // Case matters in `-F` and in `Makefile.am`.
        if word.chars().all(char::is_alphabetic) { word.to_lowercase() } else { word.to_owned() }
    });
    let mut words: Vec<_> = words.collect();
    // The last word is never an article: "choose plan A".
    let last = words.pop();
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    words.extend(last);
    words.join(" ")
}

/// Only the letters and digits, folded, with one space for whatever stood between them.
pub fn letters(text: &str) -> String {
    let folded = fold(text);
    let runs = folded.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
    runs.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_essence_ignores_only_what_cannot_matter() {
        assert_eq!(essence("Always use the `pnpm` client."), essence("use pnpm client"));
        for (one, other) in
            [("Pass -f.", "Pass -F."), ("Write C++.", "Write C#."), ("x < 5", "x > 5")]
        {
            assert_ne!(essence(one), essence(other));
        }
    }
}
