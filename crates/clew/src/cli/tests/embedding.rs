//! Which turns pay for the embedding model.

use std::sync::atomic::{AtomicUsize, Ordering};

use clew_hermes_files::state::fixture::Row;
use clew_retrieval::{Embedder, EmbeddingCache, ModelSource};
use clew_runtime::{Chat, Past, TurnContext};

use super::world::{PDF_TOOLS, World};
use super::*;
use crate::engine::TurnRequest;

/// Remembers nothing, and counts how often it is asked.
struct Counter(Arc<AtomicUsize>);

impl EmbeddingCache for Counter {
    fn get(&self, _: u64) -> Option<Arc<[f32]>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        None
    }

    fn put(&self, _: u64, _: &Arc<[f32]>) {}
}

/// A chat in which the agent is at work, and the count of texts embedded.
fn at_work() -> (World, Arc<AtomicUsize>) {
    let embedded = Arc::default();
    let model = Embedder::load(&ModelSource::default().download(|_| {}).unwrap()).unwrap();
    let model = model.with_cache(Counter(Arc::clone(&embedded)));
    let world = World::of(Scratch::with_embedder(model.into()), &[PDF_TOOLS]);
    world.scratch.write("evolve/entities/guideline/grams.md", "Give a recipe's weights in grams.");
    world.db.append("a", [Row::user("The parser drops the header of the report")]).unwrap();
    world.db.append("a", Row::command("1", "make", "ok", 0)).unwrap();
    world
        .db
        .append("a", [Row::assistant("The parser merges the PDF files of the report.")])
        .unwrap();
    world.run("index");
    (world, embedded)
}

fn advice(world: &World, text: &str) -> String {
    let caller = Caller { session: Some("a".into()), ..owner() };
    let request =
        TurnRequest { caller, text: text.into(), can_carry: true, ..TurnRequest::default() };
    world.engine.start_turn(&request).context
}

#[test]
fn a_follow_up_is_embedded_only_if_its_words_show_a_candidate() {
    let (world, embedded) = at_work();
    let is_embedded = |text| {
        embedded.store(0, Ordering::Relaxed);
        advice(&world, text);
        embedded.load(Ordering::Relaxed) > 0
    };

    assert!(!is_embedded("the parser still drops the header"));
    assert!(is_embedded("merge the PDF files of the report"));
    assert!(is_embedded("what should I bake for the neighbours on Sunday?"));
}

#[test]
fn a_turn_among_too_many_goes_by_words() {
    let (world, embedded) = at_work();
    let chat = Chat::local("other");
    let turns = std::iter::repeat_with(|| {
        TurnContext::at_call(&world.scratch.profile, &chat, &[], &Past::default)
    });
    let running: Vec<_> = turns.take(9999).take_while(|turn| turn.embedder().is_some()).collect();
    let request = "merge the PDF files of the report";

    embedded.store(0, Ordering::Relaxed);
    assert!(advice(&world, request).contains("pdf-tools"));
    assert_eq!(embedded.load(Ordering::Relaxed), 0);

    drop(running);
    advice(&world, request);
    assert_ne!(embedded.load(Ordering::Relaxed), 0);
}
