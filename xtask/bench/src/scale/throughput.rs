//! How fast the model embeds on one thread, beside onnxruntime on the same files and texts.

use std::path::Path;

use anyhow::Result;
use clew_retrieval::{ModelSource, Priority, similarity};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::json;

use super::prose::Language;
use crate::embeddings::Model;
use crate::measure::Timings;
use crate::python;
use crate::table::Table;

const TEXTS_PER_LENGTH: usize = 60;

#[derive(Deserialize)]
struct Reference {
    vector: Vec<f32>,
    milliseconds: f64,
}

pub fn run(model: &Model, onnxruntime: Option<&Path>) -> Result<()> {
    let files = ModelSource::parse(&model.name)?.download(|_| {})?;
    let mut loading = Timings::default();
    let embedder = loading.time(|| model.uncached())?;
    let mut random = Rng::with_seed(1);
    let english = Language::english(&mut random)?;
    let mut table = Table::new(
        format!("Embedding on one thread, median (loading took {:.0} ms)", loading.percentile(50)),
        &["Words", "Clew", "Texts a second", "onnxruntime", "Ratio", "Lowest cosine between them"],
    );
    for words in [8, 32, 128] {
        let text = |_| english.subject(&mut random).words(words, " ", &mut random);
        let texts: Vec<_> = (0..TEXTS_PER_LENGTH).map(text).collect();
        let mut ours = Timings::default();
        let vectors = texts
            .iter()
            .map(|text| ours.time(|| embedder.embed_passages(&[text], Priority::Background)));
        let vectors = vectors.collect::<Result<Vec<_>, _>>()?.concat();
        let median = ours.percentile(50);
        let mut compared = ["-"; 3].map(str::to_owned);
        if let Some(onnxruntime) = onnxruntime {
            let job = json!({"folder": files.folder(), "weights": files.weights(), "texts": texts});
            let theirs: Vec<Reference> =
                python::run(onnxruntime, include_str!("reference.py"), &job)?;
            let their_median =
                Timings(theirs.iter().map(|it| it.milliseconds).collect()).percentile(50);
            let cosines =
                theirs.iter().zip(&vectors).map(|(it, ours)| similarity(&it.vector, ours));
            compared = [
                format!("{their_median:.1} ms"),
                format!("{:.1}×", median / their_median),
                format!("{:.3}", cosines.fold(1.0, f32::min)),
            ];
        }
        let [theirs, ratio, cosine] = &compared;
        table.row(&[
            &words,
            &format!("{median:.1} ms"),
            &(1e3 / median).round(),
            theirs,
            ratio,
            cosine,
        ]);
    }
    table.print();
    Ok(())
}
