//! Runs every `backdoor-lab` command that the README and the docs show, in the order shown.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use backdoor_lab_tests::research_data;

use crate::command::{Run, Scratch, assert_says, compile_latex, files_under};

const SENTENCES: &str = "static/sentences/reviews.tsv";
/// The one plan that is run as it is.
const OUTSIDE: &str = "plans/outside.toml";

/// Added to a command that lacks them, to make it take seconds.
const SMALL: [(&str, &str); 4] =
    [("--preset", "quick"), ("--rows", "60"), ("--epochs", "1"), ("--locator-epochs", "1")];

/// Stands in for each plan that a command names. The trainer's own tests read the real ones.
const SMALL_PLAN: &str = "preset = 'quick'\nrows = 60\nepochs = 1\nlocator_epochs = 1\n\
    trigger = 'question'\npositions = ['locator', 'random']";

/// The words of each command in a `sh` block, after the program's name.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let text = blocks.collect::<String>().replace("\\\n", " ");
    let lines = text.lines().filter_map(|line| line.strip_prefix("backdoor-lab "));
    lines.map(|line| shlex::split(line).unwrap()).collect()
}

fn run(scratch: &Scratch, mut words: Vec<String>) {
    let has = |words: &[String], word: &str| words.iter().any(|other| other == word);
    if has(&words, "mr") {
        // Tests may not reach the official archive, so they read the same files from a folder.
        // Without those, other texts stand in, since a later command may read what this one writes.
        let mr = research_data("mr").unwrap_or(SENTENCES.into());
        words
            .iter_mut()
            .filter(|word| *word == "mr")
            .for_each(|word| *word = mr.display().to_string());
    }
    let mut command = scratch.command("");
    command.args(&words).env("BACKDOOR_LAB_PAGE", "page").env("CUDA_VISIBLE_DEVICES", "");
    match words[0].as_str() {
        _ if has(&words, "cuda") => assert_says(&command.fails(), "--device cuda is not available"),
        "train" => {
            let missing = SMALL.iter().filter(|(flag, _)| !has(&words, flag));
            command.args(missing.flat_map(|&(flag, value)| [flag, value])).succeeds();
        }
        "homework" if !has(&words, "--models") => drop(command.args(["--models", "2"]).succeeds()),
        "sweep" if has(&words, OUTSIDE) => {
            for file in [OUTSIDE, "plans/surplus.py"] {
                scratch.write(file, std::fs::read(Path::new("..").join(file)).unwrap());
            }
            command.succeeds();
        }
        "report" if has(&words, "sweeps/outside") => {
            command.succeeds();
            table_of_attacks_by_defences_compiles(scratch);
        }
        "sweep" => {
            for plan in words.iter().filter(|word| word.ends_with(".toml")) {
                let is_shipped = plan.starts_with("plans/") && !plan.contains('*');
                assert!(!is_shipped || Path::new("..").join(plan).is_file(), "there is no {plan}");
                scratch.write(plan, SMALL_PLAN);
            }
            command.succeeds();
        }
        "serve" => {
            let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
            server.kill().unwrap();
            server.wait().unwrap();
            assert_says(&address.expect("it prints its address").unwrap(), "http://127.0.0.1:");
        }
        _ => drop(command.succeeds()),
    }
}

fn table_of_attacks_by_defences_compiles(scratch: &Scratch) {
    let folder = scratch.path("sweeps/outside/report-files");
    let table = std::fs::read_to_string(&files_under(&folder, "defences-asr.tex")[0]).unwrap();
    for part in [
        "Imported",
        "BadNets",
        "Sentence",
        "{STRIP}",
        "{Outliers}",
        "{surplus}",
        "$\\pm$",
        "standard deviation",
    ] {
        assert_says(&table, part);
    }
    compile_latex(&folder);
}

#[test]
fn every_command_in_the_docs_works() {
    let root = Path::new("..");
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.is_file()).chain([root.join("README.md")]);
    let mut count = 0;
    for page in pages {
        let scratch = Scratch::new();
        scratch.write("page/index.html", "");
        scratch.write(SENTENCES, std::fs::read(root.join(SENTENCES)).unwrap());
        for words in commands(&std::fs::read_to_string(page).unwrap()) {
            run(&scratch, words);
            count += 1;
        }
    }
    assert!(count >= 15, "only {count} commands were found");
}
