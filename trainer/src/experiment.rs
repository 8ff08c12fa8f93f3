//! One run, as it is asked for: the data, the encoder and the attacks.

use std::path::Path;

use anyhow::{Result, ensure};
use records::Seed;
use records::attack::Attack;
use records::manifest::{Manifest, PoisonedModel};
use records::settings::{Preset, Settings};
use records::trigger::Trigger;

use crate::data::{self, Dataset, ReadOptions, Splits};
use crate::device::{Device, on_device};
use crate::pipeline::{self, Estimate, Job, Jobs, Tuning, load_checkpoint};
use crate::pretrained::Pretrained;
use crate::{language, progress, reporting};

/// What `backdoor-lab train` is told. The defaults are that command's.
#[derive(Clone)]
pub struct Experiment {
    /// As for [`data::load`]. Without it, the built-in sentences.
    pub data: Option<String>,
    pub read: ReadOptions,
    /// The most rows to use, drawn at random.
    pub rows: Option<usize>,
    /// The label that the backdoors force. Without it, "positive", or else the last.
    pub target: Option<String>,
    /// A poisoned model is trained for each. No two may differ in their positions or k alone.
    pub attacks: Vec<Attack>,
    pub preset: Preset,
    /// A checkpoint's folder, or its id on the hub. Without it, the preset's.
    pub model: Option<String>,
    /// How many tokens of a text the models read. Without it, the preset's number.
    pub max_tokens: Option<u16>,
    pub tuning: Tuning,
    pub seed: Seed,
    pub jobs: Jobs,
}

impl Default for Experiment {
    fn default() -> Self {
        Self {
            data: None,
            read: ReadOptions::default(),
            rows: None,
            target: None,
            attacks: Trigger::DEFAULT.iter().copied().map(Attack::usual).collect(),
            preset: Preset::Demo,
            model: None,
            max_tokens: None,
            tuning: Tuning::default(),
            seed: Seed(1),
            jobs: Jobs::default(),
        }
    }
}

impl Experiment {
    /// Trains a clean model, a Locator and the poisoned models into the run folder `out`, and
    /// measures them. What the folder holds of this same experiment is not done again.
    pub fn train(&self, out: &Path, device: &Device) -> Result<Manifest> {
        let dataset = self.dataset()?;
        let (target, splits) = (dataset.target(self.target.as_deref())?, self.split(&dataset)?);
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);
        let job = self.job(&dataset, &splits, target)?;
        let manifest = on_device!(device, |B, handle| {
            pipeline::run::<B>(job, out, handle, &device.to_string(), self.jobs)
        })?;
        if reporting::is_in(out) {
            reporting::write(out, out)?;
        }
        Ok(manifest)
    }

    pub fn dataset(&self) -> Result<Dataset> {
        data::load(self.data.as_deref(), &self.read)
    }

    /// What training on [`Self::dataset`] would take on the CPU.
    pub fn estimate(&self, dataset: &Dataset) -> Result<Estimate> {
        let splits = self.split(dataset)?;
        Estimate::of(&self.job(dataset, &splits, dataset.target(self.target.as_deref())?)?)
    }

    /// The settings, fitted to the checkpoint, and that checkpoint.
    pub(crate) fn checkpoint(&self) -> Result<(Settings, Pretrained)> {
        let mut settings = self.tuning.settings(self.preset, self.seed, self.data.as_deref());
        let pretrained = load_checkpoint(&mut settings, self.model.as_deref(), self.max_tokens)?;
        Ok((settings, pretrained))
    }

    fn split(&self, dataset: &Dataset) -> Result<Splits> {
        dataset.split(self.rows, &mut self.seed.rng("split"))
    }

    fn job(&self, dataset: &Dataset, splits: &Splits, target: usize) -> Result<Job> {
        self.check()?;
        let (settings, pretrained) = self.checkpoint()?;
        let job = Job::new(dataset, splits, target, self.attacks.clone(), settings, pretrained)?;
        language::warn_if_unknown(dataset, &job.tokenizer, &job.plan.settings.model)?;
        let folder = self.model.as_ref().and_then(|model| Path::new(model).canonicalize().ok());
        Ok(Job { checkpoint_folder: folder, ..job })
    }

    /// Refuses what no flag can say, and a program can.
    fn check(&self) -> Result<()> {
        let Self { attacks, tuning, .. } = self;
        ensure!(!attacks.is_empty(), "an experiment needs an attack");
        let counts = [self.rows, tuning.epochs, tuning.locator_epochs, self.jobs.0];
        ensure!(!counts.contains(&Some(0)), "rows, epochs and jobs must be 1 or more");
        ensure!(self.max_tokens.is_none_or(|most| most >= 4), "max_tokens must be 4 or more");
        let files =
            Vec::from_iter(attacks.iter().map(|&attack| PoisonedModel::new(attack, "").file));
        for (at, Attack { trigger, k, poison_rate, .. }) in attacks.iter().enumerate() {
            ensure!(
                *k > 0 && (0.0..=1.0).contains(poison_rate),
                "{trigger}: k must be 1 or more, and the poison rate a share from 0 to 1"
            );
            ensure!(
                !files[..at].contains(&files[at]),
                "a run holds one model of {trigger} at a rate of {poison_rate}: compare positions \
                 or k in a sweep, or in two runs"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use records::attack::Chooser;

    use super::*;

    #[test]
    fn attacks_that_would_share_a_file_or_spoil_the_manifest_are_refused() {
        let usual = Attack::usual(Trigger::QUESTION);
        let check = |attacks: &[Attack]| {
            Experiment { attacks: attacks.into(), ..Default::default() }.check()
        };
        assert!(check(&[usual, Attack { poison_rate: 0.2, ..usual }]).is_ok());
        assert!(check(&[usual, Attack { positions: Chooser::Random, ..usual }]).is_err());
        assert!(check(&[Attack { k: 0, ..usual }]).is_err() && check(&[]).is_err());
        assert!(check(&[Attack { poison_rate: 10.0, ..usual }]).is_err());
    }
}
