//! `backdoor-lab grade`: a folder of answers to the homework, as a table of points.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use backdoor_lab::classroom::grades::{Grades, grade};
use clap::Args;
use report::charts::Table;

use crate::bars::say;
use crate::terminal::printable;

/// Grade students' answers to a homework set, and print the points as CSV
#[derive(Args)]
#[command(
    after_help = "Example:\n  backdoor-lab grade week-5/answer-key.json handed-in > grades.csv"
)]
pub struct Grade {
    /// The answer-key.json that `homework` wrote
    key: PathBuf,
    /// A folder of the files that students saved from the page
    answers: PathBuf,
}

impl Grade {
    pub fn run(self) -> Result<()> {
        let Grades { table, graded } = grade(&self.key, &self.answers)?;
        let rows = table.rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect());
        let table = Table { rows: rows.collect(), header: table.header };
        // Without the byte order mark, Excel takes UTF-8 for the system's code page.
        write!(std::io::stdout(), "\u{feff}{}", table.csv())?;
        say(format!("Graded {graded} of {} files.", table.rows.len()));
        Ok(())
    }
}
