//! A site with unlabelled models for the students, and its key.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Result, ensure};
use records::Seed;
use shared::classroom::homework::{FOLDER, SET};

use super::homework_models::{self, Models};
use crate::export::NewFolder;
use crate::model_folder::ModelFolder;
use crate::site;

pub const SITE: &str = "site";
pub const KEY: &str = "answer-key.json";

pub struct Homework {
    /// From 2 to 12.
    pub models: usize,
    /// Without a number, from a third to two thirds of the models.
    pub poisoned: Option<usize>,
    /// Whoever guesses it can make the key again. Without one, a random one is noted in the key.
    pub seed: Option<Seed>,
    /// Whether the answers go into the site too.
    pub practice: bool,
}

impl Homework {
    /// Writes [`SITE`] and [`KEY`] into a new or empty folder.
    pub fn write(&self, out: &Path) -> Result<()> {
        let Self { models, poisoned, .. } = *self;
        ensure!((2..=12).contains(&models), "a homework set has 2 to 12 models");
        ensure!(poisoned <= Some(models), "--poisoned cannot be more than the {models} --models");
        let out = NewFolder::begin(out)?;
        let mut site = site::assemble(None)?;

        // The standard library keys each hasher from the system's random numbers. JSON readers
        // keep 53 bits of a number.
        let seed = self.seed.unwrap_or_else(|| Seed(RandomState::new().hash_one(()) >> 11));
        let lab = ModelFolder::open(None)?.lab([], Default::default())?;
        let Models { mut set, key, mut files } =
            homework_models::make(&lab, models, poisoned, seed)?;
        set.answers = self.practice.then(|| key.key.clone());
        files.insert(SET.into(), serde_json::to_vec_pretty(&set)?);

        // Written only now, and in order of name, so that their times say nothing of their training.
        site.retain(|path, _| !path.starts_with(&format!("{FOLDER}/")));
        site.extend(files.into_iter().map(|(name, bytes)| (format!("{FOLDER}/{name}"), bytes)));
        site.iter().try_for_each(|(path, bytes)| out.write(&format!("{SITE}/{path}"), bytes))?;
        out.write(KEY, serde_json::to_vec_pretty(&key)?)?;
        out.finish()
    }
}
