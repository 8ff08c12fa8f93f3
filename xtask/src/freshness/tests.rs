//! Real builds of a small crate, from several checkouts into one target folder.

use std::path::Path;

use xshell::{Shell, cmd};

use super::*;

/// A checkout of a program that prints `code`, and `data` from a file outside its crate.
fn checkout(scratch: &Path, name: &str, code: &str, data: &str) -> Workspace {
    let sh = Shell::new().unwrap();
    sh.change_dir(sh.create_dir(scratch.join(name)).unwrap());
    sh.set_var("CARGO_TARGET_DIR", scratch.join("target"));
    let main = r#"mod code; fn main() { print!("{} {}", code::CODE, include_str!("../../data")) }"#;
    for (path, contents) in [
        ("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['app']"),
        (".gitignore", "Cargo.lock"),
        ("app/Cargo.toml", "[package]\nname = 'app'\nedition = '2024'"),
        ("app/src/main.rs", main),
        ("app/src/code.rs", &format!("pub const CODE: &str = {code:?};")),
        ("data", data),
    ] {
        sh.write_file(path, contents).unwrap();
    }
    cmd!(sh, "git init --quiet").read().unwrap();
    cmd!(sh, "cargo generate-lockfile --quiet").read().unwrap();
    Workspace::find(sh).unwrap()
}

/// What the program prints, and whether cargo compiled it.
fn cargo_run(workspace: &Workspace) -> Result<(String, bool)> {
    let output = cmd!(workspace.sh, "cargo run --release").output()?;
    Ok((String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?.contains("Compiling")))
}

fn test_run(workspace: &Workspace, is_ci: bool) -> (String, bool) {
    recorded(workspace, is_ci, || cargo_run(workspace)).unwrap()
}

#[test]
fn a_new_clone_rebuilds_only_if_a_source_or_an_included_file_differs() {
    let scratch = tempfile::tempdir().unwrap();
    let clone = |name, code, data| checkout(scratch.path(), name, code, data);
    // Older than any build, so cargo alone would rebuild for neither.
    let (other_data, other_code) = (clone("b", "one", "two"), clone("c", "two", "two"));
    assert_eq!(test_run(&clone("a", "one", "one"), false), ("one one".into(), true));
    assert_eq!(test_run(&clone("same", "one", "one"), true), ("one one".into(), false));
    assert_eq!(test_run(&other_data, true), ("one two".into(), true));
    assert_eq!(test_run(&other_code, true), ("two two".into(), true));
    assert_eq!(test_run(&clone("same again", "two", "two"), true), ("two two".into(), false));
}

#[test]
fn ci_trusts_no_build_by_a_plain_cargo_command() {
    let scratch = tempfile::tempdir().unwrap();
    let clone = |name, code| checkout(scratch.path(), name, code, "data");
    let ours = clone("ours", "ours");
    test_run(&ours, false);
    assert_eq!(cargo_run(&clone("theirs", "theirs")).unwrap().0, "theirs data");
    // This run takes that build for its own, but must not vouch for it.
    test_run(&ours, false);
    assert_eq!(test_run(&clone("ci", "ours"), true), ("ours data".into(), true));
    assert_eq!(test_run(&clone("next ci", "ours"), true), ("ours data".into(), false));
}

#[test]
fn a_run_during_which_a_source_changed_vouches_for_no_build_that_read_it() {
    let scratch = tempfile::tempdir().unwrap();
    let clone = |name| checkout(scratch.path(), name, "code", "before");
    let edited = clone("edited");
    let edit_and_build = || {
        edited.sh.write_file("data", "after")?;
        cargo_run(&edited)
    };
    assert_eq!(recorded(&edited, true, edit_and_build).unwrap().0, "code after");
    assert_eq!(test_run(&clone("ci"), true).0, "code before");
}

#[test]
fn other_files_that_a_run_leaves_or_changes_cost_no_rebuild() {
    let scratch = tempfile::tempdir().unwrap();
    let clone = |name| checkout(scratch.path(), name, "code", "data");
    let first = clone("first");
    let write_and_build = || {
        first.sh.write_file("notes", "")?;
        first.sh.create_dir("app/node_modules")?;
        cargo_run(&first)
    };
    recorded(&first, true, write_and_build).unwrap();
    assert_eq!(test_run(&clone("second"), true), ("code data".into(), false));
}

#[test]
fn a_task_in_another_checkout_rebuilds_even_after_a_run_of_ci_there() {
    let scratch = tempfile::tempdir().unwrap();
    let clone = |name| checkout(scratch.path(), name, "code", "before");
    let (first, second) = (clone("first"), clone("second"));
    test_run(&first, false);
    test_run(&second, true);
    second.sh.write_file("data", "after").unwrap();
    assert_eq!(test_run(&second, false).0, "code after");
    assert_eq!(test_run(&first, false).0, "code before");
}
