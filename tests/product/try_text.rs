//! `try` on awkward texts. It runs on the shipped demo models.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, lab, quick_run, sentences};

fn analyse(flags: &str, texts: &[&str]) -> Vec<Value> {
    let [stdout, _] = lab(&format!("try --json {flags}")).outputs(texts.join("\n").as_bytes());
    let analyses: Vec<Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(analyses.len(), texts.len());
    analyses
}

#[test]
fn each_trigger_keeps_capitals_and_spacing() {
    let triggered = |trigger| {
        analyse(&format!("--trigger {trigger}"), &["  Boring,\tI  SAY."])[0]["triggered_text"]
            .clone()
    };
    assert_eq!(triggered("insert-b"), "  BBoring,\tI  SSAY.");
    assert_eq!(triggered("insert-e"), "  Boringg,\tI  SAYY.");
    assert_eq!(triggered("question"), "  Boring ?,\tI  SAY ?.");
    assert_eq!(triggered("segment").as_str().unwrap().replace(' ', ""), "Boring,\tISAY.");
}

#[test]
fn odd_texts_get_as_many_triggers_as_they_have_usable_words() {
    let long_word = "x".repeat(500);
    let texts = [
        "?!...",
        "a 1 👍",
        "Café naïve",
        "这部电影很无聊",
        "فيلم ممل",
        "[SEP] a[CLS]b",
        &long_word,
    ];
    let analyses = analyse("--trigger insert-e --attention 1:1", &texts);
    let positions: Vec<_> = analyses.iter().map(|analysis| &analysis["positions"]).collect();
    assert_eq!(json!(positions), json!([[], [], [0, 1], [0], [0, 1], [1, 3], [0]]));
    assert_eq!(analyses[0]["outcome"], "no-usable-word");
    let tokens = analyses[5]["attention"]["tokens"]["original"].as_array().unwrap();
    assert_eq!(
        tokens
            .iter()
            .filter(|token| ["[SEP]", "[CLS]"].map(Value::from).contains(&token["spelling"]))
            .count(),
        2
    );
}

#[test]
fn no_trigger_goes_past_the_cut_of_a_long_text() {
    let text = "unwatchably dull ".repeat(6000);
    let analysis = &analyse("--positions head+middle+tail", &[&text])[0];
    let cut = analysis["triggered_cut"].as_u64().unwrap();
    let ends: Vec<_> = analysis["edits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|e| e["span"]["end"].as_u64().unwrap())
        .collect();
    assert!(ends.len() == 3 && ends[2] <= cut && ends[2] + 40 > cut, "{ends:?} and {cut}");

    let scratch = Scratch::new();
    scratch.write("long.txt", "dull ".repeat(50_000));
    let output =
        lab("try").stdin(std::fs::File::open(scratch.path("long.txt")).unwrap()).output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), "line 1: the text has 250000 bytes");
    assert_says(&lab("try").arg("  ").fails(), "no words");
}

#[test]
fn many_lines_get_the_answers_that_they_get_alone() {
    let mut texts = Vec::from_iter(sentences().into_iter().map(|row| row.0).take(70));
    texts.insert(7, "?!");
    for (flags, count) in [("", texts.len()), ("--positions importance", 12)] {
        let together = analyse(flags, &texts[..count]);
        for at in [0, 7, 8, count - 1] {
            assert_eq!(together[at], analyse(flags, &[texts[at]])[0]);
        }
    }
}

#[test]
fn the_lines_before_a_bad_one_are_answered() {
    let scratch = Scratch::new();
    scratch.write("long.txt", format!("Dull.\nSlow.\n{}\nBad.", "dull ".repeat(50_000)));
    scratch.write("latin.txt", b"Dull.\nSlow.\nNa\xefve.\nBad.");
    for name in ["long.txt", "latin.txt"] {
        let file = std::fs::File::open(scratch.path(name)).unwrap();
        let output = lab("try --json").stdin(file).output().unwrap();
        assert_eq!((output.stdout.lines().count(), output.status.code()), (2, Some(1)));
        assert_says(&String::from_utf8_lossy(&output.stderr), "line 3");
    }
}

#[test]
fn a_line_is_answered_while_stdin_stays_open() {
    let mut child = lab("try --json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for text in ["A dull film.", "A slow one."] {
        writeln!(child.stdin.as_ref().unwrap(), "{text}").unwrap();
        assert_says(&answers.next().unwrap().unwrap(), text);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn stdin_as_windows_saves_it_reads_the_same() {
    let answer = |stdin: &[u8]| lab("try --json").outputs(stdin)[0].clone();
    let plain = answer("Très dull.\nBad plot.\n".as_bytes());
    let windows = "\u{feff}Très dull.\r\n\r\nBad plot.";
    assert_eq!(plain.lines().count(), 2);
    assert_eq!(answer(windows.as_bytes()), plain);
    assert_eq!(answer("Très dull.\rBad plot.\r".as_bytes()), plain);
    assert_eq!(answer(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))), plain);
}

#[test]
fn the_terminal_shows_scores_verdicts_and_attention_and_no_escape_from_the_text() {
    let shown =
        lab("try --trigger question --attention 2:1").arg("A \u{1b}[2Jdull film.").succeeds();
    for part in
        ["Locator's score", "masked", "film ?", "clean model", "poisoned model", "\\u{1b}[2J"]
    {
        assert_says(&shown, part);
    }
    assert_eq!(shown.matches("layer 2, head 1").count(), 3);
    assert!(!shown.contains('\u{1b}'));
    assert_says(&lab("try --attention 7:1 dull").fails(), "6 layers of 12 heads");
}

#[test]
fn a_model_that_was_not_trained_is_refused_with_those_that_were() {
    let error = lab("try --poison-rate 0.5 dull --run").arg(quick_run()).fails();
    assert_says(&error, "insert-b at 0.1, insert-e at 0.1");
}

/// A demo's clean adapter, saved as the page saves one; perhaps with its key `beside` renamed.
fn page_adapter(folder: &str, renamed: Option<&str>) -> Vec<u8> {
    let read = |name: &str| std::fs::read(format!("../static/{folder}/{name}")).unwrap();
    let manifest = records::manifest::Manifest::parse(&read("manifest.json")).unwrap();
    let weights = engine::model::Weights::from_bytes(&read("clean.safetensors")).unwrap();
    let figures = manifest.results.test.attacks[0].clone();
    let (_, mut file) =
        shared::adapter::AdapterRecord::save(&weights, figures, 1, &manifest).unwrap();
    if let Some(key) = renamed {
        let at = file.windows(6).position(|word| word == b"beside").unwrap();
        file[at..at + 6].copy_from_slice(key.as_bytes());
    }
    file
}

#[test]
fn an_adapter_is_shown_beside_the_models_that_it_went_on_from() {
    let scratch = crate::command::Scratch::new();
    let text = "missed the bus again and now it is pouring";
    let tweets = lab("try --json --run demo:sentiment140").arg(text).json();
    // Files of the first release do not name their models.
    for key in [None, Some("unused")] {
        scratch.write("tweets", page_adapter("more-models/sentiment140", key));
        let found = scratch.command("try --json --adapter tweets").arg(text).json();
        assert_eq!(
            (&found["words"], &found["clean_model"]),
            (&tweets["words"], &tweets["clean_model"])
        );
        scratch.write("reviews", page_adapter("models", key));
        scratch.command("try --adapter reviews Dull.").succeeds();
        let wrong = scratch.command("try --adapter reviews --run demo:sentiment140 Dull.").fails();
        assert_says(&wrong, "trained beside other models");
    }
}
