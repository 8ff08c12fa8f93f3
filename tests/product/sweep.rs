//! `sweep`: resuming, shards, failures and bad plans.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use records::cell::Cell;
use records::settings::TINY_BERT;
use serde_json::Value;

use crate::command::{Run, Scratch, TINY, assert_says, checkpoint, files_under};

const SMALL: &str = "preset = 'quick'\nrows = 120\nepochs = 1\nlocator_epochs = 1\n";
/// Six cells, on two clean models and two Locators.
const SIX: &str =
    "trigger = 'question'\nseed = [1, 2]\npositions = ['locator', 'importance', 'tail']";

fn with_plan(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("plan.toml", format!("{SMALL}{keys}"));
    scratch
}

fn sweep(scratch: &Scratch) -> Command {
    scratch.command("sweep plan.toml --device cpu --out out")
}

/// Each cell by its name, without its times.
fn cells(scratch: &Scratch) -> BTreeMap<String, Cell> {
    let cell = |path: PathBuf| {
        let cell = Cell::parse(&std::fs::read(&path).unwrap()).unwrap();
        assert!(cell.seconds.time_cost().unwrap() > 0.0);
        let name = path.strip_prefix(path.ancestors().nth(2).unwrap()).unwrap();
        (name.display().to_string(), Cell { seconds: Default::default(), ..cell })
    };
    files_under(&scratch.path("out/cells"), ".json").into_iter().map(cell).collect()
}

/// What one process gives for `SIX`, a model at a time.
fn unbroken() -> &'static BTreeMap<String, Cell> {
    static CELLS: LazyLock<BTreeMap<String, Cell>> = LazyLock::new(|| {
        let scratch = with_plan(SIX);
        let [_, said] = sweep(&scratch).args(["--jobs", "1"]).outputs(b"");
        assert!(said.starts_with("6 cells: 0 done, 6 to do, on 2 clean models and 2 Locators."));
        assert_says(&said, "Estimated time on cpu (");
        let models = files_under(&scratch.path("out"), ".safetensors");
        assert_eq!(models.len(), 4, "only shared models are kept: {models:?}");
        cells(&scratch)
    });
    &CELLS
}

#[test]
fn a_sweep_killed_midway_ends_as_an_unbroken_one_does() {
    let scratch = with_plan(SIX);
    // Once with its shared stages, and once from its cells alone, as on another machine.
    for (finished, keeps_stages) in [(1, true), (4, false)] {
        let mut child =
            sweep(&scratch).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while files_under(&scratch.path("out/cells"), ".json").len() < finished {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if !keeps_stages {
            std::fs::remove_dir_all(scratch.path("out/stages")).unwrap();
        }
    }
    let left = 6 - cells(&scratch).len();
    assert!(left > 0, "the sweep ended before it was killed");
    assert_eq!(sweep(&scratch).succeeds().lines().count(), left);
    assert_eq!(&cells(&scratch), unbroken());
    assert_says(&sweep(&scratch).outputs(b"")[1], "6 done, 0 to do");
}

#[test]
fn shards_at_once_give_what_one_process_gives() {
    let scratch = with_plan(SIX);
    let computed = std::thread::scope(|threads| {
        let shard = |part| sweep(&scratch).args(["--shard", part]).succeeds().lines().count();
        ["1/3", "2/3", "3/3"]
            .map(|part| threads.spawn(move || shard(part)))
            .map(|s| s.join().unwrap())
    });
    assert_eq!(computed, [2; 3]);
    assert_eq!(&cells(&scratch), unbroken());
}

#[test]
fn a_cell_holds_what_train_measures_and_predictions_that_give_it() {
    let scratch = Scratch::new();
    scratch.command(TINY).args(["--out", "run"]).succeeds();
    let trained = Cell::parse(&scratch.read("run/cells/poisoned-question-10pct.json")).unwrap();
    let cell = &unbroken()["seed-1/question_locator-epochs1_k3_10pct.json"];
    assert_eq!((&cell.test, &cell.validation), (&trained.test, &trained.validation));
    assert_eq!((&cell.data, &cell.settings), (&trained.data, &trained.settings));

    let rows: Value = scratch.json("run/rows.json");
    let rows = rows["test"].as_array().unwrap();
    let (all, json) = (cell.predictions.as_ref().unwrap(), serde_json::to_string(cell).unwrap());
    assert!(rows.iter().zip(&all.truth.0).all(|(row, &label)| row[1] == label));
    assert!(rows.iter().all(|row| !json.contains(row[0].as_str().unwrap())));
    let right = all.truth.0.iter().zip(&all.poisoned_model.0).filter(|(a, b)| a == b).count();
    assert_eq!(100.0 * right as f64 / rows.len() as f64, cell.test.attack.accuracy);
    let triggered = &all.poisoned_model_triggered.0;
    let fired = triggered.iter().filter(|&&label| label == cell.target).count();
    assert_eq!(100.0 * fired as f64 / triggered.len() as f64, cell.test.attack.asr);
}

#[test]
fn a_failed_cell_or_locator_costs_only_its_own_cells() {
    let scratch = with_plan(
        "trigger = 'word'\n[[grid]]\npositions = 'random'\npoison_rate = [0.9, 0.1]\n\
         [[grid]]\nlocator_learning_rate = 1e30\n",
    );
    assert_says(&sweep(&scratch).fails(), "2 cells failed");
    assert_eq!(Vec::from_iter(cells(&scratch).into_keys()), ["seed-1/word_random_k3_10pct.json"]);
    let failures = files_under(&scratch.path("out"), ".failed.txt");
    let causes =
        String::from_iter(failures.iter().map(|path| std::fs::read_to_string(path).unwrap()));
    assert_says(&causes, "a poison rate of 0.9 needs");
    assert_says(&causes, "a number");
}

#[test]
fn a_finished_cell_gains_only_the_defences_that_it_lacks() {
    let keys = "trigger = 'question'\npositions = 'tail'\n";
    let scratch = with_plan(&format!("{keys}defences = 'spelling'"));
    sweep(&scratch).succeeds();
    let first = cells(&scratch).into_values().next().unwrap();
    let more = "defences = ['strip', 'spelling']\ndefence_sample = 5";
    scratch.write("plan.toml", format!("{SMALL}{keys}{more}"));
    sweep(&scratch).succeeds();
    let mut second = cells(&scratch).into_values().next().unwrap();
    let added = second.defences.pop().unwrap();
    assert_eq!((added.defence.to_string().as_str(), added.triggered_texts), ("strip", 5));
    assert_eq!(first.defences[0].asr_before, first.test.attack.asr);
    assert_eq!(second, first);

    // A larger sample is measured anew, and a smaller one is content with that.
    for (sample, said) in [(8, "0 done, 1 to do"), (6, "1 done, 0 to do")] {
        let keys = format!("{SMALL}{keys}defences = 'strip'\ndefence_sample = {sample}");
        scratch.write("plan.toml", keys);
        assert_says(&sweep(&scratch).outputs(b"")[1], said);
        let defences = cells(&scratch).into_values().next().unwrap().defences;
        assert_eq!((defences.len(), &defences[0]), (2, &first.defences[0]));
        assert_eq!(defences[1].triggered_texts, 8);
    }
}

#[test]
fn a_copy_of_a_named_set_keeps_its_name_and_changed_rows_are_refused() {
    let scratch = with_plan("data = 'sentiment140'\ntrigger = 'word'\npositions = 'head'");
    let rows = |words: &str| -> String {
        (0..60)
            .map(|n| format!("{words} number {n},{}\n", ["negative", "positive"][n % 2]))
            .collect()
    };
    scratch
        .write("copy.csv", format!("text,label\n{}{}", rows("one two three four"), rows("short")));
    let run = || {
        let mut command = sweep(&scratch);
        command.args(["--data", "sentiment140=copy.csv"]);
        command
    };
    run().succeeds();
    let made = cells(&scratch);
    let Cell { data, settings, .. } = made.values().next().unwrap();
    assert_eq!((data.name.as_str(), data.train_rows, settings.gamma), ("sentiment140", 42, 0.4));
    assert_eq!(files_under(&scratch.path("out/stages"), ".safetensors").len(), 1, "no Locator");

    scratch.write("copy.csv", format!("text,label\n{}", rows("five six seven eight")));
    assert_says(&run().fails(), "made from other rows of sentiment140");
    // Another seed would be averaged with the first.
    let plan = String::from_utf8(scratch.read("plan.toml")).unwrap();
    scratch.write("plan.toml", format!("{plan}\nseed = 2"));
    assert_says(&run().fails(), "made from other rows of sentiment140");
    assert_eq!(cells(&scratch), made);
}

#[test]
fn changed_weights_in_a_checkpoints_folder_are_refused() {
    let scratch = with_plan("model = 'own'\ntrigger = 'word'\npositions = 'head'");
    std::fs::create_dir(scratch.path("own")).unwrap();
    for name in ["config.json", "model.safetensors", "vocab.txt"] {
        std::fs::copy(checkpoint(TINY_BERT).join(name), scratch.path("own").join(name)).unwrap();
    }
    sweep(&scratch).succeeds();
    assert_says(&sweep(&scratch).outputs(b"")[1], "1 done, 0 to do");

    let mut weights = scratch.read("own/model.safetensors");
    // The lowest bit of the last number.
    *weights.iter_mut().nth_back(3).unwrap() ^= 1;
    scratch.write("own/model.safetensors", weights);
    assert_says(&sweep(&scratch).fails(), "made from other weights of own");
}

#[test]
fn a_bad_plan_is_refused_before_anything_is_written() {
    let many = format!("seed = {0:?}\nk = {0:?}", Vec::from_iter(1..400));
    let plans = [
        ("", "the plan is empty"),
        ("seed = 1\npreset = quick", "line 2 is not TOML"),
        ("seeds = [1]", "`seeds` is no key of a plan; they are batch_size, "),
        (
            "[[grid]]\n[[grid]]\ntrigger = 'typo'",
            "grid 2: `trigger` cannot be \"typo\": the triggers",
        ),
        ("poison_rate = 10", "such as 0.1 for 10%"),
        ("mode = 'swap'", "expected `add` or `replace`"),
        ("gamma = nan", "0 or more"),
        ("k = []", "`k` is an empty list"),
        ("rows = [1, 2]", "takes one value"),
        ("seed = true", "no boolean"),
        ("grid = 3", "[[grid]]"),
        ("data = 'missing.csv'", "cannot open \"missing.csv\""),
        ("target = 'neutral'", "neutral"),
        (&many, "100000 cells at most"),
    ];
    let scratch = Scratch::new();
    for (plan, cause) in plans {
        scratch.write("plan.toml", plan);
        assert_says(&sweep(&scratch).fails(), cause);
    }
    for shard in ["0/2", "3/2", "1/0", "2"] {
        assert_says(&sweep(&scratch).args(["--shard", shard]).fails(), "I from 1 to N");
    }
    scratch.write("plan.toml", format!("\u{feff}{SMALL}").replace('\n', "\r\n"));
    assert_says(&sweep(&scratch).arg("--dry-run").outputs(b"")[1], "4 cells: 0 done");
    assert!(!scratch.path("out").exists());
}
