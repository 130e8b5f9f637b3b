//! Sessions, turns, topics, facts and who may see them.

mod compat;
mod copies;
pub mod facts;
mod frame;
mod message;
mod scope;
mod session;
pub mod speech;
pub mod topics;
mod turn;

pub use frame::{Frame, Injection};
pub use message::{Kind, Message, Outcome, Presence, Role, ToolCall};
pub use scope::{LOCAL_PLATFORMS, Origin, Owners, Scope, UnknownScope};
pub use session::{Lineage, Session, SessionKind};
pub use turn::{Conversation, Turn};
