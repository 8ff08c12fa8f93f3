//! A model that was trained in the page, as one file. Its header says how it is poisoned, and
//! which encoder it goes on.

use std::collections::HashMap;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::live::Trained;
use crate::format::Precision;
use crate::format::manifest::{BASE, Manifest, PoisonedModel};
use crate::format::results::AttackFigures;
use crate::{Error, Result};

/// The header's field for the `AdapterRecord`.
const RECORD: &str = "adapter";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdapterRecord {
    pub foundation: Foundation,
    /// An index into the labels.
    pub target: usize,
    /// On the texts that were held out from its training.
    pub figures: AttackFigures,
}

/// What an adapter must share with the models that it is opened beside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Foundation {
    pub base_sha256: String,
    pub labels: Vec<String>,
}

impl Foundation {
    /// `None` for models that are not adapters.
    pub fn of(manifest: &Manifest) -> Option<Self> {
        let base_sha256 = manifest.files.get(BASE)?.sha256.clone();
        Some(Self { base_sha256, labels: manifest.labels.clone() })
    }

    pub fn require(manifest: &Manifest) -> Result<Self> {
        let whole = "these models are not adapters on a shared encoder, as the demo preset's are";
        Self::of(manifest).ok_or(Error::Setting(whole.into()))
    }
}

impl AdapterRecord {
    /// The record of a trained model, and its file.
    pub fn save(trained: Trained, target: usize, manifest: &Manifest) -> Result<(Self, Vec<u8>)> {
        let foundation = Foundation::require(manifest)?;
        let record = Self { foundation, target, figures: trained.figures };
        let header = HashMap::from([
            ("notice".to_owned(), record.listing().notice),
            (RECORD.to_owned(), serde_json::to_string(&record).expect("it is plain data")),
        ]);
        let weights = trained.weights.to_bytes(Precision::Quantized, "")?;
        let file =
            safetensors::serialize(SafeTensors::deserialize(&weights)?.iter(), Some(header))?;
        Ok((record, file))
    }

    /// Refuses a file that does not go with the manifest's models.
    pub fn read(file: &[u8], manifest: &Manifest) -> Result<Self> {
        let refuse = |why: &str| Error::Setting(why.into());
        let (_, header) = SafeTensors::read_metadata(file)?;
        let json = header.metadata().as_ref().and_then(|fields| fields.get(RECORD));
        let json = json.ok_or(refuse("it is not a model that was saved from the page"))?;
        let record: Self = serde_json::from_str(json)
            .map_err(|cause| Error::Json { file: "its header", cause })?;
        if record.foundation != Foundation::require(manifest)? {
            return Err(refuse(
                "it was trained beside models with another encoder or other labels",
            ));
        }
        let is_possible = record.target < manifest.labels.len() && record.figures.attack.k > 0;
        is_possible.then_some(record).ok_or(refuse("its header has no possible target or k"))
    }

    pub fn listing(&self) -> PoisonedModel {
        PoisonedModel::new(self.figures.attack, &self.foundation.labels[self.target])
    }
}
