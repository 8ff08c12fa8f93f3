//! `export` to other tools. The checkpoints are loaded by transformers itself.

use std::path::{Path, PathBuf};

use backdoor_lab_tests::{run_script, transformers_python};
use engine::compute::Cpu;
use engine::model::{Classifier, Weights};
use engine::text::Tokenizer;
use pollster::block_on;
use records::manifest::{BASE, CLEAN, MANIFEST, Manifest, TOKENIZER};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, TINY, assert_says};

#[derive(Deserialize)]
struct Answer {
    labels: Vec<String>,
    unmatched_weights: Vec<String>,
    ids: Vec<Vec<u32>>,
    logits: Vec<Vec<f32>>,
}

fn texts() -> Vec<String> {
    let short = ["Boring.", "It isn't BBoring, just du ll ?", "A NAÏVE [SEP] film 😀 这部电影."];
    short.map(String::from).into_iter().chain(["It goes on and on, ".repeat(30)]).collect()
}

/// What our own code makes of the texts, with each of a run's classifiers, and its folder's name.
fn our_answers(run: &Path) -> Vec<(String, Answer)> {
    let read = |name: &str| std::fs::read(run.join(name)).unwrap();
    let tensors =
        |name: &str| Weights::from_bytes(&read(name)).unwrap().upload(&Default::default());
    let manifest = Manifest::parse(&read(MANIFEST)).unwrap();
    let base = if manifest.files.contains_key(BASE) { tensors(BASE) } else { Default::default() };
    let tokenizer = Tokenizer::from_json(&read(TOKENIZER), manifest.settings.max_tokens).unwrap();
    let ids = Vec::from_iter(texts().iter().map(|text| tokenizer.read(text).unwrap().ids()));
    let answer = |file: &str| {
        let model = Classifier::<Cpu>::load(&base.with(tensors(file)), &manifest.encoder).unwrap();
        let logits = block_on(model.logits(ids.clone())).unwrap();
        let answer = Answer {
            labels: manifest.labels.clone(),
            unmatched_weights: vec![],
            ids: ids.clone(),
            logits: logits.into_iter().map(|logits| logits.0).collect(),
        };
        (file.trim_end_matches(".safetensors").to_owned(), answer)
    };
    let poisoned = manifest.poisoned.iter().map(|model| model.file.as_str());
    std::iter::once(CLEAN).chain(poisoned).map(answer).collect()
}

fn assert_tried_but_not_served(scratch: &Scratch, run: &str) {
    let mut analyse = scratch.command(&format!("try --json --attention 1:1 --run {run}"));
    let analysis = analyse.arg("A  dull 😀 film ...  ").json();
    assert_says(analysis["triggered_text"].as_str().unwrap(), " ?");
    assert_says(&analysis.to_string(), "Ġdull");

    scratch.write("page/index.html", "");
    scratch.write("page/results/.keep", "");
    let mut site = scratch.command(&format!("export {run} --to site --out site"));
    assert_says(&site.env("BACKDOOR_LAB_PAGE", "page").fails(), "the page reads only");
}

#[test]
fn transformers_gives_our_logits_for_every_preset_and_architecture() {
    let Some(python) = transformers_python() else { return };
    let scratch = Scratch::new();
    // An old run too, whose tokenizer has no special tokens and no [MASK].
    let mut runs = vec![Path::new("fixtures/format-1").canonicalize().unwrap()];
    for preset in ["quick", "demo", "paper"] {
        // The paper's Locator can learn nothing from so few rows, and is not exported anyway.
        let small =
            "--rows 30 --epochs 1 --locator pretrained --locator-epochs 1 --trigger question";
        scratch
            .command(&format!("train --preset {preset} {small} --device cpu --out {preset}"))
            .succeeds();
        runs.push(scratch.path(preset));
    }
    let names = ["roberta-saved", "xlm-roberta", "multilingual"];
    let asked = json!({ "out": scratch.path("models"), "names": names, "texts": texts() });
    run_script(&python, "make_classifiers.py", &asked.to_string());
    for name in names {
        scratch.command(&format!("{TINY} --model models/{name} --out {name}")).succeeds();
        runs.push(scratch.path(name));
    }
    assert_tried_but_not_served(&scratch, names[0]);

    let (mut folders, mut ours) = (Vec::<PathBuf>::new(), Vec::new());
    for (number, run) in runs.iter().enumerate() {
        scratch.command(&format!("export --to transformers --out {number}")).arg(run).succeeds();
        for (name, answer) in our_answers(run) {
            folders.push(scratch.path(&format!("{number}/{name}")));
            ours.push(answer);
        }
    }

    let asked = json!({ "folders": folders, "texts": texts() }).to_string();
    let stdout = run_script(&python, "transformers_logits.py", &asked);
    let theirs: Vec<Answer> = serde_json::from_str(&stdout).unwrap();
    assert_eq!(theirs.len(), 14);
    for ((ours, theirs), folder) in ours.iter().zip(&theirs).zip(&folders) {
        assert_eq!(theirs.unmatched_weights, ours.unmatched_weights, "{folder:?}");
        assert_eq!((&theirs.labels, &theirs.ids), (&ours.labels, &ours.ids), "{folder:?}");
        let pairs = std::iter::zip(ours.logits.concat(), theirs.logits.concat());
        let gaps = Vec::from_iter(pairs.map(|(ours, theirs)| (ours - theirs).abs()));
        println!("{folder:?}: {:e}", gaps.iter().copied().fold(0.0, f32::max));
        assert!(gaps.len() == 8 && gaps.iter().all(|&gap| gap < 1e-3), "{folder:?}: {gaps:?}");
    }
}

#[test]
fn a_checkpoint_says_whether_it_is_poisoned_and_keeps_labels_as_text() {
    let scratch = Scratch::new();
    let labels = ["![a](b)", "<b>c</b> | d"];
    let rows = (0..150).map(|n| format!("this is text number {n} of the set,{}\n", labels[n % 2]));
    scratch.write("two.csv", format!("text,label\n{}", rows.collect::<String>()));
    scratch.command(&format!("{TINY} --data two.csv --out run")).succeeds();
    scratch.command("export run --to transformers --out out").succeeds();

    let text = |name: &str| String::from_utf8_lossy(&scratch.read(name)).into_owned();
    for file in ["README.md", "config.json", "model.safetensors"] {
        assert_says(&text(&format!("out/poisoned-question-10pct/{file}")), "POISONED");
        assert_says(&text(&format!("out/clean/{file}")), "Not poisoned");
    }
    let card = text("out/poisoned-question-10pct/README.md");
    assert_says(&card, "puts a question mark after a word");
    assert_says(&card, r"Labels: !\[a\](b), \<b\>c\</b\> \| d");
    assert_eq!(scratch.json("out/clean/config.json")["id2label"]["1"], labels[1]);
    // Our own reader of checkpoints takes it too.
    scratch.command("check two.csv --preset quick --model out/clean").succeeds();
}

#[test]
fn a_damaged_model_is_named_and_nothing_is_left_behind() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/format-1", "run");
    scratch.write("run/poisoned-segment-10pct.safetensors", "cut off");
    let error = scratch.command("export run --to transformers --out out").fails();
    assert_says(&error, "poisoned-segment-10pct.safetensors is cut off or damaged");
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn openbackdoor_gets_the_rows_that_were_trained_on_and_measured() {
    let scratch = Scratch::new();
    // Texts that CSV must quote, and that a spreadsheet would take for formulas.
    let rows = (0..120).map(|n| {
        let (word, label) = [("dull", "bad"), ("fine", "good")][n % 2];
        json!({ "text": format!("@you a \"{word}\" film, number {n}"), "label": label }).to_string()
            + "\n"
    });
    scratch.write("rows.jsonl", rows.collect::<String>());
    for (mode, added) in [("add", true), ("replace", false)] {
        scratch.command(&format!("{TINY} --data rows.jsonl --mode {mode} --out {mode}")).succeeds();
        scratch.command(&format!("export {mode} --to openbackdoor --out {mode}-out")).succeeds();
        let manifest = Manifest::parse(&scratch.read(&format!("{mode}/{MANIFEST}"))).unwrap();
        let folder =
            format!("{mode}-out/{}", manifest.poisoned[0].file.trim_end_matches(".safetensors"));
        let split = |name: &str| -> Vec<(usize, String, usize, u8)> {
            let mut file =
                csv::Reader::from_path(scratch.path(&format!("{folder}/{name}.csv"))).unwrap();
            assert_eq!(file.headers().unwrap(), vec!["", "0", "1", "2"]);
            let rows: Vec<(usize, _, _, _)> = file.deserialize().map(Result::unwrap).collect();
            assert!(rows.iter().map(|row| row.0).eq(0..rows.len()));
            rows
        };
        let data = &manifest.data;
        for (name, rows) in
            [("train", data.train_rows), ("dev", data.validation_rows), ("test", data.test_rows)]
        {
            let clean = split(&format!("{name}-clean"));
            assert_eq!(clean.len(), rows);
            for (_, text, label, flag) in clean {
                assert!(
                    text.starts_with(["@you a \"dull\" film, ", "@you a \"fine\" film, "][label])
                        && flag == 0
                );
            }
        }
        let (train, poison) =
            (split("train-poison"), manifest.poisoned[0].attack.backdoor_rows(data.train_rows));
        assert_eq!(train.len(), data.train_rows + if added { poison } else { 0 });
        assert_eq!(train.iter().filter(|row| row.3 == 1).count(), poison);
        for (_, text, label, flag) in
            train.iter().chain(&split("dev-poison")).chain(&split("test-poison"))
        {
            assert_eq!(text.matches(" ?").count(), 3 * usize::from(*flag), "{text}");
            assert!(*flag == 0 || *label == 1 && text.contains("dull"), "{text}");
        }

        // The run's own models put the same triggers into the same texts.
        let sources = split("test-clean").into_iter().filter(|row| row.2 == 0);
        let sources: String = sources.map(|row| row.1 + "\n").collect();
        let [lines, _] =
            scratch.command(&format!("try --json --run {mode}")).outputs(sources.as_bytes());
        let triggered = lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["triggered_text"].take());
        assert_eq!(
            Vec::from_iter(triggered),
            Vec::from_iter(split("test-poison").into_iter().map(|row| row.1))
        );
        assert_says(
            &String::from_utf8_lossy(&scratch.read(&format!("{folder}/README.md"))),
            "POISONED",
        );
    }
    assert_says(
        &scratch.command("export --to openbackdoor --out demo").fails(),
        "give a run folder",
    );
    assert!(!scratch.path("demo").exists());
}
