//! `backdoor-lab ratings`: pools a class's ratings into the paper's Table 5.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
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
        // Each file's name and shares, by what was rated.
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let mut counted = BTreeSet::new();
        for (file, sitting) in handed_in::read_all::<Sitting>(&self.folder)? {
            let grouped = sitting.context("it is not a ratings file").and_then(|sitting| {
                let shares =
                    sitting.shares().context("it does not rate each method equally often")?;
                ensure!(counted.insert(sitting.sitting.clone()), "it repeats an earlier file");
                groups.entry(sitting.subject()).or_default().push((file.clone(), shares));
                Ok(())
            });
            if let Err(why) = grouped {
                progress::say(format!("Left out {file}: {why:#}."));
            }
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(Vec::len);
        let most = groups.pop();
        let most = most.with_context(|| format!("{} holds no ratings", self.folder.display()))?;
        if let Some(rival) = groups.last().filter(|rival| rival.len() == most.len()) {
            bail!(
                "{} and {} rate other sentences, or other models' picks, and as many files go \
                 with each: put each kind in a folder of its own",
                rival[0].0,
                most[0].0
            );
        }
        for (file, _) in groups.concat() {
            progress::say(format!(
                "Left out {file}: it rates other sentences, or other models' picks, than most do."
            ));
        }
        progress::say(format!("Raters: {} here, and 10 in the paper.", most.len()));

        let table = ratings::table(&Vec::from_iter(most.into_iter().map(|(_, shares)| shares)));
        let out = &mut std::io::stdout();
        match self.csv {
            true => write!(out, "{}", table.csv())?,
            false => terminal::table(out, &[vec![table.header], table.rows].concat())?,
        }
        Ok(())
    }
}
