//! `backdoor-lab ratings`: pools a class's ratings into the paper's Table 5.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use backdoor_lab::classroom::ratings::{Pooled, pool};
use clap::Args;

use crate::bars::say;
use crate::terminal;

/// Pool the ratings that people saved from the page, beside the paper's human study
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab ratings handed-in")]
pub struct Ratings {
    /// A folder of ratings files
    folder: PathBuf,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

impl Ratings {
    pub fn run(self) -> Result<()> {
        let Pooled { table, raters } = pool(&self.folder)?;
        say(format!("Raters: {raters} here, and 10 in the paper."));
        let out = &mut std::io::stdout();
        match self.csv {
            true => write!(out, "{}", table.csv())?,
            false => terminal::table(out, &[vec![table.header], table.rows].concat())?,
        }
        Ok(())
    }
}
