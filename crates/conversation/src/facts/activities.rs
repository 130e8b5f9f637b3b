//! Everyday actions at a shell, as people name them and as commands take them.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use clew_text::phrases::{Phrases, Token};
use regex::Regex;

const RUNNER: &str = "(make|just|task|mise|npm|pnpm|yarn|bun|rake|composer|deno)( run| task)?";

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for section in include_str!("activities.txt").split("\n[").skip(1) {
        let mut lines = section.lines();
        let [name, pattern] = [(); 2].map(|()| lines.next().unwrap_or_default());
        let activity = Activity(table.rows.len());
        for line in lines {
            let named = (!line.starts_with('!')).then_some(activity);
            table.phrases.add_list(line.trim_start_matches('!'), named);
        }
        table.rows.push((
            name.trim_end_matches(']'),
            pattern.replace("RUNNER", RUNNER),
            OnceLock::new(),
        ));
    }
    table
});

#[derive(Default)]
struct Table {
    /// Each activity's name and pattern, which is compiled on first use.
    rows: Vec<(&'static str, String, OnceLock<Regex>)>,
    /// `None` for a phrase that only sounds like an activity.
    phrases: Phrases<Option<Activity>>,
}

/// Committing, deploying, installing packages and the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity(usize);

impl Activity {
    /// The activities that these words name, each with its tokens.
    pub fn find(tokens: &[Token]) -> impl Iterator<Item = (Range<usize>, Self)> + use<> {
        TABLE.phrases.find(tokens).into_iter().filter_map(|(at, named)| Some((at, named?)))
    }

    pub fn name(self) -> &'static str {
        TABLE.rows[self.0].0
    }

    /// For [`SimpleCommand::matches`](super::SimpleCommand::matches).
    pub fn pattern(self) -> &'static Regex {
        let (_, source, compiled) = &TABLE.rows[self.0];
        compiled.get_or_init(|| clew_text::pattern(source))
    }
}

#[cfg(test)]
mod tests {
    use clew_text::phrases::tokens;

    use super::*;

    #[test]
    fn each_activity_has_a_valid_pattern_and_the_longest_name_wins() {
        let named =
            |text| Activity::find(&tokens(text)).map(|(_, it)| it.name()).collect::<Vec<_>>();

        assert!(TABLE.rows.iter().all(|(_, pattern, _)| Regex::new(pattern).is_ok()));
        assert_eq!(named("committing or force-pushing"), ["committing", "force-pushing"]);
        assert_eq!(named("sending push notifications"), [""; 0]);
    }
}
