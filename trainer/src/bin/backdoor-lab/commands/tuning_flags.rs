//! The flags that take the place of a preset's settings.

use backdoor_lab::Tuning;
use backdoor_lab::values::{at_least_one, not_negative, under_one};
use clap::{Args, ValueEnum};
use records::schedule::Arithmetic;
use records::settings::LocatorKind;

#[derive(Args)]
pub struct TuningFlags {
    /// How many times each classifier sees the training set
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    epochs: Option<usize>,
    /// The classifiers' highest learning rate
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    learning_rate: Option<f32>,
    /// How many texts a classifier learns from in a step [default: 32]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    batch_size: Option<usize>,
    /// Dropout inside the classifiers' encoder [default: 0; 0.1 for `paper`]
    #[arg(long, value_name = "RATE", value_parser = under_one)]
    dropout: Option<f32>,
    /// How to compute large products [default: fast]
    #[arg(long)]
    precision: Option<Arithmetic>,
    /// Which Locator to train; with this flag, one is trained whatever the positions
    #[arg(long, value_name = "KIND")]
    locator: Option<LocatorFlag>,
    /// How many times the Locator sees its texts; its best epoch is kept
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    locator_epochs: Option<usize>,
    /// The Locator's highest learning rate
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    locator_learning_rate: Option<f32>,
    /// The weight of the Locator's distribution loss [default: 0.2; 0.4 for sentiment140]
    #[arg(long, value_parser = not_negative)]
    gamma: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LocatorFlag {
    /// The encoder's first two layers, with soft labels
    Pretrained,
    /// A small transformer from scratch, with hard labels
    Paper,
}

impl TuningFlags {
    pub fn tuning(&self) -> Tuning {
        let Self { epochs, learning_rate, locator_epochs, locator_learning_rate, gamma, .. } =
            *self;
        let locator = self.locator.map(|flag| match flag {
            LocatorFlag::Pretrained => LocatorKind::Pretrained,
            LocatorFlag::Paper => LocatorKind::Paper,
        });
        let Self { batch_size, dropout, precision, .. } = *self;
        Tuning {
            epochs,
            learning_rate,
            batch_size,
            dropout,
            precision,
            locator,
            locator_epochs,
            locator_learning_rate,
            gamma,
        }
    }
}
