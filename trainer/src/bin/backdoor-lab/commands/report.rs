//! `backdoor-lab report`: writes the report of a run or of a sweep.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use backdoor_lab::reporting;
use clap::{Args, ValueEnum};
use report::Spread;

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
    /// What stands after ± in a mean over seeds
    #[arg(long, default_value = "interval")]
    spread: SpreadFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum SpreadFlag {
    /// The margin of a 95% interval
    Interval,
    /// The standard deviation
    #[value(alias = "std")]
    Sd,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let is_built_in =
            !self.source.exists() && self.source.to_string_lossy().starts_with("demo:");
        ensure!(
            !is_built_in || self.out.is_some(),
            "a demo has no folder to write into: give --out"
        );
        let spread = match self.spread {
            SpreadFlag::Interval => Spread::Interval,
            SpreadFlag::Sd => Spread::Deviation,
        };
        let path =
            reporting::write(&self.source, self.out.as_ref().unwrap_or(&self.source), spread)?;
        Ok(writeln!(std::io::stdout(), "{}", path.display())?)
    }
}
