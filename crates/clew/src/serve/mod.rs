//! The engine's side of the pipe to the Python adapter. See `docs/protocol.md`.

mod dispatch;
mod frame;
#[cfg(test)]
mod fuzz;
mod launch;
mod methods;
mod peer;
mod remote;

use std::io;
use std::sync::Arc;

use clew_hermes_files::home::Home;
use clew_runtime::Profile;
pub use launch::LaunchedHost;

use self::methods::Methods;
use self::peer::Peer;
use self::remote::RemoteHost;
use crate::engine::Engine;
use crate::setup::permissions;

/// Raised when an older adapter could no longer work with this engine, or the other way round.
pub const PROTOCOL: u32 = 1;
/// Far above any real message: the adapter cuts text at 100,000 characters.
pub const MAX_FRAME_BYTES: usize = 8 << 20;

/// Serves the Hermes that started this process, until it closes stdin.
pub fn run(home: Home) {
    let peer = Peer::new(io::stdout());
    let engine = Engine::new(Profile::new(home, Arc::new(RemoteHost(peer.clone()))));
    permissions::make_private_after_restore(&engine);
    dispatch::serve(Methods::new(engine), &peer, io::stdin().lock());
}
