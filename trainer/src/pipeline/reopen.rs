//! A finished run, opened again with its rows: to defend its models, or to export their data.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::compute::Engine;
use engine::model::{Classifier, Tensors, Weights};
use engine::text::Tokenizer;
use records::attack::{Chooser, Scores};
use records::manifest::{BASE, CLEAN, LOCATOR, LOCATOR_WORDS, Manifest, PoisonedModel, TOKENIZER};
use records::trigger::Trigger;
use shared::attack::{PseudoLabels, SourceMask};
use shared::locator::{Locator, Vocabulary};

use super::job::{Job, Plan, Texts, tokenize};
use super::origin::Origin;
use super::planting::{Planting, PositionScorer};
use super::splits::BySplit;
use super::stages::{LOCATOR_SCORES, pseudo_label_parts};
use super::store::Store;
use super::supplied::Supplied;
use crate::files;
use crate::model_folder::{ModelFolder, PLAN, holds_run};
use crate::pretrained::Pretrained;

/// The manifest lists none of these, so no site has them.
const ROWS: &str = "rows.json";
const SUPPLIED: &str = "supplied.json";
const CHECKPOINT_FOLDER: &str = "checkpoint-folder.json";

/// A folder that [`Experiment::train`](crate::Experiment::train) has finished.
pub struct Run {
    pub manifest: Manifest,
    pub(crate) job: Job,
    folder: ModelFolder,
    store: Store,
}

/// A run's models on a device.
pub struct Models<'a, B: Engine> {
    pub clean: Classifier<B>,
    run: &'a Run,
    device: B::Device,
    frozen: Tensors<B>,
    locator: Option<Locator<B>>,
}

/// Writes what `Run::open` needs beside the models.
pub fn keep_inputs(job: &Job, store: &Store) -> Result<()> {
    let texts = job.rows.try_map(|rows| Ok(Vec::from_iter(rows.iter().map(|r| (r.0.text(), r.1)))));
    files::write_whole(&store.path(ROWS), &serde_json::to_vec(&texts?)?)?;
    if job.supplied.imported.is_some() || !job.supplied.substitutes.is_empty() {
        files::write_whole(&store.path(SUPPLIED), &serde_json::to_vec(&job.supplied)?)?;
    }
    let folder = job.checkpoint_folder.as_deref().and_then(Path::to_str);
    files::write_json(&store.record(CHECKPOINT_FOLDER), &folder)
}

/// A run's training rows. A site has none, nor have the demo's models.
pub fn training_rows(path: &Path, manifest: &Manifest) -> Result<Vec<(String, usize)>> {
    let has_rows = Store::own(path).path(ROWS).is_file();
    Ok(if has_rows { stored_rows(path, manifest)?.train } else { Vec::new() })
}

fn stored_rows(path: &Path, manifest: &Manifest) -> Result<Texts<String>> {
    let rows = files::read(&path.join(ROWS))?;
    let texts = serde_json::from_slice(&rows).ok().filter(|texts: &Texts<String>| {
        let all = texts.train.iter().chain(&texts.validation).chain(&texts.test);
        let mut labels = all.map(|row| row.1);
        records::sha256(&rows) == manifest.data.sha256
            && labels.all(|label| label < manifest.labels.len())
    });
    texts.with_context(|| damaged(path, ROWS))
}

impl Run {
    pub fn open(path: &Path) -> Result<Self> {
        let (folder, store, shown) =
            (ModelFolder::open(Some(path))?, Store::own(path), path.display());
        ensure!(
            holds_run(path),
            "{shown} holds models without their data: give a folder that `train` wrote"
        );
        ensure!(
            store.path(ROWS).is_file(),
            "{shown} does not hold its rows: give the same `train` command again, which adds them \
             and keeps the models"
        );
        let manifest = folder.manifest.clone();
        let texts = stored_rows(path, &manifest)?;

        let Plan { checkpoint_sha256, .. } = files::read_json(&store.path(PLAN))?;
        let quantized_base = manifest.settings.adapter_rank.map(|_| folder.read(BASE));
        let quantized_base = quantized_base.transpose()?;
        let weights = match &quantized_base {
            Some(base) => Weights::from_bytes(base)?,
            None => checkpoint(&store, &manifest.settings.model, &checkpoint_sha256)?,
        };
        let tokenizer_json = folder.read(TOKENIZER)?;
        let tokenizer = Tokenizer::from_json(&tokenizer_json, manifest.settings.max_tokens)?;
        let supplied = supplied(&store, &manifest).with_context(|| damaged(path, SUPPLIED))?;
        let Manifest { format, labels, target, data, settings, encoder, .. } = manifest.clone();
        let (attacks, poison_sha256) = Default::default();
        let job = Job {
            plan: Plan {
                format,
                settings,
                labels,
                target,
                data,
                checkpoint_sha256,
                attacks,
                poison_sha256,
            },
            origin: Origin::default(),
            supplied,
            inputs: None,
            config: encoder,
            weights,
            quantized_base,
            checkpoint_folder: None,
            rows: tokenize(&texts, &tokenizer)?,
            tokenizer,
            tokenizer_json,
        };
        Ok(Self { manifest, job, folder, store })
    }

    pub(crate) fn cell_path(&self, model: &PoisonedModel) -> PathBuf {
        super::finish::cell_path(&self.store, model)
    }

    pub(crate) fn models<B: Engine>(&self, device: B::Device) -> Result<Models<'_, B>> {
        let (job, frozen) = (&self.job, self.job.frozen(&device));
        let clean = Classifier::load(&self.weights(CLEAN, &frozen, &device)?, &job.config)?
            .fitting(&job.tokenizer, job.plan.labels.len())?;
        let has_words = self.manifest.files.contains_key(LOCATOR_WORDS);
        let words = has_words.then(|| self.folder.read(LOCATOR_WORDS)).transpose()?;
        let words = words.map(|lines| Vocabulary::from_lines(&lines));
        let locator = || {
            let weights = self.weights(LOCATOR, &frozen, &device)?;
            anyhow::Ok(
                Locator::load(&weights, &job.config, words.as_ref())?.fitting(&job.tokenizer)?,
            )
        };
        let locator = self.manifest.has_locator().then(locator).transpose()?;
        Ok(Models { clean, run: self, device, frozen, locator })
    }

    fn weights<B: Engine>(
        &self,
        file: &str,
        frozen: &Tensors<B>,
        device: &B::Device,
    ) -> Result<Tensors<B>> {
        Ok(frozen.with(Weights::from_bytes(&self.folder.read(file)?)?.upload(device)))
    }

    /// Divides what a stage kept for each text to attack among the splits, if it is all there.
    fn by_split<T>(&self, kept: Vec<T>, words: impl Fn(&T) -> Scores) -> Option<BySplit<Vec<T>>> {
        let mut kept = kept.into_iter();
        let divided = self.job.rows.try_map(|rows| {
            let own = self.job.sources(rows).into_iter().map(|(text, _)| {
                kept.next().filter(|kept| words(kept).iter().map(|w| w.0).eq(text.candidates()))
            });
            own.collect::<Option<_>>().context("it is of other texts")
        });
        divided.ok()
    }

    fn kept_labels(&self) -> Option<BySplit<Vec<PseudoLabels>>> {
        let parts = pseudo_label_parts()
            .map_while(|name| Some(self.store.kept::<Vec<PseudoLabels>>(&name).ok()??.result));
        let words = |labels: &PseudoLabels| labels.without.iter().map(|w| (w.0, 0.0)).collect();
        self.by_split(parts.flatten().collect(), words)
    }

    fn kept_scores(&self) -> Option<BySplit<Vec<Scores>>> {
        let kept: BySplit<Vec<Scores>> = self.store.kept(LOCATOR_SCORES).ok()??.result;
        self.by_split([kept.train, kept.validation, kept.test].concat(), Scores::clone)
    }
}

fn damaged(run: &Path, file: &str) -> String {
    format!("{}/{file} is damaged: give the same `train` command again to mend it", run.display())
}

/// What the run's attacks need beside its rows, if they need anything.
fn supplied(store: &Store, manifest: &Manifest) -> Result<Supplied> {
    let mut triggers = manifest.triggers();
    triggers.retain(|&trigger| !trigger.has_positions() || trigger == Trigger::SYNONYM);
    if triggers.is_empty() {
        return Ok(Supplied::default());
    }
    let supplied: Supplied = files::read_json(&store.path(SUPPLIED))?;
    let mut poison = supplied.imported.iter().flat_map(|imported| &imported.poison);
    ensure!(poison.all(|row| row.1 < manifest.labels.len()), "it has an unknown label");
    let has = |&trigger: &Trigger| {
        supplied.table(trigger).is_some() || supplied.sha256(trigger).is_some()
    };
    ensure!(triggers.iter().all(has), "it lacks a trigger's texts");
    Ok(supplied)
}

/// The checkpoint that all-weight models were fine-tuned from.
fn checkpoint(store: &Store, id: &str, sha256: &str) -> Result<Weights> {
    let folder: Option<PathBuf> =
        files::read_json(&store.record(CHECKPOINT_FOLDER)).unwrap_or(None);
    let moved = "give the same `train` command again, with the --model folder where it now is";
    ensure!(folder.as_deref().is_none_or(Path::is_dir), "the checkpoint {id} is gone: {moved}");
    let pretrained = Pretrained::load(folder.as_deref().and_then(Path::to_str).unwrap_or(id))?;
    ensure!(
        pretrained.sha256 == sha256,
        "{id} is not the checkpoint that the run was trained from"
    );
    Ok(pretrained.weights)
}

impl<B: Engine> Models<'_, B> {
    /// The weights of `manifest.poisoned[model]`, frozen ones included.
    pub fn poisoned(&self, model: usize) -> Result<Tensors<B>> {
        let Run { manifest, job, .. } = self.run;
        let weights =
            self.run.weights(&manifest.poisoned[model].file, &self.frozen, &self.device)?;
        Classifier::load(&weights, &job.config)?.fitting(&job.tokenizer, job.plan.labels.len())?;
        Ok(weights)
    }

    /// That model's training set and triggered texts. They come from the scores that the run kept,
    /// since another device might round a near tie the other way; failing those, from its models.
    pub fn planting(&self, model: usize) -> Result<Planting> {
        let (run, attack) = (self.run, self.run.manifest.poisoned[model].attack);
        let labels = (attack.positions == Chooser::Importance).then(|| run.kept_labels()).flatten();
        let located = (attack.positions == Chooser::Locator).then(|| run.kept_scores()).flatten();
        let scorer = PositionScorer {
            job: &run.job,
            clean: &self.clean,
            locator: self.locator.as_ref(),
            labels: labels.as_ref(),
            located: located.as_ref(),
        };
        scorer.plant(attack)
    }
}
