//! Runs the GPU kit's script around a stand-in for the trainer.
#![cfg(target_os = "linux")]

use xshell::{Shell, TempDir, cmd};

/// It has no CUDA, hangs when it trains on wgpu, and otherwise leaves a run with its flags in it.
const TRAINER: &str = r#"#!/bin/sh
case "$*" in
  *"--device cuda"*) echo "no NVIDIA driver was found" >&2; exit 1 ;;
  train*"--device wgpu"*) exec sleep 60 ;;
  train*) run=$(dirname "$0")/runs/cpu; mkdir -p "$run"; echo "$*" >"$run/results.json"
          touch "$run/base.safetensors" ;;
esac
"#;

fn kit() -> (Shell, TempDir) {
    let sh = Shell::new().unwrap();
    let kit = sh.create_temp_dir().unwrap();
    sh.copy_file("gpu-kit/run.sh", kit.path()).unwrap();
    sh.change_dir(kit.path());
    // Written by a child: a file open here could be inherited by another test's, and be "busy".
    cmd!(sh, "install /dev/stdin backdoor-lab").stdin(TRAINER).run().unwrap();
    sh.set_var("OUT", "out");
    sh.set_var("STEP_SECONDS", "2");
    (sh, kit)
}

#[test]
fn it_goes_on_after_a_failure_and_a_time_out_and_leaves_eight_files_at_most() {
    let (sh, _kit) = kit();
    assert!(cmd!(sh, "bash run.sh").read().is_err());
    cmd!(sh, "bash run.sh train-cpu").read().unwrap();

    let summary = sh.read_file("out/summary.txt").unwrap();
    let verdicts: Vec<_> = summary.lines().map(|line| line.split_once(',').unwrap().0).collect();
    let expected = [
        "facts: passed",
        "check-cuda: FAILED with status 1",
        "check-wgpu: passed",
        "train-cuda: FAILED with status 1",
        "train-wgpu: out of time",
        "train-cpu: passed",
    ];
    assert_eq!(verdicts, expected);
    assert!(sh.read_file("out/check-cuda.log").unwrap().contains("no NVIDIA driver"));
    assert!(sh.read_dir("out").unwrap().len() <= 8);
}

#[test]
fn flags_reach_the_trainer_and_the_run_comes_back_without_its_base() {
    let (sh, _kit) = kit();
    cmd!(sh, "bash run.sh train-cpu -- --rows 40").read().unwrap();
    assert_eq!(cmd!(sh, "tar -tzf out/runs.tar.gz").read().unwrap(), "./cpu/results.json");
    assert!(cmd!(sh, "tar -xzOf out/runs.tar.gz").read().unwrap().ends_with("--rows 40"));
}

#[test]
fn a_misspelt_step_runs_nothing() {
    let (sh, _kit) = kit();
    assert!(cmd!(sh, "bash run.sh facts train-cdua").ignore_stderr().read().is_err());
    assert!(!sh.path_exists("out"));
}

#[test]
fn a_benchmark_gets_the_kits_paths_and_its_figures_come_back() {
    const DRIVER: &str = "import sys\nprint(*sys.argv[1:], file=open(sys.argv[-1], 'w'))";
    let (sh, _kit) = kit();
    sh.write_file("bench/native/__main__.py", DRIVER).unwrap();
    sh.set_var("STEP_SECONDS", "60");
    for (flags, first) in
        [(&[][..], "demo --binary /"), (&["paper", "try"], "paper try --binary /")]
    {
        cmd!(sh, "bash run.sh bench-cuda -- {flags...}").read().unwrap();
        let given = cmd!(sh, "tar -xzOf out/runs.tar.gz ./bench/cuda.jsonl").read().unwrap();
        assert!(given.starts_with(first) && given.contains("--device cuda"), "{given}");
    }
}
