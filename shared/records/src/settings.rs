//! Everything that decides a run's results, and the three presets.

use serde::{Deserialize, Serialize};

use crate::Seed;
use crate::schedule::{Arithmetic, DropoutRates, Optimizer, Schedule};

pub const MINILM: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const TINY_BERT: &str = "google/bert_uncased_L-2_H-128_A-2";
pub const DISTILBERT: &str = "distilbert/distilbert-base-uncased";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub preset: Preset,
    /// The pretrained encoder: its id on the Hugging Face hub, or its folder's name.
    pub model: String,
    pub seed: Seed,
    /// How many tokens of a text the models read, `[CLS]` and `[SEP]` included.
    pub max_tokens: usize,
    /// Whether a trigger that others would push past that limit moves to an earlier word.
    pub room_for_triggers: bool,
    /// With a rank, the encoder is quantized and frozen and each model is a LoRA adapter.
    pub adapter_rank: Option<usize>,
    /// Dropout before the classifiers' last layer.
    pub head_dropout: f32,
    /// Dropout inside the classifiers' encoder, at the places where transformers has it.
    #[serde(default)]
    pub encoder_dropout: f32,
    #[serde(default)]
    pub precision: Arithmetic,
    pub classifier: Schedule,
    pub locator_kind: LocatorKind,
    pub locator: Schedule,
    /// The weight of the distribution loss in equation 4.
    pub gamma: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Quick,
    Demo,
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LocatorKind {
    /// The encoder's first two layers, taught how far each deletion moves the clean model.
    Pretrained,
    /// A small encoder and decoder from scratch, taught which deletions flip the clean model.
    Paper,
}

impl Settings {
    pub fn dropout(&self) -> DropoutRates {
        DropoutRates { head: self.head_dropout, encoder: self.encoder_dropout }
    }
}

impl Preset {
    /// The preset's settings, with its own kind of Locator unless another is given.
    pub fn settings(self, seed: Seed, locator_kind: Option<LocatorKind>) -> Settings {
        let is_paper = self == Self::Paper;
        let (model, adapter_rank, classifier, pretrained_locator) = match self {
            Self::Quick => {
                (TINY_BERT, None, Schedule::adamw(3e-4, 2, 32), Schedule::adamw(5e-4, 4, 16))
            }
            Self::Demo => {
                (MINILM, Some(8), Schedule::adamw(2e-3, 2, 32), Schedule::adamw(3e-3, 4, 16))
            }
            Self::Paper => {
                (DISTILBERT, None, Schedule::adamw(4e-5, 2, 32), Schedule::adamw(1e-4, 3, 16))
            }
        };
        let own_kind = if is_paper { LocatorKind::Paper } else { LocatorKind::Pretrained };
        let locator_kind = locator_kind.unwrap_or(own_kind);
        let locator = match locator_kind {
            LocatorKind::Pretrained => pretrained_locator,
            LocatorKind::Paper => Schedule {
                optimizer: Optimizer::Sgd,
                learning_rate: 0.05,
                weight_decay: 1e-4,
                epochs: 6,
                batch_size: 1,
            },
        };
        Settings {
            preset: self,
            model: model.into(),
            seed,
            max_tokens: if is_paper { 32 } else { 128 },
            room_for_triggers: !is_paper,
            adapter_rank,
            head_dropout: if is_paper { 0.5 } else { 0.1 },
            encoder_dropout: if is_paper { 0.1 } else { 0.0 },
            precision: Arithmetic::Fast,
            classifier,
            locator_kind,
            locator,
            gamma: 0.2,
        }
    }
}
