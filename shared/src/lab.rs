//! A model folder opened on a device, ready to analyse sentences.

use std::collections::BTreeMap;

use crate::analysis::{Analysis, Attention, Outcome, Pair, Query, Verdict, Word};
use crate::attack::{Attack, Chooser, PseudoLabels, Scores};
use crate::compute::Engine;
use crate::format::manifest::{BASE, CLEAN, LOCATOR, LOCATOR_WORDS, Manifest, TOKENIZER};
use crate::model::{AttentionMaps, Classifier, Locator, Logits, Tensors, Vocabulary, Weights};
use crate::text::{Sentence, Tokenizer};
use crate::{Error, Result};

/// The longest text to analyse. The models read only its beginning.
pub const MAX_TEXT_BYTES: usize = 200_000;

/// The contents of a model folder's files, by name.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Lab<B: Engine> {
    manifest: Manifest,
    device: B::Device,
    tokenizer: Tokenizer,
    base: Tensors<B>,
    clean: Classifier<B>,
    locator: Locator<B>,
    poisoned: BTreeMap<usize, Classifier<B>>,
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
        let clean = Classifier::load(&base.with(tensors(file(CLEAN)?)?), &manifest.encoder)?;
        let vocabulary = optional(LOCATOR_WORDS)?.map(|lines| Vocabulary::from_lines(lines));
        let weights = base.with(tensors(file(LOCATOR)?)?);
        let locator = Locator::load(&weights, &manifest.encoder, vocabulary.as_ref())?;
        Ok(Self { manifest, device, tokenizer, base, clean, locator, poisoned: BTreeMap::new() })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn has_poisoned(&self, model: usize) -> bool {
        self.poisoned.contains_key(&model)
    }

    /// Opens the file of `manifest.poisoned[model]`.
    pub fn add_poisoned(&mut self, model: usize, bytes: &[u8]) -> Result<()> {
        let listed = self.manifest.poisoned.get(model).ok_or_else(|| no_such_model(model))?;
        self.manifest.verify(&listed.file, bytes)?;
        let weights = self.base.with(Weights::from_bytes(bytes)?.upload(&self.device));
        self.poisoned.insert(model, Classifier::load(&weights, &self.manifest.encoder)?);
        Ok(())
    }

    pub async fn analyse(&self, query: &Query) -> Result<Analysis> {
        let Manifest { labels, target, settings, .. } = &self.manifest;
        let poisoned = self.poisoned.get(&query.model).ok_or_else(|| no_such_model(query.model))?;
        let trained_with = self.manifest.poisoned[query.model].attack;
        let attack = Attack { positions: query.chooser, k: query.k, ..trained_with };
        let original = self.read(&query.text)?;

        let (located, locator_maps) = if query.attention && !original.candidates().is_empty() {
            self.locator.inspect(&original).await.map(|(scores, maps)| (scores, Some(maps)))?
        } else {
            (self.locator.scores(&[&original]).await?.remove(0), None)
        };
        let scores = match query.chooser {
            Chooser::Locator => located.clone(),
            Chooser::Importance => self.importance(&original).await?,
            _ => Chooser::blind_scores(&original, settings.seed),
        };
        let planted = attack.plant(&original, &scores, &self.tokenizer, settings)?;

        let texts = Pair { original: &original, triggered: &planted.sentence };
        let (clean, clean_maps) = judge(&self.clean, &texts, query.attention).await?;
        let (poisoned, poisoned_maps) = judge(poisoned, &texts, query.attention).await?;
        let is_target = |logits: &Logits| logits.label() == *target;
        let attention =
            clean_maps.zip(poisoned_maps).map(|(clean_model, poisoned_model)| Attention {
                tokens: texts.map(|sentence| self.tokenizer.tokens(sentence)),
                clean_model,
                poisoned_model,
                locator: locator_maps
                    .map(|maps| (self.locator.tokens(&original, &self.tokenizer), maps)),
            });
        Ok(Analysis {
            text: query.text.clone(),
            triggered_text: planted.sentence.text().into(),
            trigger: attack.trigger,
            chooser: query.chooser,
            positions: planted.edits.iter().map(|edit| edit.word).collect(),
            words: self.scored_words(&original, &located),
            cut: original.cut(),
            triggered_cut: planted.sentence.cut(),
            target: labels[*target].clone(),
            clean_model: clean.map(|logits| Verdict::new(logits, labels)),
            poisoned_model: poisoned.map(|logits| Verdict::new(logits, labels)),
            outcome: Outcome::of(
                planted.edits.len(),
                clean.map(is_target),
                poisoned.map(is_target),
            ),
            edits: planted.edits,
            attention,
        })
    }

    fn read(&self, text: &str) -> Result<Sentence> {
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
    async fn importance(&self, sentence: &Sentence) -> Result<Scores> {
        let mut labels = PseudoLabels::generate(&self.clean, &[(sentence, 0)]).await?.remove(0);
        let mut sources = labels.whole.clone();
        sources.0[self.manifest.target] = f32::MIN;
        labels.label = sources.label();
        Ok(labels.importance())
    }

    fn scored_words(&self, sentence: &Sentence, located: &Scores) -> Vec<Word> {
        let candidates = located.iter().map(|&(word, _)| word);
        let scores: BTreeMap<_, _> = candidates.zip(self.locator.probabilities(located)).collect();
        let word = |word| Word {
            text: sentence.word(word).into(),
            span: sentence.span(word),
            score: scores.get(&word).copied(),
        };
        sentence.words_read().map(word).collect()
    }
}

fn no_such_model(model: usize) -> Error {
    Error::MissingFile(format!("poisoned model number {model}"))
}

/// One classifier on both texts, in one pass.
async fn judge<B: Engine>(
    model: &Classifier<B>,
    texts: &Pair<&Sentence>,
    attention: bool,
) -> Result<(Pair<Logits>, Option<Pair<AttentionMaps>>)> {
    fn pair<T>(mut both: Vec<T>) -> Pair<T> {
        Pair { original: both.remove(0), triggered: both.remove(0) }
    }
    let inputs = [texts.original.ids(), texts.triggered.ids()];
    if attention {
        model.inspect(&inputs).await.map(|(logits, maps)| (pair(logits), Some(pair(maps))))
    } else {
        Ok((pair(model.logits(inputs).await?), None))
    }
}
