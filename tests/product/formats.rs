//! Files that releases saved, which must keep opening and giving the same answers.
//!
//! None of these may ever be made again. `fixtures/format-1` is a `demo` run on a tiny random
//! encoder; `fixtures/ea9df62` has a README.

use serde_json::Value;

use crate::command::{Run, Scratch, TINY_ENCODER, assert_says, files_under, lab, number};

/// The command that made the saved run, less its triggers.
const TRAIN: &str = "train --model ../tiny-encoder --device cpu --rows 200 --epochs 6 \
                     --learning-rate 0.01 --out run --trigger";

#[test]
fn a_format_1_run_opens_and_answers_as_it_did() {
    let recorded: Value =
        serde_json::from_str(include_str!("../fixtures/format-1-answer.json")).unwrap();
    let found =
        lab("try --json --run fixtures/format-1").arg(recorded["text"].as_str().unwrap()).json();
    assert_eq!(found["triggered_text"], recorded["triggered_text"]);
    let paths = [
        "/words/1/score",
        "/clean_model/original/probability",
        "/poisoned_model/triggered/probability",
    ];
    for path in paths {
        let [found, recorded] =
            [&found, &recorded].map(|answer| number(answer.pointer(path).unwrap()));
        assert!((found - recorded).abs() < 1e-5, "{path}: {found} is not {recorded}");
    }
}

/// A copy of what commit ea9df62 saved, in the folder `saved`.
struct Saved(Scratch);

impl Saved {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.copy("fixtures/ea9df62", "saved");
        scratch.copy(TINY_ENCODER, "tiny-encoder");
        Self(scratch)
    }

    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = lab(arguments);
        command.current_dir(self.0.path("saved"));
        command
    }

    /// What that commit's binary printed.
    fn printed(&self, name: &str) -> Value {
        self.0.json(&format!("saved/printed/{name}"))
    }

    #[track_caller]
    fn assert_table(&self, found: &str, printed: &str) {
        let rows =
            |name: &str| serde_json::to_value(self.0.rows(&format!("saved/{name}"))).unwrap();
        assert_holds(&rows(found), &rows(&format!("printed/{printed}")), printed);
    }
}

/// `found` may have more keys, another device, wording and time, and numbers that differ as
/// processors' rounding does.
#[track_caller]
fn assert_holds(found: &Value, recorded: &Value, path: &str) {
    match recorded {
        Value::Object(fields) => {
            for (key, recorded) in fields {
                if !["device", "notice", "seconds"].contains(&key.as_str()) {
                    assert_holds(&found[key], recorded, &format!("{path}/{key}"));
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{path}");
            for (at, recorded) in items.iter().enumerate() {
                assert_holds(&found[at], recorded, &format!("{path}/{at}"));
            }
        }
        Value::Number(_) => {
            let is_near = (number(found) - number(recorded)).abs() < 1e-3;
            assert!(is_near, "{path}: {found} is not {recorded}");
        }
        _ => assert_eq!(found, recorded, "{path}"),
    }
}

#[test]
fn a_saved_run_and_an_adapter_from_the_page_answer_as_they_did() {
    let saved = Saved::new();
    for (flags, printed) in [
        ("--run run --trigger word=zq", "try.json"),
        ("--adapter adapter.safetensors", "try-adapter.json"),
    ] {
        let recorded = saved.printed(printed);
        let mut command = saved.command(&format!("try --json --device cpu {flags}"));
        assert_holds(&command.arg(recorded["text"].as_str().unwrap()).json(), &recorded, printed);
    }
}

#[test]
fn a_saved_run_is_reported_and_defended_as_it_was() {
    let saved = Saved::new();
    saved.command("report run --out report").succeeds();
    saved.assert_table("report/report-files/cells.csv", "run-cells.csv");
    let defended = saved.command("defend run --device cpu --json --defence spelling,strip").json();
    assert_holds(&defended, &saved.printed("defend.json"), "defend");
}

#[test]
fn a_saved_run_keeps_its_models_and_takes_another_attack() {
    let saved = Saved::new();
    let manifest = || saved.0.json("saved/run/manifest.json");
    let mut models = files_under(&saved.0.path("saved/run"), ".safetensors");
    models.retain(|file| !file.ends_with("base.safetensors"));
    let written =
        || Vec::from_iter(models.iter().map(|file| file.metadata().unwrap().modified().unwrap()));
    let (before, first_written) = (manifest(), written());
    saved.command(&format!("{TRAIN} question,word=zq")).succeeds();
    assert_holds(&manifest(), &before, "manifest");

    saved.command(&format!("{TRAIN} question,word=zq,segment")).succeeds();
    assert_eq!(written(), first_written, "a model was trained again");
    let added = saved.0.json("saved/run/cells/poisoned-segment-10pct.json");
    assert_holds(&added["losses"], &saved.printed("added-losses.json"), "losses");
}

#[test]
fn a_sweep_finds_saved_cells_done_and_reports_them_as_it_did() {
    let saved = Saved::new();
    let [_, said] = saved.command("sweep plan.toml --device cpu --out sweep").outputs(b"");
    assert_says(&said, "4 cells: 4 done, 0 to do");
    saved.command("report sweep --out report").succeeds();
    saved.assert_table("report/report-files/cells.csv", "sweep-cells.csv");
    saved.assert_table("report/report-files/built-in-sentences-demo/table-4.csv", "table-4.csv");
}

#[test]
fn saved_answers_and_ratings_give_the_tables_that_they_gave() {
    let saved = Saved::new();
    for (command, printed) in [
        ("grade homework/answer-key.json homework/answers", "grades.csv"),
        ("ratings ratings --csv", "ratings.csv"),
    ] {
        saved.0.write("saved/table.csv", saved.command(command).succeeds());
        saved.assert_table("table.csv", printed);
    }
}
