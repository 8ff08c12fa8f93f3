//! What a defender has to train with: the pretrained model and the run's recipe.

use crate::Result;
use crate::compute::Trainable;
use crate::model::{Classifier, EncoderConfig, Tensors};
use crate::settings::{Schedule, Settings};
use crate::text::Sentence;
use crate::training::{ClassifierLoss, Fit, Label, Objective};

/// A text and its label. Nothing in it says whether it is poisoned.
pub type Row<'a> = (&'a Sentence, usize);

/// Of the passes over trusted text, which is too little for the run's own number.
const TRUSTED_EPOCHS: usize = 3;

pub struct Workshop<'a, B: Trainable> {
    pub config: EncoderConfig,
    pub settings: &'a Settings,
    pub labels: usize,
    /// Empty where models train all their weights.
    pub frozen: Tensors<B>,
    /// A new classifier's own weights.
    pub start: Tensors<B>,
    /// Told the steps done and the steps in all, after each step of a training.
    pub watch: &'a dyn Fn(usize, usize),
}

impl<B: Trainable> Workshop<'_, B> {
    /// A new classifier, trained as the run's were.
    pub fn retrain<L: Label>(&self, rows: Vec<(&Sentence, L)>) -> Result<Classifier<B>> {
        self.classifier(self.start.clone(), rows, self.settings.classifier)
    }

    /// Trains the model that has these weights further. From `start`, that gives a model which has
    /// seen nothing but the trusted rows.
    pub fn fine_tune(&self, weights: &Tensors<B>, trusted: &[Row]) -> Result<Classifier<B>> {
        let own = weights.clone().into_iter().filter(|(name, _)| self.start.has(name)).collect();
        let schedule = Schedule { epochs: TRUSTED_EPOCHS, ..self.settings.classifier };
        self.classifier(own, trusted.to_vec(), schedule)
    }

    fn classifier<L: Label>(
        &self,
        start: Tensors<B>,
        rows: Vec<(&Sentence, L)>,
        schedule: Schedule,
    ) -> Result<Classifier<B>> {
        let (config, head_dropout) = (self.config, self.settings.head_dropout);
        let loss = ClassifierLoss { config, head_dropout, rows };
        let trained = self.fit(&loss, schedule, self.frozen.clone(), start)?;
        Classifier::load(&self.frozen.with(trained), &config)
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
        let batches: Vec<_> = (0..schedule.epochs).flat_map(|epoch| fit.batches(epoch)).collect();
        for (done, batch) in batches.iter().enumerate() {
            fit.step(batch)?;
            (self.watch)(done + 1, batches.len());
        }
        Ok(fit.trained())
    }
}
