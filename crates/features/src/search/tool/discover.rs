//! The chats that a query found, in as much detail as the budget allows.

use anyhow::Result;
use clew_conversation::{Message, Role};
use clew_text::cut;
use serde_json::{Value, json};

use super::arguments::Detail;
use super::budget::fit;
use super::shape::{self, JsonFormatter};
use crate::search::Part;
use crate::search::found::{Found, Hit, Match, Reach, Surroundings};
use crate::search::summary::Summary;

/// More hits than this are only listed, unless full detail is asked for.
const MOST_DETAILED_HITS: usize = 5;
const LEAST_TEXT: usize = 120;
/// Without full detail no text is longer, whatever the budget: the rest is a scroll away.
const USUAL_TEXT: usize = 500;
const SNIPPET_CHARS: usize = 200;
const LISTED_SNIPPET_CHARS: usize = 60;
/// For bookends, and for a match that comes without its neighbours.
const SHORT_TEXT: usize = 240;
/// How much more room a summary gets than a message.
const SUMMARY_SHARE: usize = 8;

const HINT: &str = "To read on, pass a session_id with around_message_id=match_message_id.";
const NOTHING: &str = "No past chat matches. Try other words, or fewer quotes and filters.";

pub struct Discovery<'a> {
    pub query: &'a str,
    pub found: &'a Found,
    /// One for each hit, if summaries were asked for.
    pub summaries: &'a [Summary],
    pub detail: Detail,
    pub formatter: &'a JsonFormatter,
}

#[derive(Clone, Copy)]
enum Layout {
    Context(Reach),
    /// Only the first `hits`, and only what is needed to choose among them.
    List {
        hits: usize,
    },
}

/// The most that a result in this detail shows around its matches.
pub fn reach(detail: Detail) -> Reach {
    match detail {
        Detail::Brief => Reach::default(),
        Detail::Adaptive => Reach { hits: 1, window: 2 },
        Detail::Full => Reach { hits: usize::MAX, window: 5 },
    }
}

impl Discovery<'_> {
    pub fn result(&self, budget: usize) -> Result<Value> {
        let count = self.found.hits.len();
        let (widest, longest) = match self.detail {
            Detail::Full => (reach(self.detail).window, budget),
            _ if !self.summaries.is_empty() => (0, budget),
            _ => (reach(self.detail).window, USUAL_TEXT),
        };
        let for_all =
            (1..=widest).rev().map(|window| Layout::Context(Reach { hits: count, window }));
        let for_first =
            (1..=widest.min(2)).rev().map(|window| Layout::Context(Reach { hits: 1, window }));
        let detailed = for_all
            .filter(|_| self.detail == Detail::Full)
            .chain(for_first)
            .chain([Layout::Context(Reach::default())])
            .filter(|_| match self.detail {
                Detail::Brief => false,
                Detail::Adaptive => count <= MOST_DETAILED_HITS,
                Detail::Full => true,
            });
        let listed = (count.min(1)..=count).rev().map(|hits| Layout::List { hits });
        fit(budget, detailed.chain(listed), LEAST_TEXT..=longest, |layout, chars| {
            self.render(layout, chars)
        })
    }

    fn render(&self, layout: Layout, chars: usize) -> Value {
        let Found { hits, corrections, notes, .. } = self.found;
        let shown = if let Layout::List { hits } = layout { hits } else { hits.len() };
        let results = hits[..shown].iter().enumerate().map(|(rank, hit)| {
            let mut entry = match layout {
                Layout::List { .. } => self.listed(hit, LISTED_SNIPPET_CHARS),
                Layout::Context(reach) => self.detailed(hit, reach.window(rank), chars),
            };
            match self.summaries.get(rank) {
                Some(Summary::Written(text)) => {
                    entry["summary"] = cut::clip(text, chars * SUMMARY_SHARE).into()
                }
                Some(Summary::Preview { why }) => {
                    entry["preview"] = true.into();
                    entry["summary_unavailable"] = cut::clip(why, chars).into();
                }
                None => {}
            }
            entry
        });
        let mut result = json!({
            "success": true,
            "mode": "discover",
            "query": shape::label(self.query),
            "detail": match (layout, self.detail) {
                (Layout::List { .. }, _) => "brief",
                (_, Detail::Full) => "full",
                _ => "adaptive",
            },
            "results": results.collect::<Value>(),
            "count": shown,
            "sessions_searched": self.found.coverage.sessions,
            "message": if hits.is_empty() { NOTHING } else { HINT },
        });
        let left_out =
            (shown < hits.len()).then(|| format!("{} more did not fit.", hits.len() - shown));
        let corrections =
            corrections.iter().map(|it| (it.typed.clone(), it.searched.as_str().into()));
        if corrections.len() > 0 {
            result["corrected"] = Value::Object(corrections.collect());
        }
        if !notes.is_empty() || left_out.is_some() {
            result["notes"] = notes.iter().cloned().chain(left_out).collect();
        }
        result
    }

    fn listed(&self, hit: &Hit, snippet_chars: usize) -> Value {
        let best = &hit.matches[0];
        let mut entry = json!({
            "session_id": hit.session.id,
            "title": shape::title(&hit.session),
            "when": self.formatter.day(best.at),
            "match_message_id": best.row,
            "snippet": self.snippet(best, snippet_chars),
        });
        if let Some(topic) = &hit.topic {
            entry["topic"] = shape::label(topic).into();
        }
        if let Some(runs) = hit.runs {
            entry["runs"] = runs.into();
        }
        if let Some(later) = &hit.relay.continued_in {
            entry["continued_in"] = later.as_str().into();
        }
        entry
    }

    fn detailed(&self, hit: &Hit, window: usize, chars: usize) -> Value {
        let (session, best) = (&hit.session, &hit.matches[0]);
        let mut entry = self.listed(hit, chars.min(SNIPPET_CHARS));
        entry["when"] = self.formatter.when(best.at).into();
        entry["source"] = shape::label(&session.source).into();
        entry["model"] = shape::label(session.model.as_deref().unwrap_or("unknown")).into();
        entry["matched_role"] = best.part.role().map_or("session_title", Role::as_str).into();
        entry["link"] = self.formatter.link(session).into();
        entry["detail"] = if window > 0 { "full" } else { "compact" }.into();
        for (key, id) in
            [("parent_session_id", &session.parent), ("continued_from", &hit.relay.continued_from)]
        {
            if let Some(id) = id {
                entry[key] = id.as_str().into();
            }
        }
        let message_chars = if window > 0 { chars } else { chars.min(SHORT_TEXT) };
        let shown = self.add_context(&mut entry, hit, window, message_chars);
        let others = hit.matches[1..].iter().filter(|other| !shown.contains(&other.row));
        let others: Vec<_> = others
            .map(|other| json!({"id": other.row, "snippet": self.snippet(other, chars.min(SNIPPET_CHARS))}))
            .collect();
        if !others.is_empty() {
            entry["other_matches"] = others.into();
        }
        entry
    }

    /// Adds the match among its neighbours, and the chat's two ends. Returns the neighbours' ids.
    fn add_context(&self, entry: &mut Value, hit: &Hit, window: usize, chars: usize) -> Vec<i64> {
        let Surroundings { around, opening, closing, total } = &hit.surroundings;
        let at = hit.matches[0].place;
        let near = at.saturating_sub(window)..at + window + 1;
        let around = around.iter().filter(|(place, _)| near.contains(place));
        let around_match = |(place, message): &(usize, Message)| {
            let whole = shape::content(message);
            let matched =
                hit.matches.iter().find(|it| it.part != Part::Title && it.place == *place);
            let shown = match matched {
                Some(found) if found.part != Part::ToolCall => {
                    self.found.wanted.cut(&found.text, chars)
                }
                _ => cut::clip(&whole, chars).into_owned(),
            };
            let shaped = shape::with_content(message, &shown, &whole, chars);
            if *place == at { shape::anchored(shaped) } else { shaped }
        };
        let bookend =
            |(_, message): &(usize, Message)| shape::message(message, chars.min(SHORT_TEXT));
        let ends = Surroundings::bookends(window);
        let opening = opening.iter().take(ends).filter(|(place, _)| *place < near.start);
        let closing = closing.iter().rev().take(ends).rev().filter(|(place, _)| *place >= near.end);

        entry["bookend_start"] = opening.map(bookend).collect();
        entry["messages"] = around.clone().map(around_match).collect();
        entry["bookend_end"] = closing.map(bookend).collect();
        entry["messages_before"] = at.into();
        entry["messages_after"] = total.saturating_sub(at + 1).into();
        around.map(|(_, message)| message.id).collect()
    }

    fn snippet(&self, found: &Match, chars: usize) -> String {
        let label = match found.part {
            Part::Title => "[title] ",
            Part::User | Part::Assistant => "",
            Part::ToolCall => "[tool call] ",
            Part::ToolOutput if found.is_third_party => "[third party] ",
            Part::ToolOutput => "[tool output] ",
        };
        format!("{label}{}", self.found.wanted.excerpt(&found.text, chars).text)
    }
}
