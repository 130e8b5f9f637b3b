//! When a relay is offered or made, and how its note is written.

use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::session_relay;
use clew_runtime::settings::Layer;

use super::note::MAX_CHARS;

clew_runtime::choice! {
    pub enum Mode {
        Off = "off",
        Offer = "offer",
        Auto = "auto",
    }
}

clew_runtime::settings! {
    pub struct HandoffSettings in "handoff", inherits from_session_relay {
        /// Whether hand-off works at all, `/relay` and the agent's tool included.
        enabled: bool = true;
        /// What happens when a chat passes the threshold. `offer` prepares the note and says so once.
        /// `auto` also opens the new chat, in the CLI and the desktop app. `off` leaves it to `/relay`.
        mode: Mode = Mode::Offer;
        /// The threshold as a share of the context window, such as 45.
        /// 0 means 90% of the point at which Hermes would compact.
        threshold_percent: u32 = 0, range(0, 95);
        /// The most characters in a note.
        note_chars: usize = MAX_CHARS, range(2000, MAX_CHARS as u32);
        /// Whether the model adds a summary to the note.
        use_model: bool = true;
        /// Seconds that a relay waits for that summary before the note goes out without it.
        wait_seconds: u32 = 25, range(1, 600);
    }
}

fn from_session_relay(_: &Home, config: &Config) -> Vec<Layer> {
    let key = ["plugins", "entries", session_relay::PLUGIN, "settings", "auto_threshold_percent"];
    let layer = config.get(&key).map(|percent| Layer {
        origin: key.join("."),
        values: Ok([("threshold_percent".to_owned(), percent.clone())].into_iter().collect()),
    });
    layer.into_iter().collect()
}
