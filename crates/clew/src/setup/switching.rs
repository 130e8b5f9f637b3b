//! Takes over from the plugins that Clew replaces. Nothing of theirs is deleted.

use anyhow::Result;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::{PREDECESSORS, Predecessor, auto_titler};
use clew_runtime::settings::Source;
use clew_runtime::{Finding, PLUGIN};

use super::{Takeover, set_listed};
use crate::engine::Engine;

const MEMORY_PROVIDER: [&str; 2] = ["memory", "provider"];

/// The predecessors in a profile, each with whether it is running.
pub fn found(home: &Home, config: &Config) -> Vec<(&'static Predecessor, bool)> {
    let all = PREDECESSORS.iter().map(|plugin| (plugin, plugin.is_running(home, config)));
    all.filter(|(plugin, is_running)| *is_running || plugin.is_installed(home)).collect()
}

/// Copies the data and settings that would be lost with the predecessor's folder.
pub fn take_over(engine: &Engine, predecessor: &Predecessor) -> Result<Takeover> {
    let feature =
        engine.features.all().into_iter().find(|feature| feature.name() == predecessor.feature);
    let data = Vec::from_iter(feature.map(|feature| feature.take_over()).transpose()?.flatten());
    let mut copied = 0;
    // Evolve's settings sit in its store, which Clew goes on using in place.
    if !predecessor.is_memory_provider {
        let (mut settings, _) = engine.settings();
        settings.retain(|setting| {
            setting.definition.section == predecessor.feature
                && matches!(setting.source, Source::Inherited(_))
                && setting.value != setting.definition.default
        });
        for setting in &settings {
            engine.profile.configure(&setting.definition, Some(&setting.value))?;
        }
        copied = settings.len();
    }
    Ok(Takeover::Copied { plugin: predecessor.plugin, data, settings: copied })
}

pub fn disable(home: &Home, predecessor: &Predecessor) -> Result<()> {
    if predecessor.is_memory_provider {
        return Ok(config::set(home, &MEMORY_PROVIDER, &"".into())?);
    }
    set_listed(home, "enabled", predecessor.plugin, false)
}

/// Switches on again those of `disabled` that the user has neither removed nor replaced since.
pub fn restore(home: &Home, disabled: &[String]) -> Result<Vec<&'static str>> {
    let provider =
        Config::load(home)?.get(&MEMORY_PROVIDER).and_then(|name| name.as_str().map(str::to_owned));
    if provider.as_deref() == Some(PLUGIN) {
        config::set(home, &MEMORY_PROVIDER, &"".into())?;
    }
    let provider_is_free = matches!(provider.as_deref(), None | Some("" | PLUGIN));
    let mut restored = Vec::new();
    for predecessor in
        PREDECESSORS.iter().filter(|known| disabled.iter().any(|name| name == known.plugin))
    {
        match predecessor.is_memory_provider {
            true if provider_is_free => {
                config::set(home, &MEMORY_PROVIDER, &predecessor.plugin.into())?
            }
            false if predecessor.is_installed(home) => {
                set_listed(home, "enabled", predecessor.plugin, true)?
            }
            _ => continue,
        }
        restored.push(predecessor.plugin);
    }
    Ok(restored)
}

/// Older releases of hermes-auto-titler switched Hermes' titling off and never on again.
pub fn titling_left_off(home: &Home, config: &Config) -> Option<Finding> {
    let titler = PREDECESSORS.iter().find(|plugin| plugin.plugin == auto_titler::PLUGIN)?;
    let was_here = titler.is_installed(home)
        || home.plugin_data_dir(titler.plugin).exists()
        || config.get(&["plugins", "entries", titler.plugin]).is_some();
    let is_off =
        config.get(&["auxiliary", "title_generation", "enabled"]).is_some_and(|on| on == false);
    (was_here && is_off).then(|| {
        Finding::warning(
            format!("Hermes' own titling is off; an old {} may have left it so.", titler.plugin),
            "If you did not choose that, run `hermes config set auxiliary.title_generation.enabled true`.",
        )
    })
}
