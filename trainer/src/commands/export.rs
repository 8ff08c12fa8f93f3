//! `backdoor-lab export`: writes a run out for use elsewhere.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::export::{NewFolder, openbackdoor, transformers};
use crate::model_folder::ModelFolder;
use crate::{progress, site};

/// Write a run as a static site, as transformers checkpoints, or as OpenBackdoor's data files
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab export runs/first --to site --out first-site")]
pub struct Export {
    /// A run folder [default: the demo models]
    run: Option<PathBuf>,
    #[arg(long)]
    to: Destination,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Destination {
    /// The page and the models, for any web server, under any path
    Site,
    /// A folder for each classifier, which AutoModelForSequenceClassification loads
    Transformers,
    /// Each attack's clean and poisoned splits, as OpenBackdoor's CSV files
    Openbackdoor,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let (run, out) = (self.run.as_deref(), NewFolder::begin(&self.out)?);
        let written = match self.to {
            Destination::Site => {
                site::assemble(run)?.iter().try_for_each(|(path, bytes)| out.write(path, bytes))?;
                "the site"
            }
            Destination::Transformers => {
                transformers::write(&ModelFolder::open(run)?, &out)?;
                "a folder for each classifier"
            }
            Destination::Openbackdoor => {
                let no_rows = "the demo models come without their data: give a run folder";
                openbackdoor::write(run.context(no_rows)?, &out)?;
                "a folder of splits for each attack"
            }
        };
        out.finish()?;
        progress::say(format!(
            "Wrote {written} to {}; what is poisoned there says that it is.",
            self.out.display()
        ));
        Ok(())
    }
}
