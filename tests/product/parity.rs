//! The tokenizer and the encoder against transformers, as `fixtures/make_parity.py` recorded it.

use engine::compute::{Cpu, Matrix};
use engine::model::Classifier;
use engine::text::{Tokenizer, word_piece};
use pollster::block_on;
use serde::Deserialize;

use crate::command::{checkpoint, encoder};

#[derive(Deserialize)]
struct Fixture {
    model: String,
    max_tokens: usize,
    token_ids: Vec<(String, Vec<u32>)>,
    outputs: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    text: String,
    logits: Vec<f32>,
    attention: Vec<f32>,
}

#[track_caller]
fn assert_close(found: &[f32], wanted: &[f32]) {
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.iter().zip(wanted) {
        assert!((found - wanted).abs() < 1e-4, "{found} is not {wanted}");
    }
}

fn check(fixture: &str) {
    let fixture: Fixture = serde_json::from_str(fixture).unwrap();
    let folder = checkpoint(&fixture.model);
    let read = |name| std::fs::read(folder.join(name)).unwrap();

    let tokenizer = Tokenizer::from_json(&read("tokenizer.json"), fixture.max_tokens).unwrap();
    // The quick preset's checkpoint has only a vocab.txt, with these same words.
    let vocabulary =
        std::fs::read(checkpoint(records::settings::TINY_BERT).join("vocab.txt")).unwrap();
    let rebuilt = word_piece::json_from_vocabulary(&vocabulary).unwrap();
    let rebuilt = Tokenizer::from_json(&rebuilt, fixture.max_tokens).unwrap();
    for (text, ids) in &fixture.token_ids {
        assert_eq!(tokenizer.read(text).unwrap().ids(), *ids, "{text}");
        assert_eq!(rebuilt.read(text).unwrap().ids(), *ids, "{text}");
    }

    let (config, mut weights) = encoder(&folder);
    for (name, outputs) in [("pooler", config.width), ("classifier", 3)] {
        let weight = |input, output| ((7 * output + 3 * input) as f32).sin() / 16.0;
        let weight = Matrix::from_fn([config.width, outputs], weight);
        let bias = Matrix::from_fn([1, outputs], |_, output| output as f32 / 1000.0);
        weights.0.entry(format!("{name}.weight")).or_insert(weight);
        weights.0.entry(format!("{name}.bias")).or_insert(bias);
    }
    let model = Classifier::<Cpu>::load(&weights.upload(&Default::default()), &config).unwrap();

    let alone = fixture.outputs.chunks(1);
    for batch in alone.chain([&fixture.outputs[..]]) {
        let texts: Vec<_> =
            batch.iter().map(|one| tokenizer.read(&one.text).unwrap().ids()).collect();
        let (logits, maps) = block_on(model.inspect(&texts)).unwrap();
        let without_maps = block_on(model.logits(texts)).unwrap();
        for (at, wanted) in batch.iter().enumerate() {
            assert_close(&logits[at].0, &wanted.logits);
            assert_close(&without_maps[at].0, &wanted.logits);
            assert_close(&maps[at].weights, &wanted.attention);
        }
    }
}

#[test]
fn minilm_agrees_with_transformers() {
    check(include_str!("../fixtures/parity-minilm.json"));
}

#[test]
fn distilbert_agrees_with_transformers() {
    check(include_str!("../fixtures/parity-distilbert.json"));
}
