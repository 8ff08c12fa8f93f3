//! The Rust tests, and the library's examples.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::steps::Steps;
use crate::tools::{self, TRANSFORMERS_PYTHON, system};
use crate::workspace::Workspace;

const CARGO_TEST: [&str; 3] = ["test", "--release", "--locked"];

/// Builds the examples too.
pub fn build(Workspace { sh, .. }: &Workspace) -> Result<()> {
    Ok(cmd!(sh, "cargo {CARGO_TEST...} --no-run").run()?)
}

/// A test that lacks its data adds a line to `skipped`: see `tests/src/lib.rs`.
pub fn run(workspace: &Workspace, steps: &Steps, skipped: &Path) -> Result<()> {
    let sh = &workspace.sh;
    steps.run("xtask's tests", || Ok(cmd!(sh, "cargo test --locked --package xtask").run()?))?;
    steps.run("examples", || examples(workspace))?;
    steps.run("native tests", || {
        system::vulkan(sh)?;
        system::latex(sh)?;
        let tests = cmd!(sh, "cargo {CARGO_TEST...} --no-fail-fast");
        let tests = tests.env(TRANSFORMERS_PYTHON, tools::pytorch(workspace, sh)?);
        Ok(tests.env("BACKDOOR_LAB_SKIPPED", skipped).run()?)
    })
}

/// Runs each with no arguments, in an empty folder.
fn examples(workspace: &Workspace) -> Result<()> {
    let sources = workspace.files(":(glob)trainer/examples/*.rs")?;
    ensure!(!sources.is_empty(), "there is no example in trainer/examples");
    for name in sources.iter().filter_map(|source| source.file_stem()) {
        let (sh, scratch) = (workspace.sh.clone(), tempfile::tempdir()?);
        let program = workspace.target.join("release/examples").join(name);
        sh.change_dir(scratch.path());
        cmd!(sh, "{program}").run()?;
    }
    Ok(())
}
