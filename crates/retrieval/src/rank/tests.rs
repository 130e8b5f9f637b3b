use std::sync::Arc;
use std::time::Duration;

use clew_text::terms::{STEM_MARK, stem};

use super::*;
use crate::{Document, Index, Layout, Snapshot};

/// Each row is a group, a label, a title and a body. Keys count the rows.
fn snapshot(rows: &[[&str; 4]]) -> Arc<Snapshot> {
    let index = Index::in_memory(Layout { version: 1, fields: &["title", "body"] });
    let mut batch = index.batch(Duration::ZERO).unwrap().unwrap();
    for (key, row) in (0..).zip(rows) {
        let [group, label, title, body] = row.map(str::to_owned);
        let fields = vec![title, body];
        batch.put(Document { group, key, label, fields, ..Document::default() }).unwrap();
    }
    batch.commit().unwrap();
    index.snapshot().unwrap()
}

fn bodies(texts: &[&str]) -> Arc<Snapshot> {
    snapshot(&texts.iter().map(|text| ["", "", "", text]).collect::<Vec<_>>())
}

fn ranked(view: &View, query: &Query) -> Vec<u64> {
    let hits = view.words(query).unwrap().documents.top(9).into_iter().filter(|hit| hit.1 > 0.0);
    hits.map(|(id, _)| view.snapshot().entry(id).key).collect()
}

fn holding(snapshot: &Snapshot, pattern: &Pattern) -> Vec<u64> {
    let matches = snapshot.view(|_| true).holding(pattern, &[]);
    snapshot.entries().filter(|entry| matches.has(entry.id)).map(|entry| entry.key).collect()
}

#[test]
fn one_field_scores_as_plain_bm25() {
    let snapshot = bodies(&["red red fox", "red", "blue", "fox fox fox"]);
    let scores = snapshot.view(|_| true).words(&Query::of("red")).unwrap().documents;

    let expected = 2_f32.ln() * 2.0 * 2.2 / (2.0 + 1.2 * (0.25 + 0.75 * 3.0 / 2.0));
    assert!((scores.iter().next().unwrap().1 - expected).abs() < 1e-5);
}

#[test]
fn word_forms_find_each_other() {
    let snapshot = bodies(&["leak", "it leaked", "the lake", "Müller", "桂林的计划", "计划"]);
    let view = snapshot.view(|_| true);
    assert_eq!(ranked(&view, &Query::of("What is leaking?")), [0, 1]);
    assert_eq!(ranked(&view, &Query::of("Mueller")), [3]);
    assert_eq!(ranked(&view, &Query::of("桂林 计划")), [4, 5]);
    assert_eq!(ranked(&view, &Query::of("the")), [2]);
    assert!(ranked(&view, &Query::of("?!")).is_empty());
}

#[test]
fn a_stem_counts_each_of_its_words_once_and_no_others() {
    let words = "hope hopes hoped hoping hopeful hop hopping hops went go going happy happily";
    let snapshot = bodies(&words.split(' ').collect::<Vec<_>>());
    for asked in words.split(' ') {
        let alike = (0..).zip(words.split(' ')).filter(|(_, word)| stem(word) == stem(asked));
        let alike: Vec<u64> = alike.map(|(key, _)| key).collect();
        let pattern = Pattern::raw(&format!("{STEM_MARK}{}", stem(asked)));
        let query = Query { clauses: vec![pattern.clone().into()], b: 0.0, ..Query::default() };
        let scores = snapshot.view(|_| true).words(&query).unwrap();
        // One occurrence scores just its rarity.
        let once =
            scores.documents.iter().filter(|(_, score)| (score - scores.rarity).abs() < 1e-5);
        assert_eq!((once.count(), holding(&snapshot, &pattern)), (alike.len(), alike), "{asked}");
    }
}

#[test]
fn fields_count_by_their_weights() {
    let snapshot = snapshot(&[["", "", "pdf", "other"], ["", "", "other", "pdf"]]);
    let weighted = |field_weights: [f32; 2]| {
        ranked(
            &snapshot.view(|_| true),
            &Query { field_weights: field_weights.into(), ..Query::of("pdf") },
        )
    };
    assert_eq!(weighted([3.0, 1.0]), [0, 1]);
    assert_eq!(weighted([1.0, 3.0]), [1, 0]);
    assert_eq!(weighted([0.0, 1.0]), [1]);
}

#[test]
fn a_group_gains_from_words_spread_over_its_documents() {
    let snapshot = snapshot(&[
        ["repeats", "", "", "redis"],
        ["repeats", "", "", "redis"],
        ["spread", "", "", "redis"],
        ["spread", "", "", "leak"],
    ]);
    let view = snapshot.view(|_| true);
    let scores = view.words(&Query::of("redis leak")).unwrap();

    for groups in [scores.groups, view.best_per_group(&scores.documents)] {
        assert_eq!(snapshot.group_name(groups.top(1)[0].0), "spread");
    }
    let coverage: Vec<_> = scores.coverage.iter().map(|(_, share)| share).collect();
    assert!(coverage[3] > 0.7 && (coverage[2] + coverage[3] - 1.0).abs() < 1e-6);
}

#[test]
fn phrases_need_their_words_in_order() {
    let snapshot = bodies(&[
        "The Redis-worker died",
        "worker redis",
        "redis the worker",
        "去桂林玩",
        "C++",
        "c",
    ]);
    assert_eq!(holding(&snapshot, &Pattern::phrase("redis worker")), [0]);
    assert_eq!(holding(&snapshot, &Pattern::phrase("the redis worker")), [0]);
    assert_eq!(holding(&snapshot, &Pattern::phrase("桂林玩")), [3]);
    assert_eq!(holding(&snapshot, &Pattern::phrase("c++")), [4]);
    for absent in ["redis redis", "林桂", "", "redis unknown"] {
        assert!(holding(&snapshot, &Pattern::phrase(absent)).is_empty(), "{absent}");
    }
}

#[test]
fn prefixes_match_words_and_parts() {
    let snapshot = bodies(&["Deployment", "autoDeploy", "redeploy"]);
    assert_eq!(holding(&snapshot, &Pattern::prefix("DEPL")), [0, 1]);
    assert!(holding(&snapshot, &Pattern::prefix("~")).is_empty());
}

const NAMES: [&str; 6] = [
    "set max_retries in src/Net.rs",
    "max retries, or max-retries",
    "max_retries_total",
    "max_age",
    "Max_Größe --max_count max_вес",
    "the max",
];

#[test]
fn a_name_is_found_with_its_own_punctuation_and_length() {
    let snapshot = bodies(&NAMES);
    for (name, expected) in [
        ("max_retries", 0),
        ("net.rs", 0),
        ("src/net.rs", 0),
        ("max-retries", 1),
        ("max_retries_total", 2),
        ("max_grosse", 4),
        ("--max_count", 4),
        ("max_вес", 4),
    ] {
        assert_eq!(holding(&snapshot, &Pattern::raw(name)), [expected], "{name}");
    }
}

#[test]
fn a_prefix_can_reach_into_a_name() {
    let snapshot = bodies(&NAMES);
    for (prefix, expected) in [
        ("max_", &[0, 1, 2, 3, 4][..]),
        ("max_a", &[3]),
        ("max_retries_t", &[2]),
        ("src/n", &[0]),
        ("max_в", &[4]),
        ("the_m", &[]),
    ] {
        assert_eq!(holding(&snapshot, &Pattern::prefix(prefix)), expected, "{prefix}");
    }
}

#[test]
fn narrowing_a_view_changes_no_score() {
    let snapshot = bodies(&["red fox", "red hen", "blue fox"]);
    let mut view = snapshot.view(|_| true);
    let before: Vec<_> = view.words(&Query::of("red")).unwrap().documents.iter().collect();

    let unwanted = view.holding(&Pattern::phrase("hen"), &[]);
    view.retain(|entry| !unwanted.has(entry.id));

    let after: Vec<_> = view.words(&Query::of("red")).unwrap().documents.iter().collect();
    assert_eq!(after, [before[0], before[2]]);
}

#[test]
fn hidden_documents_leave_no_trace() {
    let snapshot = snapshot(&[["a", "mine", "", "weather"], ["b", "theirs", "", "diagnosis"]]);
    let view = snapshot.view(|label| label == "mine");

    assert_eq!(view.words(&Query::of("diagnosis")).unwrap().groups.iter().count(), 1);
    assert!(ranked(&view, &Query::of("diagnosis")).is_empty());
    assert_eq!(view.rarity(&Pattern::raw("diagnosis")), view.rarity(&Pattern::raw("unknown")));
    assert_eq!(view.correct("diagnosos"), None);
    assert!(view.words_starting("diag", |_| true).is_empty());
    assert!(view.compounds_of("gnos", &[]).is_empty());
}

#[test]
fn typos_are_corrected_to_the_nearest_and_commonest_word() {
    let snapshot = bodies(&["raytracer leaks", "mouse", "house", "house", "сервер", "e0502"]);
    let view = snapshot.view(|_| true);
    for (typed, meant) in [
        ("Raytarcer", Some("raytracer")),
        ("ratyarcer", Some("raytracer")),
        ("nouse", Some("house")),
        ("сревер", Some("сервер")),
        ("mouse", None),
        ("leak", None),
        ("e0503", None),
        ("zebra", None),
    ] {
        assert_eq!(view.correct(typed).as_deref(), meant, "{typed}");
    }
}

#[test]
fn the_dictionary_finds_longer_forms_and_compounds() {
    let snapshot = bodies(&["Rechnungen Stromrechnung", "Rechnungen rechnung.pdf", "rerechnungs"]);
    let view = snapshot.view(|_| true);
    assert_eq!(view.words_starting("rechnung", |_| true), ["rechnung", "rechnungen"]);
    assert_eq!(view.compounds_of("rechnung", &[]), ["rerechnungs", "stromrechnung"]);
    assert!(
        view.compounds_of("", &[]).is_empty() && view.compounds_of("strom", &[1.0, 0.0]).is_empty()
    );
}
