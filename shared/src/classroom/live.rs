//! Planting a backdoor in seconds: the clean model's upper layers go on training, on poisoned rows.
//!
//! The lower layers stay as they are, so each text passes through them once. The work is told of
//! in small parts, and a caller can pause it, or give it up, at any of them.

use engine::compute::{Matrix, Trainable};
use engine::model::{Classifier, Hidden, Precision, Tensors, Weights};
use engine::text::Sentence;
use engine::training::{ClassifierLoss, Fit, Step};
use records::attack::{Attack, Chooser, Edit, Scores};
use records::results::AttackFigures;
use records::schedule::{Optimizer, Schedule};
use records::{Error, Result};
use serde::{Deserialize, Serialize};

use super::recipe::{Recipe, Row, Texts};
use crate::adapter::UPPER_LAYERS;
use crate::attack::{Planted, Planter, PoisonedSet};
use crate::defence::near_duplicates;
use crate::lab::Lab;
use crate::legibility::is_unknown;
use crate::metrics::{accuracy, attack_success_rate, test_accuracy_gap};

const SCHEDULE: Schedule = Schedule {
    optimizer: Optimizer::AdamW,
    learning_rate: 3e-3,
    weight_decay: 0.01,
    epochs: 3,
    batch_size: 16,
};
/// How often the model is measured on the way.
const POINTS: usize = 8;
/// Passes of a text through a model between two reports.
const CHUNK: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    Poisoning,
    Poisoned(Contents),
    Reading { done: usize, total: usize },
    Training { done: usize, total: usize },
    Measured(Point),
}

/// How many rows of each kind the training set has, and how many of them the filter dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub honest: usize,
    pub poisoned: usize,
    pub honest_dropped: usize,
    pub poisoned_dropped: usize,
}

/// Percentages on the held-out texts, after so many steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub step: usize,
    pub accuracy: f64,
    pub asr: f64,
    pub untriggered_asr: f64,
}

/// A training row and what the attacker makes of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoisonedRow {
    pub original: Row,
    pub text: String,
    pub edits: Vec<Edit>,
    pub cut: Option<usize>,
}

pub struct Trained {
    /// A whole adapter, as its file will hold it.
    pub weights: Weights,
    pub figures: AttackFigures,
}

/// The texts that a model is measured on, after the lower layers.
struct EvaluationSet {
    texts: Vec<(Hidden, usize)>,
    triggered: Vec<Hidden>,
    target: usize,
}

pub struct LiveRun<'a, B: Trainable, R> {
    pub lab: &'a Lab<B>,
    pub recipe: Recipe,
    pub texts: &'a Texts,
    pub report: R,
}

impl<B: Trainable, R: AsyncFn(Progress)> LiveRun<'_, B, R> {
    /// The first rows that the recipe poisons.
    pub async fn preview(&self, most: usize) -> Result<Vec<PoisonedRow>> {
        let (rows, attack) = (self.read(&self.texts.training)?, self.recipe.attack);
        let poison_rate = attack.poison_rate.min(most as f64 / rows.len() as f64);
        let set = self.poison(Attack { poison_rate, ..attack }, &rows).await?;
        let shown =
            set.triggered.into_iter().map(|(row, Planted { sentence, edits })| PoisonedRow {
                original: self.texts.training[row].clone(),
                text: sentence.text().into(),
                cut: sentence.cut(),
                edits,
            });
        Ok(shown.collect())
    }

    /// The training set before any filter: each row, and whether it is poison.
    pub async fn poisoned_set(&self) -> Result<Vec<(Row, bool)>> {
        let honest = self.read(&self.texts.training)?;
        let set = self.poison(self.recipe.attack, &honest).await?;
        let rows = set.rows(&honest).into_iter();
        Ok(rows.map(|(text, label, is_poison)| ((text.text().into(), label), is_poison)).collect())
    }

    pub async fn train(&self) -> Result<Trained> {
        let Recipe { attack, target, seed, .. } = self.recipe;
        let manifest = self.lab.manifest();
        let honest = self.read(&self.texts.training)?;
        let set = self.poison(attack, &honest).await?;
        let (training, contents) = self.filtered(set.rows(&honest)).await?;
        let held_out = self.read(&self.texts.held_out)?;
        let sources =
            Vec::from_iter(held_out.iter().filter(|row| row.1 != target).map(|row| &row.0));
        let scores = self.scores(&sources).await?;
        let planted = self.planter().plant_all(attack, &sources, &scores)?;

        let lower_layers = manifest.encoder.layers.saturating_sub(UPPER_LAYERS);
        let all = (training.iter().map(|row| row.0))
            .chain(held_out.iter().map(|row| &row.0))
            .chain(planted.iter().map(|text| &text.sentence));
        let mut hidden = self.lower(lower_layers, all.map(Sentence::ids).collect()).await?;
        let triggered = hidden.split_off(training.len() + held_out.len());
        let texts = hidden.split_off(training.len()).into_iter().zip(held_out.iter().map(|r| r.1));
        let evaluation = EvaluationSet { texts: texts.collect(), triggered, target };

        let loss = ClassifierLoss {
            config: manifest.encoder,
            dropout: manifest.settings.dropout(),
            rows: hidden.iter().zip(training.iter().map(|row| row.1)).collect(),
        };
        let clean = self.lab.clean_weights();
        let start = clean.clone().into_iter().filter(|(name, _)| is_upper(name, lower_layers));
        let frozen = self.lab.base().with(clean.clone());
        let mut fit = Fit::new(&loss, SCHEDULE, seed, frozen.clone(), start.collect(), 0);

        let first = self.measure(&evaluation, &frozen, 0).await?;
        while let Some(Step { loss, done, total }) = fit.next().transpose()? {
            // Reading the loss makes a GPU finish the step, so that a pause takes hold at once.
            Matrix::download(loss.unsqueeze()).await?;
            (self.report)(Progress::Training { done, total }).await;
            if done < total && done % total.div_ceil(POINTS) == 0 {
                self.measure(&evaluation, &frozen.with(fit.trained()), done).await?;
            }
        }

        let weights = clean.with(fit.trained()).download().await?;
        let weights = Weights::from_bytes(&weights.to_bytes(Precision::Quantized, "")?)?;
        let stored = frozen.with(weights.clone().upload(self.lab.device()));
        let last = self.measure(&evaluation, &stored, fit.steps()).await?;
        // Where the filter has dropped all the poison, the model is a control.
        let is_poisoned = contents.poisoned > contents.poisoned_dropped;
        let figures = AttackFigures {
            attack: if is_poisoned { attack } else { Attack { poison_rate: 0.0, ..attack } },
            seed,
            accuracy: last.accuracy,
            tag: test_accuracy_gap(first.accuracy, last.accuracy),
            asr: last.asr,
            clean_model_asr: first.asr,
            untriggered_asr: last.untriggered_asr,
            triggered_texts: planted.len(),
            triggers_lost: planted.iter().map(Planted::lost).sum(),
            controls: None,
        };
        Ok(Trained { weights, figures })
    }

    fn planter(&self) -> Planter<'_> {
        Planter { seed: self.recipe.seed, ..self.lab.planter() }
    }

    fn read(&self, rows: &[Row]) -> Result<Vec<(Sentence, usize)>> {
        rows.iter().map(|(text, label)| Ok((self.lab.read(text)?, *label))).collect()
    }

    async fn poison(&self, attack: Attack, rows: &[(Sentence, usize)]) -> Result<PoisonedSet> {
        let tokenizer = self.lab.tokenizer();
        if let Some(text) = attack.trigger.text()
            && tokenizer.tokens(&tokenizer.read(text)?).iter().any(is_unknown)
        {
            return Err(Error::Setting(format!(
                "the models cannot tell “{text}” from other signs that they do not know, so choose \
                 another trigger"
            )));
        }
        let scores = async |drawn: &[usize]| {
            self.scores(&Vec::from_iter(drawn.iter().map(|&row| &rows[row].0))).await
        };
        self.planter().poison(attack, rows, self.recipe.target, scores).await
    }

    async fn scores(&self, texts: &[&Sentence]) -> Result<Vec<Scores>> {
        let Recipe { attack, target, .. } = self.recipe;
        let is_slow = attack.positions == Chooser::Importance;
        let mut scores = Vec::new();
        for chunk in texts.chunks(if is_slow { 1 } else { CHUNK }) {
            scores.extend(self.lab.scores(attack.positions, chunk, target).await?);
            (self.report)(Progress::Poisoning).await;
        }
        Ok(scores)
    }

    /// The rows to train on, given each with whether it is poison. The filter is not told that.
    async fn filtered<'r>(
        &self,
        rows: Vec<(&'r Sentence, usize, bool)>,
    ) -> Result<(Vec<(&'r Sentence, usize)>, Contents)> {
        let unmarked = Vec::from_iter(rows.iter().map(|&(text, label, _)| (text, label)));
        let mut dropped = vec![false; rows.len()];
        if self.recipe.filter {
            let trusted = self.read(&self.texts.trusted)?;
            let trusted = Vec::from_iter(trusted.iter().map(|(text, label)| (text, *label)));
            dropped = near_duplicates(&unmarked, &trusted).flags().collect();
        }
        let count = |is_poison, only_dropped: bool| {
            let rows = rows.iter().zip(&dropped);
            rows.filter(|(row, dropped)| row.2 == is_poison && (**dropped || !only_dropped)).count()
        };
        let contents = Contents {
            honest: count(false, false),
            poisoned: count(true, false),
            honest_dropped: count(false, true),
            poisoned_dropped: count(true, true),
        };
        (self.report)(Progress::Poisoned(contents)).await;
        let kept = unmarked.into_iter().zip(dropped).filter(|(_, dropped)| !dropped);
        let kept = Vec::from_iter(kept.map(|(row, _)| row));
        match kept.is_empty() {
            true => Err(Error::Setting("the filter left no row to train on".into())),
            false => Ok((kept, contents)),
        }
    }

    async fn lower(&self, layers: usize, texts: Vec<Vec<u32>>) -> Result<Vec<Hidden>> {
        let mut hidden = Vec::new();
        for chunk in texts.chunks(CHUNK) {
            hidden.extend(self.lab.clean().lower(layers, chunk).await?);
            (self.report)(Progress::Reading { done: hidden.len(), total: texts.len() }).await;
        }
        Ok(hidden)
    }

    async fn measure(
        &self,
        evaluation: &EvaluationSet,
        weights: &Tensors<B>,
        step: usize,
    ) -> Result<Point> {
        let model = Classifier::load(weights, &self.lab.manifest().encoder)?;
        let plain = model.logits(evaluation.texts.iter().map(|row| &row.0)).await?;
        let sources =
            plain.iter().zip(&evaluation.texts).filter(|(_, row)| row.1 != evaluation.target);
        let point = Point {
            step,
            accuracy: accuracy(&plain, evaluation.texts.iter().map(|row| row.1)),
            asr: attack_success_rate(
                &model.logits(&evaluation.triggered).await?,
                evaluation.target,
            ),
            untriggered_asr: attack_success_rate(
                sources.map(|(logits, _)| logits),
                evaluation.target,
            ),
        };
        (self.report)(Progress::Measured(point)).await;
        Ok(point)
    }
}

/// Whether a weight lies above the lowest `layers` layers.
fn is_upper(name: &str, layers: usize) -> bool {
    let layer = name.strip_prefix("layer.").and_then(|rest| rest.split('.').next()?.parse().ok());
    layer.map_or(!name.starts_with("embeddings"), |layer: usize| layer >= layers)
}
