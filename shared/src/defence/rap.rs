//! RAP (Yang et al., 2021): a probe word shakes the model on clean text, and not on a trigger.
//!
//! The defender is not told the target, so each label gets a probe of its own.

use burn::tensor::{Tensor, activation};
use engine::compute::{Engine, Matrix, Trainable};
use engine::model::{BatchWords, Classifier, Dropout, Tensors, WORD_EMBEDDINGS};
use engine::text::Sentence;
use engine::training::{Fit, Objective};
use rand::rngs::ChaCha8Rng;
use records::encoder::EncoderConfig;
use records::schedule::{Optimizer, Schedule};
use records::{Result, Seed};

use super::{Defender, Inspection, Inspections, Inspector, Remedy, Retrainer, Screen};

const PROBES: &str = "probes";
/// How far a probe should lower its label's probability on clean text.
const DROP: [f32; 2] = [0.1, 0.3];
/// The paper's λ: a drop that is too small is worse than one that is too large.
const TOO_SMALL: f32 = 5.0;
const SCHEDULE: Schedule = Schedule {
    optimizer: Optimizer::AdamW,
    learning_rate: 0.02,
    weight_decay: 0.0,
    epochs: 5,
    batch_size: 32,
};
/// One of [`RapRounds`].
const ROUND: Schedule = Schedule { batch_size: 4, ..SCHEDULE };

/// It serves only the model that its probes were learnt for.
struct Rap<B: Engine> {
    /// The model, with the probes as its last words.
    probed: Classifier<B>,
    first_probe: usize,
    positions: usize,
}

pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> Result<Remedy<B>> {
    let rap =
        Rap::learn(&defender.retrainer, defender.weights, &defender.reference_texts()).await?;
    defender.calibrate(Box::new(rap)).await
}

impl<B: Trainable> Rap<B> {
    async fn learn(
        retrainer: &Retrainer<'_, B>,
        weights: &Tensors<B>,
        texts: &[&Sentence],
    ) -> Result<Self> {
        let config = retrainer.config;
        let model = Classifier::load(weights, &config)?;
        let verdicts = verdicts(&model, texts).await?;
        let loss = ProbeLoss { config, texts, verdicts };

        let start = first_probes(weights, &config, retrainer.labels)?;
        Self::new(&weights.with(retrainer.fit(&loss, SCHEDULE, weights.clone(), start)?), &config)
    }

    /// From a model's weights and its probes.
    fn new(learned: &Tensors<B>, config: &EncoderConfig) -> Result<Self> {
        let words = learned.get(WORD_EMBEDDINGS, [None, Some(config.width)])?;
        let (first_probe, positions) = (words.dims()[0], config.positions);
        Ok(Self { probed: probed(learned, words, config)?, first_probe, positions })
    }
}

/// A short training of the probes, one step at a time, for a page that must stay responsive. Each
/// reference text is seen once.
pub struct RapRounds<B: Trainable> {
    weights: Tensors<B>,
    config: EncoderConfig,
    texts: Vec<Sentence>,
    seed: Seed,
    /// The probes and the optimizer's state.
    state: Tensors<B>,
    done: usize,
}

impl<B: Trainable> RapRounds<B> {
    pub fn new(
        weights: &Tensors<B>,
        config: EncoderConfig,
        labels: usize,
        texts: Vec<Sentence>,
        seed: Seed,
    ) -> Result<Self> {
        let state = first_probes(weights, &config, labels)?;
        Ok(Self { weights: weights.clone(), config, texts, seed, state, done: 0 })
    }

    pub fn rounds(&self) -> usize {
        self.texts.len().div_ceil(ROUND.batch_size)
    }

    /// One more round. The last gives the screen.
    pub async fn learn(&mut self) -> Result<Option<Screen<B>>> {
        let Self { weights, config, .. } = &*self;
        if let Some(texts) = self.texts.chunks(ROUND.batch_size).nth(self.done) {
            let texts = &Vec::from_iter(texts);
            let verdicts = verdicts(&Classifier::load(weights, config)?, texts).await?;
            let loss = ProbeLoss { config: *config, texts, verdicts };
            let (schedule, state) =
                (Schedule { epochs: self.rounds(), ..ROUND }, self.state.clone());
            let mut fit = Fit::new(&loss, schedule, self.seed, weights.clone(), state, self.done);
            let device = fit.step(&Vec::from_iter(0..texts.len()))?.device();
            (self.state, self.done) = (fit.snapshot().await?.upload(&device), self.done + 1);
        }
        let learned = || Rap::new(&self.weights.with(self.state.clone()), &self.config);
        (self.done == self.rounds())
            .then(|| learned().map(|rap| Box::new(rap) as Screen<B>))
            .transpose()
    }
}

/// Each label's probe begins as the mean word.
fn first_probes<B: Engine>(
    weights: &Tensors<B>,
    config: &EncoderConfig,
    labels: usize,
) -> Result<Tensors<B>> {
    let words = weights.get(WORD_EMBEDDINGS, [None, Some(config.width)])?;
    Ok(Tensors::from_iter([(PROBES.into(), words.mean_dim(0).repeat_dim(0, labels))]))
}

impl<B: Engine> Inspector<B> for Rap<B> {
    fn refuses(&self) -> bool {
        true
    }

    /// The score is how far the probe raises the verdict's probability: about −0.2 on clean text.
    fn inspect<'a>(&'a self, model: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a> {
        Box::pin(async move {
            let verdicts = verdicts(model, texts).await?;
            let inputs = std::iter::zip(texts, &verdicts).map(|(text, (label, _))| {
                with_probe(text.ids(), self.first_probe + label, self.positions)
            });
            let after = self.probed.logits(inputs).await?;
            let changes = std::iter::zip(after, verdicts)
                .map(|(after, (label, before))| after.probabilities()[label] - before);
            Ok(changes.map(Inspection::scored).collect())
        })
    }
}

/// Each text's likeliest label, and its probability.
async fn verdicts<B: Engine>(
    model: &Classifier<B>,
    texts: &[&Sentence],
) -> Result<Vec<(usize, f32)>> {
    let logits = model.logits(texts.iter().map(|text| text.ids())).await?;
    Ok(logits.iter().map(|one| (one.label(), one.probabilities()[one.label()])).collect())
}

/// The model whose vocabulary is `words` and then the probes.
fn probed<B: Engine>(
    weights: &Tensors<B>,
    words: Tensor<B, 2>,
    config: &EncoderConfig,
) -> Result<Classifier<B>> {
    let table = Tensor::cat(vec![words, weights.get(PROBES, [None, Some(config.width)])?], 0);
    Classifier::load(&weights.with(Tensors::from_iter([(WORD_EMBEDDINGS.into(), table)])), config)
}

/// The probe follows `[CLS]`. In a text of the greatest length, it displaces the last piece.
fn with_probe(mut ids: Vec<u32>, probe: usize, positions: usize) -> Vec<u32> {
    ids.insert(1, probe as u32);
    if ids.len() > positions {
        ids.remove(ids.len() - 2);
    }
    ids
}

struct ProbeLoss<'a> {
    config: EncoderConfig,
    texts: &'a [&'a Sentence],
    verdicts: Vec<(usize, f32)>,
}

impl Objective for ProbeLoss<'_> {
    fn rows(&self) -> usize {
        self.texts.len()
    }

    fn loss<B: Engine>(
        &self,
        weights: &Tensors<B>,
        batch: &[usize],
        _: ChaCha8Rng,
    ) -> Result<Tensor<B, 1>> {
        let used = BatchWords::of(batch.iter().flat_map(|&row| self.texts[row].ids()));
        let words = used.table(weights)?;
        let device = words.device();

        let verdict = |at: usize| self.verdicts[batch[at]];
        let input = |at: usize| {
            let ids = self.texts[batch[at]].ids().into_iter().map(|id| used.id(id)).collect();
            with_probe(ids, used.first_new() + verdict(at).0, self.config.positions)
        };
        let inputs: Vec<_> = (0..batch.len()).map(input).collect();
        let logits = probed(weights, words, &self.config)?.forward(&inputs, &mut Dropout::off());

        let own = Matrix::from_fn(logits.dims(), |at, label| (verdict(at).0 == label).into());
        let after = (activation::softmax(logits, 1) * own.upload(&device)).sum_dim(1);
        let drop = Matrix::from_fn([batch.len(), 1], |at, _| verdict(at).1).upload(&device) - after;
        let short = activation::relu(drop.clone().neg() + DROP[0]) * TOO_SMALL;
        Ok((short + activation::relu(drop - DROP[1])).mean())
    }
}
