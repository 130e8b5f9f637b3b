//! Runs a parsed command against the features, and returns a typed [`Response`].

mod chats;
mod compact_offer;
pub mod config;
mod doctor;
pub mod exclude;
pub mod guidelines;
mod handoff;
pub mod hints;
mod indexing;
mod invocation;
mod languages;
pub mod replay;
mod response;
pub mod search;
pub mod setup;
mod skills;
mod sources;
pub mod timeline;
pub mod titles;
mod view;
pub mod work;

use anyhow::{Result, ensure};
pub use chats::ChatLabel;
pub use handoff::read_note;
pub use invocation::{Console, Invocation, Notice};
pub use response::Response;

use super::grammar::Command;
use crate::health::Health;

pub fn run(invocation: &Invocation, command: Command) -> Result<Response> {
    ensure!(
        invocation.chat.scope.is_owner() || command.is_for_everyone(),
        "Only the owner may do that, in a direct message or at the terminal. \
         The `owners` setting names the owner's accounts."
    );
    let engine = invocation.engine;
    let response = match command {
        Command::Search(args) => search::search(invocation, &args),
        Command::Show(args) => search::show(invocation, &args),
        Command::Index { words_only } => search::index(invocation, words_only),
        Command::Sources { action } => sources::run(invocation, action),
        Command::Skills(action) => skills::run(invocation, action),
        Command::Titles { action } => titles::run(invocation, action),
        Command::Topics { session } => timeline::topics(invocation, session.as_deref()),
        Command::Handoff(action) => handoff::run(invocation, action),
        Command::Guidelines { action } => guidelines::run(invocation, action),
        Command::Timeline { session } => timeline::events(invocation, session.as_deref()),
        Command::Replay { all: true, .. } => replay::all_chats(invocation),
        Command::Replay { session, .. } => replay::one_chat(invocation, session.as_deref()),
        Command::Hints(args) => hints::run(invocation, &args),
        Command::Exclude(args) => exclude::run(invocation, &args),
        Command::Status => Ok(Response::Status(Health::of(engine))),
        Command::Doctor { fix } => Ok(doctor::run(invocation, fix)),
        Command::Config(args) => config::run(engine, args),
        Command::Work => work::run(invocation).map(Response::Work),
        Command::View(action) => view::run(invocation, action),
    };
    engine.pass_on_announcements();
    response
}
