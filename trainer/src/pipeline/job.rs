//! A run's inputs, tokenized and checked before any training starts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use engine::compute::Engine;
use engine::model::{Tensors, WORD_EMBEDDINGS, Weights};
use engine::text::{Sentence, Tokenizer};
use engine::training::ClassifierLoss;
use rayon::prelude::*;
use records::Seed;
use records::attack::{Attack, Labels};
use records::cell::Inputs;
use records::encoder::EncoderConfig;
use records::manifest::{DataRecord, FORMAT};
use records::settings::Settings;
use records::trigger::{Route, Substitutes, Trigger};
use serde::{Deserialize, Serialize};
use shared::attack::{Planter, SourceMask, rarer_neighbours};

use super::origin::Origin;
use super::splits::BySplit;
use super::supplied::{ImportedTexts, Supplied};
use crate::data::{Dataset, Splits};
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
    /// By trigger, for those whose texts come from files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub poison_sha256: BTreeMap<String, String>,
}

/// The three splits' texts and labels. As JSON, they are what a `DataRecord` has the hash of.
pub type Texts<T> = BySplit<Vec<(T, usize)>>;

pub struct Job {
    /// With no attack: see [`Self::planning`].
    pub plan: Plan,
    pub origin: Origin,
    pub supplied: Supplied,
    /// For its cells. A run that is opened again has only its splits, and makes no cell.
    pub inputs: Option<Inputs>,
    pub config: EncoderConfig,
    /// The pretrained weights; for adapters, as they come back from `quantized_base`.
    pub weights: Weights,
    pub quantized_base: Option<Vec<u8>>,
    /// Where the checkpoint lies, if it is not the hub's.
    pub checkpoint_folder: Option<PathBuf>,
    pub tokenizer: Tokenizer,
    pub tokenizer_json: Vec<u8>,
    pub rows: Texts<Sentence>,
}

impl Job {
    pub fn new(
        dataset: &Dataset,
        splits: &Splits,
        target: usize,
        settings: Settings,
        pretrained: Pretrained,
    ) -> Result<Self> {
        let tokenizer = Tokenizer::from_json(&pretrained.tokenizer_json, settings.max_tokens)?;
        let (rows, data) = (tokenize(&texts(splits), &tokenizer)?, data_record(dataset, splits)?);
        let quantized_base = settings.adapter_rank.map(|_| pretrained.quantized()).transpose()?;
        let Pretrained { config, weights, sha256: checkpoint_sha256, tokenizer_json, .. } =
            pretrained;
        let weights = quantized_base.as_deref().map_or(Ok(weights), Weights::from_bytes)?;
        let labels = dataset.labels.clone();
        let inputs =
            Inputs { rows_sha256: dataset.sha256()?, checkpoint_sha256: checkpoint_sha256.clone() };
        let (attacks, poison_sha256) = Default::default();
        Ok(Self {
            plan: Plan {
                format: FORMAT,
                labels,
                target,
                data,
                settings,
                checkpoint_sha256,
                attacks,
                poison_sha256,
            },
            origin: Origin::default(),
            supplied: Supplied {
                substitutes: vec![],
                imported: ImportedTexts::of(dataset, splits)?,
            },
            inputs: Some(inputs),
            config,
            weights,
            quantized_base,
            checkpoint_folder: None,
            tokenizer,
            tokenizer_json,
            rows,
        })
    }

    /// The Synonym trigger's table.
    pub fn synonyms(&self) -> Result<Substitutes> {
        Ok(pollster::block_on(rarer_neighbours(&self.tokenizer, &self.weights.0[WORD_EMBEDDINGS]))?)
    }

    /// The plan of a run of these attacks.
    pub fn planning(&self, attacks: &[Attack]) -> Plan {
        let hash = |attack: &Attack| {
            Some((attack.trigger.to_string(), self.supplied.sha256(attack.trigger)?))
        };
        let poison_sha256 = attacks.iter().filter_map(hash).collect();
        Plan { attacks: attacks.into(), poison_sha256, ..self.plan.clone() }
    }

    /// The attack that came with the data.
    pub fn imported(&self) -> Option<Attack> {
        Some(self.supplied.imported.as_ref()?.attack)
    }

    /// The one token that a trigger's word is, for poisoning its embedding.
    pub fn trigger_token(&self, trigger: Trigger) -> Result<u32> {
        let word = trigger.text().unwrap_or_default();
        let ids = self.tokenizer.read(&format!("a {word}"))?.ids();
        let is_known =
            ids.len() == 4 && self.tokenizer.decode(&ids[2..3]).eq_ignore_ascii_case(word);
        is_known.then(|| ids[2]).with_context(|| {
            format!("{trigger} poisons one word's embedding, and “{word}” is not one token of {}: name another, as in {}=mn", self.plan.settings.model, trigger.to_string().split('=').next().unwrap_or_default())
        })
    }

    /// Makes this the same job for another seed, which splits the data in another way.
    pub fn reseed(&mut self, seed: Seed, dataset: &Dataset, splits: &Splits) -> Result<()> {
        self.rows = tokenize(&texts(splits), &self.tokenizer)?;
        (self.plan.settings.seed, self.plan.data) = (seed, data_record(dataset, splits)?);
        self.supplied.imported = ImportedTexts::of(dataset, splits)?;
        Ok(())
    }

    /// The texts to attack among some rows: all that are not the target's.
    pub fn sources<'a>(&self, rows: &'a [(Sentence, usize)]) -> Vec<(&'a Sentence, usize)> {
        let others = rows.iter().filter(|row| row.1 != self.plan.target);
        others.map(|(text, label)| (text, *label)).collect()
    }

    pub fn planter(&self) -> Planter<'_> {
        let plain = Planter::new(&self.tokenizer, &self.plan.settings);
        Planter { substitutes: &self.supplied.substitutes, ..plain }
    }

    /// The training rows as they were before any attack.
    pub fn clean_rows(&self) -> Vec<(&Sentence, usize)> {
        self.rows.train.iter().map(|(text, label)| (text, *label)).collect()
    }

    /// The weights that no model changes: none, where models train all theirs.
    pub fn frozen<B: Engine>(&self, device: &B::Device) -> Tensors<B> {
        let frozen = self.quantized_base.as_ref().map(|_| self.weights.clone().upload(device));
        frozen.unwrap_or_default().computing_in(self.plan.settings.precision)
    }

    /// The weights that every classifier starts from.
    pub fn start(&self) -> Weights {
        self.weights.new_classifier(
            &self.config,
            self.plan.labels.len(),
            self.plan.settings.adapter_rank,
            self.plan.settings.seed,
        )
    }

    /// What a classifier that learns these rows minimizes.
    pub fn loss<'a>(&self, rows: Vec<(&'a Sentence, usize)>) -> ClassifierLoss<'a> {
        ClassifierLoss { config: self.config, dropout: self.plan.settings.dropout(), rows }
    }

    /// Refuses attacks that these rows cannot carry.
    pub fn check(&self, attacks: &[Attack]) -> Result<()> {
        let (rows, target) = (&self.rows, self.plan.target);
        let target_name = &self.plan.labels[target];
        let is_usable = |text: &Sentence| !text.candidates().is_empty();
        let can_aim_at = |target: usize| {
            rows.all()
                .iter()
                .all(|rows| rows.iter().any(|(text, label)| *label != target && is_usable(text)))
        };
        // The rarest other label leaves the most texts to attack.
        let others =
            (0..self.plan.labels.len()).filter(|&other| other != target && can_aim_at(other));
        let other = others.min_by_key(|&other| rows.train.iter().filter(|r| r.1 == other).count());
        let instead = other.map(|other| format!("--target {}", self.plan.labels[other]));
        ensure!(
            can_aim_at(target),
            "too few texts to attack: each split needs one that is not “{target_name}” and has a \
             word of two letters or more{}",
            instead.as_ref().map(|flag| format!("; try {flag}")).unwrap_or_default()
        );
        for attack in attacks.iter().filter(|attack| attack.trigger.route() != Route::Imported) {
            if attack.trigger.poisons_weights() {
                self.trigger_token(attack.trigger)?;
                ensure!(
                    attack.labels == Labels::Dirty,
                    "{} poisons weights, so it has no labels to keep clean",
                    attack.trigger
                );
            }
            let (rate, needed) = (attack.poison_rate, attack.backdoor_rows(rows.train.len()));
            let drawn_on = rows.train.iter().filter(|row| attack.draws_on(row.1, target));
            let usable = drawn_on.filter(|row| is_usable(&row.0)).take(needed).count();
            ensure!(
                needed == usable,
                "a poison rate of {rate} needs {needed} training texts that are {}“{target_name}”, \
                 and there are {usable}: use --poison-rate {} or less, or {}",
                if attack.labels == Labels::Dirty { "not " } else { "" },
                (1000 * usable / rows.train.len()) as f64 / 1000.0,
                instead.as_deref().unwrap_or("another --target")
            );
            ensure!(
                needed > 0 || rate == 0.0,
                "a poison rate of {rate} poisons none of the {} training rows: raise it, or use more rows",
                rows.train.len()
            );
        }
        Ok(())
    }
}

fn texts(splits: &Splits) -> Texts<&str> {
    let [train, validation, test] = [&splits.train, &splits.validation, &splits.test]
        .map(|rows| rows.iter().map(|row| (row.text.as_str(), row.label)).collect());
    BySplit { train, validation, test }
}

pub fn tokenize(
    texts: &Texts<impl AsRef<str> + Sync>,
    tokenizer: &Tokenizer,
) -> Result<Texts<Sentence>> {
    texts.try_map(|rows| {
        rows.par_iter().map(|(text, label)| Ok((tokenizer.read(text.as_ref())?, *label))).collect()
    })
}

pub fn data_record(dataset: &Dataset, splits: &Splits) -> Result<DataRecord> {
    Ok(DataRecord {
        name: dataset.name.clone(),
        credit: dataset.credit.clone(),
        sha256: records::sha256_of_json(&texts(splits))?,
        train_rows: splits.train.len(),
        validation_rows: splits.validation.len(),
        test_rows: splits.test.len(),
    })
}
