//! A message in the short form that is embedded while its sender waits.

use std::borrow::Cow;

use clew_text::cut::head_and_tail;
use clew_text::identifiers::{self, Kind};

/// The time to embed a text grows with its length, and people ask at its start or its end.
const MAX_CHARS: usize = 300;
/// Links further from the ends cannot come into the gist.
const READ_CHARS: usize = 2_000;

/// The two ends of the typed words. Every adviser embeds this, so a turn pays for one vector.
pub fn gist(typed: &str) -> String {
    let ends = head_and_tail(typed.trim(), READ_CHARS);
    head_and_tail(&with_short_links(&ends), MAX_CHARS).into_owned()
}

/// A link's repository or address says nothing about the task, and its site does.
pub fn with_short_links(typed: &str) -> Cow<'_, str> {
    let mut text = Cow::from(typed);
    if typed.contains("://") {
        for link in identifiers::find(typed).iter().rev().filter(|it| it.kind == Kind::Url) {
            text.to_mut().replace_range(link.range.clone(), &shortened(link.text));
        }
    }
    text
}

/// The site, and what kind of thing a link names by its number: "github pull".
fn shortened(link: &str) -> String {
    let parts: Vec<_> = link.split(['/', '#', '?']).skip(2).collect();
    let site = parts.first().map(|host| host.rsplit('.').nth(1).unwrap_or(host));
    let is_number = |part: &str| part.parse::<u64>().is_ok();
    let kind = parts.windows(2).skip(1).find(|pair| is_number(pair[1])).map(|pair| pair[0]);
    site.into_iter().chain(kind).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_keeps_both_ends_and_the_site_of_a_link() {
        let filler = "and so on ".repeat(100);
        let typed = format!("Review https://github.com/a/b/pull/7 {filler}then merge it");

        let gist = gist(&typed);

        assert!(gist.starts_with("Review github pull and") && gist.ends_with("then merge it"));
        assert!(gist.chars().count() <= MAX_CHARS);
    }
}
