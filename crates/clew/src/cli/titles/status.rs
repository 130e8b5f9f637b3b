//! `clew titles status`.

use anyhow::Result;
use clew_features::titles::TitleSettings;
use clew_runtime::settings::Settings;
use clew_runtime::{Feature, Finding};

use crate::cli::status::explained;
use crate::cli::{Invocation, Output, style};

pub fn run(invocation: &Invocation) -> Result<Output> {
    let (titles, profile) = (&invocation.engine.features.titles, invocation.profile());
    let mut status = titles.status()?;
    status.findings.extend(profile.sources().resolve(profile.home(), TitleSettings::section()).1);
    let is_ours = |subject: &str| subject.contains(titles.name());
    let faults = profile.faults().list()?.into_iter().filter(|fault| is_ours(&fault.subject));
    status.findings.extend(faults.map(|fault| {
        Finding::warning(fault.message, "`clew titles rename-now` tries the model at once.")
    }));
    let state = match invocation.engine.rival(titles) {
        Some(rival) => format!("standing down while {} is enabled", rival.plugin),
        None if titles.enabled() => status.summary.clone(),
        None => "off; `clew config titles.enabled true` turns them on".into(),
    };
    let detail = |label, key: &str| {
        let value = &status.details[key];
        format!("{label}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let mut lines = vec![
        format!("{} {state}", style::bold("Titles:")),
        detail("First title mode", "first_title_mode"),
        detail("Strategy", "strategy"),
        detail("Model", "route"),
        detail("Queued", "queued"),
    ];
    if !status.details["retitle_all_unfinished_since"].is_null() {
        lines.push("A `retitle-all` is unfinished; running it again goes on from there.".into());
    }
    lines.extend(status.findings.iter().map(explained));
    Ok(Output::new(&status, lines.join("\n")))
}
