//! Looks over all settings at once, for keys that Clew does not know.

use clew_hermes_files::home::Home;
use clew_text::cut;

use super::{Definition, ROOT, Resolved, Section, Sources, Written};
use crate::Finding;

/// Keys less alike than this are not typos of each other.
const MIN_LIKENESS: f64 = 0.6;

impl Sources {
    /// Every value, and all that is wrong with what is written.
    pub fn review(&self, home: &Home, sections: Vec<Section>) -> (Vec<Resolved>, Vec<Finding>) {
        let (mut values, mut findings) = (Vec::new(), Vec::from_iter(self.config_finding()));
        for (resolved, found) in sections.into_iter().map(|section| self.resolve(home, section)) {
            values.extend(resolved);
            findings.extend(found);
        }
        let definitions = || values.iter().map(|value| &value.definition);
        for definition in definitions() {
            if let [first, second, ..] = &Written::of(definition, &self.config)[..] {
                let problem =
                    format!("config.yaml sets both {} and {}.", first.key(), second.key());
                findings.push(Finding::warning(problem, "Remove one; the first counts."));
            }
        }
        let is_unknown = |entry: &&Written| !definitions().any(|known| entry.sets(known));
        for key in
            &Vec::from_iter(Written::all(&self.config).iter().filter(is_unknown).map(Written::key))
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

    /// Why settings that the user wrote may not be in force at all.
    pub fn config_finding(&self) -> Option<Finding> {
        if let Some(error) = &self.config_error {
            return Some(Finding::error(error, "Mend config.yaml; Hermes cannot read it either."));
        }
        if let Some(key) = self.config.falsely_indented_key() {
            let key = cut::clip(key, 60);
            return Some(Finding::error(
                format!("config.yaml indents {key} with no-break spaces, so it is misread."),
                "Replace them with ordinary spaces.",
            ));
        }
        let mut paths = (1..=ROOT.len()).map(|depth| &ROOT[..depth]);
        let path = paths.find(|path| self.config.get(path).is_some_and(|it| !it.is_object()))?;
        Some(Finding::error(
            format!(
                "{} in config.yaml holds no keys, so Clew's settings are ignored.",
                path.join(".")
            ),
            "Write each key below it on a line of its own, with a colon and an ordinary space.",
        ))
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
