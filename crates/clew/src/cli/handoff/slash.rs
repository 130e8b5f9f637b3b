//! `/relay`, as words for `clew handoff`.

use crate::cli::chat::Slash;

pub const RELAY: Slash = Slash {
    name: "relay",
    description: "Continue in a fresh chat that starts with a note of this one",
    hint: "[goal | preview | cancel | help]",
    words: relay_words,
};

/// A goal may start with any word, so the edits are told from it by their colon.
fn relay_words(typed: &str) -> Vec<String> {
    let typed = typed.trim();
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let (first, rest) = (first.trim_start_matches(['-', '—']).to_lowercase(), rest.trim());
    let edit = typed.split_once(':').map(|(verb, text)| (verb.to_lowercase(), text.trim()));
    let words = match (&*first, rest, edit) {
        (_, _, Some((verb, text))) if ["add", "drop", "replace"].contains(&&*verb) => {
            vec!["edit".to_owned(), format!("--{verb}={text}")]
        }
        ("help", "", _) => vec!["--help".to_owned()],
        ("cancel" | "reset", "", _) => vec![first],
        ("show" | "edit", "", _) | ("preview", _, _) => {
            vec!["preview".to_owned(), format!("--goal={rest}")]
        }
        ("no-model", _, _) => {
            vec!["start".to_owned(), "--no-model".to_owned(), format!("--goal={rest}")]
        }
        _ => vec!["start".to_owned(), format!("--goal={typed}")],
    };
    ["handoff".to_owned()].into_iter().chain(words).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_may_start_like_a_command() {
        for (typed, words) in [
            ("", "start --goal="),
            ("add tests: unit first", "start --goal=add tests: unit first"),
            ("cancel the order", "start --goal=cancel the order"),
            ("Cancel", "cancel"),
            ("Drop: use sudo", "edit --drop=use sudo"),
            ("—preview now the tests", "preview --goal=now the tests"),
            ("--no-model", "start --no-model --goal="),
        ] {
            assert_eq!(relay_words(typed)[1..].join(" "), words);
        }
    }
}
