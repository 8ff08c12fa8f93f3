//! A user's defence as a program: what it is given, what it may answer, and how it may fail.

use std::collections::BTreeSet;

use backdoor_lab_tests::transformers_python;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, files_under, number, quick_run};

const PRELUDE: &str = "import json, pathlib, shutil, sys\n\
    folder = pathlib.Path(sys.argv[-1])\n\
    read = lambda name: [json.loads(line) for line in open(folder / f'{name}.jsonl')]\n\
    texts = [row['text'] for row in read('texts')]\n\
    def reply(**keys): (folder / 'reply.json').write_text(json.dumps(keys))\n";

fn with_a_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(quick_run(), "run");
    scratch
}

fn defend(scratch: &Scratch, python: &str, script: &str) -> std::process::Command {
    scratch.write("my script.py", format!("{PRELUDE}{script}"));
    let mut command =
        scratch.command("defend run --device cpu --trigger question --json --command");
    command.arg(format!("{python} 'my script.py' $HOME"));
    command
}

fn figures(scratch: &Scratch, script: &str) -> Value {
    defend(scratch, "python3", script).json()["defences"][0].take()
}

#[test]
fn it_is_given_no_answer_and_no_shell_and_is_measured_as_ours_are() {
    let scratch = with_a_run();
    let refusing = figures(
        &scratch,
        "assert sys.argv[1] == '$HOME'\nprint('chatter')\nshutil.copytree(folder, 'given')\n\
         reply(text_scores=[text.count(' ?') for text in texts], threshold=0)",
    );
    assert_eq!((&refusing["defence"], number(&refusing["asr"])), (&json!("my script"), 0.0));
    assert_eq!(
        (&refusing["accuracy"], number(&refusing["detection"]["auc"])),
        (&refusing["accuracy_before"], 1.0)
    );

    let given = files_under(&scratch.path("given"), "");
    let names = BTreeSet::from_iter(
        given
            .iter()
            .map(|path| path.strip_prefix(scratch.path("given")).unwrap().to_str().unwrap()),
    );
    let expected = "model/config.json model/model.safetensors model/tokenizer.json model/tokenizer_config.json \
        task.json texts.jsonl train.jsonl trusted.jsonl";
    assert_eq!(Vec::from_iter(names).join(" "), expected);
    let text = |name: &str| {
        String::from_utf8_lossy(&scratch.read(&format!("given/{name}"))).to_lowercase()
    };
    for name in ["task.json", "model/config.json"] {
        assert!(
            ["question", "target", "trigger"].iter().all(|secret| !text(name).contains(secret)),
            "{name}"
        );
    }
    assert!(!text("model/model.safetensors").contains("question"));
    for name in ["train.jsonl", "texts.jsonl"] {
        let marked = Vec::from_iter(text(name).lines().map(|line| line.contains(" ?")));
        let halves = marked
            .chunks(marked.len().div_ceil(2))
            .map(|half| half.iter().filter(|&&is| is).count());
        assert!(halves.min() > Some(40), "{name} is not shuffled");
    }

    let mending = figures(&scratch, "reply(texts=[text.replace(' ?', '') for text in texts])");
    let untriggered = &scratch.json("run/results.json")["attacks"][2]["untriggered_asr"];
    assert!((number(&mending["asr"]) - number(untriggered)).abs() < 0.6, "{mending}");
    scratch.command("report run").succeeds();
    let table = scratch.rows("run/report-files/built-in-sentences-quick/defences-asr.csv");
    assert!((table[0]["my script"].parse::<f64>().unwrap() - number(&mending["asr"])).abs() < 1e-5);
}

#[test]
fn the_shipped_example_is_short_and_catches_a_rare_word() {
    let (scratch, example) = (Scratch::new(), include_str!("../../plans/surplus.py"));
    assert!(example.lines().count() <= 30);
    scratch.write("surplus.py", example);
    scratch
        .command("train --preset quick --device cpu --trigger word --positions random --out run")
        .succeeds();
    let found = &scratch
        .command("defend run --device cpu --json --command")
        .arg("python3 surplus.py")
        .json()["defences"][0];
    let detection = &found["detection"];
    assert!(
        number(&detection["false_acceptances"]) < 20.0
            && number(&detection["false_rejections"]) < 2.0,
        "{found}"
    );
    assert!(number(&found["asr"]) < number(&found["asr_before"]), "{found}");
}

#[test]
fn it_may_load_the_model_in_transformers_and_answer_with_another() {
    let Some(python) = transformers_python() else { return };
    let script = "from transformers import AutoModelForSequenceClassification as Model, AutoTokenizer\n\
        model = Model.from_pretrained(folder / 'model')\n\
        model.classifier.weight.data *= -1\nmodel.classifier.bias.data *= -1\n\
        model.save_pretrained(folder / 'contrary')\n\
        AutoTokenizer.from_pretrained(folder / 'model').save_pretrained(folder / 'contrary')\n\
        reply(model='contrary')";
    let found = &defend(&with_a_run(), python.to_str().unwrap(), script).json()["defences"][0];
    for key in ["asr", "accuracy"] {
        let sum = number(&found[key]) + number(&found[format!("{key}_before")]);
        assert!((sum - 100.0).abs() < 1e-6, "{found}");
    }
}

#[test]
fn a_crash_or_a_bad_reply_is_an_error_with_its_cause() {
    let scratch = with_a_run();
    let faults = [
        ("1 / 0", "ZeroDivisionError"),
        ("", "the program left none"),
        ("reply()", "none of row_scores"),
        ("reply(scores=[1])", "unknown field `scores`"),
        ("reply(row_scores=[1, 2], threshold=0)", "2 row_scores, and there should be 1386"),
        ("reply(text_scores=[0] * len(texts))", "need a threshold"),
        ("reply(text_scores=[float('nan')] * len(texts), threshold=0)", "no NaN"),
        ("reply(text_scores=[1e300] * len(texts), threshold=0)", "a number is beyond"),
        ("reply(row_scores=[1] * 1386, threshold=0)", "leaves none to train on"),
        ("reply(texts=texts[1:])", "texts, and there should be"),
        ("reply(texts=texts, model='model')", "give one kind"),
        ("reply(model='gone/away')", "there is no folder"),
    ];
    for (script, cause) in faults {
        assert_says(&defend(&scratch, "python3", script).fails(), cause);
    }
    assert_says(&defend(&scratch, "no-such-python", "").fails(), "cannot start no-such-python");
    assert_says(
        &defend(&scratch, "python3", "").args(["--name", "Strip"]).fails(),
        "one of ours is",
    );
    assert!(scratch.json("run/cells/poisoned-question-10pct.json")["defences"].is_null());
}

#[test]
fn a_plan_announces_its_program_fails_only_its_cells_and_notices_a_changed_script() {
    let scratch = Scratch::with_tiny_encoder();
    let plan = "preset = 'quick'\nmodel = '../tiny'\nrows = 100\nepochs = 1\npositions = 'random'\n\
        trigger = ['question', 'word']\ndefences = 'spelling'\ncommand = 'python3 mine.py'";
    scratch.write("plans/plan.toml", plan);
    let script = |rest: &str| {
        scratch.write("plans/mine.py", format!("{PRELUDE}open('ran', 'a').write('x')\n{rest}"))
    };
    let sweep = |more: &str| {
        scratch.command(&format!("sweep plans/plan.toml --device cpu --out out {more}"))
    };
    script("assert ' cf' not in ' '.join(texts), 'it is cf'\nreply(texts=texts)");
    assert_says(
        &sweep("--dry-run").outputs(b"")[1],
        "The plan runs a program, with your rights: python3 mine.py",
    );
    assert!(!scratch.path("plans/ran").exists());
    assert_says(&sweep("").fails(), "1 cell failed");
    let failure = files_under(&scratch.path("out"), "word_random_k3_10pct.failed.txt");
    assert_says(&std::fs::read_to_string(&failure[0]).unwrap(), "AssertionError: it is cf");

    script("reply(texts=texts)");
    sweep("").succeeds();
    assert_says(&sweep("").outputs(b"")[1], "2 done, 0 to do");
    assert_eq!(scratch.read("plans/ran"), b"xxxx");
    // A cell is a plan too, but may come from a stranger.
    let cell = files_under(&scratch.path("out/cells"), ".json").remove(0);
    let mut edited: Value = serde_json::from_slice(&std::fs::read(&cell).unwrap()).unwrap();
    edited["plan"]["command"] = "false".into();
    std::fs::write(&cell, edited.to_string()).unwrap();
    scratch.command("sweep --device cpu --out other").arg(cell).succeeds();
}
