//! `cargo xtask test`: the order of the checks, and which go on side by side.

mod installed;
mod lint;
mod native;
mod steps;

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use self::steps::Steps;
use crate::bench::Bench;
use crate::build::{self, Product};
use crate::process::Aside;
use crate::tools;
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// rustfmt, clippy, rustdoc, and the linters for JavaScript, Python and shell
    Lint,
    /// The Rust tests, and the library's examples
    Native,
    /// The page, in Chromium, and its main paths in Firefox and WebKit
    Browser,
    /// Each benchmark once, at a tiny size
    Bench,
    /// Each way of installing, away from the checkout
    Package,
    /// The release check: bench and package
    Release,
}

impl Part {
    fn is_among(self, named: &[Self]) -> bool {
        let is_implied = match self {
            Self::Bench | Self::Package => named.contains(&Self::Release),
            _ => named.is_empty(),
        };
        is_implied || named.contains(&self)
    }
}

pub fn run(workspace: &Workspace, parts: &[Part]) -> Result<()> {
    let (steps, skipped) = (Steps::start(), tempfile::NamedTempFile::new()?);
    let outcome = run_parts(workspace, parts, &steps, skipped.path());
    eprintln!("\n{steps}");
    eprint!("{}", workspace.sh.read_file(skipped.path())?);
    outcome
}

fn run_parts(workspace: &Workspace, parts: &[Part], steps: &Steps, skipped: &Path) -> Result<()> {
    let [lint, native, browser, bench, package] =
        [Part::Lint, Part::Native, Part::Browser, Part::Bench, Part::Package]
            .map(|part| part.is_among(parts));
    let needs_page = browser || bench || package;
    if lint || browser {
        steps.run("npm ci", || tools::node_modules(&workspace.sh, "tests/browser"))?;
    }
    if lint {
        lint::quick(workspace, steps)?;
    }

    let for_native = |workspace: &Workspace| {
        lint.then(|| lint::native(workspace, steps)).transpose()?;
        // The native tests need this too: they run the binary that lies beside them.
        let trainer = || steps.run("build the trainer", || build::trainer(workspace));
        let binary = (native || needs_page).then(trainer).transpose()?;
        native.then(|| steps.run("build the tests", || native::build(workspace))).transpose()?;
        Ok(binary)
    };
    let for_wasm = |workspace: &Workspace| {
        lint.then(|| lint::wasm(workspace, steps)).transpose()?;
        needs_page.then(|| steps.run("build the page", || build::page(workspace))).transpose()
    };
    let (binary, page) = workspace.side_by_side(for_native, for_wasm)?;
    let product = Option::zip(binary, page).map(|(binary, page)| Product { binary, page });

    workspace.side_by_side(
        |workspace| native.then(|| native::run(workspace, steps, skipped)).transpose(),
        |workspace| match &product {
            Some(product) if browser => {
                steps.run("browser tests", || browser_tests(workspace, product, native))
            }
            _ => Ok(()),
        },
    )?;

    let Some(product) = &product else { return Ok(()) };
    if bench {
        steps.run("benchmarks", || Bench::test(workspace, product))?;
    }
    if package {
        steps.run("the archive", || installed::from_archive(workspace, product))?;
        steps.run("xtask install", || installed::in_prefix(workspace, product))?;
        steps.run("cargo install --git", || installed::by_cargo(workspace))?;
    }
    Ok(())
}

fn browser_tests(workspace: &Workspace, product: &Product, is_beside_others: bool) -> Result<()> {
    // With no window to draw, it opens the page for a quarter less work.
    let sh = &product.browser_shell(workspace, "chromium-headless-shell")?;
    let scratch = tempfile::tempdir()?;
    let (binary, site) = (&product.binary, scratch.path().join("site"));
    cmd!(sh, "{binary} export --to site --out {site}").run()?;
    let tests = cmd!(sh, "npm --prefix tests/browser test").env("BACKDOOR_LAB_SITE", site);
    let tests = tests.envs(tools::system::other_browsers(sh)?);
    if is_beside_others { tests.run_and_then_print() } else { Ok(tests.run()?) }
}

#[cfg(test)]
mod tests {
    use super::Part::*;

    #[test]
    fn the_release_check_runs_only_if_it_is_named() {
        let run = |named| [Lint, Native, Browser, Bench, Package].map(|part| part.is_among(named));
        assert_eq!(run(&[]), [true, true, true, false, false]);
        assert_eq!(run(&[Release]), [false, false, false, true, true]);
        assert_eq!(run(&[Lint, Bench]), [true, false, false, true, false]);
    }
}
