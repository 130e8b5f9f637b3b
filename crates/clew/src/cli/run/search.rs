//! `clew search`, `clew show` and `clew index`.

use std::time::Duration;

use anyhow::{Result, ensure};
use clew_conversation::Role;
use clew_features::search::{
    Found, Options, Order, Overview, Report, Request, SearchSettings, ShownChat,
};
use clew_runtime::Feature;
use serde::Serialize;

use super::{Invocation, Response, indexing};
use crate::cli::grammar::UsageError;
use crate::cli::grammar::search::{SearchArgs, ShowArgs, Sort, Speaker};

/// How long a search indexes what is new before it answers from what it has.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
pub struct Results {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub overview: Overview,
    #[serde(skip)]
    pub within_one_chat: bool,
    #[serde(skip)]
    pub offset: usize,
    /// For each result, the command that goes back to it.
    #[serde(skip)]
    pub resume: Vec<Option<String>>,
}

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub chat: ShownChat,
    #[serde(skip)]
    pub unfolds_tools: bool,
    /// The most text that one reply in a chat may take.
    #[serde(skip)]
    pub max_chars: usize,
}

pub fn search(invocation: &Invocation, args: &SearchArgs) -> Result<Response> {
    let (filters, options) = prepare(invocation, args)?;
    invocation.answer(&filters.query, args.batch, |query| {
        let request = Request { query: query.into(), ..filters.clone() };
        let found = find(invocation, &request, &options)?;
        let (overview, report) = (found.overview(), found.report());
        let resume = report.results.iter().map(|entry| {
            invocation
                .resume_command(entry.relay.continued_in.as_ref().unwrap_or(&entry.session_id))
        });
        Ok(Response::Search(Results {
            resume: resume.collect(),
            within_one_chat: filters.within.is_some(),
            offset: args.offset,
            report,
            overview,
        }))
    })
}

pub(super) fn prepare(invocation: &Invocation, args: &SearchArgs) -> Result<(Request, Options)> {
    ensure_enabled(invocation)?;
    let mut options = Options::default();
    (options.project, options.file) = (args.project.clone(), args.file.clone());
    options.folder = std::env::current_dir().ok().filter(|_| invocation.in_terminal());
    options.offset = args.offset;
    Ok((Request { query: args.query(), ..filters(invocation, args)? }, options))
}

pub(super) fn find(invocation: &Invocation, request: &Request, options: &Options) -> Result<Found> {
    invocation.features().search.find_with(&invocation.chat, request, options, INDEXING_TIMEOUT)
}

pub fn show(invocation: &Invocation, args: &ShowArgs) -> Result<Response> {
    let usage = |error: anyhow::Error| UsageError(format!("{error}."));
    let turns = args.turn.as_deref().map(str::parse).transpose().map_err(usage)?;
    let conversation = invocation.conversation(args.session.as_deref())?;
    let budget = invocation.profile().settings::<SearchSettings>().max_chars;
    Ok(Response::Show(Shown {
        chat: ShownChat::of(&conversation, turns).map_err(usage)?,
        unfolds_tools: args.tools,
        max_chars: if invocation.in_terminal() { usize::MAX } else { budget },
    }))
}

pub fn index(invocation: &Invocation, words_only: bool) -> Result<Response> {
    invocation.engine.forget_deleted()?;
    ensure_enabled(invocation)?;
    indexing::skills(invocation, if words_only { Duration::ZERO } else { Duration::MAX })?;
    let indexed = indexing::chats(invocation, words_only)?;
    if !words_only {
        indexing::guidelines(invocation)?;
    }
    Ok(Response::Indexed(indexed))
}

fn ensure_enabled(invocation: &Invocation) -> Result<()> {
    let is_enabled = invocation.features().search.enabled();
    ensure!(is_enabled, "Search is switched off. `clew config search.enabled true` turns it on.");
    Ok(())
}

fn filters(invocation: &Invocation, args: &SearchArgs) -> Result<Request> {
    let now = invocation.profile().now();
    let bound = |text: &Option<String>| {
        let read = text.as_deref().map(|text| Request::time_bound(text, &now));
        read.transpose().map_err(|error| UsageError(format!("{error}.")))
    };
    let role = |speaker: &Speaker| match speaker {
        Speaker::User => Role::User,
        Speaker::Assistant => Role::Assistant,
        Speaker::Tool => Role::Tool,
    };
    let session = args.session.as_deref().map(|name| invocation.session(Some(name)));
    let (after, before) = (bound(&args.after)?, bound(&args.before)?);
    ensure!(
        after.zip(before).is_none_or(|(after, before)| after < before),
        UsageError("No time lies in that range: --after must be earlier than --before.".into())
    );
    Ok(Request {
        order: match args.sort {
            Sort::Relevance => Order::Relevance,
            Sort::Newest => Order::Newest,
            Sort::Oldest => Order::Oldest,
        },
        roles: args.role.iter().map(role).collect(),
        after,
        before,
        source: args.source.clone(),
        within: session.transpose()?.map(|session| session.id),
        ..Request::new("", args.limit.get())
    })
}
