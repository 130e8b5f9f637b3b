//! `clew config`.

use anyhow::{Result, bail};
use clap::Args;
use clew_runtime::Finding;
use clew_runtime::settings::{Definition, Kind, Resolved, Source, closest};
use clew_text::secrets;
use serde_json::{Value, json};

use super::{Output, Usage, status, style};
use crate::engine::Engine;

const EXAMPLES: &str = "\
Examples:
  clew config                              every setting, its value and its source
  clew config titles                       one feature's settings
  clew config titles.strategy              one setting, explained
  clew config titles.strategy aggressive   change it
  clew config titles.strategy --reset      back to the default";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A setting, or a feature's name
    key: Option<String>,
    /// Its new value; a list takes commas
    #[arg(allow_negative_numbers = true)]
    value: Vec<String>,
    /// Remove the setting from config.yaml
    #[arg(long, requires = "key", conflicts_with = "value")]
    reset: bool,
}

impl Arguments {
    /// For a feature's own `config` command, whose keys need no section and may have older names.
    pub fn within(self, section: &str, current_name: fn(&str) -> String) -> Self {
        let qualified = |key: String| {
            let name = key.strip_prefix(&format!("{section}.")).unwrap_or(&key);
            format!("{section}.{}", current_name(name))
        };
        Self { key: Some(self.key.map_or_else(|| section.to_owned(), qualified)), ..self }
    }

    pub fn run(self, engine: &Engine) -> Result<Output> {
        let (settings, findings) = engine.settings();
        let Some(key) = self.key.map(|key| key.to_lowercase().replace('-', "_")) else {
            return Ok(listing(&settings, &findings));
        };
        let changes = self.reset || !self.value.is_empty();
        let in_section: Vec<_> =
            settings.iter().filter(|setting| setting.definition.section == key).cloned().collect();
        if !changes && !in_section.is_empty() {
            let prefix = format!("{key}.");
            // A predecessor's unreadable file names no key.
            let section = engine.sections().into_iter().find(|section| section.name == key);
            let resolve =
                |section| engine.profile.sources().resolve(engine.profile.home(), section).1;
            let own = section.map(resolve).unwrap_or_default();
            let concerning =
                findings.into_iter().filter(|it| own.contains(it) || it.problem.contains(&prefix));
            return Ok(listing(&in_section, &concerning.collect::<Vec<_>>()));
        }
        let definition = &named(&settings, &key)?.definition;
        if changes {
            let typed = self.value.join(" ");
            let unsets = self.reset || definition.default.is_null() && typed == "null";
            let value = (!unsets).then(|| checked(definition, &typed)).transpose()?;
            engine.profile.configure(definition, value.as_ref())?;
        }
        let (settings, _) = engine.settings();
        let setting = named(&settings, &definition.key())?;
        let note = match &setting.source {
            Source::Variable(name) if changes => {
                style::marked(format!("Saved, but ${name} wins while it is set."))
            }
            _ if changes => String::new(),
            _ => format!(
                "{}\nIt takes {}; the default is {}.",
                definition.help,
                definition.expects(),
                shown(&definition.default)
            ),
        };
        Ok(Output::new(described(setting), format!("{}\n{note}", line(setting))))
    }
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
    bail!(Usage(format!("There is no setting {key}. {hint}")))
}

fn checked(definition: &Definition, typed: &str) -> Result<Value> {
    let refusal =
        || Usage(format!("{} takes {}, not {typed:?}.", definition.key(), definition.expects()));
    Ok(definition.check(&typed.into()).ok_or_else(refusal)?)
}

fn listing(settings: &[Resolved], findings: &[Finding]) -> Output {
    let lines: Vec<_> =
        settings.iter().map(line).chain(findings.iter().map(status::explained)).collect();
    let settings: Vec<_> = settings.iter().map(described).collect();
    Output::new(json!({"settings": settings, "findings": findings}), lines.join("\n"))
}

fn line(Resolved { definition, value, source }: &Resolved) -> String {
    let value = if *source == Source::Default { shown(value) } else { style::bold(shown(value)) };
    format!("{} = {value}  {}", definition.key(), style::dim(format!("({source})")))
}

fn described(Resolved { definition, value, source }: &Resolved) -> Value {
    json!({
        "key": definition.key(),
        "value": value.as_str().map_or_else(|| value.clone(), |text| secrets::mask(text).into()),
        "source": source.to_string(),
        "default": definition.default,
        "takes": definition.expects(),
    "choices": if let Kind::Choice(words) = definition.kind { words } else { &[] },
        "help": definition.help,
    })
}

fn shown(value: &Value) -> String {
    let text = value
        .as_str()
        .filter(|text| !text.is_empty())
        .map_or_else(|| value.to_string(), str::to_owned);
    secrets::mask(&text).into_owned()
}

#[cfg(test)]
mod tests {
    use clew_runtime::fixtures::Scratch;

    use super::*;
    use crate::cli::chat;

    fn config(scratch: &Scratch, typed: &str) -> Result<Value> {
        chat::query(&Engine::new(scratch.profile.clone()), &chat::split(&format!("config {typed}")))
    }

    #[test]
    fn a_setting_is_changed_and_reset_and_the_comments_stay() {
        let scratch = Scratch::new();
        let original = "# mine\nmodel: small  # for now\n";
        let file = scratch.write("config.yaml", original);

        let changed = config(&scratch, "daily-calls 7").unwrap();
        assert_eq!((&changed["value"], &changed["source"]), (&json!(7), &json!("config.yaml")));

        assert_eq!(config(&scratch, "budget.daily_calls --reset").unwrap()["source"], "default");
        assert_eq!(std::fs::read_to_string(file).unwrap(), original);
    }

    #[test]
    fn a_typo_or_a_bad_value_is_wrong_usage_with_a_hint() {
        let scratch = Scratch::new();
        for (typed, hint) in [
            ("daly_calls 7", "Did you mean budget.daily_calls?"),
            ("budget.timeout -1", "from 1 to 600"),
        ] {
            let error = config(&scratch, typed).unwrap_err();
            assert!(error.is::<Usage>() && error.to_string().contains(hint), "{error}");
        }
    }

    #[test]
    fn a_misspelt_key_in_the_file_is_reported() {
        let scratch = Scratch::new();
        scratch.set("budget.daily_cals", 7);

        let finding = &config(&scratch, "").unwrap()["findings"][0];
        assert!(finding["fix"].as_str().unwrap().contains("budget.daily_calls"), "{finding}");
    }
}
