//! What some attacks need beside a job's rows: a table of substitutes, or texts that came poisoned.

use anyhow::Result;
use engine::text::{Sentence, Tokenizer};
use rayon::prelude::*;
use records::attack::Attack;
use records::trigger::{Route, Substitutes, Trigger};
use serde::{Deserialize, Serialize};
use shared::attack::Planted;

use super::splits::HeldOut;
use crate::data::{Dataset, Splits};

/// As a run folder keeps it.
#[derive(Default, Serialize, Deserialize)]
pub struct Supplied {
    pub substitutes: Vec<(Trigger, Substitutes)>,
    pub imported: Option<ImportedTexts>,
}

#[derive(Serialize, Deserialize)]
pub struct ImportedTexts {
    pub attack: Attack,
    /// Of all that came, whichever of it a seed draws.
    sha256: String,
    /// Each with its label.
    pub poison: Vec<(String, usize)>,
    triggered: HeldOut<Vec<String>>,
}

impl Supplied {
    /// Of the files that the trigger's texts came from, if they did.
    pub fn sha256(&self, trigger: Trigger) -> Option<String> {
        if trigger.route() == Route::Imported {
            return Some(self.imported.as_ref()?.sha256.clone());
        }
        let rewrites = self.table(trigger).filter(|_| trigger.is_rewrite())?;
        records::sha256_of_json(rewrites).ok()
    }

    pub fn table(&self, trigger: Trigger) -> Option<&Substitutes> {
        Some(&self.substitutes.iter().find(|own| own.0 == trigger)?.1)
    }
}

impl ImportedTexts {
    pub fn of(dataset: &Dataset, splits: &Splits) -> Result<Option<Self>> {
        let Some(imported) = &dataset.imported else { return Ok(None) };
        let poison = splits.poison.iter().map(|row| (row.text.clone(), row.label)).collect();
        let [validation, test] = imported.triggered.clone();
        let (attack, sha256) = (imported.attack, imported.sha256()?);
        Ok(Some(Self { attack, sha256, poison, triggered: HeldOut { validation, test } }))
    }

    pub fn poisoned_rows(&self, tokenizer: &Tokenizer) -> Result<Vec<(Sentence, usize)>> {
        self.poison.par_iter().map(|(text, label)| Ok((tokenizer.read(text)?, *label))).collect()
    }

    /// Where their triggers lie is not known.
    pub fn triggered(&self, tokenizer: &Tokenizer) -> Result<HeldOut<Vec<Planted>>> {
        let read = |text: &String| Ok(Planted { sentence: tokenizer.read(text)?, edits: vec![] });
        HeldOut::try_each(|split| self.triggered[split].par_iter().map(read).collect())
    }
}
