//! Interrupted runs, and folders that are not free.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::command::{Run, Scratch, TINY, assert_says};

const RUN: &str = "train --preset quick --device cpu --rows 400 --epochs 3 --trigger segment --out";

/// Starts training in `run`, and returns once that holds `file`.
fn train_until(scratch: &Scratch, file: &str) -> Child {
    let mut command = scratch.command(RUN);
    let mut child = command.arg("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path("run").join(file).exists() {
        assert_eq!(child.try_wait().unwrap(), None, "training ended before it wrote {file}");
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_run_killed_in_every_stage_ends_as_an_unbroken_one_does() {
    let scratch = Scratch::new();
    scratch.command(RUN).arg("unbroken").env("RAYON_NUM_THREADS", "1").succeeds();
    let checkpoints = ["clean", "locator", "poisoned-segment-10pct"];
    for file in checkpoints.map(|model| format!("stages/{model}.safetensors")) {
        let mut child = train_until(&scratch, &file);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_says(&scratch.command("try --run run dull").fails(), "unfinished");
    }
    scratch.command(RUN).arg("run").succeeds();

    let [(resumed, all_threads), (unbroken, one_thread)] = ["run", "unbroken"].map(|run| {
        let mut manifest = scratch.json(&format!("{run}/manifest.json"));
        let [_, device] = ["seconds", "device"].map(|key| manifest["results"][key].take());
        (manifest, device)
    });
    let model = one_thread.as_str().unwrap().strip_prefix("cpu (1 × ").unwrap();
    assert_says(all_threads.as_str().unwrap(), model);
    // The manifest holds every figure, and the hash of every model.
    assert_eq!(resumed, unbroken);
}

#[test]
fn two_processes_cannot_write_one_run() {
    let scratch = Scratch::new();
    let mut first = train_until(&scratch, "run.json");
    let pid = first.id().to_string();
    // Stopped, the first cannot finish and let go of the folder before the second arrives.
    assert!(
        std::process::Command::new("sh")
            .args(["-c", "kill -STOP $0", &pid])
            .status()
            .unwrap()
            .success()
    );
    let error = scratch.command(RUN).arg("run").fails();
    first.kill().unwrap();
    first.wait().unwrap();
    assert_says(&error, "another process is training in run");
}

#[test]
fn a_run_takes_more_attacks_but_no_other_settings() {
    let scratch = Scratch::new();
    scratch.command(TINY).args(["--out", "run"]).succeeds();
    let before = scratch.read("run/manifest.json");
    let other = |flags: &str| scratch.command(&format!("{TINY} {flags} --out run")).fails();
    assert_says(&other("--gamma 0.5"), "another run, whose settings gamma is 0.2, not 0.5");
    assert_says(&other("--k 2"), "another run, with --trigger question");
    assert_says(&other("--seed 2"), "another run, whose settings seed is 1, not 2");
    assert_eq!(scratch.read("run/manifest.json"), before);

    let first = scratch.json("run/results.json")["attacks"][0].take();
    scratch.command(&format!("{TINY},insert-b:0.2 --out run")).succeeds();
    let attacks = scratch.json("run/results.json")["attacks"].take();
    assert_eq!(attacks[0], first);
    assert_eq!(attacks[1]["poison_rate"], 0.2);
}

#[test]
fn training_again_does_not_vouch_for_a_damaged_model() {
    let scratch = Scratch::new();
    scratch.command(TINY).args(["--out", "run"]).succeeds();
    let mut model = scratch.read("run/clean.safetensors");
    model[1_000_000] ^= 1;
    scratch.write("run/clean.safetensors", model);
    let error = scratch.command(TINY).args(["--out", "run"]).fails();
    assert_says(&error, "run/clean.safetensors is missing or damaged");
    assert_says(&scratch.command("try --run run dull").fails(), "damaged");
}

#[test]
fn a_folder_of_other_files_is_left_alone() {
    let scratch = Scratch::new();
    for name in ["notes/results.json", "other/run.json"] {
        scratch.write(name, "{\"mine\": true}");
        let folder = name.split('/').next().unwrap();
        assert_says(&scratch.command(TINY).args(["--out", folder]).fails(), "it holds other files");
        assert_eq!(scratch.path(folder).read_dir().unwrap().count(), 1);
        assert_eq!(scratch.json(name)["mine"], true);
    }
}

#[test]
fn a_write_that_fails_halfway_loses_nothing() {
    let scratch = Scratch::new();
    let train = scratch.command(&format!("{TINY} --out run"));
    // A limit on the size of files makes writes fail as a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 2000; exec \"$@\"", "sh"]);
    limited.arg(train.get_program()).args(train.get_args()).current_dir(scratch.path(""));
    assert_says(&limited.fails(), "cannot write run/clean.safetensors");
    let mut left: Vec<_> =
        scratch.path("run").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".lock", "run.json", "stages"]);
    scratch.command(TINY).args(["--out", "run"]).succeeds();
}

#[test]
fn training_again_restores_the_rows_which_no_site_has() {
    let scratch = Scratch::new();
    let train = || scratch.command(TINY).args(["--out", "run"]).succeeds();
    let defend = || scratch.command("defend run --device cpu --defence spelling");
    train();
    defend().succeeds();
    let kept = ["rows.json", "manifest.json", "cells/poisoned-question-10pct.json"];
    let before = kept.map(|file| scratch.read(&format!("run/{file}")));
    std::fs::remove_file(scratch.path("run/rows.json")).unwrap();
    assert_says(&defend().fails(), "give the same `train` command again");
    train();
    assert!(kept.map(|file| scratch.read(&format!("run/{file}"))) == before);

    scratch.write("page/index.html", "");
    scratch.command("export run --to site --out site").env("BACKDOOR_LAB_PAGE", "page").succeeds();
    assert!(scratch.path("site/models/manifest.json").exists());
    assert!(!scratch.path("site/models/rows.json").exists());
}
