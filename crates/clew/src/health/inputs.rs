//! What Clew reads and does not own: Hermes' chats, and the embedding model.

use clew_retrieval::{Embedder, ModelSource};
use clew_runtime::settings::GeneralSettings;
use clew_runtime::{Finding, Profile};

pub fn check(profile: &Profile) -> impl Iterator<Item = Finding> {
    check_history(profile).into_iter().chain(locate_model(profile))
}

/// Too slow for `status`.
pub fn load_model(profile: &Profile) -> Option<Finding> {
    let files = ModelSource::parse(&wanted_model(profile)?).ok()?.locate()?;
    let error = Embedder::load(&files).err()?;
    Some(Finding::warning(error.to_string(), "Run `clew setup` to fetch the model again."))
}

fn check_history(profile: &Profile) -> Option<Finding> {
    let error =
        profile.state().recent_sessions(1).err().filter(|_| !super::is_without_hermes(profile))?;
    let finding = if error.is_no_history() { Finding::warning } else { Finding::error };
    Some(finding(format!("{} {}.", error.path.display(), error.problem), error.problem.fix()))
}

fn locate_model(profile: &Profile) -> Option<Finding> {
    let model = wanted_model(profile)?;
    let problem = match ModelSource::parse(&model) {
        Ok(source) if source.locate().is_some() => return None,
        Ok(_) => {
            format!("The embedding model {model} is not here, so Clew matches by words alone.")
        }
        Err(error) => format!("embedding_model: {error}"),
    };
    let fix = "Run `clew setup` while online, or `clew config embeddings false`.";
    Some(Finding::warning(problem, fix))
}

fn wanted_model(profile: &Profile) -> Option<String> {
    let settings = profile.settings::<GeneralSettings>();
    settings.embeddings.then(|| settings.embedding_model.clone())
}
