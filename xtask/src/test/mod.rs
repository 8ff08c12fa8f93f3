//! `cargo xtask test`: every check, in order, the quick ones first.

mod installed;
mod steps;

use anyhow::Result;
use xshell::{Shell, cmd};

use self::steps::Steps;
use crate::build::{self, Product};
use crate::tools::{self, WASM, system};
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// rustfmt, clippy, and the linters for JavaScript, Python and shell
    Lint,
    /// The Rust tests
    Native,
    /// The page, in Chromium
    Browser,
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
    let browser_tests = &sh.clone();
    browser_tests.change_dir("tests/browser");

    if wants(Part::Lint) || wants(Part::Browser) {
        steps.run("npm ci", || {
            system::program(sh, "npm")?;
            Ok(cmd!(browser_tests, "npm ci --no-audit --no-fund").run()?)
        })?;
    }
    if wants(Part::Lint) {
        lint(workspace, browser_tests, steps)?;
    }
    if ![Part::Native, Part::Browser, Part::Package].into_iter().any(&wants) {
        return Ok(());
    }
    // The native tests need this too: they run the binary that lies beside them.
    let binary = steps.run("build the trainer", || build::trainer(workspace))?;
    if wants(Part::Native) {
        steps
            .run("xtask's tests", || Ok(cmd!(sh, "cargo test --locked --package xtask").run()?))?;
        steps.run("native tests", || {
            system::vulkan(sh)?;
            Ok(cmd!(sh, "cargo test --release --locked --no-fail-fast").run()?)
        })?;
    }
    if !wants(Part::Browser) && !wants(Part::Package) {
        return Ok(());
    }
    let product =
        &Product { binary, page: steps.run("build the page", || build::page(workspace))? };
    if wants(Part::Browser) {
        steps.run("browser tests", || {
            browser_tests.set_var("BACKDOOR_LAB", &product.binary);
            browser_tests.set_var("BACKDOOR_LAB_PAGE", &product.page);
            browser_tests.set_var("CHROMIUM", system::chromium(sh)?);
            Ok(cmd!(browser_tests, "npm test").run()?)
        })?;
    }
    if wants(Part::Package) {
        steps.run("the archive", || installed::from_archive(workspace, product))?;
        steps.run("xtask install", || installed::in_prefix(workspace, product))?;
        steps.run("cargo install --git", || installed::by_cargo(workspace))?;
    }
    Ok(())
}

fn lint(workspace: &Workspace, browser_tests: &Shell, steps: &mut Steps) -> Result<()> {
    let sh = &workspace.sh;
    let clippy = |sh: &Shell, selection: &[&str]| {
        Ok(cmd!(sh, "cargo clippy --locked --all-targets {selection...} -- --deny warnings")
            .run()?)
    };
    steps.run("rustfmt", || Ok(cmd!(sh, "cargo fmt --all --check").run()?))?;
    steps.run("npm run lint", || Ok(cmd!(browser_tests, "npm run lint").run()?))?;
    steps.run("ruff", || {
        let sh = &sh.clone();
        tools::ruff(workspace, sh)?;
        cmd!(sh, "ruff check --no-cache tests").run()?;
        // As wide as rustfmt's lines.
        Ok(cmd!(sh, "ruff format --no-cache --line-length 100 --diff tests").run()?)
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
