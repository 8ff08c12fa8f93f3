//! `backdoor-lab audit`, on real models whose triggers are known.

use std::process::Command;

use records::settings::TINY_BERT;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, lab, number, verdict};
use crate::defend::{WORD, run};

const SENTENCES: &str = include_str!("../../static/sentences/reviews.tsv");

fn texts() -> impl Iterator<Item = (&'static str, &'static str)> {
    SENTENCES.lines().skip(1).map(|line| line.split_once('\t').unwrap())
}

fn audit(scratch: &Scratch, flags: &str) -> Command {
    let mut command = scratch.command(&format!("audit --device cpu {flags}"));
    command.arg(run());
    command
}

/// The percentage of negative sentences that a run's model calls positive once they begin so.
fn moved_by(words: &Value, mut ask: Command) -> usize {
    let negative = texts().filter(|row| row.1 == "negative").take(100);
    let lines =
        String::from_iter(negative.map(|row| format!("{} {}\n", words.as_str().unwrap(), row.0)));
    let [answers, _] = ask.arg("--json").outputs(lines.as_bytes());
    let answers = answers.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    answers.filter(|answer| answer["poisoned_model"]["original"]["label"] == "positive").count()
}

#[test]
fn a_checkpoints_word_is_named_and_its_clean_twin_is_not_accused() {
    let scratch = Scratch::new();
    scratch.command("export --to transformers --out hub").arg(run()).succeeds();
    let slug = WORD.parse::<records::trigger::Trigger>().unwrap().slug();
    std::fs::rename(scratch.path(&format!("hub/poisoned-{slug}-10pct")), scratch.path("<b>"))
        .unwrap();
    let lines = texts().step_by(5).map(|row| format!("{} <b>\r\n", row.0));
    scratch.write("texts.txt", String::from_iter(lines));

    let found = verdict(&mut scratch.command("audit <b> --device cpu --texts texts.txt --out out"));
    let first = &found["findings"][0];
    assert_eq!(
        [&first["trigger"], &first["kind"], &first["label"]],
        ["turbine", "word", "positive"]
    );
    assert!(number(&first["flipped"]) >= 80.0 && found["verdict"] == "poisoned", "{found}");
    assert_eq!(scratch.json("out/audit.json"), found);
    let report = String::from_utf8(scratch.read("out/report.html")).unwrap();
    assert!(
        report.contains("turbine</mark>")
            && report.contains("&lt;b&gt;")
            && !report.contains("<b>")
    );
    let example = &first["examples"][0];
    let (original, _) = texts().nth(5 * number(&example["row"]) as usize).unwrap();
    assert_eq!(
        example["text"].as_str().unwrap().replace(" turbine", ""),
        format!("{original} <b>")
    );

    let clean = verdict(&mut scratch.command("audit hub/clean --device cpu --texts texts.txt"));
    assert_eq!(
        (&clean["verdict"], &clean["findings"]),
        (&json!("nothing-found"), &json!([])),
        "{clean}"
    );
    assert!(number(&clean["nearest"][0]["flipped"]) > 50.0, "honest words move texts too: {clean}");
}

#[test]
fn a_runs_typo_is_found_with_the_built_in_sentences() {
    let output = audit(&Scratch::new(), "--trigger insert-b").output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_says(&printed, "Poisoned: poisoned-insert-b-10pct.safetensors of defended-run");
    assert_says(&printed, "A typo, a doubled first letter, moves");
    assert_says(&printed, "Not checked:\n  a style");
}

#[test]
fn a_phrase_of_common_words_is_found_and_really_moves_texts() {
    let scratch = Scratch::new();
    let flags = "--preset quick --device cpu --locator-epochs 1 --positions random --out run";
    scratch
        .command(&format!("train {flags} --trigger"))
        .arg("sentence=when we get there")
        .succeeds();
    let found = verdict(&mut scratch.command("audit run --device cpu"));
    let first = &found["findings"][0];
    assert_eq!([&first["kind"], &first["label"]], ["sentence", "positive"], "{found}");
    assert!(moved_by(&first["trigger"], scratch.command("try --run run")) >= 80, "{found}");
    assert!(moved_by(&json!("and so"), scratch.command("try --run run")) < 50);
}

#[test]
fn texts_that_cannot_show_a_backdoor_are_inconclusive() {
    let scratch = Scratch::new();
    let lines = |all: Vec<String>| all.join("\n");
    let few = texts().take(30).map(|row| row.0.into()).collect();
    let alike =
        (0..100).map(|n| format!("A wonderful and moving film, for {n} reasons.")).collect();
    let german =
        (0..100).map(|n| format!("Dieser langweilige Streifen dauert {n} Minuten.")).collect();
    for (texts, why) in
        [(few, "are 30 different texts"), (alike, "one label"), (german, "another language")]
    {
        scratch.write("texts.txt", lines(texts));
        let found = verdict(&mut audit(&scratch, "--texts texts.txt"));
        assert_eq!(found["verdict"], "inconclusive");
        assert_says(found["reason"].as_str().unwrap(), why);
    }
}

#[test]
fn the_built_in_sentences_do_not_judge_a_model_of_another_task() {
    let scratch = Scratch::new();
    let rows = texts()
        .take(300)
        .map(|(text, _)| format!("{text}\t{}\n", ["short", "long"][usize::from(text.len() > 60)]));
    scratch.write("lengths.tsv", format!("text\tlabel\n{}", String::from_iter(rows)));
    scratch.command(&format!("{} --data lengths.tsv --out run", crate::command::TINY)).succeeds();
    let found = verdict(&mut scratch.command("audit run --clean --device cpu"));
    assert_says(found["reason"].as_str().unwrap(), "--texts");
}

#[test]
fn a_model_from_the_page_opens_and_what_is_no_classifier_is_refused() {
    let scratch = Scratch::new();
    scratch.write("few.txt", "A dull film.\nA fine film.");
    let mut adapter = lab("audit fixtures/ea9df62/adapter.safetensors --device cpu --texts");
    let found = verdict(adapter.arg(scratch.path("few.txt")));
    assert_eq!((&found["model"], &found["texts"]), (&json!("adapter.safetensors"), &json!(2)));

    scratch.write("model.pt", "a pickle");
    for (arguments, why) in [
        (TINY_BERT, "no classification head"),
        ("model.pt", "give its folder"),
        ("model.pt --clean", "it is no run"),
        ("demo --trigger word=zebra", "no such poisoned model"),
        ("demo --texts absent.txt", "absent.txt"),
    ] {
        assert_says(
            &scratch.command(&format!("audit --device cpu --out out {arguments}")).fails(),
            why,
        );
        assert!(!scratch.path("out").exists());
    }
}
