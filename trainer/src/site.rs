//! The static site: the built page, with a run's models under `models/`, and the published results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use shared::analysis::{Analysis, Query};
use shared::compute::Cpu;
use shared::format::manifest::{BASE, MANIFEST, TOKENIZER};
use shared::lab::{Files, Lab};

use crate::model_folder::{ModelFolder, SITE_MODELS, SITE_MORE_MODELS, more_demos};
use crate::{files, report};

/// In the built page it holds the published cells, and in the site what is drawn from them.
const RESULTS: &str = "results";

/// Each file's contents, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

/// Without a run, the site has the demo models of every data set.
pub fn assemble(run: Option<&Path>) -> Result<Site> {
    let first = ModelFolder::open(run)?;
    let (mut site, page) = (Site::new(), page_folder()?);
    add_folder(&mut site, &page, "", &[RESULTS])?;
    add_files(&mut site, RESULTS, report::for_page(&page.join(RESULTS), RESULTS)?);
    add_files(&mut site, SITE_MODELS, model_files(&first)?);

    let mut more = Vec::new();
    for name in more_demos().filter(|_| run.is_none()) {
        let (models, folder) = (ModelFolder::demo(name)?, format!("{SITE_MORE_MODELS}/{name}"));
        let mut files = model_files(&models)?;
        for name in [BASE, TOKENIZER] {
            if models.manifest.files.get(name) == first.manifest.files.get(name) {
                files.remove(name);
            }
        }
        add_files(&mut site, &folder, files);
        more.push(json!({ "folder": format!("{folder}/"), "name": models.manifest.data.name }));
    }
    site.insert(format!("{SITE_MODELS}/more.json"), serde_json::to_vec(&more)?);
    Ok(site)
}

/// A site that was written earlier.
pub fn read(folder: &Path) -> Result<Site> {
    let mut site = Site::new();
    // A published site may be a checkout, whose history is not for the room.
    add_folder(&mut site, folder, "", &[".git"])?;
    Ok(site)
}

fn add_files(site: &mut Site, folder: &str, files: Files) {
    site.extend(files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
}

fn model_files(models: &ModelFolder) -> Result<Files> {
    let poisoned = 0..models.manifest.poisoned.len();
    let (lab, mut files) = models.lab_and_files(poisoned, Default::default())?;
    files.insert(MANIFEST.into(), serde_json::to_vec_pretty(&models.manifest)?);
    files.insert("examples.json".into(), serde_json::to_vec(&examples(&lab, models.examples())?)?);
    Ok(files)
}

fn page_folder() -> Result<PathBuf> {
    let folder = match std::env::var_os("BACKDOOR_LAB_PAGE") {
        Some(folder) => folder.into(),
        None => std::env::current_exe()?.canonicalize()?.with_file_name("page"),
    };
    ensure!(
        folder.join("index.html").is_file(),
        "the page is not in {}: run `cargo xtask install` in a checkout, \
         or point BACKDOOR_LAB_PAGE at a built page",
        folder.display()
    );
    Ok(folder)
}

fn add_folder(site: &mut Site, folder: &Path, prefix: &str, left_out: &[&str]) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if left_out.contains(&name.as_str()) {
            continue;
        } else if entry.path().is_dir() {
            add_folder(site, &entry.path(), &format!("{name}/"), left_out)?;
        } else {
            site.insert(name, files::read(&entry.path())?);
        }
    }
    Ok(())
}

/// What the page shows before any model has arrived.
fn examples(lab: &Lab<Cpu>, texts: &str) -> Result<Vec<Analysis>> {
    let queries = lab.manifest().poisoned.iter().enumerate().flat_map(|(model, listed)| {
        let (chooser, k) = (listed.attack.positions, listed.attack.k);
        texts.lines().map(move |text| Query {
            text: text.into(),
            model,
            chooser,
            k,
            attention: false,
        })
    });
    let queries = Vec::from_iter(queries).into_par_iter();
    queries.map(|query| Ok(pollster::block_on(lab.analyse(&query))?)).collect()
}
