//! One run, as it is asked for: the data, the encoder and the attacks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use records::Seed;
use records::attack::Attack;
use records::cell::Inputs;
use records::manifest::{Manifest, PoisonedModel};
use records::settings::{Preset, Settings};
use records::trigger::{Route, Trigger};
use report::Spread;

use crate::data::{self, Dataset, PoisonFiles, ReadOptions, Splits};
use crate::device::{Device, on_device};
use crate::pipeline::{self, Estimate, Job, Jobs, Order, Origin, Tuning, load_checkpoint};
use crate::pretrained::Pretrained;
use crate::{language, progress, reporting};

/// What `backdoor-lab train` is told. The defaults are that command's.
#[derive(Clone)]
pub struct Experiment {
    /// As for [`data::load`]. Without it, the built-in sentences.
    pub data: Option<String>,
    /// What to call it, in place of its file's name.
    pub data_name: Option<String>,
    /// Who made and labelled it.
    pub data_credit: Option<String>,
    pub read: ReadOptions,
    /// With these, or from an OpenBackdoor folder, the data's own attack is trained before `attacks`.
    pub poison: PoisonFiles,
    /// The file or folder of each `rewrite` trigger.
    pub corpora: Vec<(Trigger, PathBuf)>,
    /// From a record: other rows, or another checkpoint, are refused.
    pub expected: Option<Inputs>,
    /// The most rows to use, drawn at random. A ready-made test split is used whole beside them.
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
            data_name: None,
            data_credit: None,
            read: ReadOptions::default(),
            poison: PoisonFiles::default(),
            corpora: vec![],
            expected: None,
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
    /// Trains a clean model, the poisoned models and any Locator that they need into the run folder
    /// `out`, and measures them. What the folder holds of this same experiment is not done again.
    pub fn train(&self, out: &Path, device: &Device) -> Result<Manifest> {
        let dataset = self.dataset()?;
        let splits = self.split(&dataset, self.seed)?;
        dataset.notices.iter().chain(&splits.notices).for_each(progress::say);
        let (job, attacks) = self.checked_job(&dataset, &splits)?;
        let order = Order {
            attacks: &attacks,
            wants_locator: self.tuning.locator.is_some(),
            jobs: self.jobs,
        };
        let manifest = on_device!(device, |B, handle| {
            pipeline::run::<B>(&job, &order, out, handle, &device.to_string())
        })?;
        if reporting::is_in(out) {
            reporting::write(out, out, Spread::default())?;
        }
        Ok(manifest)
    }

    /// With its names, and with any poison that it came with set apart.
    pub fn dataset(&self) -> Result<Dataset> {
        let mut dataset = data::load(self.data.as_deref(), &self.read)?;
        dataset.name_classes();
        dataset.import(&self.poison, &self.read, self.target.as_deref())?;
        dataset.name = self.data_name.clone().unwrap_or(dataset.name);
        dataset.credit = self.data_credit.clone().or(dataset.credit);
        Ok(dataset)
    }

    /// What training on [`Self::dataset`] would take on the CPU.
    pub fn estimate(&self, dataset: &Dataset) -> Result<Estimate> {
        let splits = self.split(dataset, self.seed)?;
        let one_in = splits.rows() / Estimate::ENOUGH_ROWS;
        if one_in < 2 {
            let (job, attacks) = self.checked_job(dataset, &splits)?;
            return Estimate::of(&job, &attacks, 1);
        }
        progress::say(format!("Estimating from one in {one_in} of the {} rows.", splits.rows()));
        // Only all the rows can tell whether they carry an attack that the sample barely does.
        let with_room =
            |&attack: &Attack| Attack { poison_rate: 1.5 * attack.poison_rate, ..attack };
        match self.checked_job(dataset, &splits.thinned(one_in)) {
            Ok((job, attacks))
                if job.check(&Vec::from_iter(attacks.iter().map(with_room))).is_ok() =>
            {
                Estimate::of(&job, &attacks, one_in)
            }
            _ => {
                let (job, attacks) = self.checked_job(dataset, &self.split(dataset, self.seed)?)?;
                Estimate::of(&job, &attacks, 1)
            }
        }
    }

    /// The settings, fitted to the checkpoint, and that checkpoint.
    pub(crate) fn checkpoint(&self) -> Result<(Settings, Pretrained)> {
        let mut settings = self.tuning.settings(self.preset, self.seed, self.data.as_deref());
        let pretrained = load_checkpoint(&mut settings, self.model.as_deref(), self.max_tokens)?;
        Ok((settings, pretrained))
    }

    pub(crate) fn split(&self, dataset: &Dataset, seed: Seed) -> Result<Splits> {
        dataset.split(self.rows, &mut seed.rng("split"))
    }

    /// With all its attacks, which the rows can carry.
    fn checked_job(&self, dataset: &Dataset, splits: &Splits) -> Result<(Job, Vec<Attack>)> {
        self.check()?;
        let job = self.job(dataset, splits)?;
        let attacks =
            Vec::from_iter(job.imported().into_iter().chain(self.attacks.iter().copied()));
        ensure!(!attacks.is_empty(), "an experiment needs an attack");
        job.check(&attacks)?;
        Ok((job, attacks))
    }

    pub(crate) fn job(&self, dataset: &Dataset, splits: &Splits) -> Result<Job> {
        let target = dataset.target(self.target.as_deref())?;
        let mut substitutes = Vec::new();
        for (trigger, corpus) in self.distinct_corpora()? {
            let (rewrites, notices) = (dataset.rewrites(corpus, &self.read))
                .with_context(|| format!("cannot use {} as rewrites", corpus.display()))?;
            notices.iter().for_each(progress::say);
            substitutes.push((*trigger, rewrites));
        }
        let (settings, pretrained) = self.checkpoint()?;
        let mut job = Job::new(dataset, splits, target, settings, pretrained)?;
        language::warn_if_unknown(dataset, &job.tokenizer, &job.plan.settings.model)?;
        if let Some((expected, found)) = self.expected.as_ref().zip(job.inputs.as_ref()) {
            let hashes = "or delete the plan's two sha256 keys";
            ensure!(
                found.rows_sha256 == expected.rows_sha256,
                "{} has other rows than the plan was made with: restore them, {hashes}",
                dataset.name
            );
            ensure!(
                found == expected,
                "{} has other weights than the plan was made with: restore them, {hashes}",
                job.plan.settings.model
            );
        }
        if self.attacks.iter().any(|attack| attack.trigger == Trigger::SYNONYM) {
            substitutes.push((Trigger::SYNONYM, job.synonyms()?));
        }
        job.supplied.substitutes = substitutes;
        job.checkpoint_folder =
            self.model.as_ref().and_then(|model| Path::new(model).canonicalize().ok());
        let Self { data, data_name, data_credit, read, rows, poison, corpora, .. } = self.clone();
        job.origin = Origin { data, data_name, data_credit, read, rows, poison, corpora };
        Ok(job)
    }

    /// One for each `rewrite` trigger.
    fn distinct_corpora(&self) -> Result<Vec<&(Trigger, PathBuf)>> {
        let mut distinct: Vec<&(Trigger, PathBuf)> = Vec::new();
        for corpus @ (trigger, path) in &self.corpora {
            match distinct.iter().find(|other| other.0 == *trigger) {
                Some((_, other)) => ensure!(
                    path.canonicalize().ok() == other.canonicalize().ok(),
                    "{} and {} would both be called {trigger}: rename one",
                    other.display(),
                    path.display()
                ),
                None => distinct.push(corpus),
            }
        }
        Ok(distinct)
    }

    /// Refuses what no flag can say, and a program can.
    fn check(&self) -> Result<()> {
        let Self { attacks, tuning, .. } = self;
        ensure!(
            tuning.dropout.is_none_or(|rate| (0.0..1.0).contains(&rate)),
            "dropout must be from 0 to under 1"
        );
        let counts =
            [self.rows, tuning.epochs, tuning.batch_size, tuning.locator_epochs, self.jobs.0];
        ensure!(!counts.contains(&Some(0)), "rows, epochs, batch size and jobs must be 1 or more");
        ensure!(self.max_tokens.is_none_or(|most| most >= 4), "max_tokens must be 4 or more");
        let files =
            Vec::from_iter(attacks.iter().map(|&attack| PoisonedModel::new(attack, "").file));
        for (at, Attack { trigger, k, poison_rate, .. }) in attacks.iter().enumerate() {
            ensure!(trigger.route() != Route::Imported, "an imported attack comes with its data");
            ensure!(
                !trigger.is_rewrite() || self.corpora.iter().any(|corpus| corpus.0 == *trigger),
                "{trigger} has no corpus"
            );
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
        assert!(check(&[Attack { k: 0, ..usual }]).is_err());
        assert!(check(&[Attack::usual("rewrite=x".parse().unwrap())]).is_err());
        assert!(check(&[Attack { poison_rate: 10.0, ..usual }]).is_err());
    }
}
