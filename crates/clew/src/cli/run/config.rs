//! `clew config`.

use anyhow::{Context, Result, bail, ensure};
use clew_history::ExcludeSettings;
use clew_runtime::settings::{Definition, Kind, Resolved, Settings, Source, closest};
use clew_text::secrets;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Response;
use crate::cli::grammar::{ConfigArgs, UsageError};
use crate::engine::Engine;

/// A setting with its value and where the value comes from.
pub struct Setting(pub Resolved);

impl Serialize for Setting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Resolved { definition, value, source } = &self.0;
        let json = json!({
            "key": definition.key(),
            "value": masked(value),
            "source": source.to_string(),
            "default": definition.default,
            "takes": definition.expects(),
            "choices": if let Kind::Choice(words) = definition.kind { words } else { &[] },
            "kind": match definition.kind {
                Kind::Switch => "switch",
                Kind::Count | Kind::Number => "number",
                Kind::Text => "text",
                Kind::List => "list",
                Kind::Choice(_) => "choice",
            },
            "written": *source == Source::Config,
            "overridden": matches!(source, Source::Variable(_)),
            "help": definition.help,
        });
        json.serialize(serializer)
    }
}

fn masked(value: &Value) -> Value {
    value.as_str().map_or_else(|| value.clone(), |text| secrets::mask(text).into())
}

pub fn run(engine: &Engine, args: ConfigArgs) -> Result<Response> {
    let (settings, findings) = engine.settings();
    let listed = |settings: Vec<Resolved>, findings| Response::Settings {
        settings: settings.into_iter().map(Setting).collect(),
        findings,
    };
    let Some(key) = args.key else { return Ok(listed(settings, findings)) };
    let key = key.to_lowercase().replace('-', "_");
    let changes = args.reset || !args.value.is_empty();
    let in_section: Vec<_> =
        settings.iter().filter(|setting| setting.definition.section == key).cloned().collect();
    if !changes && !in_section.is_empty() {
        let prefix = format!("{key}.");
        // A finding about a predecessor's unreadable file names no key, so look it up by section.
        let section = engine.sections().into_iter().find(|section| section.name == key);
        let resolve = |section| engine.profile.sources().resolve(engine.profile.home(), section).1;
        let own = section.map(resolve).unwrap_or_default();
        let own: Vec<_> =
            own.into_iter().chain(engine.profile.sources().config_finding()).collect();
        let concerning =
            findings.into_iter().filter(|it| own.contains(it) || it.problem.contains(&prefix));
        return Ok(listed(in_section, concerning.collect()));
    }
    let Resolved { definition, value: before, .. } = named(&settings, &key)?;
    if changes {
        let typed = args.value.join(" ");
        ensure!(
            !typed.contains(secrets::MASK),
            "Not saved: type the secret in the place of {}.",
            secrets::MASK
        );
        if let Some(expected) = &args.expect {
            let expected = serde_json::from_str(expected).context("--expect takes JSON")?;
            // A browser writes 1.0 as 1.
            let read = |value| definition.kind.read(value);
            ensure!(
                read(&masked(before)) == read(&expected),
                "Not saved: {} was changed elsewhere meanwhile. Check it, and save again.",
                definition.key()
            );
        }
        let unsets = args.reset || definition.default.is_null() && typed == "null";
        let value = (!unsets).then(|| checked(definition, &typed)).transpose()?;
        engine.profile.configure(definition, value.as_ref())?;
        if definition.section == ExcludeSettings::section().name {
            engine.forget_deleted()?;
        }
    }
    let (settings, mut findings) = engine.settings();
    let setting = Setting(named(&settings, &definition.key())?.clone());
    let of_file = engine.profile.sources().config_finding();
    findings.retain(|it| it.problem.contains(&definition.key()) || Some(it) == of_file.as_ref());
    Ok(Response::Setting { setting, findings, changed: changes })
}

/// The setting with this key, or the only one with this name in any section.
fn named<'a>(settings: &'a [Resolved], key: &str) -> Result<&'a Resolved> {
    let exact = settings.iter().find(|setting| setting.definition.key() == key);
    let alike: Vec<_> = settings.iter().filter(|setting| setting.definition.name == key).collect();
    let hint = match (exact, &alike[..]) {
        (Some(setting), _) | (None, &[setting]) => return Ok(setting),
        (None, []) => closest(settings.iter().map(|setting| &setting.definition), key),
        (None, several) => Some(
            several.iter().map(|setting| setting.definition.key()).collect::<Vec<_>>().join(" or "),
        ),
    };
    let hint =
        hint.map_or("`clew config` lists them.".into(), |hint| format!("Did you mean {hint}?"));
    bail!(UsageError(format!("There is no setting {key}. {hint}")))
}

fn checked(definition: &Definition, typed: &str) -> Result<Value> {
    let refusal = || {
        UsageError(format!("{} takes {}, not {typed:?}.", definition.key(), definition.expects()))
    };
    Ok(definition.check(&typed.into()).ok_or_else(refusal)?)
}
