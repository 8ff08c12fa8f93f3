//! `backdoor-lab export`: writes a run out for use elsewhere.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use crate::{files, progress, site};

/// Write the page and a run's models as a folder of static files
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
    /// For any web server, under any path
    Site,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let out = std::path::absolute(&self.out)?;
        let is_free = !out.exists() || out.read_dir().is_ok_and(|mut held| held.next().is_none());
        ensure!(is_free, "{} already exists: choose a new or empty folder", self.out.display());
        let contents = match self.to {
            Destination::Site => site::assemble(self.run.as_deref())?,
        };

        // The folder appears whole or not at all.
        let cannot_write = || format!("cannot write {}", self.out.display());
        let parent = out.parent().with_context(cannot_write)?;
        std::fs::create_dir_all(parent).with_context(cannot_write)?;
        let partial = tempfile::Builder::new().prefix(files::PARTIAL).tempdir_in(parent);
        let partial = partial.with_context(cannot_write)?;
        for (path, bytes) in &contents {
            files::write_whole(&partial.path().join(path), bytes)?;
        }
        std::fs::rename(partial.path(), &out).with_context(cannot_write)?;
        progress::say(format!(
            "Wrote {}. Its poisoned models say that they are.",
            self.out.display()
        ));
        Ok(())
    }
}
