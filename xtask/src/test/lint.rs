//! The formatters' and linters' checks.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::steps::Steps;
use crate::tools::{self, system};
use crate::workspace::Workspace;
use crate::{build, format};

/// Those that take seconds, and build none of the product.
pub fn quick(workspace: &Workspace, steps: &Steps) -> Result<()> {
    let sh = &workspace.sh;
    steps.run("rustfmt", || format::rustfmt(workspace, &["--check"]))?;
    steps.run("npm run lint", || {
        cmd!(sh, "npm --prefix tests/browser run lint").run()?;
        Ok(cmd!(sh, "npm --prefix tests/bench/browser run lint").run()?)
    })?;
    steps.run("ruff and mypy", || {
        let sh = &sh.clone();
        tools::python_linters(workspace, sh)?;
        sh.change_dir("tests");
        cmd!(sh, "ruff check --no-cache --config pyproject.toml . ../plans").run()?;
        cmd!(sh, "ruff format --no-cache --diff --config pyproject.toml . ../plans").run()?;
        Ok(cmd!(sh, "mypy --cache-dir /dev/null . ../plans").run()?)
    })?;
    steps.run("shellcheck", || {
        system::program(sh, "shellcheck")?;
        Ok(cmd!(sh, "shellcheck .ci/run").args(workspace.files("*.sh")?).run()?)
    })?;
    steps.run("clippy, xtask", || clippy(sh, &["--package", "xtask"]))
}

/// The default members, as in the build: see `build::trainer`.
pub fn native(Workspace { sh, .. }: &Workspace, steps: &Steps) -> Result<()> {
    steps.run("clippy, native", || clippy(sh, &["--release"]))?;
    steps.run("cargo doc", || {
        let doc = cmd!(sh, "cargo doc --release --locked --no-deps");
        Ok(doc.env("RUSTDOCFLAGS", "--deny warnings").run()?)
    })
}

pub fn wasm(workspace: &Workspace, steps: &Steps) -> Result<()> {
    steps.run("clippy, wasm", || clippy(&build::wasm_shell(workspace)?, &build::WEB))
}

fn clippy(sh: &Shell, selection: &[&str]) -> Result<()> {
    Ok(cmd!(sh, "cargo clippy --locked --all-targets {selection...} -- --deny warnings").run()?)
}
