//! What the features share: store, settings, task queue, model gate and title ledger.
//!
//! A [`Feature`] reaches all of it through a [`Profile`], and reaches Hermes through a [`Host`].

pub mod advice;
pub mod chain;
mod compat;
mod context;
mod embedding;
mod event;
pub mod faults;
mod feature;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
pub mod gate;
pub mod hold;
pub mod host;
pub mod ledger;
mod locks;
mod notify;
mod owners;
mod presence;
mod profile;
pub mod queue;
pub mod settings;
pub mod store;
pub mod template;
mod topics;
mod turns;

#[allow(deprecated)]
pub use compat::Bell;
pub use context::{Past, TurnContext};
pub use event::{Caller, Chat, ChatKind, Event};
pub use feature::{Advice, Feature, Finding, Next, Severity, Status, Tool, TurnStart};
pub use host::Host;
pub use locks::guard;
pub use notify::Notify;
pub use owners::Thread;
pub use profile::Profile;
pub use turns::Turns;

/// The name under which Hermes knows this plugin.
pub const PLUGIN: &str = "clew";
