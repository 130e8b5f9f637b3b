use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::evolve;
use clew_runtime::settings::Layer;

clew_runtime::choice! {
    pub enum Mode { Lite = "lite", Server = "server" }
}

clew_runtime::choice! {
    pub enum Partition { Global = "global", User = "user", Chat = "chat" }
}

clew_runtime::settings! {
    pub struct GuidelineSettings in "guidelines", inherits evolve_config {
        /// Whether to learn and recall guidelines.
        enabled: bool = true;
        /// Evolve's mode. `server` switches guidelines off.
        mode: Mode = Mode::Lite, variable("EVOLVE_MODE");
        /// The folder of the guideline files. When empty, `evolve` in the Hermes home.
        dir: String = String::new(), variable("EVOLVE_DIR");
        /// Where guidelines from direct messages go: `user` keeps the owner's apart from the terminal's too,
        /// and `chat` files them by chat. Other people and groups are always kept apart.
        scope: Partition = Partition::Global, variable("EVOLVE_SCOPE");
        /// The most guidelines recalled on one turn.
        prefetch_limit: usize = 5, clamp(1, 50), variable("EVOLVE_PREFETCH_LIMIT");
        /// Whether a tool call that a guideline matches is held. Off, none asks or blocks either.
        hold_calls: bool = true;
        /// Whether to learn from chats without being asked.
        learn: bool = true;
        /// Also learn after every so many turns of a chat. 0 is off.
        capture_every_n_turns: usize = 0, variable("EVOLVE_CAPTURE_EVERY_N_TURNS");
        /// The user turns that a chat needs before it is learned from.
        min_turns: usize = 2, variable("EVOLVE_MIN_TURNS");
        /// Minutes of quiet after which an open chat is learned from. A correction waits two at most.
        idle_minutes: u32 = 20, range(0, 10_080);
        /// Whether new guidelines wait for `clew guidelines approve`.
        review: bool = false;
        /// Whether the agent gets the tools `evolve_get_guidelines` and `evolve_save_guideline`.
        expose_tools: bool = true, variable("EVOLVE_EXPOSE_TOOLS");
    }
}

fn evolve_config(home: &Home, _: &Config) -> Vec<Layer> {
    let values = evolve::config(home).map_err(|error| error.to_string());
    vec![Layer { origin: "evolve/config.json".to_owned(), values }]
}
