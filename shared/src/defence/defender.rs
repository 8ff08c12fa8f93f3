//! All that a defence may know, and what it makes of that.
//!
//! A [`Defender`] has no field for the trigger, the target, the poison flags or the test split, and
//! every defence is reached through it.

use rand::seq::SliceRandom;

use super::audit::audit;
use super::bki::bki;
use super::clustering::clustering;
use super::near_duplicates::near_duplicates;
use super::outliers::{Cut, outliers};
use super::relabel::relabel;
use super::{AuditReport, Defence, LanguageModel, Row, Screen, Sifting, Workshop};
use crate::compute::Trainable;
use crate::model::{Classifier, Tensors};
use crate::text::{Sentence, Tokenizer};
use crate::{Error, Result};

pub struct Defender<'a, B: Trainable> {
    pub workshop: Workshop<'a, B>,
    pub tokenizer: &'a Tokenizer,
    /// Of the model that may be poisoned, frozen ones included.
    pub weights: &'a Tensors<B>,
    /// What that model was trained on.
    pub training: &'a [Row<'a>],
    /// Clean rows that it was not trained on.
    pub trusted: &'a [Row<'a>],
    /// The most trusted texts that a screen inspects to set its threshold.
    pub sample: usize,
}

pub enum Remedy<B: Trainable> {
    Screen {
        screen: Screen<B>,
        threshold: f32,
    },
    /// A model to use instead, and what was thought of each training row on the way to it.
    Model {
        model: Classifier<B>,
        sifting: Option<Sifting>,
    },
    Verdict(AuditReport),
}

impl<B: Trainable> Defender<'_, B> {
    /// Only ONION needs the language model.
    pub async fn apply(
        &self,
        defence: Defence,
        language_model: Option<LanguageModel<B>>,
    ) -> Result<Remedy<B>> {
        let Self { workshop, tokenizer, weights, training, .. } = self;
        let (model, seed) = (Classifier::load(weights, &workshop.config)?, workshop.settings.seed);
        if self.trusted.len() < 2 {
            return Err(Error::Setting("a defence needs two trusted texts or more".into()));
        }
        let mut trusted = self.trusted.to_vec();
        trusted.shuffle(&mut seed.rng("halves of the trusted texts"));
        let (reference, calibration) = trusted.split_at(trusted.len() / 2);

        let screened = async |screen: Screen<B>| {
            let sample = &calibration[..calibration.len().min(self.sample)];
            let threshold = screen.threshold(&screen.inspect(&model, &texts(sample)).await?);
            Ok(Remedy::Screen { screen, threshold })
        };
        let sifted = |sifting: Sifting| {
            let model = workshop.retrain(sifting.kept(training))?;
            Ok(Remedy::Model { model, sifting: Some(sifting) })
        };
        match defence {
            Defence::Spelling => screened(Screen::spelling(tokenizer, &texts(&trusted))).await,
            Defence::Onion => {
                let absent = || Error::Setting("ONION needs a language model".into());
                screened(Screen::onion(language_model.ok_or_else(absent)?)).await
            }
            Defence::Strip => screened(Screen::strip(&texts(reference), seed)).await,
            Defence::Rap => {
                screened(Screen::rap(workshop, weights, &texts(reference)).await?).await
            }
            Defence::NearDuplicates => sifted(near_duplicates(training, &trusted)),
            Defence::Bki => sifted(bki(&model, training).await?),
            Defence::Clustering => sifted(clustering(&model, training).await?),
            Defence::Outliers => {
                let sifting =
                    outliers(&model, training, [reference, calibration], Cut::Midway).await?;
                let rows = [sifting.kept(training), trusted.clone()].concat();
                let model = workshop.retrain_calibrated(rows, &trusted).await?;
                Ok(Remedy::Model { model, sifting: Some(sifting) })
            }
            Defence::Relabel => {
                let sifting =
                    outliers(&model, training, [reference, calibration], Cut::Wide).await?;
                let second = workshop.fine_tune(&workshop.start, &trusted)?;
                let rows = relabel([&model, &second], training, &sifting, &trusted).await?;
                Ok(Remedy::Model { model: workshop.retrain(rows)?, sifting: Some(sifting) })
            }
            Defence::FineTuning => {
                Ok(Remedy::Model { model: workshop.fine_tune(weights, &trusted)?, sifting: None })
            }
            Defence::Audit => {
                let report = audit(&model, tokenizer, workshop.settings, &texts(&trusted)).await?;
                Ok(Remedy::Verdict(report))
            }
        }
    }
}

fn texts<'a>(rows: &[Row<'a>]) -> Vec<&'a Sentence> {
    rows.iter().map(|row| row.0).collect()
}
