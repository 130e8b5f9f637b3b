//! `clew search` and `clew index`.

use std::time::Duration;

use anyhow::{Result, ensure};
use clew_conversation::Role;
use clew_features::search::{Order, Request};
use clew_runtime::Feature;

use super::{Invocation, Response, indexing};
use crate::cli::grammar::UsageError;
use crate::cli::grammar::search::{SearchArgs, Sort, Speaker};

/// How long a search indexes what is new before it answers from what it has.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(10);

pub fn search(invocation: &Invocation, args: &SearchArgs) -> Result<Response> {
    ensure_enabled(invocation)?;
    let filters = filters(invocation, args)?;
    invocation.answer(&args.query(), args.batch, |query| {
        let request = Request { query: query.into(), ..filters.clone() };
        let found =
            invocation.features().search.find(&invocation.chat, &request, INDEXING_TIMEOUT)?;
        let report = found.report();
        let resume = report.results.iter().filter_map(|entry| {
            let latest = entry.relay.continued_in.as_ref().unwrap_or(&entry.session_id);
            Some((entry.session_id.clone(), invocation.resume_command(latest)?))
        });
        Ok(Response::Search {
            resume: resume.collect(),
            report,
            within_one_chat: filters.within.is_some(),
        })
    })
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
    Ok(Request {
        order: match args.sort {
            Sort::Relevance => Order::Relevance,
            Sort::Newest => Order::Newest,
            Sort::Oldest => Order::Oldest,
        },
        roles: args.role.iter().map(role).collect(),
        after: bound(&args.after)?,
        before: bound(&args.before)?,
        source: args.source.clone(),
        within: session.transpose()?.map(|session| session.id),
        ..Request::new("", args.limit.get())
    })
}
