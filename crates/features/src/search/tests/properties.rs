use std::time::Duration;

use clew_conversation::Message;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::search::access::Access;
use crate::search::pages::Pages;
use crate::search::query::Plan;
use crate::search::rank::Ranking;
use crate::search::{Order, Request, turns};

const SESSIONS: [&str; 4] = ["a", "b", "cron_j_20260101_000001", "cron_j_20260101_000002"];
const WORDS: [&str; 4] = ["wombat", "quokka", "numbat", "桂林"];

#[derive(Clone, Copy, Debug)]
enum Edit {
    Append(&'static str, &'static str),
    Compact { head: usize, tail: usize },
    Undo,
    Retry(&'static str),
    Rename(&'static str),
    Delete,
}

fn edit() -> impl Strategy<Value = Edit> {
    let word = || proptest::sample::select(&WORDS[..]);
    prop_oneof![
        6 => (word(), word()).prop_map(|(request, reply)| Edit::Append(request, reply)),
        2 => (0..3_usize, 0..4_usize).prop_map(|(head, tail)| Edit::Compact { head, tail }),
        2 => Just(Edit::Undo),
        1 => word().prop_map(Edit::Retry),
        1 => word().prop_map(Edit::Rename),
        1 => Just(Edit::Delete),
    ]
}

fn apply(db: &Fixture, id: &str, edit: Edit) -> rusqlite::Result<()> {
    if db.state().session(id).unwrap().is_none() {
        db.add_session(&Session::new(id, if id.starts_with("cron") { "cron" } else { "cli" }))?;
    }
    match edit {
        Edit::Append(request, reply) => db.add_turn(id, request, reply),
        Edit::Compact { head, tail } => db.compact(id, head, "A summary of the quokka.", tail),
        Edit::Undo => db.undo(id),
        Edit::Retry(word) => {
            db.undo(id).and_then(|()| db.rewrite(id)).and_then(|()| db.add_turn(id, word, "again"))
        }
        Edit::Rename(word) => db.set_title(id, Some(&format!("{word} {id}")), None),
        Edit::Delete => db.delete_session(id),
    }
}

/// Every document, and the whole answer to a query for each word.
fn contents(search: &Search) -> (Vec<String>, [Value; 4]) {
    search.index_words(Duration::from_secs(60)).unwrap();
    let snapshot = search.store().unwrap().snapshot().unwrap();
    let describe =
        |it: clew_retrieval::Entry| format!("{:?}", (it.group, it.key, it.label, it.at, it.flags));
    let mut documents: Vec<_> = snapshot.entries().map(describe).collect();
    documents.sort();
    let answer = |word| {
        search.find(&Chat::local("a"), &Request::new(word, 9), Duration::ZERO).unwrap().report()
    };
    (documents, WORDS.map(|word| json!(answer(word))))
}

fn any_text() -> impl Strategy<Value = String> {
    let piece = "(\\PC|[\"\\\\\n\u{1}]|漢| ){0,12}";
    (piece, prop_oneof![Just(1), Just(40), Just(900)])
        .prop_map(|(piece, times)| piece.repeat(times))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn any_sequence_of_edits_leaves_the_index_equal_to_a_fresh_build(
        layout in proptest::sample::select(&Layout::ALL[..]),
        earlier_turns in proptest::sample::select(&[0_usize, 40][..]),
        steps in proptest::collection::vec((proptest::sample::select(&SESSIONS[..]), edit(), 0..4_usize), 8..30),
    ) {
        let history = History::in_scratch(Scratch::new(), layout);
        let other = Search::new(history.scratch.another_engine());
        // Of a long chat, only the changed turns are indexed again.
        (0..earlier_turns).for_each(|turn| history.say("a", WORDS[turn % 4], "Noted."));
        for (session, edit, engine) in steps {
            apply(&history.db, session, edit).unwrap();
            // Either of two engines may catch up now, or neither.
            if let Some(search) = [&history.search, &other].get(engine) {
                search.index_words(Duration::from_secs(60)).unwrap();
            }
        }

        let fresh = Search::in_folder(history.scratch.another_engine(), None);
        prop_assert_eq!(contents(&history.search), contents(&fresh));
    }

    #[test]
    fn ranking_only_the_contenders_first_changes_no_order(
        turns in proptest::collection::vec((0..14_u8, 0..9_i64, "(wombat |quokka |numbat |tax |rain ){1,4}", any::<bool>()), 20..40),
        by_meaning in proptest::bool::weighted(0.3),
    ) {
        let history = if by_meaning { History::with_vectors() } else { History::new() };
        for (chat, days, text, is_title) in turns {
            let id = chat.to_string();
            history.say_at(&id, history.days_ago(days), &text);
            if is_title {
                history.db.set_title(&id, Some(&format!("{text}{id}")), None).unwrap();
            }
        }
        history.search.index(false, |_| {}).unwrap();
        let (profile, snapshot) = (&history.scratch.profile, history.search.store().unwrap().snapshot().unwrap());
        let (view, embedder) = (snapshot.view(|_| true), profile.embedder());

        for query in ["wombat", "quokka tax rain", "numbat wombat yesterday", "last week", "a wet day"] {
            let plan = Plan::new(&Request::new(query, 9), &view, None, &profile.now());
            let mut ranking = Ranking::new(&view, &plan, Order::Relevance).unwrap();
            if let Some(embedder) = &embedder {
                ranking.add_meaning(embedder, &embedder.embed(query).unwrap()).unwrap();
            }
            let mut all = ranking.chats().to_vec();
            all.sort();
            prop_assert!(ranking.best_first().eq(all), "{query}");
        }
    }

    #[test]
    fn a_chat_read_by_its_contents_shows_the_messages_of_a_whole_reading(
        layout in proptest::sample::select(&Layout::ALL[..]),
        edits in proptest::collection::vec(edit(), 3..12),
    ) {
        let history = History::in_scratch(Scratch::new(), layout);
        for edit in edits.into_iter().filter(|edit| !matches!(edit, Edit::Delete)) {
            apply(&history.db, "a", Edit::Append("run it", "twice")).unwrap();
            history.db.append("a", Row::command("call", "ls", "wombat.txt", 0)).unwrap();
            apply(&history.db, "a", edit).unwrap();
        }
        history.search.index_words(Duration::from_secs(60)).unwrap();
        let (chat, snapshot) = (Chat::local(""), history.search.store().unwrap().snapshot().unwrap());
        let access = Access::new(&history.scratch.profile, &chat);
        let shown = |it: &Message| format!("{:?}", (it.id, it.role, &it.text, &it.calls));

        let pages = Pages::open(&access, &snapshot, snapshot.group("a").unwrap()).unwrap().unwrap();
        let places = 0..pages.contents.lines.len();
        let one_by_one = places.map(|at| shown(&pages.read(&[at]).unwrap()[0].1));

        let whole = access.open("a").unwrap().unwrap();
        let expected = turns::readable(&whole).map(|(_, message)| shown(message));
        prop_assert_eq!(Vec::from_iter(one_by_one), Vec::from_iter(expected));
    }

    #[test]
    fn every_mode_keeps_to_any_budget_for_any_text(
        texts in proptest::collection::vec(any_text(), 4),
        budget in 1000..7000_usize,
    ) {
        let history = History::new();
        history.scratch.set("search.max_chars", budget);
        history.scratch.host.reply(format!("summary {}", texts[3]));
        for (chat, own) in texts.iter().enumerate() {
            let id = chat.to_string();
            history.say(&id, &format!("{own} wombat"), &texts[0]);
            history.db.append(&id, Row::tool_use(own, &texts[1], &json!({"text": texts[2]}), &texts[3])).unwrap();
            history.db.set_title(&id, Some(&format!("{id}{own}")), None).unwrap();
        }

        for arguments in [
            json!({"query": format!("wombat {}", texts[1]), "limit": 10}),
            json!({"query": "wombat", "detail": "full", "summarize": true}),
            json!({"session_id": "1", "query": "wombat"}),
            json!({"session_id": "0", "around_message_id": 3, "window": 20}),
            json!({"session_id": "0", "around_message_id": 3, "offset": 5}),
            json!({"session_id": "2"}),
            json!({"limit": 10}),
            json!({"session_id": "2", "turn": 1}),
            json!({"query": "today"}),
        ] {
            let result = history.call(arguments);
            prop_assert!(tool::size(&result) <= budget && result["success"] == true, "{result}");
        }
    }
}

#[test]
fn no_query_is_an_error() {
    let history = History::of(&[("a", "wombat und Steuererklärung 桂林 c++"), ("b", "quokka")]);
    let query = "(\\PC|[\"“”()*~ ]| OR | AND | NOT |wombat|steuer|桂林|May 4|\u{301}|\u{0}){0,24}";
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() };

    proptest!(config, |(query in query)| {
        prop_assert_eq!(&history.ask(&query)["success"], true);
    });
    let pasted = history.ask(&"wombat 桂林 \"a b\" NOT x ".repeat(40_000));
    assert!(text(&pasted["notes"][0]).contains("first 4000 bytes"), "{pasted}");
}
