//! Looks over all settings at once, for keys that Clew does not know.

use clew_hermes_files::home::Home;
use clew_text::cut;

use super::{Definition, Resolved, Section, Sources, Written};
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
