//! Sessions, turns, topics, facts and who may see them.

mod account;
mod agent;
mod compat;
mod copies;
pub mod facts;
mod frame;
pub mod highlights;
mod message;
mod scope;
mod session;
pub mod speech;
pub mod topics;
mod turn;

pub use account::Account;
pub use agent::Agent;
#[allow(deprecated)]
pub use compat::LOCAL_PLATFORMS;
pub use frame::{Frame, Injection};
pub use message::{Kind, Message, Outcome, Presence, Role, ToolCall};
pub use scope::{Origin, Owners, Scope, UnknownScope};
pub use session::{Lineage, Session, SessionKind};
pub use turn::{Conversation, Turn};
