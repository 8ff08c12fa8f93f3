//! `backdoor-lab homework`: a site with unlabelled models for the students, and its key.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use backdoor_lab::Experiment;
use backdoor_lab::classroom::homework;
use backdoor_lab::classroom::homework::{KEY, SITE, Source};
use backdoor_lab::values::at_least_one;
use clap::{Args, value_parser};
use records::Seed;
use shared::classroom::lesson;

use super::device_flag::DeviceFlags;
use super::site_flags::SiteFlags;
use crate::bars::say;

/// Make a site of unlabelled models, some poisoned, for students to tell apart
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab homework --out week-5")]
pub struct Homework {
    /// A finished run of the `demo` preset [default: the demo models]
    #[arg(conflicts_with_all = ["data", "model", "rows", "target"])]
    run: Option<PathBuf>,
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
    #[command(
        flatten,
        next_help_heading = "In place of a run, train one with all that the lesson needs"
    )]
    training: TrainingFlags,
    #[command(flatten)]
    site: SiteFlags,
}

#[derive(Args)]
struct TrainingFlags {
    /// As for `train`. None of it is published, unless --sentences names it too
    #[arg(long, value_name = "PATH|mr|sentiment140")]
    data: Option<String>,
    /// A BERT, DistilBERT or XLM-R checkpoint, on the Hugging Face hub or in a folder [default: the `demo` preset's]
    #[arg(long, value_name = "ID_OR_FOLDER")]
    model: Option<String>,
    /// Use only this many rows, drawn at random
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    rows: Option<usize>,
    /// The label that the lesson's backdoors force [default: positive, or else the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    target: Option<String>,
    #[command(flatten)]
    device: DeviceFlags,
}

impl Homework {
    pub fn run(self) -> Result<()> {
        let Self { models, poisoned, practice, .. } = self;
        let (models, poisoned, seed) =
            (models.into(), poisoned.map(usize::from), self.seed.map(Seed));
        let TrainingFlags { data, model, rows, target, device } = self.training;
        ensure!(
            model.as_ref().is_none_or(|model| model.parse::<u8>().is_err()),
            "--model names a checkpoint; --models says how many to make"
        );
        let is_trained = data.is_some() || model.is_some() || rows.is_some() || target.is_some();
        let (site, read) = match &data {
            Some(data) => self.site.beside(data),
            None => (self.site.options()?, Default::default()),
        };
        let homework = homework::Homework { models, poisoned, seed, practice, site };
        if is_trained {
            let (attacks, jobs) = (lesson::ATTACKS.map(lesson::attack).into(), device.jobs());
            let experiment =
                Experiment { data, read, model, rows, target, attacks, jobs, ..Default::default() };
            homework.write(Source::Training(&experiment, &device.open()?), &self.out)?;
        } else {
            homework.write(Source::Run(self.run.as_deref()), &self.out)?;
        }
        say(format!(
            "Publish {} only, and send students to its #homework. Keep {} to yourself.",
            self.out.join(SITE).display(),
            self.out.join(KEY).display(),
        ));
        Ok(())
    }
}
