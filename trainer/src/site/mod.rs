//! The static site: the built page, with a run's models under `models/`, and the published results.

mod examples;
mod models;
mod page;
mod private_words;
mod sentences;
mod vocabulary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use records::manifest::{BASE, LOCATOR_WORDS, MANIFEST, Manifest, TOKENIZER};
use records::site::{Pool, SiteRecord};
use records::table::ReadOptions;
use serde_json::json;
use shared::adapter::Foundation;
use shared::classroom::homework::{FOLDER, SET, Set};
use shared::classroom::lesson::{Lesson, TRAIN_FLAGS};
use shared::lab::Files;

pub(crate) use self::models::Published;
pub(crate) use self::page::Page;
pub(crate) use self::sentences::{Sentences, built_in_for};
use crate::model_folder::{ModelFolder, SITE_MODELS, SITE_MORE_MODELS, more_demos};
use crate::progress;

const LESSON: &str = "lesson.md";

/// Each file's contents, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default, PartialEq)]
pub struct Options {
    /// Texts to publish, for the examples and the exercises. Without them a site has the built-in
    /// reviews if those suit its models, and otherwise no sentences.
    pub sentences: Option<PathBuf>,
    /// How to read them.
    pub read: ReadOptions,
    /// The code of the interface's language. Without it, English.
    pub language: Option<String>,
}

/// Without a run or sentences, the site has the demo models of every data set.
pub fn assemble(run: Option<&Path>, options: &Options) -> Result<Site> {
    let page = Page::find(options.language.as_deref())?;
    let first = Published::of(run, Sentences::read(options)?.as_ref())?;
    put_together(&page, first, run.is_none(), None)
}

/// Without `homework`, the site keeps the page's practice set if that was made for such models.
pub(crate) fn put_together(
    page: &Page,
    first: Published,
    is_demo: bool,
    homework: Option<Files>,
) -> Result<Site> {
    let mut site = page.files()?;
    let practice = site.get(&format!("{FOLDER}/{SET}"));
    let practice = practice.and_then(|json| serde_json::from_slice::<Set>(json).ok());
    let is_built_in = first.record.sentences == Pool::BuiltIn;
    let fits =
        |set: Set| is_built_in && Some(set.foundation) == Foundation::of(first.lab.manifest());
    let keeps_practice = homework.is_none() && practice.is_some_and(fits);
    site.retain(|path, _| keeps_practice || !path.starts_with(&format!("{FOLDER}/")));
    let has_homework = keeps_practice || homework.is_some();
    add_files(&mut site, FOLDER, homework.unwrap_or_default());

    let finish = |Published { lab, mut files, record, .. }: Published| -> Result<_> {
        let site = Some(SiteRecord { has_homework, ..record });
        let manifest = Manifest { site, ..lab.manifest().clone() };
        files.insert(MANIFEST.into(), serde_json::to_vec_pretty(&manifest)?);
        Ok((manifest, files))
    };
    let (manifest, files) = finish(first)?;
    add_files(&mut site, SITE_MODELS, files);
    site.get(LESSON).inspect(|lesson| say_what_the_lesson_lacks(lesson, &manifest));

    let mut more = Vec::new();
    for name in more_demos().filter(|_| is_demo && is_built_in) {
        let folder = format!("{SITE_MORE_MODELS}/{name}");
        let (own, mut files) =
            finish(Published::new(&ModelFolder::demo(name)?, Vec::new(), None)?)?;
        for name in [BASE, TOKENIZER] {
            if own.files.get(name) == manifest.files.get(name) {
                files.remove(name);
            }
        }
        add_files(&mut site, &folder, files);
        more.push(json!({ "folder": format!("{folder}/"), "name": own.data.name }));
    }
    site.insert(format!("{SITE_MODELS}/more.json"), serde_json::to_vec(&more)?);
    Ok(site)
}

/// A site as it lies, with its own homework and whatever was edited in it; or else a run's.
pub fn open(folder: Option<&Path>, options: &Options) -> Result<Site> {
    let is_site =
        |folder: &&Path| folder.join("index.html").is_file() && folder.join(SITE_MODELS).is_dir();
    let Some(folder) = folder.filter(is_site) else { return assemble(folder, options) };
    ensure!(
        *options == Options::default(),
        "{} is a site, which is served as it is: give --sentences and --language with a run",
        folder.display()
    );
    let mut site = Site::new();
    page::add_folder(&mut site, folder, "", &[])?;
    if site.contains_key(&format!("{SITE_MODELS}/{LOCATOR_WORDS}")) {
        let stored = site.get(&format!("{SITE_MODELS}/{}", examples::FILE)).map(Vec::as_slice);
        let files = models::made_public(&ModelFolder::open(Some(folder))?, stored)?;
        add_files(&mut site, SITE_MODELS, files);
    }
    Ok(site)
}

pub(crate) fn say_size(site: &Site) {
    let megabytes = |folders: &[&str]| {
        let files = site.iter().filter(|(path, _)| folders.iter().any(|at| path.starts_with(at)));
        files.map(|(_, bytes)| bytes.len()).sum::<usize>() as f64 / 1e6
    };
    progress::say(format!(
        "The site has {:.1} MB, of which {:.1} MB are models.",
        megabytes(&[""]),
        megabytes(&[SITE_MODELS, SITE_MORE_MODELS, FOLDER]),
    ));
}

fn say_what_the_lesson_lacks(lesson: &[u8], manifest: &Manifest) {
    let lacks =
        match Lesson::parse(&String::from_utf8_lossy(lesson), manifest) {
            Err(why) => vec![format!("The lesson cannot be shown: {why}.")],
            Ok(Lesson { left_out, .. }) => Vec::from_iter(left_out.iter().map(|(step, lack)| {
                format!("The lesson leaves out “{step}”: the site has {lack}.")
            })),
        };
    lacks.iter().for_each(progress::say);
    if !lacks.is_empty() {
        progress::say(format!(
            "The whole lesson needs `train {TRAIN_FLAGS}` with the `demo` preset, and --sentences \
             with {} texts or more.",
            shared::classroom::sentences::FEWEST_TO_DEFEND
        ));
    }
}

fn add_files(site: &mut Site, folder: &str, files: Files) {
    site.extend(files.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
}
