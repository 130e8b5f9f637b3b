use std::fs;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use super::*;

/// A model of one layer, whose weights follow from their names and places.
fn tiny_model(folder: &std::path::Path, model_type: &str) -> ModelFiles {
    let tables = [("word", 5), ("position", 4), ("token_type", 2)];
    let mut shapes: Vec<_> = tables
        .map(|(it, rows)| (format!("embeddings.{it}_embeddings.weight"), vec![rows, 32]))
        .into();
    for (name, shape) in [
        ("embeddings.LayerNorm", &[32][..]),
        ("encoder.layer.0.attention.self.query", &[32, 32]),
        ("encoder.layer.0.attention.self.key", &[32, 32]),
        ("encoder.layer.0.attention.self.value", &[32, 32]),
        ("encoder.layer.0.attention.output.dense", &[32, 32]),
        ("encoder.layer.0.attention.output.LayerNorm", &[32]),
        ("encoder.layer.0.intermediate.dense", &[48, 32]),
        ("encoder.layer.0.output.dense", &[32, 48]),
        ("encoder.layer.0.output.LayerNorm", &[32]),
    ] {
        shapes.extend([
            (format!("{name}.weight"), shape.into()),
            (format!("{name}.bias"), shape[..1].into()),
        ]);
    }
    let bytes_of = |(name, shape): &(String, Vec<usize>)| -> Vec<u8> {
        let base = f64::from(name.ends_with("Norm.weight"));
        let value = |at: usize| base + 0.3 * ((at * at) as f64 * 0.37 + name.len() as f64).sin();
        (0..shape.iter().product()).flat_map(|at| (value(at) as f32).to_le_bytes()).collect()
    };
    let bytes: Vec<_> = shapes.iter().map(bytes_of).collect();
    let tensors = shapes
        .into_iter()
        .zip(&bytes)
        .map(|((name, shape), bytes)| (name, TensorView::new(Dtype::F32, shape, bytes).unwrap()));
    let config = json!({
        "model_type": model_type, "hidden_act": "gelu", "hidden_size": 32, "intermediate_size": 48,
        "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12,
    });
    let weights = folder.join("model.safetensors");
    fs::write(&weights, safetensors::serialize(tensors, None).unwrap()).unwrap();
    fs::write(folder.join(ARCHITECTURE), config.to_string()).unwrap();
    ModelFiles { name: "tiny".into(), folder: folder.into(), weights, tokenizer: "".into() }
}

#[test]
fn the_states_are_those_of_exact_arithmetic() {
    // Every eleventh value, worked out with NumPy in 64 bits.
    const EXACT: [f32; 9] = [-2.13, -1.15, -0.68, -1.18, -1.45, 1.45, 1.58, 1.6, 0.52];
    let folder = tempfile::tempdir().unwrap();
    let model = Bert::load(&tiny_model(folder.path(), "bert")).unwrap();

    let states = model.run(&[4, 0, 2]).unwrap();

    let sample: Vec<_> = states.into_iter().step_by(11).collect();
    assert!(
        sample.iter().zip(EXACT).all(|(found, exact)| (found - exact).abs() < 0.08),
        "{sample:?}"
    );
    assert!(model.run(&[5]).is_err() && model.run(&[0; 5]).is_err());
}

#[test]
fn another_architecture_and_a_cut_file_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let other = Bert::load(&tiny_model(folder.path(), "mpnet"));
    assert!(other.err().unwrap().to_string().contains("only plain BERT"));

    let files = tiny_model(folder.path(), "bert");
    fs::write(&files.weights, &fs::read(&files.weights).unwrap()[..9000]).unwrap();
    assert!(Bert::load(&files).is_err());
}
