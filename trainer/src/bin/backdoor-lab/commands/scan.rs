//! `backdoor-lab scan`: looks for a backdoor in a data set.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use backdoor_lab::data::ReadOptions;
use backdoor_lab::scan::{CLEANED, REPORT, ROWS, Scanning};
use clap::Args;

use super::verdict;
use crate::bars::say;

/// Look for a backdoor in a labelled data set, and write a copy without its rows
///
/// It exits with 0 if it finds nothing, 3 if the data is poisoned, and 4 if it cannot tell.
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab scan reviews.csv --out scanned")]
pub struct Scan {
    /// A file or folder, or `mr` or `sentiment140` to download; it is never changed
    data: String,
    /// Rows of the same task that are known to be honest; a scan needs none
    #[arg(long, value_name = "DATA")]
    trusted: Option<String>,
    /// A new or empty folder, for a report, every row's score and a cleaned copy
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the verdict and the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Reading the data")]
    read: ReadOptions,
}

impl Scan {
    pub fn run(self) -> Result<ExitCode> {
        let Self { data, trusted, out, json, read } = self;
        let scan = Scanning { data, read, trusted }.run(out.as_deref())?;
        verdict::print(&scan.outline(), json.then_some(&scan))?;
        if let Some(out) = out {
            say(format!("Wrote {REPORT}, {ROWS} and {CLEANED}/ to {}.", out.display()));
        }
        Ok(verdict::status(scan.verdict))
    }
}
