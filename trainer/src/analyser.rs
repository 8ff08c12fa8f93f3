//! One poisoned model, opened beside its clean model and Locator to analyse texts.

use std::path::Path;

use anyhow::{Context, Result, bail};
use engine::compute::Engine;
use rayon::prelude::*;
use records::analysis::{Analysis, Query};
use records::manifest::{CLEAN, MAX_FILE_BYTES, Manifest, PoisonedModel};
use records::trigger::Trigger;
use shared::adapter::AdapterRecord;
use shared::lab::Lab;

use crate::device::{Device, on_device};
use crate::files;
use crate::model_folder::{ModelFolder, more_demos};

type Analyse = Box<dyn Fn(&Query) -> records::Result<Analysis> + Sync>;

pub struct Analyser {
    pub manifest: Manifest,
    /// How each text is attacked: at first, as the model was trained. Its text is not used.
    pub query: Query,
    analyse: Analyse,
    is_on_cpu: bool,
}

impl Analyser {
    /// Opens a run's first poisoned model with this trigger and rate. Without a run, the demo's.
    pub fn open(
        run: Option<&Path>,
        trigger: Option<Trigger>,
        poison_rate: Option<f64>,
        device: &Device,
    ) -> Result<Self> {
        let models = ModelFolder::open(run)?;
        let model = find(&models.manifest, trigger, poison_rate)?;
        on_device!(device, |B, handle| Ok(Self::new(models.lab::<B>([model], handle)?, model)))
    }

    /// Opens a model that was saved from the page, beside the run's models or else a demo's.
    pub fn of_adapter(path: &Path, run: Option<&Path>, device: &Device) -> Result<Self> {
        let opening = || format!("cannot open {}", path.display());
        let file = files::read_at_most(path, MAX_FILE_BYTES).with_context(opening)?;
        let models = trained_beside(&file, run).with_context(opening)?;
        on_device!(device, |B, handle| {
            let mut lab = models.lab::<B>([], handle)?;
            let model = lab.adopt(&file).with_context(opening)?;
            Ok(Self::new(lab, model))
        })
    }

    fn new<B: Engine>(lab: Lab<B>, model: usize) -> Self {
        let manifest = lab.manifest().clone();
        let (chooser, k) =
            (manifest.poisoned[model].attack.positions, manifest.poisoned[model].attack.k);
        let query = Query { text: String::new(), model, chooser, k, attention: false };
        Self {
            manifest,
            query,
            analyse: Box::new(move |query| pollster::block_on(lab.analyse(query))),
            is_on_cpu: B::IS_CPU,
        }
    }

    /// Puts the triggers into a text, and asks both classifiers about it before and after.
    pub fn analyse(&self, text: &str) -> Result<Analysis> {
        Ok((self.analyse)(&Query { text: text.into(), ..self.query.clone() })?)
    }

    /// The same for many texts, on every core. They share no pass: a large one is multiplied in
    /// integers, and a text's answer would then depend on the others.
    pub fn analyse_each(&self, texts: &[&str]) -> Vec<Result<Analysis>> {
        match self.is_on_cpu {
            true => texts.par_iter().map(|text| self.analyse(text)).collect(),
            false => texts.iter().map(|text| self.analyse(text)).collect(),
        }
    }
}

pub(crate) fn find(
    manifest: &Manifest,
    trigger: Option<Trigger>,
    poison_rate: Option<f64>,
) -> Result<usize> {
    let is_asked_for = |PoisonedModel { attack, .. }: &PoisonedModel| {
        trigger.is_none_or(|trigger| trigger == attack.trigger)
            && poison_rate.is_none_or(|rate| rate == attack.poison_rate)
    };
    manifest.poisoned.iter().position(is_asked_for).with_context(|| {
        let attacks = manifest.poisoned.iter().map(|model| model.attack);
        let held: Vec<_> = attacks.map(|a| format!("{} at {}", a.trigger, a.poison_rate)).collect();
        format!("no such poisoned model was trained; there are: {}", held.join(", "))
    })
}

pub(crate) fn trained_beside(adapter: &[u8], run: Option<&Path>) -> Result<ModelFolder> {
    let more = more_demos().filter(|_| run.is_none()).map(ModelFolder::demo);
    for models in [ModelFolder::open(run)].into_iter().chain(more) {
        let models = models?;
        let record = AdapterRecord::read(adapter, &models.manifest)?;
        if record.descends(adapter, &models.manifest, &models.read(CLEAN)?)? {
            return Ok(models);
        }
    }
    bail!("it was trained beside other models: give --run with those that the page showed")
}
