//! A run and a cell hold the plan that makes them again, and the settings that control training.

use serde_json::Value;

use crate::command::{Run, Scratch, assert_says, files_under, sentences};

const TRAIN: &str = "train --preset quick --model tiny --device cpu --epochs 1";

fn same_models(scratch: &Scratch, runs: [&str; 2]) -> bool {
    let [first, second] =
        runs.map(|run| scratch.json(&format!("{run}/manifest.json"))["files"].take());
    first == second
}

#[test]
fn a_run_is_made_again_from_its_record_alone_and_no_site_has_its_path() {
    let scratch = Scratch::with_tiny_encoder();
    let line = |(text, label): &(&str, &str)| {
        format!("{}|{label}|{text}|{}\n", text.len() % 2, text.to_uppercase())
    };
    let rows = sentences();
    scratch.write("secret-client/rows.csv", String::from_iter(rows[..300].iter().map(line)));
    scratch.write(
        "secret-client/loud.txt",
        String::from_iter(rows[..300].iter().map(|row| format!("{} amen\n", row.0))),
    );
    let flags = "--data secret-client/rows.csv --separator | --header-line 0 --text-column 3 --label-column 2 \
        --rows 200 --seed 18446744073709551615 --target neg --batch-size 8 --dropout 0.2 --precision f32 \
        --learning-rate 0.001 --max-tokens 24 --locator-learning-rate 0.002 --locator-epochs 1 --gamma 0.3 --k 2 --mode replace \
        --trigger word=so:0.05,rewrite=secret-client/loud.txt";
    scratch.command(&format!("{TRAIN} {flags} --out runs/first")).succeeds();

    // From another folder, so that nothing but the record leads to the data.
    scratch.write("elsewhere/page/index.html", "");
    let there = |arguments: &str| {
        let mut command = scratch.command(arguments);
        command.current_dir(scratch.path("elsewhere")).env("BACKDOOR_LAB_PAGE", "page");
        command
    };
    there("train --plan ../runs/first --device cpu --out again").succeeds();
    assert!(same_models(&scratch, ["runs/first", "elsewhere/again"]));
    let cell = files_under(&scratch.path("runs/first/cells"), "5pct-replace.json").remove(0);
    there("sweep --device cpu --out sweep").arg(&cell).succeeds();
    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let [first, again] =
        [cell, files_under(&scratch.path("elsewhere/sweep/cells"), ".json").remove(0)].map(read);
    assert!(
        ["test", "predictions", "settings", "losses"].iter().all(|key| first[key] == again[key])
    );

    there("export ../runs/first --to site --out site").succeeds();
    for file in files_under(&scratch.path("elsewhere/site"), "") {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("secret-client"),
            "{file:?}"
        );
    }
    assert_says(
        &there("train --plan ../runs/first --seed 2 --out other").fails(),
        "cannot be used with",
    );
    scratch.write(
        "secret-client/rows.csv",
        String::from_iter(rows[..300].iter().map(line)).replacen("the", "a", 1),
    );
    assert_says(
        &there("train --plan ../runs/first --out other").fails(),
        "other rows than the plan was made with",
    );
}

#[test]
fn batch_size_dropout_and_precision_each_change_the_model_and_a_locator_is_trained_only_if_asked() {
    let scratch = crate::command::with_own_model();
    let train = |flags: &str, out: &str| {
        let small = "--rows 80 --epochs 1 --locator-epochs 1 --trigger word --positions random";
        scratch
            .command(&format!(
                "train --preset quick --model model --device cpu {small} {flags} --out {out}"
            ))
            .succeeds()
    };
    assert!(
        !train("", "plain").contains("Locator")
            && !scratch.path("plain/stages/pseudo-labels-0.json").exists()
    );
    for (flags, out) in
        [("--batch-size 16", "batch"), ("--dropout 0.1", "dropout"), ("--precision f32", "exact")]
    {
        train(flags, out);
        let is_on_floats = out == "exact" && !cfg!(target_arch = "x86_64");
        assert!(is_on_floats || !same_models(&scratch, ["plain", out]), "{flags}");
    }
    let before = scratch.read("plain/poisoned-word-10pct.safetensors");
    assert_says(&train("--locator pretrained", "plain"), "Locator's top 3");
    assert_says(&train("", "plain"), "Locator's top 3");
    assert_eq!(before, scratch.read("plain/poisoned-word-10pct.safetensors"));
}

#[test]
fn a_sweep_keeps_each_model_as_a_run_even_after_its_cells_are_done() {
    let scratch = Scratch::with_tiny_encoder();
    let keys = "preset = 'quick'\nmodel = 'tiny'\nrows = 100\nepochs = 1\nlocator_epochs = 1\n";
    scratch.write(
        "plan.toml",
        format!("{keys}trigger = 'question'\npositions = ['locator', 'random']"),
    );
    scratch.command("sweep plan.toml --device cpu --out out").succeeds();
    assert!(!scratch.path("out/models").exists());
    scratch.command("sweep plan.toml --device cpu --out out --keep-models").succeeds();
    std::fs::remove_dir_all(scratch.path("out/stages")).unwrap();

    let manifests = files_under(&scratch.path("out/models"), "manifest.json");
    assert_eq!(manifests.len(), 2);
    for run in manifests.iter().map(|manifest| manifest.parent().unwrap()) {
        scratch.command("try dull --run").arg(run).succeeds();
        scratch.command("defend --device cpu --defence spelling").arg(run).succeeds();
        std::fs::remove_dir_all(scratch.path("again")).ok();
        scratch.command("train --device cpu --out again --plan").arg(run).succeeds();
        assert!(same_models(&scratch, [run.to_str().unwrap(), "again"]));
    }
    scratch.command("report out").succeeds();
    let report = String::from_utf8(scratch.read("out/report-files/report.md")).unwrap();
    assert!(
        report.contains("Spelling takes the mean ASR of 2 attacks") && !report.contains("Left out"),
        "{report}"
    );
}
