//! `backdoor-lab ratings`: pools a class's ratings into the paper's Table 5.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use shared::classroom::ratings::{self, Ratings as Sitting};

use crate::classroom::handed_in;
use crate::{progress, terminal};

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
        let mut people = BTreeMap::new();
        for (file, sitting) in handed_in::read_all::<Sitting>(&self.folder)? {
            let counted = sitting.context("it is not a ratings file").and_then(|sitting| {
                let shares =
                    sitting.shares().context("it does not rate each method equally often")?;
                ensure!(!people.contains_key(&sitting.sitting), "it repeats an earlier file");
                people.insert(sitting.sitting, shares);
                Ok(())
            });
            if let Err(why) = counted {
                progress::say(format!("Left out {file}: {why:#}."));
            }
        }
        ensure!(!people.is_empty(), "{} holds no ratings", self.folder.display());
        progress::say(format!("Raters: {} here, and 10 in the paper.", people.len()));

        let table = ratings::table(&Vec::from_iter(people.into_values()));
        let out = &mut std::io::stdout();
        match self.csv {
            true => write!(out, "{}", table.csv())?,
            false => terminal::table(out, &[vec![table.header], table.rows].concat())?,
        }
        Ok(())
    }
}
