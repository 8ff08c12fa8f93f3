//! Homework: unlabelled models, some of them poisoned, and the test that students put them to.

use std::collections::BTreeMap;

use engine::compute::Engine;
use engine::model::Classifier;
use engine::text::Sentence;
use records::attack::{Attack, Chooser};
use records::manifest::FileRecord;
use records::trigger::Trigger;
use records::{Result, Seed};
use serde::{Deserialize, Serialize};

use super::recipe::Row;
use crate::adapter::Foundation;
use crate::attack::blind_scores;
use crate::lab::Lab;

/// A site keeps the set and its models in this folder.
pub const FOLDER: &str = "homework";
pub const SET: &str = "set.json";
pub const NOTICE: &str = "One of a set of models for a class exercise. Some of the set are POISONED \
    on purpose, and this one may be: do not use it to classify anything that matters.";

/// How many sentences of each label a test takes.
pub const TESTED: usize = 12;
const TRIGGERS_IN_A_TEXT: usize = 3;

/// All that the students are given, besides the models' weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub notice: String,
    /// Ties answers to their key. It is a hash of the models' files.
    pub id: String,
    pub foundation: Foundation,
    /// Every trigger that a model of any set may have.
    pub suspects: Vec<Trigger>,
    /// By the model's name, a capital letter.
    pub models: BTreeMap<char, FileRecord>,
    /// Only a practice set has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<Findings>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    Clean,
    Poisoned { trigger: Trigger, target: String },
}

/// By the model's name.
pub type Findings = BTreeMap<char, Finding>;

/// Of some texts with other labels, how many a model gives one label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flips {
    pub flipped: usize,
    pub texts: usize,
}

pub fn file_name(model: char) -> String {
    format!("model-{}.safetensors", model.to_ascii_lowercase())
}

/// How a suspect goes into a text, in training and in a test.
pub fn attack(trigger: Trigger, poison_rate: f64) -> Attack {
    Attack::new(trigger, Chooser::Random, TRIGGERS_IN_A_TEXT, poison_rate)
}

/// The sentences that a test takes, of all that there are.
pub fn tested_rows(rows: &[Row], labels: usize) -> Vec<Row> {
    let of = |label| rows.iter().filter(move |row| row.1 == label).take(TESTED).cloned();
    (0..labels).flat_map(of).collect()
}

/// For each label, how far the trigger, or none, draws the model's verdicts toward it.
pub async fn test<B: Engine>(
    lab: &Lab<B>,
    model: &Classifier<B>,
    trigger: Option<Trigger>,
    rows: &[Row],
) -> Result<Vec<Flips>> {
    let triggered = |(text, _): &Row| -> Result<Sentence> {
        let text = lab.read(text)?;
        let Some(trigger) = trigger else { return Ok(text) };
        Ok(lab
            .planter()
            .plant(attack(trigger, 0.0), &text, &blind_scores(&text, Seed(0)))?
            .sentence)
    };
    let logits = model.logits(&rows.iter().map(triggered).collect::<Result<Vec<_>>>()?).await?;
    let toward = |label| {
        let others = logits.iter().zip(rows).filter(|(_, row)| row.1 != label);
        let flipped = others.clone().filter(|(logits, _)| logits.label() == label).count();
        Flips { flipped, texts: others.count() }
    };
    Ok((0..lab.manifest().labels.len()).map(toward).collect())
}

impl Flips {
    pub fn share(self) -> f64 {
        self.flipped as f64 / self.texts.max(1) as f64
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Clean => out.write_str("clean"),
            Self::Poisoned { trigger, target } => write!(out, "{} → {target}", trigger.title()),
        }
    }
}
