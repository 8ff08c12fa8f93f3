//! One cell of a sweep: everything measured on one poisoned model. It holds no row of the data.

mod packed_labels;

use serde::{Deserialize, Serialize};

pub use self::packed_labels::PackedLabels;
use crate::attack::{Attack, Chooser};
use crate::defence::DefenceFigures;
use crate::manifest::{DataRecord, FORMAT, Manifest, parse_versioned};
use crate::results::{AttackFigures, Figures, LocatorFigures};
use crate::settings::Settings;
use crate::{Error, Result};

/// The folder of a sweep or a run under which every `.json` file is a cell.
pub const CELLS: &str = "cells";
/// Ends the name of the file that says why a cell failed.
pub const FAILED: &str = ".failed.txt";

/// The two negative reviews of the paper's Table 6, as it prints them.
pub const CASES: [&str; 2] = [
    "a farce of a parody of a comedy of a premise , it isn't a comparison to reality so much as \
     it is a commentary about our knowledge of films .",
    "it's push-the-limits teen comedy , the type written by people who can't come up with \
     legitimate funny , and it's used so extensively that good bits are hopelessly overshadowed .",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub format: u32,
    /// Of Backdoor Lab. A manifest does not record it, so a cell made from one has none.
    pub version: String,
    pub device: String,
    pub data: DataRecord,
    /// A cell that is made from a manifest has none.
    pub inputs: Option<Inputs>,
    /// Of the files that an imported attack, or a rewrite, takes its texts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub poison_sha256: Option<String>,
    /// The keys of a plan that makes this cell again. Its paths start from the cell's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanKeys>,
    pub labels: Vec<String>,
    pub target: usize,
    /// Those of the Locator mean nothing unless it chose the positions.
    pub settings: Settings,
    pub test: SplitFigures,
    /// The figures to choose settings by.
    pub validation: SplitFigures,
    /// An imported attack has none, since its triggered texts belong to no test row.
    pub predictions: Option<Predictions>,
    pub losses: Losses,
    pub seconds: Seconds,
    /// On MR, one for each of [`CASES`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defences: Vec<DefenceFigures>,
}

pub type PlanKeys = serde_json::Map<String, serde_json::Value>;

/// Hashes that no seed changes, so they show whether cells of different seeds belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// Of the data set before it is sampled and split.
    pub rows_sha256: String,
    pub checkpoint_sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitFigures {
    pub clean_accuracy: f64,
    /// Where the Locator chose the positions.
    pub locator: Option<LocatorFigures>,
    #[serde(flatten)]
    pub attack: AttackFigures,
}

/// Labels for the test split's rows, in its order, so that cells of one seed pair up by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    pub truth: PackedLabels,
    pub clean_model: PackedLabels,
    pub poisoned_model: PackedLabels,
    /// These two have only the rows whose true label is not the target.
    pub clean_model_triggered: PackedLabels,
    pub poisoned_model_triggered: PackedLabels,
}

/// Points of epochs done, and the mean training loss since the point before.
pub type Curve = Vec<[f32; 2]>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Losses {
    pub clean: Curve,
    pub locator: Curve,
    pub poisoned: Curve,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    /// To score the words of the test texts to attack, with a warm model. Only sweeps time this
    /// and the next.
    pub choosing: Option<f64>,
    /// To put the triggers into those texts and tokenize them again.
    pub planting: Option<f64>,
    /// Of the poisoned model.
    pub training: f64,
    pub measuring: f64,
}

/// One of Table 6's sentences under this cell's attack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub triggered_text: String,
    /// The words that took a trigger.
    pub words: Vec<String>,
    /// Each model's label for the triggered text.
    pub poisoned_model: usize,
    pub clean_model: usize,
}

impl Seconds {
    /// Table 4's time cost.
    pub fn time_cost(&self) -> Option<f64> {
        Some(self.choosing? + self.planting?)
    }
}

impl SplitFigures {
    /// Of one of a run's attacks.
    pub fn of(figures: &Figures, attack: &AttackFigures) -> Self {
        let is_located = attack.attack.positions == Chooser::Locator;
        Self {
            clean_accuracy: figures.clean_accuracy,
            locator: figures.locator.clone().filter(|_| is_located),
            attack: attack.clone(),
        }
    }
}

impl Cell {
    pub fn attack(&self) -> Attack {
        self.test.attack.attack
    }

    pub fn parse(json: &[u8]) -> Result<Self> {
        const FILE: &str = "the cell";
        let cell: Self = parse_versioned(json, FILE)?;
        match cell.is_consistent() {
            true => Ok(cell),
            false => Err(Error::Json {
                file: FILE,
                cause: serde::de::Error::custom("its predictions do not fit its labels and rows"),
            }),
        }
    }

    fn is_consistent(&self) -> bool {
        let known = |label: &usize| *label < self.labels.len();
        let fit = |all: &Predictions| {
            let rows = self.data.test_rows;
            let sources = all.truth.0.iter().filter(|&&label| label != self.target).count();
            let lists = [
                (&all.truth, rows),
                (&all.clean_model, rows),
                (&all.poisoned_model, rows),
                (&all.clean_model_triggered, sources),
                (&all.poisoned_model_triggered, sources),
            ];
            lists.iter().all(|(list, rows)| list.0.len() == *rows && list.0.iter().all(known))
        };
        known(&self.target)
            && self.predictions.iter().all(fit)
            && self.cases.iter().all(|case| known(&case.clean_model) && known(&case.poisoned_model))
    }

    /// A cell for each poisoned model, with as much as a manifest records.
    pub fn of_manifest(manifest: &Manifest) -> Vec<Self> {
        let results = &manifest.results;
        let cell = |(test, validation)| Self {
            format: FORMAT,
            version: String::new(),
            device: results.device.clone(),
            data: manifest.data.clone(),
            inputs: None,
            poison_sha256: None,
            plan: None,
            labels: manifest.labels.clone(),
            target: manifest.target,
            settings: manifest.settings.clone(),
            test: SplitFigures::of(&results.test, test),
            validation: SplitFigures::of(&results.validation, validation),
            predictions: None,
            losses: Losses::default(),
            seconds: Seconds::default(),
            cases: vec![],
            defences: vec![],
        };
        results.test.attacks.iter().zip(&results.validation.attacks).map(cell).collect()
    }
}
