//! Every setting of hermes-auto-titler under its own name, and those that topics add.

use std::time::Duration;

use clew_hermes_files::config::Config;
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::auto_titler;
use clew_runtime::ledger::MAX_TITLE_CHARS;
use clew_runtime::settings::Layer;
use clew_runtime::{choice, settings};

choice! {
    pub enum FirstTitleMode { Auto = "auto", Builtin = "builtin", Plugin = "plugin" }
}

choice! {
    pub enum Style { Concise = "concise", Complete = "complete" }
}

choice! {
    pub enum Strategy { Conservative = "conservative", Aggressive = "aggressive" }
}

settings! {
    pub struct TitleSettings in "titles", inherits auto_titler_layers, all unprefixed {
        /// Whether titles follow their chats.
        enabled: bool = true;
        /// Who writes a chat's first title: Hermes (`builtin`) or Clew (`plugin`).
        /// `auto` is `builtin` where Hermes records who wrote a title, and `plugin` on 0.19.
        first_title_mode: FirstTitleMode = FirstTitleMode::Auto;
        /// Ask the model only when the subject seems to have changed. Off, it is asked at every
        /// `every_n_turns`.
        follow_topics: bool = true;
        /// With `follow_topics`, also ask after this many turns without a change. 0 never does.
        drift_check_turns: usize = 12;
        /// Completed turns from one evaluation of a title to the next.
        every_n_turns: usize = 2, range(1, 10_000);
        /// The least time between two evaluations of one chat.
        min_interval_minutes: f64 = 5.0, range(0, 525_600);
        /// When a chat closes, evaluate what is outstanding without waiting for further turns.
        on_close: bool = true;
        /// `conservative` renames on a clear, lasting mismatch. `aggressive` follows a new
        /// direction sooner.
        strategy: Strategy = Strategy::Conservative;
        /// Further evaluations that must endorse a new title before it replaces one by a model.
        rename_confirmations: u32 = 1, range(0, 100);
        /// The most automatic replacements of one chat's title. 0 sets no limit.
        max_renames_per_session: u32 = 0;
        /// `concise` names the subject. `complete` also says what is done, in 12 more columns.
        title_style: Style = Style::Concise;
        /// The widest title, in terminal columns.
        max_display_width: usize = 40, clamp(8, 200);
        /// The longest title, in characters. Unset or 0, only the width limits it.
        max_title_length: Option<usize> = None;
        /// The language of all titles. When empty, each chat's own.
        language: String = String::new(), host_key("auxiliary.title_generation.language");
        /// Text added to the model's instructions, such as a naming convention.
        custom_instructions: String = String::new();
        /// The provider for title calls. With `title_model` empty too, Hermes' title route is used.
        provider: String = String::new();
        /// The model for title calls.
        title_model: String = String::new();
        /// How many of the first turns the model sees, as the user's text only.
        opening_turns: usize = 2;
        /// How many of the last turns the model sees, each with its reply.
        recent_turns: usize = 2;
        /// Leave the assistant's replies out.
        ignore_model_messages: bool = false;
        /// Characters shown of each opening or recent message. 0 sets no limit.
        preview_chars: usize = 120;
        /// Also show evenly spaced turns from between the opening and the recent ones.
        include_all_user_messages: bool = true;
        /// How many turns to show in all; the opening and recent ones are always kept.
        /// 0 sets no limit.
        user_message_threshold: usize = 40;
        /// Characters shown of each turn in between. 0 sets no limit.
        user_message_preview_chars: usize = 300;
        /// Characters shown of a compaction summary, where it stands for turns that are not shown.
        summary_preview_chars: usize = 1200;
        /// The same for `rename-now` and `retitle-all`. 0 takes `preview_chars`.
        retitle_summary_chars: usize = 12_000;
    }
}

const COMPLETE_STYLE_COLUMNS: usize = 12;

impl TitleSettings {
    pub(super) fn columns(&self) -> usize {
        match self.title_style {
            Style::Concise => self.max_display_width,
            Style::Complete => self.max_display_width + COMPLETE_STYLE_COLUMNS,
        }
    }

    pub(super) fn max_chars(&self) -> usize {
        let chosen = self.max_title_length.filter(|&chars| chars > 0);
        chosen.map_or(MAX_TITLE_CHARS, |chars| chars.min(MAX_TITLE_CHARS))
    }

    pub(super) fn cool_down(&self) -> Duration {
        Duration::from_secs_f64(self.min_interval_minutes * 60.0)
    }
}

fn auto_titler_layers(home: &Home, config: &Config) -> Vec<Layer> {
    let panel = Layer {
        origin: format!("{} in config.yaml", auto_titler::SETTINGS_KEY.join(".")),
        values: Ok(auto_titler::panel_settings(config)),
    };
    let file = Layer {
        origin: auto_titler::settings_file(home).display().to_string(),
        values: auto_titler::file_settings(home).map_err(|error| error.to_string()),
    };
    vec![panel, file]
}
