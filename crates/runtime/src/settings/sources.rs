//! Finds each setting's value: in a variable, in `config.yaml`, in a predecessor's file, or its default.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use clew_hermes_files::config::Config;
use clew_hermes_files::environment::Environment;
use clew_hermes_files::home::Home;
use clew_text::{cut, secrets};
use serde_json::{Map, Value};

use super::{Definition, Section, Settings, Written};
use crate::{Finding, guard};

/// Predecessors' files are not watched, only read again this often.
const INHERITED_LIFETIME: Duration = Duration::from_secs(5);

/// A predecessor's settings, under the names that Clew gives them.
pub struct Layer {
    /// The file or config key, for people to read.
    pub origin: String,
    /// Or why the file cannot be read.
    pub values: Result<Map<String, Value>, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Variable(&'static str),
    Config,
    HostKey(&'static str),
    Inherited(String),
    Default,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "${name}"),
            Self::Config => f.write_str("config.yaml"),
            Self::HostKey(key) => write!(f, "{key} in config.yaml"),
            Self::Inherited(origin) => f.write_str(origin),
            Self::Default => f.write_str("default"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Resolved {
    pub definition: Definition,
    pub value: Value,
    pub source: Source,
}

/// The profile's config and variables, as they were when last read.
#[derive(Default)]
pub struct Sources {
    pub config: Arc<Config>,
    pub environment: Environment,
    /// Why `config.yaml` cannot be read. `config` is then the last one that could.
    pub config_error: Option<String>,
}

impl Sources {
    /// Every value of a section, and what is wrong with those that were passed over.
    pub fn resolve(&self, home: &Home, section: Section) -> (Vec<Resolved>, Vec<Finding>) {
        let layers = section.inherit.map(|inherit| inherit(home, &self.config)).unwrap_or_default();
        let unreadable =
            layers.iter().filter_map(|layer| Some((&layer.origin, layer.values.as_ref().err()?)));
        let mut findings: Vec<_> = unreadable
            .map(|(origin, error)| {
                Finding::warning(
                    format!("{origin} is ignored: {error}"),
                    "Mend or remove the file.",
                )
            })
            .collect();
        let values = section
            .definitions
            .into_iter()
            .map(|definition| self.pick(definition, &layers, &mut findings));
        (values.collect(), findings)
    }

    fn pick(
        &self,
        definition: Definition,
        layers: &[Layer],
        findings: &mut Vec<Finding>,
    ) -> Resolved {
        for (source, written) in self.candidates(&definition, layers) {
            match definition.check(&written) {
                Some(value) => return Resolved { definition, value, source },
                None => findings.push(refusal(&definition, &source, &written)),
            }
        }
        Resolved { value: definition.default.clone(), source: Source::Default, definition }
    }

    /// What is written for a setting, highest priority first.
    fn candidates(&self, definition: &Definition, layers: &[Layer]) -> Vec<(Source, Value)> {
        let variables = definition.variables.iter().filter_map(|name| {
            let text = self.environment.get(name).filter(|text| !text.trim().is_empty())?;
            Some((Source::Variable(name), Value::from(text)))
        });
        let own =
            Written::of(definition, &self.config).first().map(|own| (Source::Config, own.value));
        let host = definition.host_key.and_then(|key| {
            Some((Source::HostKey(key), self.config.get(&key.split('.').collect::<Vec<_>>())?))
        });
        let inherited = layers.iter().filter_map(|layer| {
            Some((
                Source::Inherited(layer.origin.clone()),
                layer.values.as_ref().ok()?.get(definition.name)?,
            ))
        });
        let files =
            own.into_iter().chain(host).chain(inherited).filter(|(_, value)| !value.is_null());
        variables.chain(files.map(|(source, value)| (source, value.clone()))).collect()
    }
}

fn refusal(definition: &Definition, source: &Source, written: &Value) -> Finding {
    let (key, written) = (definition.key(), written.to_string());
    let written = secrets::mask(&written);
    let fix = match source {
        Source::Config => format!("Run `clew config {key} VALUE`, or `clew config {key} --reset`."),
        _ => format!("Correct or remove it in {source}."),
    };
    Finding::warning(
        format!(
            "{key} takes {}, so {} from {source} is ignored.",
            definition.expects(),
            cut::clip(&written, 60)
        ),
        fix,
    )
}

/// Keeps parsed settings until their files change.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Cached>);

type FileStamps = [Option<(SystemTime, u64)>; 2];

#[derive(Default)]
struct Cached {
    stamps: Option<FileStamps>,
    sources: Arc<Sources>,
    sections: HashMap<TypeId, (Instant, Arc<dyn Any + Send + Sync>)>,
}

impl Cache {
    pub fn sources(&self, home: &Home) -> Arc<Sources> {
        let mut cached = guard(&self.0);
        cached.refresh(home);
        cached.sources.clone()
    }

    pub fn get<T: Settings>(&self, home: &Home) -> Arc<T> {
        let mut cached = guard(&self.0);
        cached.refresh(home);
        let fresh = cached
            .sections
            .get(&TypeId::of::<T>())
            .filter(|(read, _)| read.elapsed() < INHERITED_LIFETIME);
        if let Some(settings) = fresh.and_then(|(_, settings)| settings.clone().downcast().ok()) {
            return settings;
        }
        // The findings are for `status` and `doctor`, which resolve the section themselves.
        let (values, _) = cached.sources.resolve(home, T::section());
        let settings = Arc::new(T::from_values(&values));
        cached.sections.insert(TypeId::of::<T>(), (Instant::now(), settings.clone()));
        settings
    }

    /// For a change made so quickly that the file's time and size may not show it.
    pub fn forget(&self) {
        guard(&self.0).stamps = None;
    }
}

impl Cached {
    fn refresh(&mut self, home: &Home) {
        let stamps = [home.config_file(), home.root().join(".env")].map(|file| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len()))
        });
        if self.stamps == Some(stamps) {
            return;
        }
        let (config, config_error) = match Config::load(home) {
            Ok(config) => (Arc::new(config), None),
            Err(error) => (self.sources.config.clone(), Some(error.to_string())),
        };
        let sources =
            Arc::new(Sources { config, environment: Environment::load(home), config_error });
        *self = Self { stamps: Some(stamps), sources, sections: HashMap::new() };
    }
}
