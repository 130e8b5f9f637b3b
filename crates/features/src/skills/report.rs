//! The catalog as `skills list`, `status` and `doctor` show it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clew_hermes_files::skills::Unreadable;
use clew_runtime::{Finding, Profile, Status};
use serde::Serialize;
use serde_json::json;

use super::catalog::{Inventory, OfferedSkills, UNLISTED};
use super::matrix::Matrix;
use super::route::{Evidence, Level};
use super::stats::Stats;

/// Beyond these, `skills list` has the rest.
const FINDINGS_OF_A_KIND: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct SkillList {
    /// Those on offer, by name.
    pub skills: Vec<ListedSkill>,
    pub withheld: Vec<ListedSkill>,
    pub unreadable: Vec<Unreadable>,
    /// Hermes has confirmed the list. Otherwise it comes from Clew's own scan.
    pub host_listed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedSkill {
    pub name: String,
    pub description: String,
    pub category: Option<String>,
    pub tags: Vec<String>,
    pub path: Option<PathBuf>,
    /// How it has been suggested so far, as in [`Stats`].
    pub level: Option<Level>,
    pub confidence: f64,
    pub evidence: BTreeSet<Evidence>,
    /// Why it is withheld.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl SkillList {
    pub(super) fn new(inventory: &Inventory, offer: &OfferedSkills) -> Self {
        let listed = inventory.items.iter().enumerate().map(|(at, item)| ListedSkill {
            name: offer.names[at].clone(),
            description: item.card.description.clone(),
            category: item.file.as_ref().map(|it| it.category.clone()).filter(|it| !it.is_empty()),
            tags: item.card.tags.clone(),
            path: item.file.as_ref().map(|file| file.path.clone()),
            level: None,
            confidence: 0.0,
            evidence: BTreeSet::new(),
            reason: offer.withheld[at].clone(),
        });
        let mut listed: Vec<_> = listed.collect();
        listed.sort_by_cached_key(|skill| skill.name.to_lowercase());
        let (skills, withheld) = listed.into_iter().partition(|skill| skill.reason.is_none());
        let unreadable = inventory.unreadable.clone();
        Self { skills, withheld, unreadable, host_listed: offer.confirmed_by_host }
    }

    pub fn with_record(mut self, stats: &Stats) -> Self {
        for record in &stats.skills {
            if let Some(skill) = self.skills.iter_mut().find(|skill| skill.name == record.name) {
                (skill.level, skill.confidence) = (record.level, record.confidence);
                skill.evidence.clone_from(&record.evidence);
            }
        }
        self
    }
}

pub(super) fn status(profile: &Profile, inventory: &Inventory, offer: &OfferedSkills) -> Status {
    let matrix = Matrix::load(profile, None);
    let unreadable = inventory.unreadable.iter().map(|Unreadable { path, cause }| {
        let fix = "Fix or remove it; the other skills are routed meanwhile.";
        Finding::warning(format!("{path} cannot be read as a skill: {cause}"), fix)
    });
    let mut findings: Vec<_> = unreadable.take(FINDINGS_OF_A_KIND).collect();
    findings.extend(encoding_findings(inventory, offer));
    findings.extend(matrix_findings(&matrix, offer));
    let (offered, withheld) = (offer.count(), inventory.items.len() - offer.count());
    let others = [(withheld, "withheld"), (inventory.unreadable.len(), "unreadable")];
    let mut summary =
        format!("{offered} {} on offer", if offered == 1 { "skill" } else { "skills" });
    for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
        summary += &format!(", {count} {what}");
    }
    if !matrix.topics.is_empty() {
        summary += ", with a routing matrix";
    }
    let details = json!({
        "profile": profile.home().profile_name(),
        "offered": offered,
        "withheld": withheld,
        "unreadable": inventory.unreadable,
        "host_listed": offer.confirmed_by_host,
        "matrix_source": matrix.source(),
        "matrix_topics": matrix.topics.len(),
    });
    Status { summary, details, findings }
}

/// Clew reads any encoding, but Hermes skips a skill that is not in UTF-8.
fn encoding_findings(inventory: &Inventory, offer: &OfferedSkills) -> Vec<Finding> {
    let items = inventory.items.iter().zip(&offer.withheld);
    let withheld = items.filter(|(_, why)| why.as_deref() == Some(UNLISTED));
    let paths = withheld.filter_map(|(item, _)| Some(&item.file.as_ref()?.path));
    let miscoded =
        paths.filter(|path| std::fs::read(path).is_ok_and(|bytes| str::from_utf8(&bytes).is_err()));
    let finding = |path: &PathBuf| {
        Finding::warning(format!("Hermes cannot load {}", path.display()), "Save it as UTF-8.")
    };
    miscoded.take(FINDINGS_OF_A_KIND).map(finding).collect()
}

fn matrix_findings(matrix: &Matrix, offer: &OfferedSkills) -> Vec<Finding> {
    let path = matrix.path.display();
    let unusable = matrix.problem.iter().map(|problem| {
        let problem = format!("the routing matrix {path} is not used: {problem}");
        Finding::warning(problem, "Fix the file, or change skills.matrix_path.")
    });
    let is_installed =
        |name: &str| offer.find(name).is_some() || offer.names.iter().any(|known| known == name);
    let faulty = matrix.topics.iter().filter_map(|topic| {
        let missing = topic.required.iter().chain(&topic.optional).find(|name| !is_installed(name));
        let fault = match missing {
            Some(name) => format!("names {name}, which is not installed"),
            None if topic.keywords.is_empty() => "has no keywords".to_owned(),
            None => return None,
        };
        let problem = format!("the matrix topic \"{}\" {fault}", topic.name);
        Some(Finding::warning(problem, format!("Correct it in {path}.")))
    });
    unusable.chain(faulty.take(FINDINGS_OF_A_KIND)).collect()
}
