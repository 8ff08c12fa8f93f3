//! The rules of docs/architecture.md, checked on the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::command::files_under;

/// Who uses whom: modules of one crate, or packages.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn sources(folder: &str) -> Vec<PathBuf> {
    let files = files_under(&Path::new("..").join(folder), ".rs");
    assert!(!files.is_empty(), "{folder} has no source");
    files
}

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// The first name of each path that starts at the crate's root, in code `depth` modules below it.
fn names_at_root(code: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let tokens = Vec::from_iter(code);
    let is = |at: usize, word: &str| tokens.get(at).is_some_and(|token| token.to_string() == word);
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is(at - 2, "mod");
            names_at_root(group.stream(), depth + usize::from(is_module), names);
            continue;
        }
        let step = |up: usize, word| is(at + 3 * up, word) && is(at + 3 * up + 1, ":");
        let steps = match step(0, "crate") {
            true => 1,
            false if depth > 0 && (0..depth).all(|up| step(up, "super")) => depth,
            false => continue,
        };
        match &tokens[at + 3 * steps] {
            TokenTree::Group(list) if list.delimiter() == Delimiter::Brace => {
                let list = Vec::from_iter(list.stream());
                let paths = list.split(|token| token.to_string() == ",");
                names.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
            }
            name => drop(names.insert(name.to_string())),
        }
    }
}

/// What each top module of the crate with this root file uses.
fn modules(root: &Path) -> Graph {
    let (folder, root_code) = (root.parent().unwrap(), read(root));
    let mut graph = Graph::new();
    for file in sources(folder.strip_prefix("..").unwrap().to_str().unwrap()) {
        let path = file.strip_prefix(folder).unwrap().with_extension("");
        let path = Vec::from_iter(path.iter().map(|part| part.to_str().unwrap()));
        if file != root && path[0] != "bin" {
            let depth = path.iter().filter(|&&part| part != "mod").count();
            let used = graph.entry(path[0].into()).or_default();
            names_at_root(read(&file).parse().unwrap(), depth, used);
        }
    }
    // A name that the root passes on stands for the module that it comes from.
    for statement in root_code.split(';').filter_map(|code| code.split_once("\npub use ")) {
        let words = statement.1.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut words = words.filter(|&word| !["", "self"].contains(&word));
        let module = words.next().unwrap();
        for name in words {
            graph.entry(name.into()).or_default().insert(module.into());
        }
    }
    graph
}

/// All that `from` uses, directly or not, itself aside.
fn reach(graph: &Graph, from: &str) -> BTreeSet<String> {
    let (mut reached, mut open) = (BTreeSet::new(), vec![from]);
    while let Some(user) = open.pop() {
        let used = graph.get(user).into_iter().flatten();
        open.extend(
            used.filter(|&name| name != from && reached.insert(name.clone())).map(String::as_str),
        );
    }
    reached
}

/// Each pair that use one another.
fn circles(graph: &Graph) -> Vec<(String, String)> {
    let pairs = graph.keys().flat_map(|a| reach(graph, a).into_iter().map(move |b| (a.clone(), b)));
    let is_module = |name: &str| name.starts_with(char::is_lowercase);
    pairs.filter(|(a, b)| a < b && is_module(a) && reach(graph, b).contains(a)).collect()
}

#[test]
fn no_two_top_modules_of_a_crate_use_each_other() {
    let all = ["shared", "trainer/src", "web", "xtask/src"].into_iter().flat_map(sources);
    let roots =
        Vec::from_iter(all.filter(|file| file.ends_with("lib.rs") || file.ends_with("main.rs")));
    assert!(roots.len() >= 9, "{roots:?}");
    let found = roots.iter().map(|root| (root, circles(&modules(root))));
    assert_eq!(Vec::from_iter(found.filter(|(_, circles)| !circles.is_empty())), []);
}

#[test]
fn a_circle_is_found_however_its_paths_are_written() {
    let uses = |code: &str, depth| {
        let mut names = BTreeSet::new();
        names_at_root(code.parse().unwrap(), depth, &mut names);
        names
    };
    let mut graph = Graph::from([
        ("a".into(), uses("use crate::{a::Own, b::{X, Y}}; // crate::d", 1)),
        ("b".into(), uses("use super::d; fn f() { g(super::super::c::h()) }", 2)),
        ("c".into(), uses("pub(crate) mod inner { use super::a; }", 1)),
        ("d".into(), uses("use super::a::Own;", 1)),
    ]);
    assert_eq!(circles(&graph), []);
    graph.insert("c".into(), uses("mod inner { use super::super::a; }", 1));
    assert_eq!(circles(&graph).len(), 3);
}

#[test]
fn records_and_reports_build_without_burn_and_the_engine_without_reports() {
    let lock: toml::Table = include_str!("../../Cargo.lock").parse().unwrap();
    let mut packages = Graph::new();
    for package in lock["package"].as_array().unwrap() {
        let used =
            package.get("dependencies").and_then(toml::Value::as_array).into_iter().flatten();
        let used = used.map(|entry| entry.as_str().unwrap().split(' ').next().unwrap().to_owned());
        packages.entry(package["name"].as_str().unwrap().into()).or_default().extend(used);
    }
    let uses =
        |ours: &str, other: &str| reach(&packages, &format!("backdoor-lab-{ours}")).contains(other);
    assert!(uses("engine", "burn") && uses("report", "backdoor-lab-records"));
    assert!(!uses("records", "burn") && !uses("report", "burn"));
    assert!(!uses("engine", "backdoor-lab-report"));
}

/// The lines that have one of these words, in any case.
fn lines_with(files: impl IntoIterator<Item = PathBuf>, words: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for file in files {
        let code = read(&file).replace("PoisonError", "").to_lowercase();
        let lines = code.lines().filter(|line| words.iter().any(|word| line.contains(word)));
        let lines = lines.filter(|line| !line.starts_with("//! println"));
        found.extend(lines.map(|line| format!("{}: {line}", file.display())));
    }
    found
}

#[test]
fn each_crate_keeps_out_what_is_not_its_own() {
    let printing = ["println!", "print!", "stdout()", "stderr()", "process::exit"];
    let backdoors = ["backdoors", "backdoor ", "trigger", "poison", "locator", "attack", "defence"];
    let of_runs = ["records::manifest", "records::settings", "records::cell"];
    let mut library = sources("trainer/src");
    library.retain(|file| !file.starts_with("../trainer/src/bin"));
    let found = [
        lines_with(sources("shared/engine"), &[&backdoors[..], &of_runs].concat()),
        lines_with(sources("shared"), &[&printing[..], &["std::fs", "std::net"]].concat()),
        lines_with(library, &[&printing[..], &["clap", "indicatif", "console::"]].concat()),
    ];
    assert_eq!(found.concat(), [""; 0]);
}

#[test]
fn every_example_has_under_60_lines() {
    for example in sources("trainer/examples") {
        assert!(read(&example).lines().count() < 60, "{}", example.display());
    }
}
