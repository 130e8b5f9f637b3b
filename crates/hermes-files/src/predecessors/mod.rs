//! Files of the plugins that Clew replaces.

pub mod auto_titler;
pub mod evolve;
pub mod session_relay;
pub mod skill_router;
