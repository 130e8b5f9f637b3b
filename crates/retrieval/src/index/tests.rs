use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::*;
use crate::model::PROMPTS;
use crate::{ModelFiles, ModelSource, Query, default_embedder};

const LAYOUT: Layout = Layout { version: 1, fields: &["text"] };

fn document(group: &str, key: u64, text: &str) -> Document {
    let texts = vec![text.to_owned()];
    let (group, at, payload) = (group.into(), key.cast_signed(), text.into());
    Document {
        group,
        key,
        at,
        payload,
        fields: texts.clone(),
        passages: texts,
        ..Document::default()
    }
}

fn change(index: &Index, change: impl FnOnce(&mut Batch)) {
    let mut batch = index.batch(Duration::from_secs(60)).unwrap().unwrap();
    change(&mut batch);
    batch.commit().unwrap();
}

fn set(index: &Index, group: &str, texts: &[&str]) {
    change(index, |batch| {
        batch
            .replace(group, (0..).zip(texts).map(|(key, text)| document(group, key, text)))
            .unwrap();
        batch.set_checkpoint(group.into());
    });
}

fn found(index: &Index, query: &str) -> Vec<String> {
    let snapshot = index.snapshot().unwrap();
    let scores = snapshot.view(|_| true).words(&Query::of(query)).unwrap().documents;
    let hits = scores.top(100).into_iter().filter(|(_, score)| *score > 0.0);
    hits.map(|(id, _)| snapshot.payload(id).unwrap()).collect()
}

fn on_disk() -> (TempDir, Index) {
    let folder = TempDir::new().unwrap();
    let index = Index::open(folder.path(), LAYOUT).unwrap();
    (folder, index)
}

fn files(folder: &TempDir, part: &str) -> Vec<PathBuf> {
    fs::read_dir(folder.path().join(part)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn segment_count(index: &Index) -> usize {
    index.snapshot().unwrap().segments().count()
}

#[test]
fn a_document_comes_back_with_its_attributes() {
    let index = Index::in_memory(LAYOUT);
    let stored =
        Document { label: "l".into(), at: -5, flags: u64::MAX, ..document("g", u64::MAX, "é") };
    change(&index, |batch| batch.put(stored).unwrap());

    let snapshot = index.snapshot().unwrap();
    let entry = snapshot.entries_of(snapshot.group("g").unwrap()).next().unwrap();
    assert_eq!(
        (entry.group, entry.key, entry.label, entry.at, entry.flags),
        ("g", u64::MAX, "l", -5, u64::MAX)
    );
    assert_eq!(snapshot.payload(entry.id).unwrap(), "é");
}

#[test]
fn only_what_changed_is_indexed_again() {
    let (_folder, index) = on_disk();
    set(&index, "chat", &["one", "two"]);
    let before = index.snapshot().unwrap();

    set(&index, "chat", &["one", "two"]);
    assert!(Arc::ptr_eq(&before, &index.snapshot().unwrap()));

    set(&index, "chat", &["one", "two", "three"]);
    assert_eq!(index.snapshot().unwrap().group_of().len(), 3);
}

#[test]
fn a_busy_index_answers_from_its_last_commit() {
    let (folder, first) = on_disk();
    let second = Index::open(folder.path(), LAYOUT).unwrap();
    set(&first, "a", &["committed walrus"]);

    let mut batch = first.batch(Duration::ZERO).unwrap().unwrap();
    batch.put(document("b", 0, "pending walrus")).unwrap();
    assert!(second.batch(Duration::ZERO).unwrap().is_none());
    assert!(!second.tidy().unwrap());
    assert_eq!(found(&second, "walrus"), ["committed walrus"]);

    batch.commit().unwrap();
    assert_eq!(found(&second, "walrus").len(), 2);
}

#[test]
fn a_dropped_batch_changes_nothing() {
    let (_folder, index) = on_disk();
    set(&index, "a", &["walrus"]);

    let mut batch = index.batch(Duration::ZERO).unwrap().unwrap();
    batch.remove("a");
    batch.put(document("b", 0, &"walrus ".repeat(200_000))).unwrap();
    batch.set_checkpoint("b".into());
    drop(batch);

    assert_eq!(found(&index, "walrus"), ["walrus"]);
    assert_eq!(index.snapshot().unwrap().checkpoint(), Some("a"));
}

#[test]
fn writers_and_readers_share_a_folder_without_loss() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..3 {
            let index = Index::open(folder.path(), LAYOUT).unwrap();
            scope.spawn(move || {
                for round in 1..=12 {
                    set(&index, &format!("{writer}-{round}"), &[&format!("writer{writer}x")]);
                    index.tidy().unwrap();
                    let snapshot = index.snapshot().unwrap();
                    let own =
                        snapshot.entries().filter(|it| it.group.starts_with(&format!("{writer}-")));
                    assert_eq!(own.count(), round);
                }
            });
        }
    });
}

#[test]
fn small_commits_do_not_pile_up() {
    let (folder, index) = on_disk();
    (0..20).for_each(|group| set(&index, &group.to_string(), &["walrus"]));

    assert_eq!(found(&index, "walrus").len(), 20);
    assert_eq!(segment_count(&index), 6);
    assert!(files(&folder, "words").len() < 7 * 7);
}

#[test]
fn damage_to_any_file_resets_the_index() {
    let harms: [fn(&Path); 3] = [
        |path| fs::remove_file(path).unwrap(),
        |path| fs::write(path, "").unwrap(),
        |path| fs::write(path, [b"\xff\xfe", &fs::read(path).unwrap()[2..]].concat()).unwrap(),
    ];
    for (harm, is_noticed_while_open) in harms.into_iter().zip([true, true, false]) {
        for name in ["meta.json", ".idx", ".pos", ".term", ".fast", ".fieldnorm", ".store"] {
            let (folder, index) = on_disk();
            set(&index, "a", &["walrus"]);
            assert_eq!(found(&index, "walrus"), ["walrus"]);
            harm(
                files(&folder, "words")
                    .iter()
                    .find(|it| it.to_str().unwrap().ends_with(name))
                    .unwrap(),
            );

            let index = if is_noticed_while_open {
                index
            } else {
                Index::open(folder.path(), LAYOUT).unwrap()
            };
            assert_eq!(index.snapshot().unwrap().checkpoint(), None, "{name}");
            set(&index, "b", &["new walrus"]);
            assert_eq!(found(&index, "walrus"), ["new walrus"], "{name}");
        }
    }
}

#[test]
fn a_deleted_folder_comes_back() {
    let (folder, index) = on_disk();
    set(&index, "a", &["walrus"]);
    fs::remove_dir_all(folder.path()).unwrap();

    assert!(index.snapshot().unwrap().is_empty());
    set(&index, "a", &["walrus"]);
    assert_eq!(found(&index, "walrus"), ["walrus"]);
}

#[test]
fn another_layout_resets_the_words_and_keeps_the_vectors() {
    let (embedder, (folder, index)) = (default_embedder().unwrap(), on_disk());
    set(&index, "a", &["walrus"]);
    index.embed(&embedder, &["walrus"], Priority::Foreground).unwrap();

    let index = Index::open(folder.path(), Layout { version: 2, ..LAYOUT }).unwrap();
    assert_eq!(index.snapshot().unwrap().checkpoint(), None);
    index.tidy().unwrap();
    set(&index, "b", &["walrus"]);
    assert!(index.snapshot().unwrap().without_vectors(&embedder).unwrap().is_empty());
}

#[test]
fn vectors_are_filled_in_later_and_shared_by_equal_texts() {
    let (embedder, (folder, disk)) = (default_embedder().unwrap(), on_disk());
    let texts =
        ["a recipe for lentil soup", "pairing my Zigbee bulbs", "a recipe for lentil soup", " "];
    let query = embedder.embed("smart home lights").unwrap();
    for index in [Index::in_memory(LAYOUT), disk] {
        set(&index, "a", &texts);
        let snapshot = index.snapshot().unwrap();
        let waiting = || {
            snapshot.without_vectors(&embedder).unwrap().iter().map(|it| it.key).collect::<Vec<_>>()
        };
        let closest = || snapshot.view(|_| true).meaning(&embedder, &query).unwrap().top(9);
        assert_eq!((waiting(), closest().len()), (vec![2, 1, 0], 0));

        assert_eq!(index.embed(&embedder, &texts[..1], Priority::Background).unwrap(), 1);
        assert_eq!(waiting(), [1]);
        assert_eq!(index.embed(&embedder, &texts, Priority::Background).unwrap(), 1);
        assert_eq!((snapshot.entry(closest()[0].0).key, closest().len()), (1, 3));
    }
    let reopened = Index::open(folder.path(), LAYOUT).unwrap();
    assert_eq!(reopened.embed(&embedder, &texts, Priority::Background).unwrap(), 0);
}

#[test]
fn a_passage_that_the_model_cannot_read_gets_no_score() {
    let (embedder, index) = (default_embedder().unwrap(), Index::in_memory(LAYOUT));
    let texts = ["wo ist die Rechnung", "桂林的计划", "the invoice"];
    set(&index, "a", &texts);
    index.embed(&embedder, &texts, Priority::Foreground).unwrap();

    let (snapshot, query) = (index.snapshot().unwrap(), embedder.embed("bill").unwrap());
    assert!(snapshot.without_vectors(&embedder).unwrap().is_empty());
    assert!(snapshot.vector(&embedder, texts[0]).unwrap().is_none());
    assert_eq!(snapshot.view(|_| true).meaning(&embedder, &query).unwrap().iter().count(), 1);
}

#[test]
fn another_model_gets_vectors_of_its_own() {
    let (default, (folder, index)) = (ModelSource::default().download(|_| {}).unwrap(), on_disk());
    fs::write(folder.path().join(PROMPTS), r#"{"prompts": {"passage": "text: "}}"#).unwrap();
    let other = Embedder::load(&ModelFiles { folder: folder.path().into(), ..default }).unwrap();
    let embed = |embedder| index.embed(embedder, &["walrus"], Priority::Foreground).unwrap();
    let first = default_embedder().unwrap();

    assert_eq!([embed(&first), embed(&other), embed(&first), embed(&other)], [1, 1, 0, 0]);
}

#[test]
fn damaged_vectors_are_made_again() {
    let (embedder, (folder, index)) = (default_embedder().unwrap(), on_disk());
    let embed = || index.embed(&embedder, &["one", "two"], Priority::Foreground).unwrap();
    embed();
    let path = files(&folder, "vectors").into_iter().find(|it| it.extension().is_some()).unwrap();
    let sound = fs::read(&path).unwrap();

    for (damaged, lost) in [(&sound[..sound.len() - 9], 1), (&sound[..7], 2), (&sound[3..], 2)] {
        assert_eq!(embed(), 0);
        fs::write(&path, damaged).unwrap();
        assert_eq!((embed(), embed()), (lost, 0));
    }
}

#[test]
fn tidying_takes_removed_text_off_the_disk() {
    let (embedder, (folder, index)) = (default_embedder().unwrap(), on_disk());
    let on_disk = || {
        let holds = |bytes: Vec<u8>| bytes.windows(7).any(|window| window == b"qzxjvkw");
        files(&folder, "words").iter().any(|path| holds(fs::read(path).unwrap()))
    };
    set(&index, "a", &["walrus", "qzxjvkw"]);
    index.embed(&embedder, &["walrus", "qzxjvkw"], Priority::Foreground).unwrap();
    set(&index, "a", &["walrus"]);
    assert!(on_disk());

    assert!(index.tidy().unwrap());
    let snapshot = index.snapshot().unwrap();
    assert!(!on_disk());
    assert!(snapshot.vector(&embedder, "qzxjvkw").unwrap().is_none());
    assert!(snapshot.vector(&embedder, "walrus").unwrap().is_some());
    assert_eq!(snapshot.checkpoint(), Some("a"));
}

/// What each kind of look-up finds.
fn looked_up(index: &Index) -> impl PartialEq + std::fmt::Debug + use<> {
    let snapshot = index.snapshot().unwrap();
    let view = snapshot.view(|_| true);
    let words = [view.words_starting("wal", |_| true), view.compounds_of("nummer", &[])];
    let hits = ["walked", "walrus", "桂林", "a_b.rs", "x86", "zebra"].map(|it| found(index, it));
    (words, view.correct("walrsu"), hits)
}

#[test]
fn a_vocabulary_changes_no_result_be_it_current_old_or_damaged() {
    let ((folder, listed), plain) = (on_disk(), Index::in_memory(LAYOUT));
    let set_both = |group, texts| [&listed, &plain].map(|index| set(index, group, texts));
    let file = folder.path().join("words/vocabulary");
    set_both("a", &["a walrus walks", "Kundennummer 桂林", "see a_b.rs on x86 or x86"]);
    assert!(listed.list_words().unwrap() && file.exists());
    assert_eq!(looked_up(&listed), looked_up(&plain));

    set_both("b", &["the zebra's wallet", "Steuernummer"]);
    assert_eq!(looked_up(&listed), looked_up(&plain));

    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..whole.len() - 9]).unwrap();
    assert_eq!(looked_up(&listed), looked_up(&plain));
}

#[test]
fn a_vocabulary_of_more_segments_than_it_has_bits_loses_no_word() {
    let (_folder, index) = on_disk();
    let word = |number: u8| {
        format!("walrus{}{}x", char::from(b'a' + number / 26), char::from(b'a' + number % 26))
    };
    let filler = vec!["seal"; 64];
    for word in (0..60).map(word) {
        set(&index, &word, &[&filler[..], &[&word]].concat());
    }
    assert!(index.list_words().unwrap());

    assert_eq!(index.snapshot().unwrap().segments().count(), 60);
    assert!((0..60).map(word).all(|word| found(&index, &word).len() == 1));
}

#[test]
fn tidying_takes_removed_words_out_of_the_vocabulary() {
    let (_folder, index) = on_disk();
    let is_listed =
        || index.storage.vocabulary.current().is_some_and(|it| it.words.contains_key("zebra"));
    set(&index, "a", &["walrus", "seal", "zebra"]);
    index.list_words().unwrap();
    assert!(is_listed());

    set(&index, "a", &["walrus", "seal"]);
    assert!(index.tidy().unwrap());

    assert!(!is_listed());
}

#[cfg(unix)]
#[test]
fn files_are_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, index) = on_disk();
    set(&index, "a", &["walrus", "seal"]);
    index.embed(&default_embedder().unwrap(), &["walrus"], Priority::Foreground).unwrap();
    index.list_words().unwrap();

    for part in ["words", "vectors"] {
        for path in files(&folder, part).into_iter().chain([folder.path().join(part)]) {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        }
    }
}

/// Every score of a query, by name.
fn all_scores(index: &Index) -> BTreeMap<(String, Option<u64>), f32> {
    let snapshot = index.snapshot().unwrap();
    let scores = snapshot.view(|_| true).words(&Query::of("x y z")).unwrap();
    let documents = scores.documents.iter().map(|(id, score)| {
        let entry = snapshot.entry(id);
        ((entry.group.to_owned(), Some(entry.key)), score)
    });
    let groups =
        scores.groups.iter().map(|(id, score)| ((snapshot.group_name(id).into(), None), score));
    documents.chain(groups).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(12) })]

    #[test]
    fn any_history_of_changes_scores_like_a_fresh_build(
        batches in prop::collection::vec(
            (prop::collection::vec(("[abc]", prop::collection::vec("([wxyz] ){0,4}", 0..4)), 1..4), any::<bool>()),
            1..12,
        )
    ) {
        let (index, fresh, mut state) = (Index::in_memory(LAYOUT), Index::in_memory(LAYOUT), BTreeMap::new());
        let replace = |batch: &mut Batch, group: &str, texts: &[String]| {
            batch.replace(group, (0..).zip(texts).map(|(key, text)| document(group, key, text))).unwrap();
        };
        for (changes, tidy) in batches {
            change(&index, |batch| changes.iter().for_each(|(group, texts)| replace(batch, group, texts)));
            state.extend(changes);
            prop_assert!(!tidy || index.tidy().unwrap());
        }
        change(&index, |batch| batch.retain(|group| group != "c"));
        state.remove("c");
        change(&fresh, |batch| state.iter().for_each(|(group, texts)| replace(batch, group, texts)));

        prop_assert_eq!(all_scores(&index), all_scores(&fresh));
    }
}
