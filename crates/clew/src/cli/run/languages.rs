//! Offers the multilingual model to those who mostly write in other languages than English.

use anyhow::Result;
use clew_retrieval::{DEFAULT_MODEL, ModelSource};
use clew_runtime::settings::{GeneralSettings, Settings};
use clew_text::language::{Language, Script, language, script};

use super::{Console, Invocation};
use crate::cli::grammar::setup::InstallArgs;

const SAMPLED_CHATS: usize = 40;
const SAMPLED_TURNS: usize = 10;
/// Fewer chats than this say nothing about their writer.
const LEAST_CHATS: usize = 3;

const FACTS: &str = "Most of your chats are not in English, which is all that the default embedding \
    model reads. A multilingual one finds them by meaning too, for a 480 MB download and about 400 MB \
    of memory in each running Hermes.";

/// Switches to it if the user agrees. With `--yes` nobody is asked, and the offer is returned.
pub fn offer_model(
    invocation: &Invocation,
    console: &dyn Console,
    args: &InstallArgs,
) -> Result<Option<String>> {
    let settings = invocation.profile().settings::<GeneralSettings>();
    let has_default = settings.embeddings && settings.embedding_model == DEFAULT_MODEL;
    // A history that cannot be read is reported when it is indexed.
    if !has_default || args.no_embeddings || !is_mostly_foreign(invocation).unwrap_or(false) {
        return Ok(None);
    }
    let model = ModelSource::multilingual_name();
    if args.yes || !console.is_interactive() {
        let commands = format!("`clew config embedding_model {model}` and then `clew setup`");
        return Ok(Some(format!("{FACTS} To get it, run {commands}.")));
    }
    if console.confirm(&format!("{FACTS} Use it?"))? {
        let section = GeneralSettings::section();
        for setting in section.definitions.iter().filter(|it| it.name == "embedding_model") {
            invocation.profile().configure(setting, Some(&model.as_str().into()))?;
        }
    }
    Ok(None)
}

fn is_mostly_foreign(invocation: &Invocation) -> Result<bool> {
    let mut verdicts = Vec::new();
    for session in invocation.visible_sessions()?.iter().take(SAMPLED_CHATS) {
        let Some(chat) = invocation.load(session)? else { continue };
        let typed: Vec<_> =
            chat.turns.iter().take(SAMPLED_TURNS).map(|turn| turn.typed()).collect();
        verdicts.extend(is_foreign(&typed.join("\n")));
    }
    let foreign = verdicts.iter().filter(|is_foreign| **is_foreign).count();
    Ok(foreign >= LEAST_CHATS && 2 * foreign > verdicts.len())
}

/// `None` if the text is too short to tell.
fn is_foreign(text: &str) -> Option<bool> {
    if script(text)? != Script::Latin {
        return Some(true);
    }
    language(text).map(|language| language != Language::Eng)
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use clew_hermes_files::state::fixture::{Fixture, Layout};
    use clew_runtime::fixtures::Scratch;

    use super::*;
    use crate::cli::grammar::{TerminalArgs, TerminalCommand};
    use crate::cli::terminal::Stdio;
    use crate::engine::Engine;

    #[test]
    fn the_model_is_offered_once_most_chats_are_not_in_english() {
        let scratch = Scratch::new();
        let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
        let engine = Engine::new(scratch.profile.clone());
        let command = TerminalArgs::parse_from(["clew", "setup", "--yes"]).command;
        let TerminalCommand::Setup(args) = command else { unreachable!() };
        let offer = || offer_model(&Invocation::local(&engine, &Stdio), &Stdio, &args).unwrap();
        let english = "Could you please explain why the washing machine keeps stopping halfway \
                       through, and what I should do about that before the weekend?";
        for chat in 0..3 {
            db.add_turn(&format!("en{chat}"), english, "Yes.").unwrap();
            db.add_turn(&format!("ko{chat}"), "세탁기가 자꾸 멈춰요", "Yes.").unwrap();
        }
        assert_eq!(offer(), None);

        db.add_turn("ru", "почему стиральная машина останавливается", "Yes.").unwrap();

        assert!(offer().unwrap().contains("clew config embedding_model sentence-transformers/"));
    }
}
