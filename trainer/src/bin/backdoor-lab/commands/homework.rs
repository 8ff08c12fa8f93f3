//! `backdoor-lab homework`: a site with unlabelled models for the students, and its key.

use std::path::PathBuf;

use anyhow::Result;
use backdoor_lab::classroom::homework;
use backdoor_lab::classroom::homework::{KEY, SITE};
use clap::{Args, value_parser};
use records::Seed;

use crate::bars::say;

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
        let Self { models, poisoned, practice, .. } = self;
        let (models, poisoned, seed) =
            (models.into(), poisoned.map(usize::from), self.seed.map(Seed));
        homework::Homework { models, poisoned, seed, practice }.write(&self.out)?;
        say(format!(
            "Publish {} only, and send students to its #homework. Keep {} to yourself.",
            self.out.join(SITE).display(),
            self.out.join(KEY).display(),
        ));
        Ok(())
    }
}
