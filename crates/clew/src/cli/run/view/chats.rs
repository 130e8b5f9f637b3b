//! The list of chats, and what it can be filtered by.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use clew_features::search::{Correction, Coverage, Entry, Order, Overview, Part, Quote, Report};
use clew_hermes_files::project;
use clew_text::excerpt::Wanted;
use jiff::Timestamp;
use serde::Serialize;

use super::markup::{self, Node};
use super::{name_of, text_of};
use crate::cli::grammar::search::SearchArgs;
use crate::cli::run::{Invocation, search};

#[derive(Serialize)]
pub struct Page {
    chats: Vec<Listed>,
    corrections: Vec<Correction>,
    notes: Vec<String>,
    coverage: Coverage,
    #[serde(flatten)]
    overview: Overview,
}

#[derive(Serialize)]
struct Listed {
    session_id: String,
    name: Vec<Node>,
    when: Timestamp,
    source: String,
    topic: Option<String>,
    runs: Option<usize>,
    relayed: bool,
    /// Where to open it.
    turn: Option<usize>,
    excerpts: Vec<Excerpt>,
}

#[derive(Serialize)]
struct Excerpt {
    part: Part,
    text: Vec<Node>,
}

#[derive(Serialize)]
pub struct Filters {
    projects: Vec<Choice>,
    sources: Vec<Choice>,
}

#[derive(Serialize)]
struct Choice {
    value: String,
    chats: usize,
}

pub fn page(invocation: &Invocation, args: &SearchArgs) -> Result<Page> {
    let (mut request, options) = search::prepare(invocation, args)?;
    let (limit, is_list) = (request.limit, request.query.trim().is_empty());
    if is_list {
        request.after = request.after.or(Some(Timestamp::UNIX_EPOCH));
        request.order = if request.order == Order::Oldest { Order::Oldest } else { Order::Newest };
    }
    // One more tells whether another page follows.
    request.limit = limit.saturating_add(1);
    let found = search::find(invocation, &request, &options)?;
    let (wanted, mut overview) = (found.wanted().clone(), found.overview());
    let Report { results, corrections, notes, coverage } = found.report();
    overview.next_offset = (results.len() > limit).then(|| args.offset + limit);
    let chats = results.into_iter().take(limit).map(|it| listed(invocation, it, &wanted));
    Ok(Page { chats: chats.collect::<Result<_>>()?, corrections, notes, coverage, overview })
}

fn listed(invocation: &Invocation, entry: Entry, wanted: &Wanted) -> Result<Listed> {
    let Entry { session_id, title, when, source, topic, runs, relay, mut excerpts, .. } = entry;
    let title = title.filter(|title| !title.trim().is_empty());
    let name = match &title {
        Some(title) => title.clone(),
        None => invocation.load_id(&session_id)?.map_or(session_id.clone(), |it| name_of(&it)),
    };
    let turn = excerpts.first().map(|best| best.turn);
    excerpts.retain(|quote| quote.part != Part::Title || text_of(quote) != name);
    excerpts.sort_by_key(|quote| (quote.turn, quote.message_id));
    let excerpt = |quote: &Quote| {
        let is_prose = matches!(quote.part, Part::User | Part::Assistant);
        let read = if is_prose { markup::markdown } else { markup::plain };
        Excerpt { part: quote.part, text: read(&text_of(quote), wanted) }
    };
    Ok(Listed {
        name: markup::plain(&name, wanted),
        relayed: relay.continued_in.is_some(),
        excerpts: excerpts.iter().map(excerpt).collect(),
        // The first words of a chat say what its first topic does.
        topic: topic.filter(|_| title.is_some() || turn > Some(1)),
        turn,
        session_id,
        when,
        source,
        runs,
    })
}

pub fn filters(invocation: &Invocation) -> Result<Filters> {
    let sessions = invocation.all_sessions()?;
    // Finding a folder's project looks at the disk.
    let mut known = HashMap::new();
    let projects = sessions.iter().filter(|it| it.is_foreground()).filter_map(|session| {
        let project = known.entry(&session.cwd).or_insert_with(|| project::of(session));
        Some(project.as_ref()?.display().to_string())
    });
    let sources = sessions.iter().map(|session| session.source.clone());
    Ok(Filters { projects: counted(projects), sources: counted(sources) })
}

/// The most frequent first.
fn counted(values: impl Iterator<Item = String>) -> Vec<Choice> {
    let mut counts = HashMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut choices =
        Vec::from_iter(counts.into_iter().map(|(value, chats)| Choice { value, chats }));
    choices.sort_by_cached_key(|choice| (Reverse(choice.chats), choice.value.clone()));
    choices
}
