use std::time::Duration;

use clew_hermes_files::fuzz;
use clew_hermes_files::state::fixture::{Fixture, Layout};
use clew_runtime::Chat;
use clew_runtime::fixtures::Scratch;

use super::*;
use crate::search::Search;

const SEEDS: &[&str] = &[
    r#"fix "docker net" (redis OR valkey) AND leak* NOT (go)"#,
    "„Kundennummer“ «a b» 「桂林」 steuererklaerung vor 3 Tagen",
    "wombta last week, May 4 2025 2026-02-28 yesterday",
    "src/a_b.rs src/a_* a_b.r* --flag c++ 去年3月 上周 two months ago",
];

#[test]
fn fuzz_query() {
    let scratch = Scratch::new();
    let db = Fixture::create(scratch.profile.home().state_db(), Layout::V19).unwrap();
    db.add_turn("a", "the wombat's docker net leaks", "See src/a_b.rs in c++.").unwrap();
    db.add_turn("b", "Steuererklärung und Nummer der Kunden", "桂林 redis").unwrap();
    let search = Search::new(scratch.profile.clone());
    search.index_words(Duration::from_secs(60)).unwrap();
    let snapshot = search.store().unwrap().snapshot().unwrap();
    let (view, now) = (snapshot.view(|_| true), scratch.profile.now());

    fuzz::text(SEEDS, |query| {
        keeps_to_what_was_typed(query);
        let request = Request::new(query, 3);
        let plan = Plan::new(&request, &view, None, &now);
        assert!(plan.words.clauses.iter().all(|it| it.weight > 0.0 && !it.any_of.is_empty()));
        let shares = [plan.substance, plan.expressiveness, plan.times.fit(1_700_000_000)];
        assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{shares:?}");
        // A whole search takes far longer than its plan.
        if query.len().is_multiple_of(16) {
            search.find(&Chat::local("now"), &request, Duration::ZERO).unwrap().report();
        }
    });
}

fn keeps_to_what_was_typed(query: &str) {
    let syntax = Syntax::parse(query);
    for atom in syntax.wanted.iter().chain(&syntax.excluded) {
        let (Atom::Word(text) | Atom::Phrase(text) | Atom::Prefix(text)) = atom;
        assert!(!text.trim().is_empty() && query.contains(text), "{atom:?}");
    }
    assert!(syntax.required.iter().flatten().all(|atom| syntax.wanted.contains(atom)));
    if !syntax.has_operators {
        let letters = |text: &str| text.replace(|sign: char| !sign.is_alphanumeric(), "");
        assert!(syntax.required.is_empty() && syntax.excluded.is_empty());
        assert_eq!(letters(&syntax.whole_words()), letters(query));
    }
}
