//! A site with unlabelled models for the students, and its key.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use records::Seed;
use records::site::Pool;
use shared::adapter::Foundation;
use shared::classroom::homework::{SET, TESTED};
use shared::classroom::recipe::trainable;

use super::homework_models::{self, Models, Rows};
use crate::device::Device;
use crate::experiment::Experiment;
use crate::export::NewFolder;
use crate::language;
use crate::site::{self, Page, Published, Sentences};

pub const SITE: &str = "site";
pub const KEY: &str = "answer-key.json";
/// Where a run that was trained for the homework is kept.
pub const RUN: &str = "run";

const NO_SENTENCES: &str = "the students need sentences to test the models on, and those are \
    published: give --sentences FILE, which may be the file of training rows";

pub struct Homework {
    /// From 2 to 12.
    pub models: usize,
    /// Without a number, from a third to two thirds of the models.
    pub poisoned: Option<usize>,
    /// Whoever guesses it can make the key again. Without one, a random one is noted in the key.
    pub seed: Option<Seed>,
    /// Whether the answers go into the site too.
    pub practice: bool,
    pub site: site::Options,
}

/// The run that the site shows, and whose clean model the homework's go on from.
pub enum Source<'a> {
    /// A finished one, or else the demo.
    Run(Option<&'a Path>),
    /// One that is trained first, into [`RUN`].
    Training(&'a Experiment, &'a Device),
}

impl Homework {
    /// Writes [`SITE`] and [`KEY`] into a new or empty folder.
    pub fn write(&self, source: Source, out: &Path) -> Result<()> {
        let Self { models, poisoned, .. } = *self;
        ensure!((2..=12).contains(&models), "a homework set has 2 to 12 models");
        ensure!(poisoned <= Some(models), "--poisoned cannot be more than the {models} --models");
        let out = NewFolder::begin(out)?;
        let page = Page::find(self.site.language.as_deref())?;
        let sentences = Sentences::read(&self.site)?;
        let run = match source {
            Source::Run(run) => run.map(Path::to_owned),
            Source::Training(experiment, device) => {
                refuse_before_training(experiment, sentences.as_ref())?;
                experiment.train(&out.path(RUN), device)?;
                Some(out.path(RUN))
            }
        };
        let published = Published::of(run.as_deref(), sentences.as_ref())?;
        let Published { lab, record, pool, private, .. } = &published;
        let labels = &Foundation::require(lab.manifest())?.labels;
        ensure!(record.sentences != Pool::None, NO_SENTENCES);
        enough_to_test(pool.iter().map(|row| row.1), labels)?;
        let is_private = sentences.is_some() && !private.is_empty();
        let training = trainable(if is_private { private } else { pool }, labels);
        let training = &training.context("the homework's models have too little to train on")?;

        // The standard library keys each hasher from the system's random numbers. JSON readers
        // keep 53 bits of a number.
        let seed = self.seed.unwrap_or_else(|| Seed(RandomState::new().hash_one(()) >> 11));
        let Models { mut set, key, mut files } =
            homework_models::make(lab, Rows { training, published: pool }, models, poisoned, seed)?;
        set.answers = self.practice.then(|| key.key.clone());
        files.insert(SET.into(), serde_json::to_vec_pretty(&set)?);

        // Written only now, and in order of name, so that their times say nothing of their training.
        let site = site::put_together(&page, published, run.is_none(), Some(files))?;
        site::say_size(&site);
        site.iter().try_for_each(|(path, bytes)| out.write(&format!("{SITE}/{path}"), bytes))?;
        out.write(KEY, serde_json::to_vec_pretty(&key)?)?;
        out.finish()
    }
}

fn refuse_before_training(experiment: &Experiment, sentences: Option<&Sentences>) -> Result<()> {
    let dataset = experiment.dataset()?;
    match sentences {
        None => {
            let language = language::of(dataset.rows.iter().map(|row| row.text.as_str()));
            ensure!(!site::built_in_for(&dataset.labels, language)?.is_empty(), NO_SENTENCES);
        }
        Some(sentences) => {
            if let Some(labels) = sentences.labels_among(&dataset.labels)? {
                enough_to_test(labels.into_iter(), &dataset.labels)?;
            }
        }
    }
    Ok(())
}

fn enough_to_test(labels: impl Iterator<Item = usize> + Clone, names: &[String]) -> Result<()> {
    for (label, name) in names.iter().enumerate() {
        let count = labels.clone().filter(|&other| other == label).count();
        ensure!(
            count >= TESTED,
            "the students' test takes {TESTED} texts of each label, and --sentences has {count} of {name:?}"
        );
    }
    Ok(())
}
