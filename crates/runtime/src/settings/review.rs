//! Looks over all settings at once, for keys that Clew does not know.

use clew_hermes_files::home::Home;
use clew_text::cut;
use serde_json::Value;

use super::{Definition, ROOT, Resolved, Section, Sources};
use crate::Finding;

/// Keys less alike than this are not typos of each other.
const MIN_LIKENESS: f64 = 0.6;

impl Sources {
    /// Every value, and all that is wrong with what is written.
    pub fn review(&self, home: &Home, sections: Vec<Section>) -> (Vec<Resolved>, Vec<Finding>) {
        let broken = self
            .config_error
            .iter()
            .map(|error| Finding::error(error, "Mend config.yaml; Hermes cannot read it either."));
        let (mut values, mut findings) = (Vec::new(), Vec::from_iter(broken));
        for (resolved, found) in sections.into_iter().map(|section| self.resolve(home, section)) {
            values.extend(resolved);
            findings.extend(found);
        }
        let definitions = || values.iter().map(|value| &value.definition);
        for key in
            self.written_keys().iter().filter(|key| definitions().all(|known| known.key() != **key))
        {
            let fix = closest(definitions(), key)
                .map_or("Remove it.".into(), |meant| format!("Did you mean {meant}?"));
            findings.push(Finding::warning(
                format!("config.yaml sets {}, which is no setting.", cut::clip(key, 60)),
                fix,
            ));
        }
        (values, findings)
    }

    fn written_keys(&self) -> Vec<String> {
        let written = self.config.get(&ROOT).and_then(Value::as_object).into_iter().flatten();
        let keys = written.flat_map(|(key, value)| match value {
            Value::Object(section) => section.keys().map(|name| format!("{key}.{name}")).collect(),
            Value::Null => Vec::new(),
            _ => vec![key.clone()],
        });
        keys.collect()
    }
}

/// The key that someone who typed this most likely meant.
pub fn closest<'a>(
    definitions: impl Iterator<Item = &'a Definition>,
    typed: &str,
) -> Option<String> {
    let typed = cut::clip(typed, 100).to_lowercase();
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(known, &typed);
    let scored =
        definitions.map(|known| (likeness(&known.key()).max(likeness(known.name)), known.key()));
    scored
        .filter(|(score, _)| *score >= MIN_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, key)| key)
}
