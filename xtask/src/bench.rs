//! `cargo xtask bench`: installs the peers, and starts the two drivers in `tests/bench`.

use std::ffi::OsString;
use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use xshell::cmd;

use crate::build::{self, Product};
use crate::tools;
use crate::workspace::Workspace;

const PAGE_PREFIX: &str = "page-";

#[derive(clap::Args, Default)]
pub struct Bench {
    /// demo, quick, paper, choosing, try, lines, check, tweets, news, long-text, launches, page-cpu,
    /// page-webgpu, page-shaders, page-heads, page-bytes or page-memory [default: all, which takes hours]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// In place of each benchmark's own number of rows or sentences
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// A few of the built-in sentences: tests the benchmarks, and measures nothing of use
    #[arg(long)]
    tiny: bool,
    /// Holds mr/, sentiment140/sample.csv and ag_news/test.csv [default: ../shared/data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Add a line of JSON for each table to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// For the native driver: --device, --precision, --peer-seconds, --peer-runs
    #[arg(last = true, value_name = "FLAG")]
    native_flags: Vec<OsString>,
}

impl Bench {
    /// Every benchmark at its tiny size. No time is looked at, so the drivers run side by side.
    pub fn test(workspace: &Workspace, product: &Product) -> Result<()> {
        let tiny = &Self { tiny: true, ..Self::default() };
        let native = |workspace: &Workspace| tiny.native(workspace, &product.binary);
        workspace.side_by_side(native, |workspace| tiny.browser(workspace, product)).map(drop)
    }

    pub fn run(&self, workspace: &Workspace) -> Result<()> {
        let binary = build::trainer(workspace)?;
        // Built before any timing, so that a failure costs no measurements.
        let page = self.names(true).map(|_| build::page(workspace)).transpose()?;
        self.native(workspace, &binary)?;
        page.map_or(Ok(()), |page| self.browser(workspace, &Product { binary, page }))
    }

    fn native(&self, workspace: &Workspace, binary: &Path) -> Result<()> {
        let Some(names) = self.names(false) else { return Ok(()) };
        let (Workspace { sh, root, .. }, flags) = (workspace, self.flags()?);
        let python = tools::pytorch(workspace, sh)?;
        if names.is_empty() || names.contains(&"launches") {
            tools::system::vulkan(sh)?;
        }
        let (data_flag, data) = match self.tiny {
            true => ("--tiny", root.join("static/sentences/reviews.tsv")),
            false => ("--data", self.data.clone().unwrap_or(root.join("../shared/data"))),
        };
        // Paths among the flags start where the caller stands.
        let _here = sh.push_dir(std::env::current_dir()?);
        let driver = cmd!(sh, "{python} {root}/tests/bench/native {names...} --binary {binary}");
        Ok(driver.arg(data_flag).arg(data).args(flags).args(&self.native_flags).run()?)
    }

    fn browser(&self, workspace: &Workspace, product: &Product) -> Result<()> {
        let Some(names) = self.names(true) else { return Ok(()) };
        let (sh, flags) = (&product.browser_shell(workspace, "chromium")?, self.flags()?);
        tools::node_modules(sh, "tests/browser")?;
        tools::node_modules(sh, "tests/bench/browser")?;
        sh.set_var("PEER_MODELS", tools::onnx_models(workspace, sh)?);
        let tiny = self.tiny.then_some("--tiny");
        Ok(cmd!(sh, "node tests/bench/browser/main.js {names...} {tiny...} {flags...}").run()?)
    }

    /// One driver's share of the names. With none, a driver runs all of its benchmarks.
    fn names(&self, of_page: bool) -> Option<Vec<&str>> {
        let names = self.names.iter().map(String::as_str);
        let own = Vec::from_iter(names.filter(|name| name.starts_with(PAGE_PREFIX) == of_page));
        (self.names.is_empty() || !own.is_empty()).then_some(own)
    }

    /// Those that both drivers take.
    fn flags(&self) -> Result<Vec<OsString>> {
        let rows = self.rows.map(|rows| ["--rows".into(), rows.to_string().into()]);
        let json = self.json.as_ref().map(absolute).transpose()?;
        let json = json.map(|file| ["--json".into(), file.into()]);
        Ok(rows.into_iter().chain(json).flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_runs_only_if_it_is_named_or_nothing_is() {
        let named = Bench { names: vec!["page-cpu".into()], ..Bench::default() };
        assert_eq!((named.names(true), named.names(false)), (Some(vec!["page-cpu"]), None));
        let all = Bench::default();
        assert_eq!((all.names(true), all.names(false)), (Some(vec![]), Some(vec![])));
    }
}
