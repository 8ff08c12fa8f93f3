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

        // Nothing appears until all is written. A folder that exists stays: a shell may be in it.
        let cannot_write = || format!("cannot write {}", self.out.display());
        let exists = out.exists();
        let beside = if exists { &out } else { out.parent().with_context(cannot_write)? };
        std::fs::create_dir_all(beside).with_context(cannot_write)?;
        let partial = tempfile::Builder::new().prefix(files::PARTIAL).tempdir_in(beside);
        let partial = partial.with_context(cannot_write)?;
        for (path, bytes) in &contents {
            files::write_whole(&partial.path().join(path), bytes)?;
        }
        if exists {
            for entry in partial.path().read_dir()?.collect::<Result<Vec<_>, _>>()? {
                std::fs::rename(entry.path(), out.join(entry.file_name()))
                    .with_context(cannot_write)?;
            }
        } else {
            std::fs::rename(partial.path(), &out).with_context(cannot_write)?;
        }
        progress::say(format!(
            "Wrote the site to {}; its poisoned models say that they are.",
            self.out.display()
        ));
        Ok(())
    }
}
