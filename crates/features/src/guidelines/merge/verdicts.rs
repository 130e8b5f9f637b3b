//! Asks the model how a lesson stands to its neighbours.

use anyhow::Result;
use clew_hermes_files::predecessors::evolve::Entity;
use clew_runtime::Profile;
use clew_runtime::gate::{Call, json_in, object_schema};
use serde::Deserialize;
use serde_json::json;

use crate::guidelines::JOB;
use crate::guidelines::recall::list::{item, numbered};
use crate::guidelines::reply::{Items, list, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Conflict,
    Different,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an object with a list of verdicts")]
enum Reply {
    Named { verdicts: Items<Verdict> },
    Bare(Items<Verdict>),
}

#[derive(Deserialize)]
struct Verdict {
    #[serde(deserialize_with = "number")]
    number: usize,
    relation: String,
}

/// One relation for each of `others`.
pub fn ask(profile: &Profile, lesson: &Entity, others: &[&Entity]) -> Result<Vec<Relation>> {
    let items: Vec<_> = others.iter().map(|other| item(other)).collect();
    let numbered = numbered(items.iter().map(String::as_str));
    let input = |_| format!("<new>\n{}\n</new>\n<existing>\n{numbered}</existing>", item(lesson));
    let relation = json!({"type": "string", "enum": ["same", "conflict", "different"]});
    let verdict = object_schema(json!({"number": {"type": "integer"}, "relation": relation}));
    let schema = object_schema(json!({"verdicts": list(verdict, others.len())}));
    let call = Call {
        schema: Some(schema),
        ..Call::new(&JOB, include_str!("compare.md").to_owned(), &input)
    };
    Ok(profile.gate().ask(&call, |reply| read(reply, others.len()))?)
}

/// What the model leaves out stays apart.
fn read(reply: &str, count: usize) -> Result<Vec<Relation>, String> {
    let (Reply::Named { verdicts } | Reply::Bare(verdicts)) = json_in(reply)?;
    let relation = |number| {
        let verdict = verdicts.0.iter().find(|verdict| verdict.number == number);
        match verdict.map(|verdict| verdict.relation.trim().to_lowercase()).as_deref() {
            Some("same") => Relation::Same,
            Some("conflict") => Relation::Conflict,
            _ => Relation::Different,
        }
    };
    Ok((1..=count).map(relation).collect())
}
