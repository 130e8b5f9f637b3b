//! `clew search` and `clew index`.

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use clew_conversation::Role;
use clew_features::search::{Entry, Indexed, Order, Part, Quote, Report, Request, Stage};
use clew_runtime::Feature;
use clew_text::{cut, dates};
use jiff::ZonedDateTime;
use serde_json::json;

use super::{Invocation, Output, Surface, Usage, style};

/// How long a search indexes what is new before it answers from what it has.
const PATIENCE: Duration = Duration::from_secs(10);
const EXCERPTS_SHOWN: usize = 2;
const TITLE_COLUMNS: usize = 60;

const EXAMPLES: &str = "\
Examples:
  clew search why did the redis worker grow
  clew search dentist last week
  clew search '\"docker network\" NOT podman' --after 30d
  clew search port --session 'Wombat rollout'
  clew search -- --no-verify";

#[derive(Subcommand)]
pub enum Command {
    /// Find past chats by words, meaning or date
    #[command(after_help = EXAMPLES)]
    Search(Query),
    /// Bring the search index up to date, then exit
    #[command(after_help = "Example:\n  clew index --words-only")]
    Index {
        /// Leave the slow part, vectors for search by meaning, to the background
        #[arg(long)]
        words_only: bool,
    },
}

#[derive(Args)]
pub struct Query {
    /// A question or keywords; "phrases", OR, AND, NOT and prefix* narrow it
    #[arg(value_name = "QUERY", required_unless_present = "batch", conflicts_with = "batch")]
    words: Vec<String>,
    /// The most results
    #[arg(long, short = 'n', value_name = "N", default_value = "5")]
    limit: NonZero<usize>,
    /// Only from this time on: 2026-07-01, 7d, yesterday
    #[arg(long, value_name = "TIME")]
    after: Option<String>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    before: Option<String>,
    /// Only chats from here: cli, telegram, cron, subagent…
    #[arg(long)]
    source: Option<String>,
    /// Only what these wrote
    #[arg(long, value_delimiter = ',')]
    role: Vec<Speaker>,
    /// Search inside one chat, named by its id or title
    #[arg(long, value_name = "SESSION")]
    session: Option<String>,
    /// The order of the good matches
    #[arg(long, default_value = "relevance")]
    sort: Sort,
    /// Answer each {"query": …} line of standard input with a line of JSON
    #[arg(long)]
    batch: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Speaker {
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sort {
    Relevance,
    Newest,
    Oldest,
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Output> {
        let is_enabled = invocation.engine.features.search.enabled();
        ensure!(
            is_enabled,
            "Search is switched off. `clew config search.enabled true` turns it on."
        );
        match self {
            Self::Search(query) => query.run(invocation),
            Self::Index { words_only } => {
                let patience = if words_only { Duration::ZERO } else { Duration::MAX };
                super::skills::index(invocation, patience)?;
                let indexed = index(invocation, words_only)?;
                if !words_only {
                    super::guidelines::index(invocation)?;
                }
                let chats = style::count(indexed.coverage.sessions, "chat");
                Ok(Output::new(
                    indexed,
                    format!("Indexed {chats}, {}.", style::count(indexed.turns, "turn")),
                ))
            }
        }
    }

    pub fn is_for_everyone(&self) -> bool {
        matches!(self, Self::Search(_))
    }
}

/// Catches up behind a progress bar.
pub fn index(invocation: &Invocation, words_only: bool) -> Result<Indexed> {
    let bar = invocation.progress("Indexing");
    invocation.engine.features.search.index(words_only, |stage| {
        let (done, total, unit) = match stage {
            Stage::Words { done, total } => (done, total, "chats by words"),
            Stage::Vectors { done, total } => (done, total, "turns by meaning; safe to interrupt"),
        };
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(format!("{done} of {total} {unit}"));
    })
}

impl Query {
    fn run(self, invocation: &Invocation) -> Result<Output> {
        let now = invocation.profile().now();
        let filters = self.filters(invocation, &now)?;
        let find = |query: &str| -> Result<Report> {
            let request = Request { query: query.into(), ..filters.clone() };
            Ok(invocation
                .engine
                .features
                .search
                .find(&invocation.chat, &request, PATIENCE)?
                .report())
        };
        if self.batch {
            return invocation.batch(|query| Ok(json!(find(query)?)));
        }
        let report = find(&self.text())?;
        let text =
            Listing { invocation, now, is_within_one_chat: filters.within.is_some() }.of(&report);
        Ok(Output::new(report, text))
    }

    /// Among several words, one with a space in it has lost its quotes to the shell.
    fn text(&self) -> String {
        let is_phrase =
            |word: &str| self.words.len() > 1 && word.contains(' ') && !word.contains('"');
        let quoted =
            |word: &String| if is_phrase(word) { format!("\"{word}\"") } else { word.clone() };
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }

    fn filters(&self, invocation: &Invocation, now: &ZonedDateTime) -> Result<Request> {
        let bound = |text: &Option<String>| {
            let read = text.as_deref().map(|text| Request::time_bound(text, now));
            read.transpose().map_err(|error| Usage(format!("{error}.")))
        };
        let role = |speaker: &Speaker| match speaker {
            Speaker::User => Role::User,
            Speaker::Assistant => Role::Assistant,
            Speaker::Tool => Role::Tool,
        };
        let session = self.session.as_deref().map(|name| invocation.session(Some(name)));
        Ok(Request {
            order: match self.sort {
                Sort::Relevance => Order::Relevance,
                Sort::Newest => Order::Newest,
                Sort::Oldest => Order::Oldest,
            },
            roles: self.role.iter().map(role).collect(),
            after: bound(&self.after)?,
            before: bound(&self.before)?,
            source: self.source.clone(),
            within: session.transpose()?.map(|session| session.id),
            ..Request::new("", self.limit.get())
        })
    }
}

struct Listing<'a> {
    invocation: &'a Invocation<'a>,
    now: ZonedDateTime,
    is_within_one_chat: bool,
}

impl Listing<'_> {
    fn of(&self, report: &Report) -> String {
        let corrected = report.corrections.iter().map(|it| {
            format!(
                "No chat has “{}”, so “{}” was searched too.",
                it.typed,
                style::bold(&it.searched)
            )
        });
        let mut blocks: Vec<_> = corrected.collect();
        blocks.extend((1..).zip(&report.results).map(|(rank, entry)| self.entry(rank, entry)));
        match report.results.first() {
            None => blocks.push("Nothing matches. Try other words, or fewer filters.".into()),
            Some(first) if self.is_within_one_chat => blocks.push(self.resume(first)),
            Some(_) => {}
        }
        blocks.extend(report.notes.iter().map(style::dim));
        blocks.join("\n\n")
    }

    fn entry(&self, rank: usize, entry: &Entry) -> String {
        let name = match &entry.title {
            _ if self.is_within_one_chat => format!("Turn {}", entry.excerpts[0].turn),
            Some(title) => cut::fit(&cut::one_line(title), TITLE_COLUMNS).into(),
            None => "Untitled".into(),
        };
        let facts = [
            Some(dates::relative(entry.when, &self.now)),
            Some(entry.source.clone()),
            entry.runs.map(|runs| style::count(runs, "run")),
            entry.topic.clone(),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let mut lines = vec![format!("{rank}. {}  {}", style::bold(name), style::dim(facts))];
        lines.extend(entry.excerpts.iter().take(EXCERPTS_SHOWN).map(quote));
        lines.extend((!self.is_within_one_chat).then(|| self.resume(entry)));
        lines.join("\n   ")
    }

    fn resume(&self, entry: &Entry) -> String {
        let id = entry.relay.continued_in.as_ref().unwrap_or(&entry.session_id);
        let id = shell_word(id);
        let command =
            match (self.invocation.surface, self.invocation.profile().home().profile_name()) {
                (Surface::Hermes, _) => format!("/resume {id}"),
                (Surface::Terminal, "default") => format!("hermes --resume {id}"),
                (Surface::Terminal, profile) => format!("hermes -p {profile} --resume {id}"),
            };
        style::dim(if entry.relay.continued_in.is_some() {
            format!("continued in: {command}")
        } else {
            command
        })
    }
}

fn quote(quote: &Quote) -> String {
    let speaker = match quote.part {
        Part::Title => "title:",
        Part::User => "user:",
        Part::Assistant => "agent:",
        Part::ToolCall => "tool call:",
        Part::ToolOutput => "tool output:",
    };
    let spans = quote.spans.iter().map(|span| {
        let text = style::plain(&span.text);
        if span.matched { style::marked(text) } else { text }
    });
    format!("{} {}", style::dim(speaker), spans.collect::<String>())
}

/// An API client can choose its own session ids, and this one is meant to be pasted.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
