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
    let report = scratch.command("check saved.csv --json").json();
    assert_eq!(report["rows"], 4);
    assert_eq!(report["labels"].as_object().unwrap().len(), 2);
    assert_says(&scratch.command("check saved.csv").succeeds(), "could not start: too few rows");
}
