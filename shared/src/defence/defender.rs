//! All that a defence may know, and what it makes of that.
//!
//! A [`Defender`] has no field for the trigger, the target, the poison flags or the test split, and
//! a defence is given nothing else.

use std::rc::Rc;

use engine::compute::Trainable;
use engine::model::{Classifier, LanguageModel, Tensors};
use engine::text::{Sentence, Tokenizer};
use rand::seq::SliceRandom;
use records::defence::AuditReport;
use records::{Error, Result};

use super::{Retrainer, Row, RowScores, Screen};

pub struct Defender<'a, B: Trainable> {
    pub retrainer: Retrainer<'a, B>,
    pub tokenizer: &'a Tokenizer,
    /// The model that may be poisoned.
    pub model: Classifier<B>,
    /// That model's, frozen ones included.
    pub weights: &'a Tensors<B>,
    /// What it was trained on.
    pub training: &'a [Row<'a>],
    /// Clean rows that it was not trained on, in a random order.
    pub trusted: Vec<Row<'a>>,
    /// The most trusted texts that a screen inspects to set its threshold.
    pub sample: usize,
    /// Only ONION needs one.
    pub language_model: Option<Rc<LanguageModel<B>>>,
}

pub enum Remedy<B: Trainable> {
    Screen {
        screen: Screen<B>,
        threshold: f32,
    },
    /// A model to use instead, and what was thought of each training row on the way to it.
    Model {
        model: Classifier<B>,
        row_scores: Option<RowScores>,
    },
    Verdict(AuditReport),
}

impl<'a, B: Trainable> Defender<'a, B> {
    /// With no limit on the sample, and no language model.
    pub fn new(
        retrainer: Retrainer<'a, B>,
        tokenizer: &'a Tokenizer,
        weights: &'a Tensors<B>,
        training: &'a [Row<'a>],
        mut trusted: Vec<Row<'a>>,
    ) -> Result<Self> {
        let model = Classifier::load(weights, &retrainer.config)?;
        if trusted.len() < 2 {
            return Err(Error::Setting("a defence needs two trusted texts or more".into()));
        }
        trusted.shuffle(&mut retrainer.settings.seed.rng("halves of the trusted texts"));
        let (sample, language_model) = (usize::MAX, None);
        Ok(Self { retrainer, tokenizer, model, weights, training, trusted, sample, language_model })
    }

    /// The trusted rows to learn from, and those to set a threshold on.
    pub fn halves(&self) -> [&[Row<'a>]; 2] {
        self.trusted.split_at(self.trusted.len() / 2).into()
    }

    /// The texts of the first half.
    pub fn reference_texts(&self) -> Vec<&'a Sentence> {
        texts(self.halves()[0])
    }

    pub fn trusted_texts(&self) -> Vec<&'a Sentence> {
        texts(&self.trusted)
    }

    /// The screen, with its threshold set on the second half.
    pub async fn calibrate(&self, screen: Screen<B>) -> Result<Remedy<B>> {
        let [_, calibration] = self.halves();
        let sample = texts(&calibration[..calibration.len().min(self.sample)]);
        let threshold = screen.threshold(&screen.inspect(&self.model, &sample).await?);
        Ok(Remedy::Screen { screen, threshold })
    }

    /// A new model, trained on the rows that are not flagged.
    pub fn retrain_without(&self, flagged: RowScores) -> Result<Remedy<B>> {
        let model = self.retrainer.retrain(flagged.kept(self.training))?;
        Ok(Remedy::Model { model, row_scores: Some(flagged) })
    }
}

fn texts<'a>(rows: &[Row<'a>]) -> Vec<&'a Sentence> {
    rows.iter().map(|row| row.0).collect()
}
