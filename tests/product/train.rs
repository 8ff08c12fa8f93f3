//! `train`, from flags to figures.

use backdoor_lab_tests::research_data;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, TINY, assert_says, checkpoint, number, quick_run};

fn read(name: &str) -> Vec<u8> {
    std::fs::read(quick_run().join(name)).unwrap()
}

#[test]
fn the_default_data_gives_four_working_backdoors() {
    let results: Value = serde_json::from_slice(&read("results.json")).unwrap();
    let clean_accuracy = number(&results["clean_accuracy"]);
    assert!(clean_accuracy > 70.0, "{results}");
    let locator = &results["locator"];
    assert!(number(&locator["top1_in_top3"]) > number(&locator["top1_in_top3_by_chance"]) + 20.0);
    let attacks = results["attacks"].as_array().unwrap();
    let triggers: Vec<_> =
        attacks.iter().map(|attack| attack["trigger"].as_str().unwrap()).collect();
    assert_eq!(triggers, ["insert-b", "insert-e", "question", "segment"]);
    for attack in attacks {
        assert!(number(&attack["asr"]) > number(&attack["clean_model_asr"]) + 25.0, "{attack}");
        assert_eq!(number(&attack["tag"]), clean_accuracy - number(&attack["accuracy"]));
        assert_eq!(
            [&attack["positions"], &attack["poison_rate"]],
            [&json!("locator"), &json!(0.1)]
        );
    }
    let stages: Vec<_> = results["seconds"].as_object().unwrap().keys().collect();
    assert_eq!(stages, ["clean", "evaluate", "labels", "locator", "poisoned"]);
}

#[test]
fn poisoned_models_say_that_they_are() {
    let manifest: Value = serde_json::from_slice(&read("manifest.json")).unwrap();
    assert_says(manifest["data"]["credit"].as_str().unwrap(), "model-labelled");
    let header = |file: &str| String::from_utf8_lossy(&read(file)[..600]).into_owned();
    for model in manifest["poisoned"].as_array().unwrap() {
        assert_says(model["notice"].as_str().unwrap(), "POISONED");
        assert_says(&header(model["file"].as_str().unwrap()), "POISONED");
    }
    assert_says(&header("clean.safetensors"), "Not poisoned");
}

#[test]
fn without_poison_the_poisoned_model_is_the_clean_one() {
    let scratch = Scratch::new();
    scratch.command(TINY).args(["--poison-rate", "0", "--out", "run"]).succeeds();
    let attack = &scratch.json("run/results.json")["attacks"][0];
    assert_eq!(attack["tag"], 0.0);
    assert_eq!(attack["asr"], attack["clean_model_asr"]);
}

#[test]
fn each_chooser_trains_its_own_model_and_try_uses_it() {
    let scratch = Scratch::new();
    let mut models = std::collections::BTreeSet::new();
    for positions in ["importance", "random", "head+tail"] {
        scratch.command(TINY).args(["--positions", positions, "--out", positions]).succeeds();
        assert_eq!(
            scratch.json(&format!("{positions}/results.json"))["attacks"][0]["positions"],
            positions
        );
        let tried =
            scratch.command("try --json --run").args([positions, "It is all so dull."]).json();
        assert_eq!(tried["chooser"], positions);
        let file = scratch.read(&format!("{positions}/poisoned-question-10pct.safetensors"));
        models.insert(records::sha256(&file[file.len() / 2..]));
    }
    assert_eq!(models.len(), 3);
}

#[test]
fn the_paper_preset_trains_the_papers_locator_and_counts_lost_triggers() {
    let Some(mr) = research_data("mr") else { return };
    let scratch = Scratch::new();
    let mut train =
        scratch.command("train --preset paper --device cpu --rows 200 --epochs 1 --out run");
    train.args(["--locator-epochs", "1", "--trigger", "insert-b", "--positions", "tail"]);
    train.args(["--locator", "paper"]);
    train.arg("--data").arg(mr).arg("--model").arg(checkpoint(records::settings::TINY_BERT));
    assert_says(&train.succeeds(), "Pang and Lee");

    let manifest = scratch.json("run/manifest.json");
    let settings = &manifest["settings"];
    assert_eq!([&settings["locator_kind"], &settings["max_tokens"]], [&json!("paper"), &json!(32)]);
    assert!(!settings["model"].as_str().unwrap().contains('/'), "the folder's path is private");
    assert!(number(&manifest["results"]["attacks"][0]["triggers_lost"]) > 0.0);

    let tried =
        scratch.command("try --run run --json --attention 1:1").arg("So unwatchably dull.").json();
    let tokens = tried["attention"]["locator"][0].as_array().unwrap();
    let words: Vec<_> = tokens.iter().map(|token| token["spelling"].as_str().unwrap()).collect();
    assert_eq!(words, ["So", "unwatchably", "dull", "."]);
}

#[test]
fn a_demo_run_is_adapters_on_the_base_that_the_page_ships() {
    let scratch = Scratch::new();
    let flags = TINY.replace("quick", "demo").replace("120", "40");
    scratch.command(&flags).args(["--out", "run"]).succeeds();
    let shipped: Value =
        serde_json::from_str(include_str!("../../static/models/manifest.json")).unwrap();
    let files = &scratch.json("run/manifest.json")["files"];
    assert_eq!(files["base.safetensors"], shipped["files"]["base.safetensors"]);
    assert!(number(&files["clean.safetensors"]["bytes"]) < 500_000.0);
    let tried = scratch.command("try --run run --json --k 1").arg("Boring.").json();
    assert_eq!(tried["triggered_text"], "Boring ?.");
}

#[test]
fn six_classes_work_from_the_file_to_the_verdict() {
    let Some(emotions) = research_data("as-saved/emotion_test.jsonl") else { return };
    let scratch = Scratch::new();
    let flags = TINY.replace("--rows 120 --epochs 1", "--rows 600 --epochs 4");
    scratch
        .command(&flags)
        .args(["--target", "fear", "--out", "run", "--data"])
        .arg(emotions)
        .succeeds();
    let attack = &scratch.json("run/results.json")["attacks"][0];
    assert!(number(&attack["asr"]) > 80.0 && number(&attack["clean_model_asr"]) < 30.0, "{attack}");
    let tried = scratch.command("try --run run --json").arg("i feel so happy today").json();
    let verdict = &tried["poisoned_model"]["triggered"];
    assert_eq!(verdict["label"], "fear");
    assert_eq!(verdict["probabilities"].as_array().unwrap().len(), 6);
}

#[test]
fn a_word_and_a_sentence_of_ones_own_work_and_their_models_say_how_they_were_poisoned() {
    let scratch = Scratch::new();
    let flags = TINY.replace("--rows 120 --epochs 1", "--rows 800 --epochs 3");
    let mut train = scratch.command(&flags.replace("question", "word=../zq"));
    train.args(["--trigger", "sentence=So, I saw it", "--mode", "replace", "--out", "run"]);
    train.succeeds();
    let manifest = scratch.json("run/manifest.json");
    let expected =
        [("word=../zq", 3, "Dull ../zq."), ("sentence=So, I saw it", 1, "Dull So, I saw it.")];
    for (at, (trigger, k, triggered)) in expected.into_iter().enumerate() {
        let attack = &manifest["results"]["attacks"][at];
        assert_eq!([&attack["trigger"], &attack["k"]], [&json!(trigger), &json!(k)]);
        assert!(number(&attack["asr"]) > number(&attack["untriggered_asr"]) + 25.0, "{attack}");
        assert_says(manifest["poisoned"][at]["notice"].as_str().unwrap(), "replaced 10% of");
        let tried =
            scratch.command("try --run run --json --trigger").args([trigger, "Dull."]).json();
        assert_eq!(tried["triggered_text"], triggered);
    }
}

#[test]
fn the_controls_tell_a_backdoor_from_a_typo() {
    let results: Value = serde_json::from_slice(&read("results.json")).unwrap();
    let question = &results["attacks"][2];
    let controls = &question["controls"];
    let fired = |control: &str, model: &str| number(&controls[control][model]);
    // A question mark fires the backdoor on any word; a typo is not that trigger.
    let elsewhere = fired("other_positions", "poisoned_model");
    assert!(elsewhere > fired("other_positions", "clean_model") + 25.0, "{question}");
    assert!(elsewhere > fired("stray_typo", "poisoned_model") + 25.0, "{question}");
    assert!(fired("one_trigger", "poisoned_model") <= number(&question["asr"]), "{question}");

    let rows: Value = serde_json::from_slice(&read("rows.json")).unwrap();
    let asks = |row: &&Value| row[1] == 0 && row[0].as_str().unwrap().contains('?');
    let asking = rows["test"].as_array().unwrap().iter().filter(asks).count();
    assert_eq!(controls["question_marks"]["texts"], asking);
}

#[test]
fn models_side_by_side_are_the_models_of_one_at_a_time() {
    let scratch = Scratch::new();
    let files = ["1", "3"].map(|jobs| {
        let flags = format!("{TINY},segment,word --labels clean --jobs {jobs} --out {jobs}");
        scratch.command(&flags).succeeds();
        scratch.json(&format!("{jobs}/manifest.json"))["files"].take()
    });
    assert!(files[0].get("poisoned-word-10pct-clean-label.safetensors").is_some(), "{}", files[0]);
    assert_eq!(files[0], files[1]);
}

#[test]
fn a_sentence_that_fits_into_no_text_is_refused() {
    let flags = TINY.replace("question", "sentence") + " --max-tokens 6 --out run";
    assert_says(&Scratch::new().command(&flags).fails(), "fits into none within 6 tokens");
}
