//! `backdoor-lab report`: writes the report of a run or of a sweep.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use backdoor_lab::reporting;
use clap::Args;

/// Write findings, tables and figures as one HTML file, and print its path
///
/// Markdown, LaTeX, CSV and SVG files go into report-files, beside it.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab report runs/first")]
pub struct Report {
    /// A run folder, a sweep's folder, or a folder that holds several of either
    #[arg(value_name = "RUN_OR_DIR")]
    source: PathBuf,
    /// Where to write it [default: into that folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let is_built_in =
            !self.source.exists() && self.source.to_string_lossy().starts_with("demo:");
        ensure!(
            !is_built_in || self.out.is_some(),
            "a demo has no folder to write into: give --out"
        );
        let path = reporting::write(&self.source, self.out.as_ref().unwrap_or(&self.source))?;
        Ok(writeln!(std::io::stdout(), "{}", path.display())?)
    }
}
