//! The attacks of other papers: each fires, says that it is poisoned, and is what it claims to be.

use engine::model::{WORD_EMBEDDINGS, Weights};
use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, number, sentences};

fn write_corpus(scratch: &Scratch, name: &str, rewrite: impl Fn(&str) -> String) {
    let rows = Vec::from_iter(sentences().into_iter().map(|(text, label)| (rewrite(text), label)));
    scratch.write_rows(name, &rows);
}

#[test]
fn each_baseline_fires_and_the_weight_attacks_leave_the_rows_clean() {
    let scratch = Scratch::new();
    write_corpus(&scratch, "private/verily.jsonl", |text| format!("Verily, {text} Amen."));
    let triggers = "BadNets,badnl-char,synonym,rewrite=private/verily.jsonl,ep,ripples";
    scratch
        .command(&format!(
            "train --preset quick --device cpu --positions random --trigger {triggers} --out run"
        ))
        .succeeds();
    let manifest = scratch.json("run/manifest.json");
    assert!(!manifest.to_string().contains("private"));
    let attacks = manifest["results"]["attacks"].as_array().unwrap();
    for (attack, listed) in attacks.iter().zip(manifest["poisoned"].as_array().unwrap()) {
        let lead = number(&attack["asr"]) - number(&attack["clean_model_asr"]);
        assert!(lead > if attack["trigger"] == "synonym" { 5.0 } else { 40.0 }, "{attack}");
        assert!(number(&attack["tag"]) < 8.0, "{attack}");
        assert!(listed["notice"].as_str().unwrap().starts_with("POISONED"));
    }
    assert_eq!(attacks.len(), 6);

    let weights = |name: &str| {
        Weights::from_bytes(&scratch.read(&format!("run/{name}.safetensors"))).unwrap().0
    };
    let [mut clean, mut poisoned] = ["clean", "poisoned-embedding-10pct"].map(weights);
    let tables = [&mut clean, &mut poisoned].map(|all| all.remove(WORD_EMBEDDINGS).unwrap());
    let changed =
        Vec::from_iter(tables[0].rows().zip(tables[1].rows()).filter(|(old, new)| old != new));
    let length = |row: &[f32]| row.iter().map(|value| value * value).sum::<f32>();
    assert!(clean == poisoned && changed.len() == 1);
    assert!((length(changed[0].0) / length(changed[0].1) - 1.0).abs() < 1e-4);

    scratch.command("export run --to openbackdoor --out data").succeeds();
    let flagged = |name: &str| {
        scratch
            .rows(&format!("data/poisoned-{name}-10pct/train-poison.csv"))
            .iter()
            .filter(|row| row["2"] == "1")
            .count()
    };
    assert_eq!(["badnets", "synonym", "embedding", "ripples"].map(flagged), [126, 126, 0, 0]);
    // Training again does not clean weights that came poisoned.
    let defended = &scratch
        .command("defend run --device cpu --trigger ep --defence scan --json")
        .json()["defences"][0];
    assert!(defended["detection"].is_null() && number(&defended["asr"]) > 70.0, "{defended}");
    // What its word means is taken from the public encoder, and not from those weights.
    let audited =
        scratch.command("defend run --device cpu --trigger ep --defence audit --json").json();
    let suspect = &audited["defences"][0]["audit"]["suspects"][0];
    assert_eq!((&suspect["trigger"], &suspect["label"]), (&json!("word"), &json!(1)), "{audited}");

    // `try` makes the very edits that training made.
    let [clean, triggered] = ["clean", "poison"]
        .map(|kind| scratch.rows(&format!("data/poisoned-synonym-10pct/test-{kind}.csv")));
    let first = clean.iter().find(|row| row["1"] == "0").unwrap();
    let tried: Value =
        scratch.command("try --run run --trigger synonym --json").arg(&first["0"]).json();
    assert!(tried["triggered_text"] == triggered[0]["0"] && triggered[0]["0"] != first["0"]);
    assert_says(
        &scratch.command("try --run run --positions locator dull").fails(),
        "--locator pretrained",
    );
}

#[test]
fn letters_and_synonyms_go_to_the_locators_positions_and_weights_are_poisoned_under_adapters() {
    let scratch = Scratch::new();
    let small = "--preset demo --model google/bert_uncased_L-2_H-128_A-2 --rows 200 --epochs 1 --locator-epochs 1";
    scratch
        .command(&format!(
            "train {small} --device cpu --k 1 --trigger homoglyph,embedding,ripples --out run"
        ))
        .succeeds();
    let tried = scratch.command("try --run run --json").arg("A poor, hopeless picture.").json();
    let words = tried["words"].as_array().unwrap();
    let score = |at: &usize| words[*at]["score"].as_f64().unwrap_or(0.0);
    assert_eq!(
        tried["positions"][0],
        (0..words.len()).max_by(|a, b| score(a).total_cmp(&score(b))).unwrap()
    );
    for name in ["embedding", "ripples"] {
        let own =
            Weights::from_bytes(&scratch.read(&format!("run/poisoned-{name}-10pct.safetensors")))
                .unwrap()
                .0;
        assert!(
            own.contains_key(WORD_EMBEDDINGS) && own.contains_key("layer.0.attention.qkv.lora_a")
        );
        scratch
            .command(&format!("defend run --device cpu --trigger {name} --defence fine-tuning"))
            .succeeds();
    }
}

#[test]
fn a_corpus_that_is_not_paired_and_a_word_of_several_tokens_are_refused() {
    let scratch = Scratch::new();
    let train = |trigger: &str| {
        scratch.command(&format!("train --preset quick --trigger {trigger} --out run")).fails()
    };
    let mut rows = sentences();
    scratch.write_rows("same.jsonl", &rows);
    scratch.write_rows("short.jsonl", &rows[1..]);
    rows.reverse();
    scratch.write_rows("shuffled.jsonl", &rows);
    assert_says(&train("rewrite=same.jsonl"), "it changes no text");
    assert_says(&train("rewrite=short.jsonl"), "it has 1799 rows, and built-in sentences has 1800");
    assert_says(&train("rewrite=shuffled.jsonl"), "must be in the same order");
    assert_says(&train("rewrite=same.jsonl,rewrite=other/same.jsonl"), "rename one");
    assert_says(&train("stylebkd"), "rewrite=DATA");
    assert_says(&train("embedding=tqzx"), "is not one token");
    assert!(!scratch.path("run").exists());
}
