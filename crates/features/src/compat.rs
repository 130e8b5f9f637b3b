//! Public items of earlier releases, on top of what has replaced them.

use anyhow::Result;
use clew_history::ProfileExt;
use clew_runtime::{Advice, Feature, Profile, TurnContext, TurnStart};

#[deprecated(note = "renamed to `NoteOptions`")]
pub type Wishes = crate::handoff::NoteOptions;

/// [`Feature::advise`], by way of [`Feature::propose`].
pub(crate) fn advise(
    feature: &dyn Feature,
    profile: &Profile,
    start: &TurnStart,
) -> Result<Option<Advice>> {
    let past = || profile.history().past(&start.chat.session);
    let turn = TurnContext::new(profile, start, &past);
    let budget = if feature.carries_notes() { usize::MAX } else { start.budget };
    let given = feature.propose(&turn)?.and_then(|proposal| proposal.fit(&turn, budget));
    Ok(given.map(|(advice, _)| advice))
}
