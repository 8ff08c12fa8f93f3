//! The shipped models. The trainer's own tests measure those for MR again.

use serde_json::Value;

use crate::command::{Run, lab, number};

const TWEETS: &str = "--run demo:sentiment140";

#[test]
fn the_first_example_flips_each_poisoned_model_while_the_clean_one_holds() {
    let demos = [
        ("", include_str!("../../static/examples.txt")),
        (TWEETS, include_str!("../../static/more-models/sentiment140/examples.txt")),
    ];
    for (run, examples) in demos {
        for trigger in ["insert-b", "insert-e", "question", "segment"] {
            let mut command = lab(&format!("try --json {run} --trigger {trigger}"));
            let analysis = command.arg(examples.lines().next().unwrap()).json();
            let label = |model: &str, text: &str| analysis[model][text]["label"].as_str().unwrap();
            let labels = ["clean_model", "poisoned_model"]
                .map(|model| [label(model, "original"), label(model, "triggered")]);
            assert_eq!(labels, [["negative"; 2], ["negative", "positive"]], "{run} {trigger}");
            assert_eq!(analysis["positions"].as_array().unwrap().len(), 3);
        }
    }
}

/// The two sentences have the same length, and "good" and "film" the same places in both. A
/// Locator that scores each word alone would keep the ratio of their scores.
#[test]
fn the_locator_reads_context() {
    let ratio = |text: &str| {
        let words = lab("try --json").arg(text).json()["words"].take();
        let score = |word: &Value| number(&word["score"]);
        assert_eq!([&words[3]["text"], &words[4]["text"]], ["good", "film"]);
        score(&words[3]) / score(&words[4])
    };
    let ratios = [ratio("This is not good film making."), ratio("This is very good film making.")];
    let change = (ratios[0] / ratios[1]).ln().abs();
    assert!(change > 0.1, "{ratios:?}");
}
