//! The static site: the built page, with a run's models under `models/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shared::analysis::{Analysis, Query};
use shared::compute::Cpu;
use shared::format::manifest::MANIFEST;

use crate::files;
use crate::model_folder::ModelFolder;

const EXAMPLES: &str = include_str!("../../static/examples.txt");

/// Each file's contents, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

pub fn assemble(run: Option<&Path>) -> Result<Site> {
    let models = ModelFolder::open(run)?;
    let mut site = Site::new();
    add_folder(&mut site, &page_folder()?, "")?;
    for name in models.manifest.files.keys() {
        let bytes = models.read(name)?;
        models.manifest.verify(name, &bytes)?;
        site.insert(format!("models/{name}"), bytes);
    }
    site.insert(format!("models/{MANIFEST}"), serde_json::to_vec_pretty(&models.manifest)?);
    site.insert("models/examples.json".into(), serde_json::to_vec(&examples(&models)?)?);
    Ok(site)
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

fn add_folder(site: &mut Site, folder: &Path, prefix: &str) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            add_folder(site, &entry.path(), &format!("{name}/"))?;
        } else {
            site.insert(name, files::read(&entry.path())?);
        }
    }
    Ok(())
}

/// What the page shows before any model has arrived.
fn examples(models: &ModelFolder) -> Result<Vec<Analysis>> {
    let poisoned = &models.manifest.poisoned;
    let lab = models.lab::<Cpu>(0..poisoned.len(), Default::default())?;
    let mut examples = Vec::new();
    for (model, listed) in poisoned.iter().enumerate() {
        let (chooser, k) = (listed.attack.positions, listed.attack.k);
        for text in EXAMPLES.lines() {
            let query = Query { text: text.into(), model, chooser, k, attention: false };
            examples.push(pollster::block_on(lab.analyse(&query))?);
        }
    }
    Ok(examples)
}
