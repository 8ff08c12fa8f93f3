//! `backdoor-lab report`: writes a run's report into its folder.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::model_folder::ModelFolder;
use crate::report;

/// Write a run's figures and settings as one HTML file, and print its path
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab report runs/first")]
pub struct Report {
    /// A run folder
    run: PathBuf,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let manifest = ModelFolder::open(Some(&self.run))?.manifest;
        let path = report::write(&self.run, &manifest)?;
        Ok(writeln!(std::io::stdout(), "{}", path.display())?)
    }
}
