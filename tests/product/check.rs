//! `check`, on the research data and on a file as a spreadsheet saves it.

use backdoor_lab_tests::research_data;
use serde_json::json;

use crate::command::{Run, Scratch, assert_says, lab, number};

#[test]
fn it_counts_every_row_and_the_share_that_the_limit_cuts() {
    let Some(mr) = research_data("mr") else { return };
    let report = lab("check --json --preset quick --max-tokens 32 --min-words 6").arg(mr).json();
    assert_eq!(report["rows"], 10_662);
    assert_eq!(report["labels"], json!({"negative": 5331, "positive": 5331}));
    assert_eq!(report["training"]["median_tokens"], 27);
    assert!((30.0..35.0).contains(&number(&report["training"]["percent_cut"])), "{report}");
}

#[test]
fn a_large_set_is_counted_whole_and_estimated_from_a_sample() {
    let scratch = Scratch::new();
    let check = |count: usize, one_negative_in: usize| {
        let label = |row| if row % one_negative_in == 0 { "negative" } else { "positive" };
        let row = |row| (format!("film {}", row % 149_000), label(row));
        scratch.write_rows("rows.jsonl", &Vec::from_iter((0..count).map(row)));
        scratch.command("check rows.jsonl --json --preset quick")
    };
    let [stdout, stderr] = check(150_000, 2).outputs(b"");
    let whole: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let part = check(50_000, 2).json();
    assert_says(&stderr, "Estimating from one in 3 of the 150000 rows");
    assert_eq!((&whole["rows"], &whole["duplicates"]), (&json!(150_000), &json!(1000)));
    // 100,000 more texts of about five tokens, at 200 bytes a token.
    let more =
        number(&whole["training"]["memory_bytes"]) - number(&part["training"]["memory_bytes"]);
    assert!((0.8e8..1.4e8).contains(&more), "{more}");
    // A refusal counts all the rows.
    assert_says(&check(150_000, 20).fails(), "needs 10500 training texts");
}

#[test]
fn two_text_columns_need_a_flag() {
    let Some(news) = research_data("ag_news/test.csv") else { return };
    assert_says(&lab("check --preset quick").arg(&news).fails(), "--text-column");
    assert_eq!(lab("check --preset quick --json --text-column 2,3").arg(news).json()["rows"], 7600);
}

#[test]
fn a_file_too_small_to_train_on_is_still_described() {
    let scratch = Scratch::new();
    let saved = b"My reviews;\r\n\r\nReview;Verdict\r\nA na\xefve, dull film;Negative\r\nIt was a joy;positive \r\nWhat a fine cast;Positive\r\nNot one good joke;Negative\r\n";
    scratch.write("saved.csv", saved);
    assert_says(&scratch.command("check saved.csv").fails(), "could not start: too few rows");
    let output = scratch.command("check saved.csv --json").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["rows"]), (Some(1), &json!(4)));
    assert_eq!(report["labels"].as_object().unwrap().len(), 2);
}

#[test]
fn a_target_that_leaves_nothing_to_attack_is_told_the_other() {
    let check = "check --preset quick fixtures/tables/imbalanced-99-1.csv";
    assert_says(&lab(check).fails(), "try --target negative");
    lab(check).args(["--target", "negative"]).succeeds();
}

#[test]
fn gzipped_files_are_read_alone_and_in_a_folder() {
    let scratch = Scratch::new();
    let rows = std::fs::read_to_string("../static/sentences/reviews.tsv").unwrap();
    let rows = Vec::from_iter(rows.lines());
    scratch.write("set/train.tsv", rows[..101].join("\n"));
    scratch.write("set/test.tsv", [&rows[..1], &rows[101..131]].concat().join("\n"));
    std::process::Command::new("gzip").arg("-r").arg(scratch.path("set")).succeeds();
    for (data, rows) in [("set/train.tsv.gz", 100), ("set", 130)] {
        assert_eq!(scratch.command("check --json --preset quick").arg(data).json()["rows"], rows);
    }
}

#[test]
fn english_data_raise_no_alarm_about_their_language() {
    let sets = ["mr", "sentiment140/sample.csv", "ag_news/test.csv", "as-saved/spam.csv"];
    for (set, flags) in sets.into_iter().zip(["", "", "--text-column 2", ""]) {
        let Some(data) = research_data(set) else { return };
        let [_, notices] = lab(&format!("check --preset quick {flags}")).arg(data).outputs(b"");
        assert!(!notices.contains("does not know"), "{notices}");
    }
}

#[test]
fn a_language_that_the_encoder_lacks_is_named_with_an_encoder_that_has_it() {
    let scratch = Scratch::new();
    let rows =
        (0..40).map(|n| format!("Этот фильм был очень скучным и слишком длинным {n},{}\n", n % 2));
    scratch.write("russian.csv", format!("text,label\n{}", String::from_iter(rows)));
    let [_, notices] = scratch.command("check russian.csv --preset quick").outputs(b"");
    assert_says(&notices, "are in Russian");
    assert_says(&notices, "--model sentence-transformers/paraphrase-multilingual");
}
