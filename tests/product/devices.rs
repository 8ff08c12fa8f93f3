//! Devices. These need a Vulkan or Metal device; Mesa's software one will do.

use std::process::Command;

use crate::command::{
    Run, Scratch, TINY, TINY_ENCODER, assert_says, lab, number, quick_run, with_own_model,
};

/// Hides every GPU, whatever the machine has.
const NO_GPU: [(&str, &str); 3] =
    [("CUDA_VISIBLE_DEVICES", ""), ("VK_DRIVER_FILES", "none"), ("VK_ICD_FILENAMES", "none")];

#[test]
fn a_wgpu_training_step_of_adapters_agrees_with_the_cpus() {
    // MiniLM would take minutes in software. Kernels are compiled for a head's width, so a smaller
    // BERT is split into heads as wide as MiniLM's.
    let scratch = with_own_model();
    let mut config = scratch.json("model/config.json");
    config["num_attention_heads"] = (config["hidden_size"].as_u64().unwrap() / 32).into();
    scratch.write("model/config.json", config.to_string());
    let check = "check-device --device wgpu --preset demo --model model --tolerance 0.001";
    let report = scratch.command(check).succeeds();
    assert_says(&report, "classifier: steps");
    assert_says(&report, "two in one pass: steps");
    assert_says(&report, "agrees with the CPU");
}

#[test]
fn a_step_of_all_weights_agrees_too_and_the_check_can_fail() {
    let output =
        lab("check-device --device wgpu --preset quick --tolerance 1e-12").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), "differs from the CPU");
    let table = String::from_utf8(output.stdout).unwrap();
    let last_cells = table.lines().skip(1).map(|row| row.split_whitespace().last().unwrap());
    let differences: Vec<f32> = last_cells.map(|cell| cell.parse().unwrap()).collect();
    assert!(differences.len() == 56 && differences.iter().all(|&found| found < 1e-3), "{table}");
}

#[test]
fn wgpu_and_the_cpu_give_the_same_analysis() {
    let [cpu, wgpu] = ["cpu", "wgpu"].map(|device| {
        let mut command = lab("try --json --device");
        command.args([device, "--run"]).arg(quick_run()).arg("A dull, badly acted mess.").json()
    });
    assert_eq!(cpu["positions"], wgpu["positions"]);
    for path in ["/clean_model/original/probability", "/poisoned_model/triggered/probability"] {
        assert!(
            (number(cpu.pointer(path).unwrap()) - number(wgpu.pointer(path).unwrap())).abs() < 1e-3
        );
    }
}

#[test]
fn a_gpu_trains_adapters_in_one_pass_and_gets_the_cpus_losses() {
    let scratch = Scratch::new();
    scratch.copy(TINY_ENCODER, "model");
    let small = "--model model --rows 50 --locator-epochs 1 --max-tokens 12";
    let train = format!("train {small} --positions random --trigger word,question");
    let plan = "model = 'model'\nrows = 50\nmax_tokens = 12\npositions = 'random'\n\
                trigger = ['word', 'question']";
    scratch.write("plan.toml", plan);
    let said = |command: &str| {
        scratch.command(command).outputs(b"")[1].contains("Trained 2 poisoned models in one pass")
    };
    assert!(!said(&format!("{train} --device cpu --out cpu")));
    assert!(said(&format!("{train} --device wgpu --out wgpu")));
    assert!(said("sweep plan.toml --device wgpu --out sweep"));

    let family = scratch.path("sweep/cells").read_dir().unwrap().next().unwrap().unwrap().path();
    let losses = |cell: &str| {
        let points = scratch.json(cell)["losses"]["poisoned"].take();
        Vec::from_iter(points.as_array().unwrap().iter().map(|point| number(&point[1])))
    };
    let are_near = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3);
    let [word, question] = ["word", "question"].map(|trigger| {
        let [alone, stacked] = ["cpu", "wgpu"]
            .map(|run| losses(&format!("{run}/cells/poisoned-{trigger}-10pct.json")));
        let swept = losses(&format!("{}/seed-1/{trigger}_random_k3_10pct.json", family.display()));
        for found in [stacked, swept] {
            assert!(are_near(&alone, &found) && found.len() == 4, "{alone:?} {found:?}");
        }
        alone
    });
    assert!(!are_near(&word, &question), "{word:?} {question:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_absent_device_is_one_line_and_auto_says_what_it_took() {
    let scratch = Scratch::new();
    for device in ["cuda", "wgpu"] {
        let error = scratch.command("train --out run --device").arg(device).envs(NO_GPU).fails();
        assert_says(&error, &format!("--device {device} is not available: "));
    }
    assert!(!scratch.path("run").exists());
    let mut auto = scratch.command(&TINY.replace("--device cpu", "--out run"));
    assert_says(&auto.envs(NO_GPU).outputs(b"")[1], "Device: cpu");
}

/// The binary on a graphics card with one fault: see `fixtures/faulty_vulkan.c`.
#[cfg(target_os = "linux")]
fn on_faulty_card(scratch: &Scratch, fault: [&str; 2], arguments: &str) -> Command {
    let libraries = Command::new("/sbin/ldconfig").arg("-p").succeeds();
    let real = libraries.split_whitespace().find(|word| word.ends_with("/libvulkan.so.1"));
    let mut build = Command::new("cc");
    build.args(["-shared", "-fPIC", "-Wall", "-Werror", "-Wl,-z,nodelete,-soname,libvulkan.so.1"]);
    build.args(["fixtures/faulty_vulkan.c", "-ldl", "-o"]).arg(scratch.path("libvulkan.so.1"));
    build.succeeds();
    let mut command = scratch.command(arguments);
    command.env("LD_LIBRARY_PATH", scratch.path("")).env("REAL_VULKAN", real.unwrap());
    command.env("CUDA_VISIBLE_DEVICES", "").env(fault[0], fault[1]);
    command
}

#[test]
#[cfg(target_os = "linux")]
fn a_card_that_fails_a_known_answer_is_passed_over_or_refused() {
    let scratch = Scratch::new();
    let arguments =
        |device| format!("try --json --run {} --device {device} Dull.", quick_run().display());
    let truth = lab(&arguments("cpu")).succeeds();
    for (fault, cause) in [
        (["SKIP_KERNEL", "tiles"], "gets a known answer wrong (linear layer"),
        (["SHARED_BYTES", "4096"], "Too much shared memory"),
        (["MEMORY_MB", "1"], "out of memory"),
    ] {
        let [answer, said] = on_faulty_card(&scratch, fault, &arguments("auto")).outputs(b"");
        assert_eq!(answer, truth);
        assert!(said.contains(cause) && said.contains("Device: cpu"), "{said}");
        assert_says(&on_faulty_card(&scratch, fault, &arguments("wgpu")).fails(), cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn check_device_names_a_broken_kernel_and_training_will_not_use_it() {
    let (scratch, fault) = (Scratch::new(), ["SKIP_KERNEL", "score_gradients"]);
    let mut check = on_faulty_card(&scratch, fault, "check-device --device wgpu --preset quick");
    let output = check.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let table = String::from_utf8(output.stdout).unwrap();
    let difference = |row: &str| row.split_whitespace().last().unwrap().parse::<f32>().unwrap();
    let wrong = Vec::from_iter(table.lines().skip(1).filter(|row| difference(row) > 0.02));
    let is_broken = |row: &&str| row.contains("attention") && row.contains("gradient");
    assert!(wrong.len() == 4 && wrong.iter().all(is_broken), "{table}");
    let train = TINY.replace("cpu", "wgpu --out run");
    assert_says(&on_faulty_card(&scratch, fault, &train).fails(), "(attention: gradient 1)");
}

#[test]
#[cfg(target_os = "linux")]
fn a_card_that_fills_up_in_training_is_one_line() {
    let (scratch, train) =
        (Scratch::new(), "train --preset paper --rows 60 --device wgpu --out run");
    let error = on_faulty_card(&scratch, ["MEMORY_MB", "300"], train).fails();
    assert_says(&error, "failed: it is out of memory");
    assert!(!scratch.path("run/clean.safetensors").exists());
}
