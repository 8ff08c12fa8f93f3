//! `cargo xtask test`: every check, in order, the quick ones first.

mod installed;
mod steps;

use anyhow::Result;
use xshell::{Shell, cmd};

use self::steps::Steps;
use crate::bench::Bench;
use crate::build::{self, Product};
use crate::tools::{self, TRANSFORMERS_PYTHON, WASM, system};
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// rustfmt, clippy, and the linters for JavaScript, Python and shell
    Lint,
    /// The Rust tests
    Native,
    /// The page, in Chromium
    Browser,
    /// Each benchmark once, at a tiny size
    Bench,
    /// Each way of installing, away from the checkout
    Package,
}

pub fn run(workspace: &Workspace, parts: &[Part]) -> Result<()> {
    let mut steps = Steps::default();
    let outcome =
        run_parts(workspace, |part| parts.is_empty() || parts.contains(&part), &mut steps);
    eprintln!("\n{steps}");
    outcome
}

fn run_parts(workspace: &Workspace, wants: impl Fn(Part) -> bool, steps: &mut Steps) -> Result<()> {
    let sh = &workspace.sh;
    if wants(Part::Lint) || wants(Part::Browser) {
        steps.run("npm ci", || tools::node_modules(sh, "tests/browser"))?;
    }
    if wants(Part::Lint) {
        lint(workspace, steps)?;
    }
    if ![Part::Native, Part::Browser, Part::Bench, Part::Package].into_iter().any(&wants) {
        return Ok(());
    }
    // The native tests need this too: they run the binary that lies beside them.
    let binary = steps.run("build the trainer", || build::trainer(workspace))?;
    if wants(Part::Native) {
        steps
            .run("xtask's tests", || Ok(cmd!(sh, "cargo test --locked --package xtask").run()?))?;
        steps.run("native tests", || {
            system::vulkan(sh)?;
            let tests = cmd!(sh, "cargo test --release --locked --no-fail-fast");
            Ok(tests.env(TRANSFORMERS_PYTHON, tools::pytorch(workspace, sh)?).run()?)
        })?;
    }
    if ![Part::Browser, Part::Bench, Part::Package].into_iter().any(&wants) {
        return Ok(());
    }
    let product =
        &Product { binary, page: steps.run("build the page", || build::page(workspace))? };
    if wants(Part::Browser) {
        steps.run("browser tests", || {
            let sh = product.browser_shell(workspace)?;
            Ok(cmd!(sh, "npm --prefix tests/browser test").run()?)
        })?;
    }
    if wants(Part::Bench) {
        steps.run("benchmarks", || Bench::test(workspace, product))?;
    }
    if wants(Part::Package) {
        steps.run("the archive", || installed::from_archive(workspace, product))?;
        steps.run("xtask install", || installed::in_prefix(workspace, product))?;
        steps.run("cargo install --git", || installed::by_cargo(workspace))?;
    }
    Ok(())
}

fn lint(workspace: &Workspace, steps: &mut Steps) -> Result<()> {
    let sh = &workspace.sh;
    let clippy = |sh: &Shell, selection: &[&str]| {
        Ok(cmd!(sh, "cargo clippy --locked --all-targets {selection...} -- --deny warnings")
            .run()?)
    };
    steps.run("rustfmt", || Ok(cmd!(sh, "cargo fmt --all --check").run()?))?;
    steps.run("npm run lint", || {
        cmd!(sh, "npm --prefix tests/browser run lint").run()?;
        Ok(cmd!(sh, "npm --prefix tests/bench/browser run lint").run()?)
    })?;
    steps.run("ruff and mypy", || {
        let sh = &sh.clone();
        tools::python_linters(workspace, sh)?;
        sh.change_dir("tests");
        cmd!(sh, "ruff check --no-cache").run()?;
        cmd!(sh, "ruff format --no-cache --diff").run()?;
        Ok(cmd!(sh, "mypy --cache-dir /dev/null .").run()?)
    })?;
    steps.run("shellcheck", || {
        system::program(sh, "shellcheck")?;
        let scripts = cmd!(sh, "git ls-files --cached --others --exclude-standard *.sh").read()?;
        Ok(cmd!(sh, "shellcheck .ci/run").args(scripts.lines()).run()?)
    })?;
    steps.run("clippy, xtask", || clippy(sh, &["--package", "xtask"]))?;
    // The default members, as in the build: see `build::trainer`.
    steps.run("clippy, native", || clippy(sh, &["--release"]))?;
    steps.run("clippy, wasm", || {
        let selection = ["--release", "--package", "backdoor-lab-web", "--target", WASM];
        clippy(&build::wasm_shell(workspace)?, &selection)
    })
}
