//! A chat, a few turns at a time.

use anyhow::{Context, Result, bail};
use clew_conversation::topics::Topic;
use clew_conversation::{Conversation, Frame};
use clew_features::guidelines::Guideline;
use clew_features::search::{Options, Request, ShownChat, ShownTurn, Step};
use clew_hermes_files::project;
use clew_history::Outside;
use clew_runtime::Feature;
use clew_text::cut;
use clew_text::excerpt::Wanted;
use jiff::Timestamp;
use serde::Serialize;

use super::markup::{self, Node};
use super::{name_of, text_of};
use crate::cli::run::{Invocation, search};
use crate::engine::{Given, Hint};

const TURNS_IN_A_PAGE: usize = 10;
const MOST_MATCHES: usize = 30;
/// A match has at least this share of the weight of the best one.
const LEAST_SHARE: f32 = 0.5;
/// What was said counts for more than what a tool read or printed.
const TOOL_SHARE: f32 = 0.6;
/// Of a longer message, call or output, the two ends are shown.
const TEXT_CHARS: usize = 60_000;
const CALL_LINE_CHARS: usize = 160;

#[derive(Serialize)]
pub struct Page {
    session_id: String,
    name: String,
    source: String,
    project: Option<String>,
    /// For a chat that was not held in Hermes: its agent, and the command or address to go on there.
    agent: Option<String>,
    resume: Option<String>,
    started_at: Timestamp,
    turn_count: usize,
    tasks: Vec<Topic>,
    /// The turns that hold the words to find, in order.
    matches: Vec<usize>,
    /// The turns that were given a hint, in order.
    advised: Vec<usize>,
    /// A turn of the page before this one, and of the one after.
    earlier: Option<usize>,
    later: Option<usize>,
    turns: Vec<PageTurn>,
}

#[derive(Serialize)]
struct PageTurn {
    turn: usize,
    when: Timestamp,
    request: Vec<Node>,
    attachments: Vec<String>,
    hints: Vec<PageHint>,
    /// What the model got from Clew, as Hermes stored it.
    added: Vec<Added>,
    blocks: Vec<Block>,
    /// The one that matches best, unless the request does.
    best_block: Option<usize>,
}

#[derive(Serialize)]
struct PageHint {
    #[serde(flatten)]
    hint: Hint,
    label: String,
}

#[derive(Serialize)]
struct Added {
    is_note: bool,
    text: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    Agent { text: Vec<Node> },
    ThirdParty { text: Vec<Node> },
    Summary { text: Vec<Node> },
    Calls { calls: Vec<FoldedCall> },
}

#[derive(Serialize)]
struct FoldedCall {
    step: usize,
    tool: String,
    /// The start of its arguments, or the place where the call or its output matches.
    line: Vec<Node>,
    matches: bool,
    failed: bool,
}

#[derive(Serialize)]
pub struct Call {
    arguments: Vec<Node>,
    output: Vec<Node>,
}

/// A turn that the chat does not have gives the nearest page: a link may be older than an undo.
pub fn page(invocation: &Invocation, name: &str, turn: usize, find: &str) -> Result<Page> {
    let chat = invocation.conversation(Some(name))?;
    let (wanted, matches) = find_in(invocation, &chat, find)?;
    let turn_count = chat.turns.len();
    let before = turn.min(turn_count).saturating_sub(1) / TURNS_IN_A_PAGE * TURNS_IN_A_PAGE;
    let last = before + TURNS_IN_A_PAGE;
    let mut hints = invocation.engine.hints().of(&chat)?;
    let mut advised: Vec<_> = hints.iter().map(|hint| hint.turn).collect();
    advised.dedup();
    let mut guidelines = Vec::new();
    if hints.iter().any(|hint| matches!(&*hint.given.kind, "guideline" | Given::HOLD)) {
        guidelines = invocation.features().guidelines.list(&invocation.chat, &[])?.guidelines;
    }
    let shown = ShownChat::of(&chat, None)?.turns.into_iter();
    let turns = shown.filter(|it| (before + 1..=last).contains(&it.turn.max(1))).map(|shown| {
        let own = hints.extract_if(.., |hint| hint.turn == shown.turn);
        let own = own.map(|hint| labelled(invocation, hint, &guidelines)).collect::<Result<_>>()?;
        Ok(page_turn(&chat, shown, own, &wanted))
    });
    Ok(Page {
        turns: turns.collect::<Result<_>>()?,
        session_id: chat.session.id.clone(),
        name: name_of(&chat),
        source: chat.session.source.clone(),
        project: project::of(&chat.session).map(|folder| folder.display().to_string()),
        agent: chat.session.agent().map(|agent| agent.to_string()),
        resume: Outside::resume(&chat.session),
        started_at: chat.turns.first().map_or(chat.session.started_at, |first| first.at),
        tasks: invocation.profile().topics(&chat),
        earlier: (before > 0).then_some(before),
        later: (last < turn_count).then_some(last + 1),
        turn_count,
        matches,
        advised,
    })
}

pub fn call(
    invocation: &Invocation,
    name: &str,
    turn: usize,
    step: usize,
    find: &str,
) -> Result<Call> {
    let chat = invocation.conversation(Some(name))?;
    let gone = "The chat has changed, and that call is gone. Reload the page.";
    let shown = ShownChat::of(&chat, None)?.turns.into_iter().find(|it| it.turn == turn);
    let Some(Step::Call { arguments, output, .. }) =
        shown.context(gone)?.steps.into_iter().nth(step)
    else {
        bail!(gone)
    };
    let (wanted, _) = find_in(invocation, &chat, find)?;
    let read = |text: &str| markup::plain(&cut::head_and_tail(text, TEXT_CHARS), &wanted);
    Ok(Call { arguments: read(&arguments), output: read(&output) })
}

/// The words to mark, and the turns that hold them. A chat can be read with search off, too.
fn find_in(
    invocation: &Invocation,
    chat: &Conversation,
    query: &str,
) -> Result<(Wanted, Vec<usize>)> {
    if query.trim().is_empty() || !invocation.features().search.enabled() {
        return Ok(Default::default());
    }
    let request =
        Request { within: Some(chat.session.id.clone()), ..Request::new(query, MOST_MATCHES) };
    let found = search::find(invocation, &request, &Options::default())?;
    let wanted = found.wanted().clone();
    let quotes = found.report().results.into_iter().flat_map(|entry| entry.excerpts);
    let weighed = Vec::from_iter(quotes.map(|it| (it.turn, wanted.weight_in(&text_of(&it)))));
    let best = weighed.iter().map(|(_, weight)| *weight).fold(0.0, f32::max);
    let matching = weighed.into_iter().filter(|(_, weight)| is_match(*weight, best));
    let mut turns: Vec<_> = matching.map(|(turn, _)| turn).collect();
    turns.sort_unstable();
    turns.dedup();
    Ok((wanted, turns))
}

fn is_match(weight: f32, best: f32) -> bool {
    weight > 0.0 && weight >= LEAST_SHARE * best
}

fn weight_of(step: &Step, wanted: &Wanted) -> f32 {
    match step {
        Step::Agent(text) | Step::ThirdParty(text) | Step::Summary(text) => wanted.weight_in(text),
        Step::Call { arguments, output, .. } => {
            TOOL_SHARE * wanted.weight_in(arguments).max(wanted.weight_in(output))
        }
        _ => 0.0,
    }
}

/// A guideline goes by its text, and a chat by its name.
fn labelled(invocation: &Invocation, hint: Hint, guidelines: &[Guideline]) -> Result<PageHint> {
    let name = &hint.given.name;
    let label = match &*hint.given.kind {
        "guideline" | Given::HOLD => {
            guidelines.iter().find(|it| it.id == *name).map(|it| it.content.clone())
        }
        "chat" => invocation.load_id(name)?.map(|chat| name_of(&chat)),
        _ => None,
    };
    Ok(PageHint { label: label.unwrap_or_else(|| name.clone()), hint })
}

fn page_turn(
    chat: &Conversation,
    shown: ShownTurn,
    hints: Vec<PageHint>,
    wanted: &Wanted,
) -> PageTurn {
    let prose = |text: &str| markup::markdown(&cut::head_and_tail(text, TEXT_CHARS), wanted);
    let weights: Vec<_> = shown.steps.iter().map(|step| weight_of(step, wanted)).collect();
    let of_request = wanted.weight_in(&shown.request);
    let best = weights.iter().copied().fold(of_request, f32::max);
    let (mut blocks, mut best_block) = (Vec::new(), None);
    for (at, (step, weight)) in shown.steps.into_iter().zip(weights).enumerate() {
        match step {
            Step::Agent(text) => blocks.push(Block::Agent { text: prose(&text) }),
            Step::ThirdParty(text) => blocks.push(Block::ThirdParty { text: prose(&text) }),
            Step::Summary(text) => blocks.push(Block::Summary { text: prose(&text) }),
            Step::Call { tool, arguments, output, has_failed: failed, .. } => {
                let matches = is_match(weight, best);
                let is_in_output =
                    matches && wanted.weight_in(&output) > wanted.weight_in(&arguments);
                let line = wanted
                    .excerpt(if is_in_output { &output } else { &arguments }, CALL_LINE_CHARS);
                let line = markup::plain(&line.text, wanted);
                let call = FoldedCall { step: at, tool, line, matches, failed };
                match blocks.last_mut() {
                    Some(Block::Calls { calls }) => calls.push(call),
                    _ => blocks.push(Block::Calls { calls: vec![call] }),
                }
            }
            _ => continue,
        }
        if weight >= best && best > of_request {
            best_block = Some(blocks.len() - 1);
        }
    }
    let stored = shown.turn.checked_sub(1).map(|at| &chat.turns[at]);
    let added = stored.iter().flat_map(|turn| &turn.injected);
    PageTurn {
        turn: shown.turn,
        when: shown.when,
        request: prose(&shown.request),
        attachments: stored.map(|turn| turn.attachments.clone()).unwrap_or_default(),
        added: added
            .map(|it| Added { is_note: it.frame == Frame::Handoff, text: it.body.clone() })
            .collect(),
        hints,
        blocks,
        best_block,
    }
}
