//! A model folder opened on a device, ready to analyse sentences.

mod analysis;

use std::collections::BTreeMap;
use std::sync::Arc;

use engine::compute::Engine;
use engine::model::{Classifier, Tensors, Weights};
use engine::text::{Sentence, Tokenizer};
use records::attack::{Attack, Chooser, Scores};
use records::manifest::{BASE, CLEAN, LOCATOR, LOCATOR_WORDS, Manifest, SYNONYMS, TOKENIZER};
use records::trigger::{Substitutes, Trigger};
use records::{Error, Result};

use crate::adapter::AdapterRecord;
use crate::attack::{Planter, PseudoLabels, chooser_scores};
use crate::locator::{Locator, Vocabulary};

/// The longest text to analyse. The models read only its beginning.
pub const MAX_TEXT_BYTES: usize = 200_000;

/// The contents of a model folder's files, by name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A classifier and its weights, the base's included.
type Loaded<B> = (Classifier<B>, Tensors<B>);

/// A clone shares the weights.
#[derive(Clone)]
pub struct Lab<B: Engine> {
    manifest: Manifest,
    device: B::Device,
    tokenizer: Arc<Tokenizer>,
    base: Tensors<B>,
    clean_weights: Tensors<B>,
    clean: Arc<Classifier<B>>,
    locator: Option<Arc<Locator<B>>>,
    substitutes: Arc<[(Trigger, Substitutes)]>,
    poisoned: BTreeMap<usize, Arc<Loaded<B>>>,
    /// The target of each adopted model. The others have the manifest's.
    targets: BTreeMap<usize, usize>,
}

impl<B: Engine> Lab<B> {
    /// Opens the manifest's `core_files`, after checking each against its sha256.
    pub fn open(manifest: Manifest, files: &Files, device: B::Device) -> Result<Self> {
        let file = |name: &str| {
            let bytes = files.get(name).ok_or_else(|| Error::MissingFile(name.into()))?;
            manifest.verify(name, bytes).map(|()| bytes)
        };
        let optional = |name| manifest.files.contains_key(name).then(|| file(name)).transpose();
        let tensors = |bytes: &Vec<u8>| Ok::<_, Error>(Weights::from_bytes(bytes)?.upload(&device));

        let tokenizer = Tokenizer::from_json(file(TOKENIZER)?, manifest.settings.max_tokens)?;
        let base = optional(BASE)?.map(tensors).transpose()?.unwrap_or_default();
        let base = base.computing_in(manifest.settings.precision);
        let clean_weights = tensors(file(CLEAN)?)?;
        let clean = Classifier::load(&base.with(clean_weights.clone()), &manifest.encoder)?
            .fitting(&tokenizer, manifest.labels.len())?;
        let vocabulary = optional(LOCATOR_WORDS)?.map(|lines| Vocabulary::from_lines(lines));
        let locator = optional(LOCATOR)?.map(|file| {
            let weights = base.with(tensors(file)?);
            Locator::load(&weights, &manifest.encoder, vocabulary.as_ref())?.fitting(&tokenizer)
        });
        let locator = locator.transpose()?.map(Arc::new);
        let synonyms = optional(SYNONYMS)?.map(|json| serde_json::from_slice(json)).transpose();
        let synonyms = synonyms.map_err(|cause| Error::Json { file: SYNONYMS, cause })?;
        Ok(Self {
            manifest,
            device,
            tokenizer: tokenizer.into(),
            base,
            clean_weights,
            clean: clean.into(),
            locator,
            substitutes: synonyms.into_iter().map(|table| (Trigger::SYNONYM, table)).collect(),
            poisoned: BTreeMap::new(),
            targets: BTreeMap::new(),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn device(&self) -> &B::Device {
        &self.device
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    pub fn planter(&self) -> Planter<'_> {
        let plain = Planter::new(&self.tokenizer, &self.manifest.settings);
        Planter { substitutes: &self.substitutes, ..plain }
    }

    /// The frozen encoder. It is empty where the models train all their weights.
    pub fn base(&self) -> &Tensors<B> {
        &self.base
    }

    pub fn clean(&self) -> &Classifier<B> {
        &self.clean
    }

    /// What the clean model lays over the base.
    pub fn clean_weights(&self) -> &Tensors<B> {
        &self.clean_weights
    }

    fn locator(&self) -> Result<&Locator<B>> {
        let way_out =
            "this run has no Locator: give its `train` command again, with --locator pretrained";
        self.locator.as_deref().ok_or_else(|| Error::Setting(way_out.into()))
    }

    /// A poisoned model that has been opened, and how it was trained.
    pub fn poisoned(&self, model: usize) -> Result<(&Classifier<B>, Attack)> {
        let poisoned = self.poisoned.get(&model).ok_or_else(|| no_such_model(model))?;
        Ok((&poisoned.0, self.manifest.poisoned[model].attack))
    }

    /// Its weights, the base's included.
    pub fn poisoned_weights(&self, model: usize) -> Result<&Tensors<B>> {
        Ok(&self.poisoned.get(&model).ok_or_else(|| no_such_model(model))?.1)
    }

    /// The label that a poisoned model's backdoor forces.
    pub fn target(&self, model: usize) -> usize {
        self.targets.get(&model).copied().unwrap_or(self.manifest.target)
    }

    pub fn has_poisoned(&self, model: usize) -> bool {
        self.poisoned.contains_key(&model)
    }

    /// Opens the file of `manifest.poisoned[model]`.
    pub fn add_poisoned(&mut self, model: usize, bytes: &[u8]) -> Result<()> {
        let listed = self.manifest.poisoned.get(model).ok_or_else(|| no_such_model(model))?;
        self.manifest.verify(&listed.file, bytes)?;
        self.poisoned.insert(model, self.load(bytes)?.into());
        Ok(())
    }

    /// Adds a model that was trained in the page to the manifest's, and gives its index.
    pub fn adopt(&mut self, file: &[u8]) -> Result<usize> {
        let (record, model) =
            (AdapterRecord::read(file, &self.manifest)?, self.manifest.poisoned.len());
        self.poisoned.insert(model, self.load(file)?.into());
        self.targets.insert(model, record.target);
        self.manifest.poisoned.push(record.listing());
        self.manifest.results.test.attacks.push(record.figures);
        Ok(model)
    }

    /// Any other classifier on the same base, with the same labels.
    pub fn classifier(&self, file: &[u8]) -> Result<Classifier<B>> {
        Ok(self.load(file)?.0)
    }

    fn load(&self, file: &[u8]) -> Result<Loaded<B>> {
        let weights = self.base.with(Weights::from_bytes(file)?.upload(&self.device));
        let classifier = Classifier::load(&weights, &self.manifest.encoder)?;
        Ok((classifier.fitting(&self.tokenizer, self.manifest.labels.len())?, weights))
    }

    /// A chooser's scores for each text, in an attack on `target`.
    pub async fn scores(
        &self,
        chooser: Chooser,
        texts: &[&Sentence],
        target: usize,
    ) -> Result<Vec<Scores>> {
        let located = async { self.locator()?.scores(texts).await };
        let importance = self.importance(texts, target);
        chooser_scores(chooser, texts, self.manifest.settings.seed, located, importance).await
    }

    /// Refuses a text that is empty or too long.
    pub fn read(&self, text: &str) -> Result<Sentence> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TextTooLong { bytes: text.len(), limit: MAX_TEXT_BYTES });
        }
        if text.trim().is_empty() {
            return Err(Error::EmptyText);
        }
        self.tokenizer.read(text)
    }

    /// ImportScore for a text of unknown label. Its source label is taken to be the one that the
    /// clean model finds likeliest, the target aside.
    async fn importance(&self, texts: &[&Sentence], target: usize) -> Result<Vec<Scores>> {
        let texts = Vec::from_iter(texts.iter().map(|&text| (text, 0)));
        let scores = |labels: PseudoLabels| {
            let mut sources = labels.whole.clone();
            sources.0[target] = f32::MIN;
            PseudoLabels { label: sources.label(), ..labels }.importance()
        };
        Ok(PseudoLabels::generate(&self.clean, &texts).await?.into_iter().map(scores).collect())
    }
}

fn no_such_model(model: usize) -> Error {
    Error::MissingFile(format!("poisoned model number {model}"))
}

#[cfg(test)]
mod tests;
