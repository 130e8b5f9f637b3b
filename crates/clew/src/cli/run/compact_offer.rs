//! `setup`'s offer of the compact list of skills.

use anyhow::Result;
use clew_features::skills::IndexMode;
use clew_runtime::settings::Source;
use serde_json::json;

use super::Console;
use crate::engine::Engine;
use crate::setup::IndexOffer;

/// A smaller saving is not worth a question.
const LEAST_SAVED_TOKENS: u32 = 200;

/// `None` if there is nothing to offer, or the user has chosen already. The list changes what the
/// model sees in every request, so only an answer switches it on.
pub fn make(engine: &Engine, console: &dyn Console, may_ask: bool) -> Result<Option<IndexOffer>> {
    let skills = &engine.features.skills;
    let setting = engine.settings().0.into_iter().find(|it| it.definition.key() == "skills.index");
    let is_open = engine.is_active(skills);
    let Some(setting) = setting.filter(|it| is_open && matches!(it.source, Source::Default)) else {
        return Ok(None);
    };
    let saved_tokens = skills.index_cost()?.saved_tokens;
    if saved_tokens < LEAST_SAVED_TOKENS {
        return Ok(None);
    }
    let profile = engine.profile.home().profile_name().to_owned();
    let question = format!(
        "List most skills by name only, and let the agent search them? \
         In the profile {profile} that saves about {saved_tokens} tokens in every request."
    );
    // Input that has ended is no answer, and no reason to fail a finished installation.
    let answer = may_ask.then(|| console.confirm(&question).ok()).flatten();
    if let Some(accepted) = answer {
        let mode = if accepted { IndexMode::Compact } else { IndexMode::Full };
        engine.profile.configure(&setting.definition, Some(&json!(mode)))?;
    }
    Ok(Some(IndexOffer { profile, saved_tokens, accepted: answer }))
}
