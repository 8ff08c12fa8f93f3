//! `backdoor-lab export`: writes a run out for use elsewhere.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use backdoor_lab::export::{self, Format};
use clap::{Args, ValueEnum};

use super::site_flags::SiteFlags;
use crate::bars::say;

/// Write a run as a static site, as transformers checkpoints, or as OpenBackdoor's data files
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab export runs/first --to site --out first-site")]
pub struct Export {
    /// A run folder [default: the demo models]
    run: Option<PathBuf>,
    /// What to write
    #[arg(long)]
    to: Destination,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    site: SiteFlags,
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
        let site = self.site.options()?;
        ensure!(
            matches!(self.to, Destination::Site) || site == Default::default(),
            "--sentences and --language are for `--to site` only"
        );
        let (format, written) = match self.to {
            Destination::Site => (Format::Site(site), "the site"),
            Destination::Transformers => (Format::Transformers, "a folder for each classifier"),
            Destination::Openbackdoor => {
                (Format::OpenBackdoor, "a folder of splits for each attack")
            }
        };
        export::write(self.run.as_deref(), format, &self.out)?;
        say(format!(
            "Wrote {written} to {}; what is poisoned there says that it is.",
            self.out.display()
        ));
        Ok(())
    }
}
