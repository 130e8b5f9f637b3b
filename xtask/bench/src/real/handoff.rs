//! How many of the facts needed to go on are in a note made with no model.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::chat::Chats;
use super::figure::Figure;
use super::literal::Readable;
use super::profile::Profile;
use super::report::{Miss, Report, Split};
use super::{CODING, Options};
use crate::table::note;
use crate::transcript;

const TAIL_CHARS: usize = 8_000;
const HEADING: &str = "## ";
/// A name in this section does not tell the reader what it is about.
const IDENTIFIERS: &str = "Identifiers";
const DECISIONS: [&str; 2] = ["decision", "constraint"];

#[derive(Deserialize)]
struct Probe {
    session: String,
    before_message: usize,
    facts: Vec<Fact>,
}

#[derive(Deserialize)]
struct Fact {
    kind: String,
    what: String,
    any_of: Vec<String>,
}

/// The summary that the chat's own agent wrote at a probe.
#[derive(Deserialize)]
struct Compaction {
    session: String,
    before_message: usize,
    summary: String,
}

#[derive(Deserialize)]
struct Draft {
    note: String,
}

/// A probe, with each text that could carry its facts over.
struct Point {
    probe: Probe,
    turn: usize,
    note: String,
    tail: String,
    summary: String,
}

pub fn measure(options: &Options, chats: &Chats) -> Result<Report> {
    note("Drafting hand-off notes");
    let compactions: Vec<Compaction> = options.rows(CODING, "compactions.jsonl")?;
    let point = |probe: Probe| {
        let Probe { session, before_message, .. } = &probe;
        let recorded = compactions
            .iter()
            .find(|it| it.session == *session && it.before_message == *before_message)
            .with_context(|| format!("{session} has no summary before message {before_message}"))?;
        // Alone in its profile, where nothing knows how the chat went on.
        let chat = chats.get(session)?.cut(*before_message)?;
        let profile = Profile::with_chats(options, [&chat])?;
        let Draft { note } = profile.clew.json(&["handoff", "draft", session, "--no-model"])?;
        let (turn, tail) = (chat.requests().count(), transcript::tail(&chat.rows, TAIL_CHARS));
        Ok(Point { probe, turn, note, tail, summary: recorded.summary.clone() })
    };
    let probes = options.rows(CODING, "probes.jsonl")?;
    Ok(score(&probes.into_iter().map(point).collect::<Result<Vec<_>>>()?))
}

fn score(points: &[Point]) -> Report {
    let kept = |name: &str, text: fn(&Point) -> String, is_chosen: &dyn Fn(&str) -> bool| {
        let tries = points.iter().flat_map(|point| {
            let text = Readable::text(&text(point));
            let facts = point.probe.facts.iter().filter(|fact| is_chosen(&fact.kind));
            facts.map(move |fact| (&*point.probe.session, text.holds_any(&fact.any_of)))
        });
        Figure::share(name, tries)
    };
    let size = |text: fn(&Point) -> &str| {
        let sizes = points.iter().map(|point| (&*point.probe.session, text(point).chars().count()));
        Figure::mean("- characters", sizes)
    };
    let prose = |point: &Point| without_identifiers(&point.note);
    let (any, decided) = (&|_: &str| true, &|kind: &str| DECISIONS.contains(&kind));
    let decisions = "- decisions and constraints";
    let kinds: BTreeSet<_> =
        points.iter().flat_map(|point| &point.probe.facts).map(|fact| &*fact.kind).collect();

    let mut figures =
        vec![kept("Note, outside its identifiers", prose, any), kept(decisions, prose, decided)];
    figures.extend(kinds.iter().map(|&kind| kept(&format!("- {kind}"), prose, &|it| it == kind)));
    figures.extend([
        kept("Whole note", |point| point.note.clone(), any),
        size(|point| &point.note),
        kept(&format!("Last {TAIL_CHARS} characters"), |point| point.tail.clone(), any),
        kept(decisions, |point| point.tail.clone(), decided),
        kept("Recorded summary", |point| point.summary.clone(), any),
        kept(decisions, |point| point.summary.clone(), decided),
        size(|point| &point.summary),
    ]);
    let title = format!("Facts kept in a hand-off with no model, {CODING}");
    let misses = points.iter().filter_map(Point::miss).collect();
    Report { title, split: Split::Folds, figures, misses }
}

fn without_identifiers(note: &str) -> String {
    let mut section = "";
    let lines = note.split_inclusive('\n').filter(|line| {
        section = line.strip_prefix(HEADING).map_or(section, str::trim);
        section != IDENTIFIERS
    });
    lines.collect()
}

impl Point {
    fn miss(&self) -> Option<Miss> {
        let prose = Readable::text(&without_identifiers(&self.note));
        let Probe { session, facts, .. } = &self.probe;
        let lost = facts.iter().filter(|fact| !prose.holds_any(&fact.any_of));
        let line = |it: &Fact| format!("{}: {} [{}]", it.kind, it.what, it.any_of.join(" | "));
        let lost: Vec<_> = lost.map(line).collect();
        let fault = format!("the note lacks {} of {} facts", lost.len(), facts.len());
        let miss = Miss::at(session, self.turn, fault).with_whole("wanted", &lost.join("\n"));
        (!lost.is_empty()).then(|| miss.with_whole("given", &self.note))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_list_of_identifiers_is_left_out() {
        let note =
            "Intro\n## Task\nIdentifiers\n## Identifiers\nfoo, bar\n(left out: 2)\n## Next\nbaz";
        assert_eq!(without_identifiers(note), "Intro\n## Task\nIdentifiers\n## Next\nbaz");
    }

    #[test]
    fn facts_are_counted_by_kind_in_each_text() {
        let fact = |kind: &str, phrase: &str| Fact {
            kind: kind.into(),
            what: String::new(),
            any_of: vec!["never said".into(), phrase.into()],
        };
        let facts = vec![
            fact("decision", "use sqlite"),
            fact("constraint", "no orm"),
            fact("function", "open_db"),
        ];
        let report = score(&[Point {
            probe: Probe { session: "a".into(), before_message: 9, facts },
            turn: 3,
            note: "## Current task\nUse SQLite.\n## Identifiers\nopen_db".into(),
            tail: "open_db()".into(),
            summary: "Use SQLite and no ORM in open_db.".into(),
        }]);
        let totals = report.totals();
        for expected in [
            "Note, outside its identifiers: .333 (1/3)",
            "- decisions and constraints: .500 (1/2)",
            "- function: .000 (0/1)",
            "Whole note: .667 (2/3)",
            "Last 8000 characters: .333 (1/3)",
            "Recorded summary: 1.000 (3/3)",
        ] {
            assert!(totals.iter().any(|total| total == expected), "{expected} in {totals:#?}");
        }
        assert_eq!(report.faults(), [(3, "the note lacks 2 of 3 facts")]);
    }
}
