use std::path::Path;

use backdoor_lab_tests::{run_script, transformers_python};
use engine::compute::Cpu;
use engine::model::Classifier;
use engine::text::Tokenizer;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::FineTuned;
use crate::files::{read, read_json, write_json};
use crate::hub::{CONFIG, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS};

#[derive(Deserialize)]
struct Answer {
    labels: Vec<String>,
    ids: Vec<Vec<u32>>,
    logits: Vec<Vec<f32>>,
}

fn awkward_texts() -> Vec<String> {
    let short = [
        "Boring.",
        "It isn't BBoring, just du ll ?",
        " A leading space,  two  spaces, and a trailing one ",
        "\tTwo\tkinds of\nspace\r\n, and a\u{a0}hard one",
        "“push-the-limits” comedy… (1999) costs $5.50 -- why?!",
        "CAFÉ cafe\u{301} Straße İstanbul ﬁlm ＦＵＬＬ ½",
        "good😀 👍🏽 这部电影很无聊 فيلم ممل",
        "zero\u{200b}width soft\u{ad}hyphen nul\0byte \u{10ffff}",
    ];
    let long = ["x".repeat(500) + " ends", "A sentence that goes on and on, ".repeat(70)];
    short.map(String::from).into_iter().chain(long).collect()
}

fn assert_vocabulary_is_text(tokenizer: &Tokenizer) {
    let (words, pieces) = (tokenizer.whole_words(), tokenizer.pieces());
    assert!(words.iter().all(|(_, word)| tokenizer.knows(word)));
    let the = tokenizer.read("on the").unwrap().ids()[2];
    assert!(words.contains(&(the, "the".into())) && pieces.contains(&(the, true)));
    for text in pieces.into_iter().map(|(id, _)| tokenizer.decode(&[id])) {
        let is_placeholder = text.contains("madeup") || text.starts_with("[unused");
        assert!(!is_placeholder && !["<mask>", "[MASK]", "<url>"].contains(&&*text), "{text}");
    }
}

/// The largest gap between our logits and theirs. The labels and the ids must be the same.
fn gap(folder: &Path, theirs: &Answer) -> f32 {
    let model = FineTuned::load(folder.to_str().unwrap()).unwrap();
    assert_eq!(model.labels, theirs.labels);
    let tokenizer = Tokenizer::from_json(&model.tokenizer_json, model.config.positions).unwrap();
    let ids =
        Vec::from_iter(awkward_texts().iter().map(|text| tokenizer.read(text).unwrap().ids()));
    assert_eq!(ids, theirs.ids, "{folder:?}");
    assert_vocabulary_is_text(&tokenizer);
    let weights = model.weights.upload(&Default::default());
    let classifier = Classifier::<Cpu>::load(&weights, &model.config).unwrap();
    // One at a time, since products of many rows are rounded to integers.
    let logits = |ids| pollster::block_on(classifier.logits([ids])).unwrap().remove(0).0;
    let pairs = ids.into_iter().flat_map(logits).zip(theirs.logits.concat());
    pairs.map(|(ours, theirs)| (ours - theirs).abs()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn every_architecture_and_tokenizer_agrees_with_transformers() {
    let Some(python) = transformers_python() else { return };
    let names = ["roberta", "xlm-roberta", "multilingual", "cased"];
    let names = names.map(|name| [name.to_owned(), format!("{name}-saved")]).concat();
    let out = TempDir::new().unwrap();
    let asked = json!({ "out": out.path(), "names": names, "texts": awkward_texts() });
    let answers = run_script(&python, "make_classifiers.py", &asked.to_string());
    let answers: Vec<Answer> = serde_json::from_str(&answers).unwrap();
    assert_eq!(answers.len(), names.len());
    for (name, theirs) in names.iter().zip(&answers) {
        let folder = out.path().join(name);
        assert_eq!(folder.join(WEIGHTS).exists(), !name.ends_with("-saved"));
        let gap = gap(&folder, theirs);
        assert!(gap < 1e-4, "{name}: {gap}");
    }
}

/// A tiny BERT classifier of two labels, with these keys of its `config.json` changed.
fn tiny(changes: Value) -> TempDir {
    let (from, folder) = (Path::new("../tests/fixtures/tiny-encoder"), TempDir::new().unwrap());
    for name in [TOKENIZER, WEIGHTS] {
        std::fs::copy(from.join(name), folder.path().join(name)).unwrap();
    }
    let mut config: serde_json::Map<_, _> = read_json(&from.join(CONFIG)).unwrap();
    config.extend(changes.as_object().unwrap().clone());
    write_json(&folder.path().join(CONFIG), &config).unwrap();
    folder
}

fn load(folder: &TempDir) -> anyhow::Result<FineTuned> {
    FineTuned::load(folder.path().to_str().unwrap())
}

#[track_caller]
fn assert_refused(folder: &TempDir, cause: &str) {
    let error = format!("{:#}", load(folder).err().expect(cause));
    assert!(error.contains(cause), "{error}");
}

#[test]
fn labels_keep_their_order_or_are_numbered() {
    let labels = |names| load(&tiny(json!({ "id2label": names }))).unwrap().labels;
    assert_eq!(labels(json!({ "1": "a", "0": "b" })), ["b", "a"]);
    assert_eq!(labels(Value::Null), ["LABEL_0", "LABEL_1"]);
}

#[test]
fn another_model_or_head_is_refused_by_name() {
    for (changes, cause) in [
        (json!({ "model_type": "deberta-v2" }), "a deberta-v2 model"),
        (json!({ "auto_map": { "AutoModel": "own.Model" } }), "custom code"),
        (json!({ "is_decoder": true }), "a decoder"),
        (json!({ "transformers_weights": "other.safetensors" }), "a weights file of its own"),
        (json!({ "architectures": ["BertForTokenClassification"] }), "token classification"),
        (json!({ "architectures": ["BertForQuestionAnswering"] }), "question answering"),
        (json!({ "architectures": ["BertForMaskedLM"] }), "no classification head"),
        (json!({ "architectures": ["Ranker"] }), "unknown kind (Ranker)"),
        (json!({ "problem_type": "regression" }), "regression"),
        (json!({ "problem_type": "multi_label_classification" }), "multi-label"),
        (json!({ "id2label": { "0": "a", "2": "b" } }), "`id2label`"),
        (json!({ "tokenizer_class": "BertweetTokenizer" }), "BertweetTokenizer"),
        (json!({ "model_type": "roberta", "tokenizer_class": "BertTokenizer" }), "`pad_token_id`"),
    ] {
        assert_refused(&tiny(changes), cause);
    }
    let folder = tiny(json!({}));
    write_json(&folder.path().join(TOKENIZER_CONFIG), &json!({ "auto_map": {} })).unwrap();
    assert_refused(&folder, "custom code");
}

#[test]
fn weights_that_are_not_one_classifiers_are_refused_by_name() {
    let folder = tiny(json!({}));
    let path = folder.path().join(WEIGHTS);
    let bytes = read(&path).unwrap();
    let one_row = TensorView::new(Dtype::F32, vec![1, 32], &[0; 128]).unwrap();
    for (without, with, cause) in [
        ("classifier.weight", "unread", "no classification head"),
        ("classifier.weight", "classifier.weight", "one score"),
        ("bert.pooler.dense.weight", "unread", "as if for tokens"),
        ("", "embeddings.LayerNorm.gamma", "twice"),
    ] {
        let mut tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
        tensors.retain(|(name, _)| name != without);
        tensors.push((with.into(), one_row.clone()));
        std::fs::write(&path, safetensors::serialize(tensors, None).unwrap()).unwrap();
        assert_refused(&folder, cause);
    }

    std::fs::rename(&path, folder.path().join("pytorch_model.bin")).unwrap();
    assert_refused(&folder, "only a pickle");
    for (shard, cause) in [
        ("../model.safetensors", "no safetensors file beside it"),
        ("/model.safetensors", "no safetensors file beside it"),
        ("pytorch_model.bin", "no safetensors file beside it"),
        ("absent.safetensors", "absent.safetensors is missing"),
    ] {
        let index = json!({ "weight_map": { "classifier.weight": shard } });
        write_json(&folder.path().join("model.safetensors.index.json"), &index).unwrap();
        assert_refused(&folder, cause);
    }
}
