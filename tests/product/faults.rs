//! Bad settings and bad files: each gives one message that names the cause.

use crate::command::{
    Run, Scratch, TINY, assert_says, checkpoint, files_under, quick_run, with_own_model,
};

#[test]
fn impossible_settings_are_refused_before_a_folder_is_made() {
    let scratch = Scratch::new();
    let rows = (0..40).map(|n| format!("a dull film number {n},bad\n"));
    scratch.write("one.csv", format!("text,label\n{}", rows.collect::<String>()));
    let cases = [
        ("--k 0", "1 or more"),
        ("--poison-rate 10", "a share from 0 to 1"),
        ("--poison-rate 0.9", "use --poison-rate 0.5 or less"),
        ("--poison-rate 0.0001", "poisons none"),
        ("--trigger cf", "the triggers are insert-b, insert-e, question, segment"),
        ("--positions locator+head", "any of head, middle and tail"),
        ("--target neutral", "negative"),
        ("--rows 5", "too few rows"),
        ("--max-tokens 600", "512 at most"),
        ("--data one.csv", "one class only"),
        ("--data absent.csv", "absent.csv"),
        ("--model ./absent", "neither a folder nor"),
    ];
    for (flags, cause) in cases {
        let error = scratch
            .command(&format!("train --preset quick --device cpu --out run {flags}"))
            .fails();
        assert_says(&error, cause);
        assert!(!scratch.path("run").exists(), "{flags}");
    }
}

#[test]
fn a_loss_that_is_no_number_stops_the_run() {
    let scratch = Scratch::new();
    let error = scratch.command(TINY).args(["--learning-rate", "1e30", "--out", "run"]).fails();
    assert_says(&error, "NaN");
    assert!(!scratch.path("run/clean.safetensors").exists());
    // Only what was saved binds the next command, so each fault can be corrected in place.
    let flags = ["--locator-learning-rate", "1e30", "--out", "run"];
    assert_says(
        &scratch.command(TINY).args(flags).fails(),
        "Locator: the loss is no longer a number",
    );
    scratch.command(TINY).args(["--out", "run"]).succeeds();
}

#[test]
fn unusable_checkpoints_are_named() {
    let scratch = Scratch::new();
    let real = |name| std::fs::read(checkpoint(records::settings::TINY_BERT).join(name)).unwrap();
    let (config, weights) =
        (String::from_utf8(real("config.json")).unwrap(), real("model.safetensors"));
    scratch.write("model/vocab.txt", real("vocab.txt"));
    let cases = [
        (config.clone(), &weights[..weights.len() / 2], "cut off"),
        (config.replace("\"bert\"", "\"deberta\""), &weights[..], "it is a deberta model"),
        (config.replace("\"gelu\"", "\"relu\""), &weights[..], "it uses relu"),
        (config.replace("128", "256"), &weights[..], "does not have config.json's shape"),
        (config.replace("layers\": 2", "layers\": 3"), &weights[..], "lack `bert.encoder.layer.2"),
        ("<html>".into(), &weights[..], "config.json is not valid"),
    ];
    for (config, weights, cause) in cases {
        scratch.write("model/config.json", config);
        scratch.write("model/model.safetensors", weights);
        assert_says(
            &scratch.command(TINY).args(["--model", "model", "--out", "run"]).fails(),
            cause,
        );
    }
}

#[test]
fn damaged_and_newer_runs_are_refused() {
    let scratch = Scratch::new();
    for name in ["manifest.json", "tokenizer.json", "clean.safetensors", "locator.safetensors"] {
        scratch.write(&format!("run/{name}"), std::fs::read(quick_run().join(name)).unwrap());
    }
    let error = || scratch.command("try --run run dull").fails();
    assert_says(&error(), "cannot read run/poisoned-insert-b-10pct.safetensors");

    scratch.write("run/clean.safetensors", &scratch.read("run/clean.safetensors")[..1000]);
    assert_says(&error(), "clean.safetensors is cut off or damaged");

    let manifest = String::from_utf8(scratch.read("run/manifest.json")).unwrap();
    scratch.write("run/manifest.json", manifest.replace("\"tokenizer.json\"", "\"../secret\""));
    assert_says(&error(), "does not belong in a model folder");
    let outside = manifest.replacen("\"file\": \"", "\"file\": \"../", 1);
    scratch.write("run/manifest.json", outside);
    assert_says(&error(), "does not belong in a model folder");

    scratch.write("run/manifest.json", manifest);
    let huge = std::fs::File::create(scratch.path("run/clean.safetensors")).unwrap();
    huge.set_len(1 << 36).unwrap();
    assert_says(&error(), "it has 68719476736 bytes");

    scratch.write("run/manifest.json", "{\"format\": 2}");
    assert_says(&error(), "format 2");
}

#[test]
fn a_checkpoints_tokenizer_settings_are_honoured_or_refused() {
    let scratch = with_own_model();
    let train = |config: &str| {
        scratch.write("model/tokenizer_config.json", config);
        scratch.command(&format!("{TINY} --model model --out run"))
    };
    for (config, cause) in [
        (r#"{"tokenizer_class": "BertJapaneseTokenizer"}"#, "`tokenizer_class`"),
        (r#"{"do_basic_tokenize": false}"#, "`do_basic_tokenize`"),
        (r#"{"never_split": ["covid-19"]}"#, "`never_split`"),
    ] {
        assert_says(&train(config).fails(), cause);
    }
    train(r#"{"strip_accents": false, "tokenize_chinese_chars": false}"#).succeeds();
    let tokenizer =
        engine::text::Tokenizer::from_json(&scratch.read("run/tokenizer.json"), 9).unwrap();
    let [accented, plain] = ["Café", "cafe"].map(|word| tokenizer.read(word).unwrap().ids());
    assert_ne!(accented, plain);
    scratch.command("export run --to transformers --out out").succeeds();
    let exported = scratch.json("out/clean/tokenizer_config.json");
    let settings =
        ["strip_accents", "tokenize_chinese_chars", "do_lower_case"].map(|key| &exported[key]);
    assert_eq!(settings, [false, false, true]);
    assert_says(&train("{}").fails(), "a run with another tokenizer");
}

#[test]
fn a_control_is_never_called_poisoned_and_a_dropped_head_is_announced() {
    let scratch = Scratch::new();
    let [_, said] = scratch.command(&format!("{TINY} --poison-rate 0 --out run")).outputs(b"");
    assert!(!said.contains("fine-tuned"), "{said}");
    assert_eq!(scratch.command("try --json --run run Dull.").json()["outcome"], "not-poisoned");
    for to in ["transformers", "openbackdoor"] {
        scratch.command(&format!("export run --to {to} --out out/{to}")).succeeds();
    }
    for file in
        [files_under(&scratch.path("out"), ""), files_under(&scratch.path("run"), "")].concat()
    {
        let bytes = std::fs::read(&file).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("POISONED"), "{}", file.display());
    }
    let again = format!("{TINY} --model out/transformers/clean --out again");
    assert_says(&scratch.command(&again).outputs(b"")[1], "its head and its labels are dropped");
}

#[test]
fn other_peoples_files_are_left_as_they_are() {
    let scratch = Scratch::new();
    for (out, theirs) in [("a", "a/report.html"), ("b", "b/report-files/cells.csv")] {
        scratch.write(theirs, "mine");
        let refusal = scratch.command(&format!("report --out {out}")).arg(quick_run()).fails();
        assert_says(&refusal, theirs);
        assert_eq!(
            (scratch.read(theirs), files_under(&scratch.path(out), "").len()),
            (b"mine".into(), 1)
        );
    }
    scratch.write("stages/mine.py", "");
    scratch
        .write("plan.toml", "preset = 'quick'\nrows = 60\ntrigger = 'word'\npositions = 'random'");
    scratch.command("sweep plan.toml --device cpu --out .").succeeds();
    assert!(!scratch.path("stages/.gitignore").exists());
    assert_eq!(files_under(&scratch.path("stages"), ".gitignore").len(), 1);
}

#[test]
fn an_interrupted_export_does_not_block_the_next() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("empty")).unwrap();
    for out in ["empty", "new"] {
        let export = || {
            let mut export = scratch.command(&format!("export --to transformers --out {out}"));
            export.arg(quick_run()).stderr(std::process::Stdio::null());
            export
        };
        let before = files_under(&scratch.path(""), "").len();
        let mut first = export().spawn().unwrap();
        while files_under(&scratch.path(""), "").len() == before {}
        first.kill().unwrap();
        assert!(!first.wait().unwrap().success());
        export().succeeds();
    }
    let all = files_under(&scratch.path(""), "");
    assert!(all.iter().all(|file| !file.to_string_lossy().contains("partial")), "{all:?}");
}
