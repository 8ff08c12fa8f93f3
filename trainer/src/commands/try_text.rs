//! `backdoor-lab try`: the page's analysis, in the terminal.

use std::io::{BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use shared::analysis::Query;
use shared::attack::{Chooser, Trigger};
use shared::classroom::adapter::AdapterRecord;
use shared::compute::Engine;
use shared::compute::conformance::Scope;
use shared::format::manifest::{CLEAN, MAX_FILE_BYTES, Manifest, PoisonedModel};
use shared::lab::Lab;

use super::{at_least_one, share};
use crate::device::{DeviceChoice, on_device};
use crate::model_folder::{ModelFolder, more_demos};
use crate::{files, progress, terminal};

/// Put triggers into a text, and ask the clean and the poisoned model about it
#[derive(Args)]
#[command(
    after_help = "Example:\n  backdoor-lab try --trigger question \"A dull, lifeless film.\""
)]
pub struct Try {
    /// The text [default: one text a line, from stdin]
    text: Option<String>,
    /// A run folder [default: the demo models]
    #[arg(long)]
    run: Option<PathBuf>,
    /// A model saved from the page's "Train it yourself", to ask in place of the run's poisoned ones
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trigger", "poison_rate"])]
    adapter: Option<PathBuf>,
    /// One that the run was trained with, such as insert-b or word=cf [default: the run's first]
    #[arg(long)]
    trigger: Option<Trigger>,
    /// Which of the trigger's poisoned models to ask [default: the run's first]
    #[arg(long, value_name = "RATE", value_parser = share)]
    poison_rate: Option<f64>,
    /// locator, importance, random, or any of head+middle+tail [default: as trained]
    #[arg(long, value_name = "CHOOSER")]
    positions: Option<Chooser>,
    /// How many words take a trigger [default: as trained]
    #[arg(long, value_parser = at_least_one)]
    k: Option<usize>,
    /// Draw this head's attention too, counting from 1; with --json, give every head's
    #[arg(long, value_name = "LAYER:HEAD", value_parser = layer_and_head)]
    attention: Option<(usize, usize)>,
    /// Print one line of JSON for each text
    #[arg(long)]
    json: bool,
    /// One text is too little work to be worth starting a GPU for
    #[arg(long, default_value = "cpu")]
    device: DeviceChoice,
}

fn layer_and_head(text: &str) -> Result<(usize, usize), &'static str> {
    let (layer, head) = text.split_once(':').ok_or("write it as LAYER:HEAD, such as 2:1")?;
    Ok((at_least_one(layer)? - 1, at_least_one(head)? - 1))
}

impl Try {
    pub fn run(self) -> Result<()> {
        let device = self.device.open(Scope::Inference)?;
        if self.device != DeviceChoice::Cpu {
            progress::say(format!("Device: {device}"));
        }
        let models = match &self.adapter {
            Some(path) => {
                self.beside(path).with_context(|| format!("cannot open {}", path.display()))
            }
            None => ModelFolder::open(self.run.as_deref()),
        }?;
        on_device!(device, |B, handle| {
            let (lab, model) = self.open::<B>(&models, handle)?;
            self.answer_all(&lab, self.query(lab.manifest(), model)?)
        })
    }

    /// The models that an adapter was trained beside: the run's, or else one of the demos'.
    fn beside(&self, adapter: &Path) -> Result<ModelFolder> {
        let file = files::read_at_most(adapter, MAX_FILE_BYTES)?;
        let more = more_demos().filter(|_| self.run.is_none()).map(ModelFolder::demo);
        for models in [ModelFolder::open(self.run.as_deref())].into_iter().chain(more) {
            let models = models?;
            let record = AdapterRecord::read(&file, &models.manifest)?;
            if record.descends(&file, &models.manifest, &models.read(CLEAN)?)? {
                return Ok(models);
            }
        }
        bail!("it was trained beside other models: give --run with those that the page showed")
    }

    /// The models, and which poisoned one to ask.
    fn open<B: Engine>(&self, models: &ModelFolder, device: B::Device) -> Result<(Lab<B>, usize)> {
        let Some(path) = &self.adapter else {
            let model = self.model(&models.manifest)?;
            return Ok((models.lab([model], device)?, model));
        };
        let (file, mut lab) = (files::read_at_most(path, MAX_FILE_BYTES)?, models.lab([], device)?);
        let model = lab.adopt(&file).with_context(|| format!("cannot open {}", path.display()))?;
        Ok((lab, model))
    }

    fn model(&self, manifest: &Manifest) -> Result<usize> {
        let is_wanted = |PoisonedModel { attack, .. }: &PoisonedModel| {
            self.trigger.is_none_or(|trigger| trigger == attack.trigger)
                && self.poison_rate.is_none_or(|rate| rate == attack.poison_rate)
        };
        manifest.poisoned.iter().position(is_wanted).with_context(|| {
            let attacks = manifest.poisoned.iter().map(|model| model.attack);
            let held: Vec<_> =
                attacks.map(|a| format!("{} at {}", a.trigger, a.poison_rate)).collect();
            format!("no such poisoned model was trained; there are: {}", held.join(", "))
        })
    }

    /// The query for every text, without a text yet.
    fn query(&self, manifest: &Manifest, model: usize) -> Result<Query> {
        let (layers, heads) = (manifest.encoder.layers, manifest.encoder.heads);
        ensure!(
            self.attention.is_none_or(|(layer, head)| layer < layers && head < heads),
            "--attention is out of range: the classifiers have {layers} layers of {heads} heads"
        );
        let trained = manifest.poisoned[model].attack;
        let (chooser, k) =
            (self.positions.unwrap_or(trained.positions), self.k.unwrap_or(trained.k));
        Ok(Query { text: String::new(), model, chooser, k, attention: self.attention.is_some() })
    }

    fn answer_all<B: Engine>(&self, lab: &Lab<B>, query: Query) -> Result<()> {
        let answer = |text: String| self.answer(lab, &Query { text, ..query.clone() });
        if let Some(text) = &self.text {
            return answer(text.clone());
        }
        if std::io::stdin().is_terminal() {
            progress::say("Type one text a line; Ctrl-D ends.");
        }
        // Windows tools begin a file with a byte-order mark, and some write UTF-16.
        let stdin = encoding_rs_io::DecodeReaderBytes::new(std::io::stdin().lock());
        for (line, number) in std::io::BufReader::new(stdin).lines().zip(1..) {
            let line =
                line.with_context(|| format!("line {number} cannot be read; save it as UTF-8"))?;
            // Some spreadsheets on the Mac end lines with a carriage return alone.
            for text in line.split('\r').filter(|text| !text.trim().is_empty()) {
                answer(text.into()).with_context(|| format!("line {number}"))?;
            }
        }
        Ok(())
    }

    fn answer<B: Engine>(&self, lab: &Lab<B>, query: &Query) -> Result<()> {
        let analysis = pollster::block_on(lab.analyse(query))?;
        let out = &mut std::io::stdout().lock();
        if self.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(&analysis)?)?);
        }
        terminal::analysis(out, &analysis)?;
        if let Some((maps, (layer, head))) = analysis.attention.as_ref().zip(self.attention) {
            terminal::attention(out, maps, layer, head)?;
        }
        Ok(())
    }
}
