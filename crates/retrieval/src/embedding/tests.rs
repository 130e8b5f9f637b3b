use std::fs;

use super::*;

#[test]
fn related_texts_lie_closer_than_unrelated_ones() {
    let embedder = default_embedder().unwrap();
    let [query, related, unrelated] =
        ["smart home lights", "pairing my Zigbee bulbs", "a recipe for lentil soup"]
            .map(|text| embedder.embed(text).unwrap());

    assert!(embedder.centre.is_zero());
    assert_eq!(query.len(), embedder.dimensions());
    assert!((similarity(&query, &query) - 1.0).abs() < 1e-4);
    assert!(similarity(&query, &related) > similarity(&query, &unrelated) + 0.2);
}

#[test]
fn made_up_and_foreign_words_are_not_known() {
    let knows = |text| default_embedder().unwrap().knows_words_of(text);
    assert!(knows("garden lights") && knows("the Zigbee bulbs drop off"));
    assert!(!knows("vvkkqx") && !knows("Proszę sprawdzić fakturę za prąd"));
}

#[test]
fn a_message_is_embedded_once() {
    let embedder = Embedder::load(&ModelSource::default().download(|_| {}).unwrap()).unwrap();
    let first = embedder.embed("merge these PDFs").unwrap();
    assert!(Arc::ptr_eq(&first, &embedder.embed("merge these PDFs\n").unwrap()));
}

#[test]
fn a_vector_depends_on_its_text_alone() {
    let huge = "é word ".repeat(200_000);
    let texts = ["", "first text", &huge, "\0\u{202e}🙂"];
    let files = ModelSource::default().download(|_| {}).unwrap();
    let alone: Vec<_> = texts.map(|text| default_embedder().unwrap().embed(text).unwrap()).into();

    for priority in [Priority::Foreground, Priority::Background] {
        assert_eq!(
            Embedder::load(&files).unwrap().embed_passages(&texts, priority).unwrap(),
            alone
        );
    }
}

#[test]
fn a_damaged_model_is_named() {
    let sound = ModelSource::default().download(|_| {}).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let damaged = folder.path().join("damaged.onnx");
    fs::write(&damaged, &fs::read(&sound.weights).unwrap()[..100_000]).unwrap();

    for files in [
        ModelFiles { weights: damaged.clone(), ..sound.clone() },
        ModelFiles { tokenizer: damaged, ..sound },
    ] {
        let message = Embedder::load(&files).err().unwrap().to_string();
        assert!(
            message.contains("damaged.onnx") && message.contains("fetch it again"),
            "{message}"
        );
    }
}

#[test]
fn weights_that_would_give_wrong_vectors_are_refused() {
    // One MatMulInteger, with unsigned weights and a zero point for each of their two columns.
    let onnx = b"\x08\x08:~\n(\n\x01a\n\x01w\n\x00\n\x0cw_zero_point\x12\x01y\"\rMatMulInteger\
        \x12\x01g*\r\x08\x01\x08\x02\x10\x02B\x01wJ\x02\x01\x02*\x16\x08\x02\x10\x02B\x0cw_zero_point\
        J\x02\x03\x04Z\x13\n\x01a\x12\x0e\n\x0c\x08\x02\x12\x08\n\x02\x08\x01\n\x02\x08\x01b\x13\n\x01y\
        \x12\x0e\n\x0c\x08\x06\x12\x08\n\x02\x08\x01\n\x02\x08\x02B\x04\n\x00\x10\x0e";
    let folder = tempfile::tempdir().unwrap();
    let weights = folder.path().join("model.onnx");
    fs::write(&weights, onnx).unwrap();

    let files = ModelFiles { weights, ..ModelSource::default().download(|_| {}).unwrap() };
    assert!(Embedder::load(&files).err().unwrap().to_string().contains("QInt8"));
}
