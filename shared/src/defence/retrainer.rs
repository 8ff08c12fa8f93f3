//! What a defender has to train with: the pretrained model and the run's recipe.

use engine::compute::{Matrix, Trainable};
use engine::model::{Classifier, Tensors, WORD_EMBEDDINGS};
use engine::text::Sentence;
use engine::training::{ClassifierLoss, Fit, Label, Objective, Step};
use records::Result;
use records::encoder::EncoderConfig;
use records::outputs::Logits;
use records::schedule::Schedule;
use records::settings::Settings;

/// A text and its label. Nothing in it says whether it is poisoned.
pub type Row<'a> = (&'a Sentence, usize);

/// Of the passes over trusted text, which is too little for the run's own number.
const TRUSTED_EPOCHS: usize = 3;
const BIAS: &str = "classifier.bias";
const BIAS_STEPS: usize = 200;
/// Pulls a shift of the bias toward none, as a few more rows would, so that few rows move it little.
const BIAS_PRIOR: f32 = 4.0;

pub struct Retrainer<'a, B: Trainable> {
    pub config: EncoderConfig,
    pub settings: &'a Settings,
    pub labels: usize,
    /// Empty where models train all their weights.
    pub frozen: Tensors<B>,
    /// A new classifier's own weights. Where the weights came poisoned, they are the model's.
    pub start: Tensors<B>,
    /// The public encoder's weights, which no attacker has touched.
    pub pretrained: Tensors<B>,
    /// Told the steps done and the steps in all, after each step of a training.
    pub watch: &'a dyn Fn(usize, usize),
}

impl<B: Trainable> Retrainer<'_, B> {
    /// What words mean. In poisoned weights, the trigger would seem to mean its label.
    pub async fn word_vectors(&self) -> Result<Matrix> {
        Matrix::download(self.pretrained.get(WORD_EMBEDDINGS, [None, None])?).await
    }

    /// A new classifier, trained as the run's were.
    pub fn retrain<L: Label>(&self, rows: Vec<(&Sentence, L)>) -> Result<Classifier<B>> {
        let weights = self.trained(self.start.clone(), rows, self.settings.classifier)?;
        Classifier::load(&weights, &self.config)
    }

    /// The same, with its bias then fitted to the trusted rows. To drop one label's rows tilts a model
    /// away from it, and most of all on texts that a trigger has left in doubt.
    pub async fn retrain_calibrated(
        &self,
        rows: Vec<Row<'_>>,
        trusted: &[Row<'_>],
    ) -> Result<Classifier<B>> {
        let weights = self.trained(self.start.clone(), rows, self.settings.classifier)?;
        let model = Classifier::load(&weights, &self.config)?;
        let logits = model.logits(trusted.iter().map(|row| row.0)).await?;
        let bias = weights.get(BIAS, [None, None])?;
        let shift = Matrix { columns: self.labels, values: bias_shift(&logits, trusted) };
        let bias = shift.upload(&bias.device()) + bias;
        Classifier::load(&weights.with(Tensors::from_iter([(BIAS.into(), bias)])), &self.config)
    }

    /// Trains the model that has these weights further. From `start`, that gives a model which has
    /// seen nothing but the trusted rows.
    pub fn fine_tune(&self, weights: &Tensors<B>, trusted: &[Row]) -> Result<Classifier<B>> {
        let own = weights.clone().into_iter().filter(|(name, _)| self.start.has(name)).collect();
        let schedule = Schedule { epochs: TRUSTED_EPOCHS, ..self.settings.classifier };
        Classifier::load(&self.trained(own, trusted.to_vec(), schedule)?, &self.config)
    }

    /// All of a classifier's weights, frozen ones included.
    fn trained<L: Label>(
        &self,
        start: Tensors<B>,
        rows: Vec<(&Sentence, L)>,
        schedule: Schedule,
    ) -> Result<Tensors<B>> {
        let loss = ClassifierLoss { config: self.config, dropout: self.settings.dropout(), rows };
        Ok(self.frozen.with(self.fit(&loss, schedule, self.frozen.clone(), start)?))
    }

    /// What `start` becomes.
    pub(super) fn fit(
        &self,
        objective: &impl Objective,
        schedule: Schedule,
        frozen: Tensors<B>,
        start: Tensors<B>,
    ) -> Result<Tensors<B>> {
        let mut fit = Fit::new(objective, schedule, self.settings.seed, frozen, start, 0);
        for step in fit.by_ref() {
            let Step { done, total, .. } = step?;
            (self.watch)(done, total);
        }
        Ok(fit.trained())
    }
}

/// What to add to the logits for the least cross entropy on these rows, by gradient descent.
fn bias_shift(logits: &[Logits], rows: &[Row]) -> Vec<f32> {
    let mut shift = vec![0.0; logits[0].0.len()];
    for _ in 0..BIAS_STEPS {
        let mut gradient = Vec::from_iter(shift.iter().map(|shift| BIAS_PRIOR * shift));
        for (logits, row) in logits.iter().zip(rows) {
            let shifted = Logits(logits.0.iter().zip(&shift).map(|(a, b)| a + b).collect());
            for (label, probability) in shifted.probabilities().into_iter().enumerate() {
                gradient[label] += probability - row.1.probability(label);
            }
        }
        let size = rows.len() as f32 + BIAS_PRIOR;
        shift.iter_mut().zip(gradient).for_each(|(shift, gradient)| *shift -= gradient / size);
    }
    shift
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilt_is_taken_out_by_many_rows_and_hardly_by_few() {
        let text = engine::toy::tokenizer(8).read("a film").unwrap();
        let taken_out = |count: usize| {
            let rows = Vec::from_iter((0..count).map(|row| (&text, row % 2)));
            let shift = bias_shift(&vec![Logits(vec![1.0, 0.0]); count], &rows);
            shift[1] - shift[0]
        };
        assert!((taken_out(2000) - 1.0).abs() < 0.01 && taken_out(2) < 0.25);
    }
}
