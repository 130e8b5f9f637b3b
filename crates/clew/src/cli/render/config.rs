//! Settings. Their values are masked, since one may hold a key.

use clew_runtime::Finding;
use clew_runtime::settings::{Resolved, Source};
use clew_text::secrets;
use serde_json::Value;

use super::style::{bold, dim, highlight};
use super::{join_lines, status};
use crate::cli::run::config::Setting;

pub fn list(settings: &[Setting], findings: &[Finding]) -> String {
    join_lines(settings.iter().map(line).chain(findings.iter().map(status::finding)))
}

pub fn one(setting: &Setting, findings: &[Finding], is_changed: bool) -> String {
    let text = if is_changed { changed(setting) } else { described(setting) };
    join_lines([text].into_iter().chain(findings.iter().map(status::finding)))
}

fn described(setting: &Setting) -> String {
    let definition = &setting.0.definition;
    let (help, takes, default) =
        (&definition.help, definition.expects(), masked(&definition.default));
    format!("{}\n{help}\nIt takes {takes}; the default is {default}.", line(setting))
}

fn changed(setting: &Setting) -> String {
    let Source::Variable(name) = &setting.0.source else { return line(setting) };
    format!("{}\n{}", line(setting), highlight(format!("Saved, but ${name} wins while it is set.")))
}

fn line(Setting(Resolved { definition, value, source }): &Setting) -> String {
    let value = if *source == Source::Default { masked(value) } else { bold(masked(value)) };
    format!("{} = {value}  {}", definition.key(), dim(format!("({source})")))
}

fn masked(value: &Value) -> String {
    let text = value
        .as_str()
        .filter(|text| !text.is_empty())
        .map_or_else(|| value.to_string(), str::to_owned);
    secrets::mask(&text).into_owned()
}
