//! Pools a class's ratings into the paper's Table 5.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use report::charts::Table;
use shared::classroom::ratings::{self, Ratings};

use super::handed_in;
use crate::progress;

pub struct Pooled {
    pub table: Table,
    pub raters: usize,
}

/// Of the files that rated what most did. The observer is told of each that is left out.
pub fn pool(folder: &Path) -> Result<Pooled> {
    // Each file's name and shares, by what was rated.
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut counted = BTreeSet::new();
    for (file, sitting) in handed_in::read_all::<Ratings>(folder)? {
        let grouped = sitting.context("it is not a ratings file").and_then(|sitting| {
            let shares = sitting.shares().context("it does not rate each method equally often")?;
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
    let most = most.with_context(|| format!("{} holds no ratings", folder.display()))?;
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
    let raters = most.len();
    let table = ratings::table(&Vec::from_iter(most.into_iter().map(|(_, shares)| shares)));
    Ok(Pooled { table, raters })
}
