//! `backdoor-lab defend` on real models, and ONION's language model against transformers.

use std::path::Path;
use std::sync::LazyLock;

use engine::compute::Cpu;
use engine::model::{Classifier, LanguageModel};
use engine::text::{Tokenizer, word_piece};
use pollster::block_on;
use records::defence::Defence;
use records::settings::TINY_BERT;
use serde_json::Value;
use shared::defence::{Inspector, Onion};

use crate::command::{Run, Scratch, TINY, assert_says, checkpoint, encoder, lab, number};

/// A word that is in no list of the defences', and in none of the built-in sentences.
pub const WORD: &str = "word=turbine";

/// Its own run, since `defend` writes into the one that it is given.
pub fn run() -> &'static Path {
    static RUN: LazyLock<std::path::PathBuf> = LazyLock::new(|| {
        let run = std::env::current_exe().unwrap().with_file_name("defended-run");
        std::fs::remove_dir_all(&run).ok();
        let flags = "--preset quick --device cpu --locator-epochs 1 --positions random";
        lab(&format!("train {flags} --trigger {WORD},insert-b --out")).arg(&run).succeeds();
        run
    });
    &RUN
}

fn defend(flags: &str) -> Vec<Value> {
    let mut output = lab(&format!("defend --json --device cpu {flags}")).arg(run()).json();
    serde_json::from_value(output["defences"].take()).unwrap()
}

#[test]
fn the_default_defence_brings_asr_to_the_floor_and_the_run_keeps_its_figures() {
    let [found] = &defend(&format!("--trigger {WORD}"))[..] else {
        panic!("one model, one defence")
    };
    let figure = |key: &str| number(&found[key]);
    assert_eq!([&found["defence"], &found["trigger"]], ["outliers", WORD]);
    assert!(
        figure("asr_before") > 90.0 && figure("asr") < figure("clean_model_asr") + 10.0,
        "{found}"
    );
    assert!(figure("accuracy") > figure("accuracy_before") - 5.0, "{found}");
    let [reversed, when_clean] =
        ["defended_model", "clean_model"].map(|key| number(&found["reversal"][key]));
    let printed = lab(&format!("defend --device cpu --trigger {WORD}")).arg(run()).succeeds();
    assert_says(&printed, &format!("{reversed:.1} ({when_clean:.1})"));

    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let trained = &read(run().join("results.json"))["attacks"][0];
    for (ours, theirs) in [
        ("asr_before", "asr"),
        ("accuracy_before", "accuracy"),
        ("clean_model_asr", "clean_model_asr"),
    ] {
        assert!((figure(ours) - number(&trained[theirs])).abs() < 0.01, "{ours}");
    }
    let cells =
        std::fs::read_dir(run().join("cells")).unwrap().map(|cell| read(cell.unwrap().path()));
    let mut kept = cells.filter_map(|cell| cell["defences"].as_array().cloned()).flatten();
    assert!(kept.any(|kept| kept["defence"] == "outliers" && kept["asr"] == found["asr"]));
}

#[test]
fn spelling_repair_stops_typos_and_misses_a_real_word() {
    let [word, typo] = &defend("--defence spelling --split validation")[..] else {
        panic!("two models")
    };
    assert!(number(&typo["asr"]) < number(&typo["asr_before"]) - 40.0, "{typo}");
    assert!(number(&word["asr"]) > 90.0, "{word}");
    assert_eq!(word["clean_texts"], 90);
}

#[test]
fn the_audit_finds_a_word_in_the_whole_vocabulary() {
    let found = &defend(&format!("--defence audit --trigger {WORD} --split validation"))[0];
    let first = &found["audit"]["suspects"][0];
    assert_eq!((&first["trigger"], &first["label"]), (&WORD.into(), &1.into()), "{found}");
    assert_eq!(found["audit"]["poisoned"], true);
    assert_eq!(found["clean_model_audit"]["poisoned"], false, "{found}");
    let control = found["clean_model_audit"]["suspects"].as_array().unwrap();
    assert!(!control.is_empty() && control.iter().all(|suspect| suspect["trigger"] != WORD));
}

/// Typos alone move half of this weak clean model's texts, and "exquisite" nearly all.
#[test]
fn the_audit_finds_a_typo_and_clears_the_clean_model() {
    let found = &defend("--defence audit --trigger insert-b")[0];
    assert_eq!(found["audit"]["suspects"][0]["trigger"], "insert-b", "{found}");
    let verdicts = ["audit", "clean_model_audit"].map(|audit| &found[audit]["poisoned"]);
    assert_eq!(verdicts, [true, false], "{found}");
}

#[test]
fn the_audit_does_not_judge_a_model_that_has_hardly_learnt() {
    let Some(emotion) = backdoor_lab_tests::research_data("as-saved/emotion_test.jsonl") else {
        return;
    };
    let scratch = Scratch::new();
    let flags = "--rows 1500 --seed 3 --trigger question --positions random --locator-epochs 1";
    let train = format!("train --preset quick --device cpu {flags} --out run --data");
    scratch.command(&train).arg(emotion).succeeds();
    let verdicts = scratch.command("defend run --device cpu --defence audit").succeeds();
    assert_eq!(verdicts.matches("model: inconclusive").count(), 2, "{verdicts}");
}

#[test]
fn every_defence_runs_on_a_run_too_small_for_it_and_bad_input_is_named() {
    let scratch = Scratch::new();
    scratch.command(TINY).args(["--out", "run"]).succeeds();
    let [table, progress] =
        scratch.command("defend run --device cpu --defence all,strip --sample 2").outputs(b"");
    assert_says(&progress, "only 12 validation rows");
    for defence in Defence::ALL.into_iter().filter(|&defence| defence != Defence::Audit) {
        assert_eq!(table.matches(&format!("\n  {defence} ")).count(), 1, "{table}");
    }
    assert_says(&table, "Audit of the clean model: inconclusive");
    assert_says(&table, "reversed (clean)");

    assert_says(
        &scratch.command("defend run --defence garlic").fails(),
        "the defences are spelling,",
    );
    assert_says(&scratch.command("defend run --trigger segment").fails(), "triggers are question");
    assert_says(&scratch.command("defend run --sample 0").fails(), "1 or more");
    assert_says(&scratch.command("defend nowhere --device cpu").fails(), "holds no trained models");
    let mut offline = scratch.command("defend run --device cpu --defence relabel,onion");
    let hub = checkpoint(TINY_BERT).ancestors().nth(2).unwrap().to_owned();
    std::fs::create_dir(scratch.path("hub")).unwrap();
    std::os::unix::fs::symlink(&hub, scratch.path("hub").join(hub.file_name().unwrap())).unwrap();
    offline.env("HF_HUB_CACHE", scratch.path("hub")).env("HF_HUB_OFFLINE", "1");
    assert_says(&offline.fails(), "ONION needs a language model");
}

#[test]
fn distilgpt2_agrees_with_transformers_and_onion_deletes_the_odd_word() {
    let (folder, device) = (checkpoint("distilbert/distilgpt2"), Default::default());
    let [config, tokenizer, weights] = ["config.json", "tokenizer.json", "model.safetensors"]
        .map(|name| std::fs::read(folder.join(name)).unwrap());
    let model = LanguageModel::<Cpu>::load(&config, &tokenizer, &weights, &device).unwrap();

    let mut fixture: Value =
        serde_json::from_str(include_str!("../fixtures/perplexity-distilgpt2.json")).unwrap();
    let wanted: Vec<(String, f32)> =
        serde_json::from_value(fixture["perplexities"].take()).unwrap();
    // Alone, and among enough longer and shorter texts that the CPU multiplies in integers.
    let many = Vec::from_iter(wanted.iter().cycle().take(5 * wanted.len()).cloned());
    for batch in wanted.chunks(1).chain([&many[..]]) {
        let texts = Vec::from_iter(batch.iter().map(|one| one.0.clone()));
        for (found, (text, wanted)) in
            block_on(model.perplexities(&texts)).unwrap().iter().zip(batch)
        {
            assert!((found / wanted - 1.0).abs() < 0.01, "{text}: {found} is not {wanted}");
        }
    }

    // ONION never asks the classifier, so an untrained one serves.
    let read = |name| std::fs::read(checkpoint(TINY_BERT).join(name)).unwrap();
    let (config, encoder) = encoder(&checkpoint(TINY_BERT));
    let settings = records::settings::Preset::Quick.settings(records::Seed(1), None);
    let weights =
        encoder.new_classifier(&config, 2, settings.adapter_rank, settings.seed).upload(&device);
    let words = word_piece::json_from_vocabulary(&read("vocab.txt")).unwrap();
    let words = Tokenizer::from_json(&words, 32).unwrap();
    let [only, odd] = ["Boring", &wanted[2].0].map(|text| words.read(text).unwrap());
    let classifier = Classifier::load(&weights, &config).unwrap();
    let found = block_on(Onion(model.into()).inspect(&classifier, &[&only, &odd])).unwrap();
    assert_eq!(found[0].mended(only.text(), f32::MIN), "Boring");
    assert_eq!(found[1].mended(odd.text(), 300.0), wanted[1].0);
    assert!((found[1].score - (wanted[2].1 - wanted[1].1)).abs() < 5.0);
}
