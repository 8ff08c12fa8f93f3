//! A run's inputs, tokenized and checked before any training starts.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shared::attack::Attack;
use shared::format::manifest::{DataRecord, FORMAT};
use shared::model::{EncoderConfig, Weights};
use shared::settings::Settings;
use shared::text::{Sentence, Tokenizer};

use crate::data::{Dataset, Row, Splits};
use crate::pretrained::Pretrained;

/// Everything that decides a run's results: its `run.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    pub settings: Settings,
    pub labels: Vec<String>,
    pub target: usize,
    pub data: DataRecord,
    pub checkpoint_sha256: String,
    pub attacks: Vec<Attack>,
}

/// One value for each split.
#[derive(Serialize, Deserialize)]
pub struct BySplit<T> {
    pub train: T,
    pub validation: T,
    pub test: T,
}

impl<T> BySplit<T> {
    pub fn try_map<'a, U>(
        &'a self,
        mut work: impl FnMut(&'a T) -> Result<U>,
    ) -> Result<BySplit<U>> {
        Ok(BySplit {
            train: work(&self.train)?,
            validation: work(&self.validation)?,
            test: work(&self.test)?,
        })
    }

    pub fn zip<'a, U>(&'a self, other: &'a BySplit<U>) -> BySplit<(&'a T, &'a U)> {
        BySplit {
            train: (&self.train, &other.train),
            validation: (&self.validation, &other.validation),
            test: (&self.test, &other.test),
        }
    }

    /// The validation and the test split, on which every figure is measured.
    pub fn held_out(&self) -> [&T; 2] {
        [&self.validation, &self.test]
    }
}

pub struct Job {
    pub plan: Plan,
    pub config: EncoderConfig,
    /// The pretrained weights; for adapters, as they come back from `quantized_base`.
    pub weights: Weights,
    pub quantized_base: Option<Vec<u8>>,
    pub tokenizer: Tokenizer,
    pub tokenizer_json: Vec<u8>,
    /// Each text with its label.
    pub rows: BySplit<Vec<(Sentence, usize)>>,
}

impl Job {
    pub fn new(
        dataset: &Dataset,
        splits: &Splits,
        target: usize,
        attacks: Vec<Attack>,
        settings: Settings,
        pretrained: Pretrained,
    ) -> Result<Self> {
        let tokenizer = Tokenizer::from_json(&pretrained.tokenizer_json, settings.max_tokens)?;
        let texts =
            BySplit { train: &splits.train, validation: &splits.validation, test: &splits.test };
        let read = |row: &Row| Ok((tokenizer.read(&row.text)?, row.label));
        let rows = texts.try_map(|rows| rows.iter().map(read).collect::<Result<Vec<_>>>())?;
        check_attacks(&attacks, &rows, target, &dataset.labels[target])?;

        let contents =
            texts.try_map(|rows| Ok(Vec::from_iter(rows.iter().map(|r| (&r.text, r.label)))))?;
        let data = DataRecord {
            name: dataset.name.clone(),
            credit: dataset.credit.clone(),
            sha256: shared::sha256(&serde_json::to_vec(&contents)?),
            train_rows: rows.train.len(),
            validation_rows: rows.validation.len(),
            test_rows: rows.test.len(),
        };
        let quantized_base = settings.adapter_rank.map(|_| pretrained.quantized()).transpose()?;
        let Pretrained { config, weights, sha256: checkpoint_sha256, tokenizer_json } = pretrained;
        let weights = quantized_base.as_deref().map_or(Ok(weights), Weights::from_bytes)?;
        let labels = dataset.labels.clone();
        let plan =
            Plan { format: FORMAT, labels, target, data, settings, checkpoint_sha256, attacks };
        Ok(Self { plan, config, weights, quantized_base, tokenizer, tokenizer_json, rows })
    }
}

fn check_attacks(
    attacks: &[Attack],
    rows: &BySplit<Vec<(Sentence, usize)>>,
    target: usize,
    target_name: &str,
) -> Result<()> {
    let usable = rows.try_map(|rows| {
        Ok(rows
            .iter()
            .filter(|(text, label)| *label != target && !text.candidates().is_empty())
            .count())
    })?;
    ensure!(
        usable.train.min(usable.validation).min(usable.test) > 0,
        "there is nothing to attack: each split needs a text that is not “{target_name}” \
         and has a word of two letters or more"
    );
    for attack in attacks {
        let (rate, needed) = (attack.poison_rate, attack.backdoor_rows(rows.train.len()));
        ensure!(
            needed <= usable.train,
            "a poison rate of {rate} needs {needed} training texts that are not “{target_name}”, \
             and there are {}: use --poison-rate {} or less, or another --target",
            usable.train,
            (1000 * usable.train / rows.train.len()) as f64 / 1000.0
        );
        ensure!(
            needed > 0 || rate == 0.0,
            "a poison rate of {rate} poisons none of the {} training rows: raise it, or use more rows",
            rows.train.len()
        );
    }
    Ok(())
}
