//! The static site: the built page, with a run's models under `models/`, and the published results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::compute::Cpu;
use engine::model::{Precision, Weights};
use engine::text::Kind;
use rayon::prelude::*;
use records::analysis::{Analysis, Query};
use records::manifest::{BASE, FileRecord, LOCATOR, LOCATOR_WORDS, MANIFEST, Manifest, TOKENIZER};
use serde_json::json;
use shared::lab::{Files, Lab};
use shared::locator::Vocabulary;

use crate::model_folder::{ModelFolder, SITE_MODELS, SITE_MORE_MODELS, more_demos};
use crate::{files, progress, reporting};

/// In the built page it holds the published cells, and in the site what is drawn from them.
const RESULTS: &str = "results";

/// Each file's contents, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

/// Without a run, the site has the demo models of every data set.
pub fn assemble(run: Option<&Path>) -> Result<Site> {
    let first = ModelFolder::open(run)?;
    let (mut site, page) = (Site::new(), page_folder()?);
    add_folder(&mut site, &page, "", &[RESULTS])?;
    add_files(&mut site, RESULTS, reporting::for_page(&page.join(RESULTS), RESULTS)?);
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

/// A site as it lies, with its own homework and whatever was edited in it; or else a run's.
pub fn open(folder: Option<&Path>) -> Result<Site> {
    match folder {
        Some(folder)
            if folder.join("index.html").is_file() && folder.join(SITE_MODELS).is_dir() =>
        {
            read(folder)
        }
        run => assemble(run),
    }
}

/// A site that was written earlier.
fn read(folder: &Path) -> Result<Site> {
    let mut site = Site::new();
    add_folder(&mut site, folder, "", &[])?;
    if site.contains_key(&format!("{SITE_MODELS}/{LOCATOR_WORDS}")) {
        add_files(&mut site, SITE_MODELS, model_files(&ModelFolder::open(Some(folder))?)?);
    }
    Ok(site)
}

fn add_files(site: &mut Site, folder: &str, files: Files) {
    site.extend(files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
}

fn model_files(models: &ModelFolder) -> Result<Files> {
    // A missing or damaged file is mended or reported when the models are opened.
    let kind = models.read(TOKENIZER).ok().and_then(|json| Kind::of(&json).ok());
    ensure!(
        kind.is_none_or(|kind| kind == Kind::WordPiece),
        "the page reads only BERT's WordPiece tokenizer, and {} has another: use `try` on this run",
        models.manifest.settings.model
    );
    let poisoned = 0..models.manifest.poisoned.len();
    let (mut lab, mut files) = models.lab_and_files(poisoned.clone(), Default::default())?;
    if let Some(manifest) = without_private_words(&lab, &mut files)? {
        lab = Lab::open(manifest, &files, Default::default())?;
        for model in poisoned {
            lab.add_poisoned(model, &files[&models.manifest.poisoned[model].file])?;
        }
    }
    files.insert(MANIFEST.into(), serde_json::to_vec_pretty(lab.manifest())?);
    files.insert("examples.json".into(), serde_json::to_vec(&examples(&lab, models.examples())?)?);
    Ok(files)
}

/// The paper's Locator lists every word of its training texts, names and numbers too. A site's keeps
/// only those in the encoder's public vocabulary. Gives the new manifest, if any word had to go.
fn without_private_words(lab: &Lab<Cpu>, files: &mut Files) -> Result<Option<Manifest>> {
    let Some(words) = files.get(LOCATOR_WORDS) else { return Ok(None) };
    let (words, mut weights) =
        (Vocabulary::from_lines(words), Weights::from_bytes(&files[LOCATOR])?);
    let Some(public) = words.retaining(|word| lab.tokenizer().knows(word), &mut weights) else {
        return Ok(None);
    };
    let weights = weights.to_bytes(Precision::Full, "A Locator, which knows only public words.")?;
    let mut manifest = lab.manifest().clone();
    for (name, bytes) in [(LOCATOR_WORDS, public.to_lines()), (LOCATOR, weights)] {
        manifest.files.insert(name.into(), FileRecord::of(&bytes));
        files.insert(name.into(), bytes);
    }
    Ok(Some(manifest))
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

/// Hidden files, such as `.git` and `.env`, are not for a room; nor is whatever a link leads to.
fn add_folder(site: &mut Site, folder: &Path, prefix: &str, left_out: &[&str]) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let (own_name, kind) = (entry.file_name().display().to_string(), entry.file_type()?);
        let name = format!("{prefix}{own_name}");
        if own_name.starts_with('.') || left_out.contains(&name.as_str()) {
            continue;
        } else if kind.is_dir() {
            add_folder(site, &entry.path(), &format!("{name}/"), left_out)?;
        } else if kind.is_file() {
            site.insert(name, files::read(&entry.path())?);
        } else {
            progress::say(format!("Left out {name}, which is a link or no plain file."));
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
