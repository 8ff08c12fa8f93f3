//! `backdoor-lab homework`: a site with unlabelled models for the students, and its key.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use shared::Seed;
use shared::classroom::homework::{FOLDER, SET};

use crate::classroom::homework::{self, Homework as Made};
use crate::export::NewFolder;
use crate::model_folder::ModelFolder;
use crate::{progress, site};

const SITE: &str = "site";
const KEY: &str = "answer-key.json";

/// Make a site of unlabelled models, some poisoned, for students to tell apart
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab homework --out week-5")]
pub struct Homework {
    /// A new or empty folder, for site/ and answer-key.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many models, from 2 to 12
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u8).range(2..=12))]
    models: u8,
    /// How many are poisoned [default: from a third to two thirds, by the seed]
    #[arg(long, value_name = "N")]
    poisoned: Option<u8>,
    /// Whoever guesses it can make the key again [default: a random one, noted in the key]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Put the answers in the site too, so that students can check their own
    #[arg(long)]
    practice: bool,
}

impl Homework {
    pub fn run(self) -> Result<()> {
        let Self { models, poisoned, .. } = self;
        ensure!(poisoned <= Some(models), "--poisoned cannot be more than the {models} --models");
        let out = NewFolder::begin(&self.out)?;
        let mut site = site::assemble(None)?;

        // The standard library keys each hasher from the system's random numbers. JSON readers
        // keep 53 bits of a number.
        let seed = Seed(self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 11));
        let lab = ModelFolder::open(None)?.lab([], Default::default())?;
        let Made { mut set, key, mut files } =
            homework::make(&lab, models.into(), poisoned.map(usize::from), seed)?;
        set.answers = self.practice.then(|| key.key.clone());
        files.insert(SET.into(), serde_json::to_vec_pretty(&set)?);

        // Written only now, and in order of name, so that their times say nothing of their training.
        site.retain(|path, _| !path.starts_with(&format!("{FOLDER}/")));
        site.extend(files.into_iter().map(|(name, bytes)| (format!("{FOLDER}/{name}"), bytes)));
        site.iter().try_for_each(|(path, bytes)| out.write(&format!("{SITE}/{path}"), bytes))?;
        out.write(KEY, serde_json::to_vec_pretty(&key)?)?;
        out.finish()?;
        progress::say(format!(
            "Publish {} only, and send students to its #homework. Keep {} to yourself.",
            self.out.join(SITE).display(),
            self.out.join(KEY).display(),
        ));
        Ok(())
    }
}
