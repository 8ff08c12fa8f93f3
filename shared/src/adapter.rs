//! A model that was trained in the page, as one file. Its header says how it is poisoned, and
//! which encoder it goes on.

use std::collections::HashMap;

use engine::compute::conformance::norm;
use engine::model::{Precision, Weights};
use records::manifest::{Manifest, PoisonedModel};
use records::results::AttackFigures;
use records::{Error, Result};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

/// How many layers, from the top, the page trains.
pub(crate) const UPPER_LAYERS: usize = 2;
/// The header's field for the `AdapterRecord`.
const RECORD: &str = "adapter";
/// More than quantizing a second time can move weights, relatively.
const ROUNDING: f32 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdapterRecord {
    pub foundation: Foundation,
    /// The [`Manifest::identity`] of the models that it was trained beside, if the file says.
    pub beside: Option<String>,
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
        let base_sha256 = manifest.base_sha256()?.into();
        Some(Self { base_sha256, labels: manifest.labels.clone() })
    }

    pub fn require(manifest: &Manifest) -> Result<Self> {
        let whole = "these models are not adapters on a shared encoder, as the demo preset's are";
        Self::of(manifest).ok_or(Error::Setting(whole.into()))
    }
}

impl AdapterRecord {
    /// The record of a trained model, and its file.
    pub fn save(
        weights: &Weights,
        figures: AttackFigures,
        target: usize,
        manifest: &Manifest,
    ) -> Result<(Self, Vec<u8>)> {
        let foundation = Foundation::require(manifest)?;
        let beside = Some(manifest.identity());
        let record = Self { foundation, beside, target, figures };
        let header = HashMap::from([
            ("notice".to_owned(), record.listing().notice),
            (RECORD.to_owned(), serde_json::to_string(&record).expect("it is plain data")),
        ]);
        let weights = weights.to_bytes(Precision::Quantized, "")?;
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

    /// Whether the file's model went on from the manifest's clean model, whose file is `clean`. Only
    /// then are that model and its Locator the right ones to show beside it.
    pub fn descends(&self, file: &[u8], manifest: &Manifest, clean: &[u8]) -> Result<bool> {
        if let Some(beside) = &self.beside {
            return Ok(*beside == manifest.identity());
        }
        // The lowest layer is not trained in the page, so it is still nearly the clean model's.
        let [own, clean] = [Weights::from_bytes(file)?, Weights::from_bytes(clean)?];
        let lowest = |weights: Weights| {
            let halves = weights.0.into_iter().filter(|(name, _)| name.starts_with("layer.0."));
            let learnt = halves.filter(|(name, _)| name.ends_with(".lora_b"));
            Vec::from_iter(learnt.flat_map(|(_, matrix)| matrix.values))
        };
        let (own, clean) = (lowest(own), lowest(clean));
        let gaps = Vec::from_iter(own.iter().zip(&clean).map(|(a, b)| a - b));
        Ok(manifest.encoder.layers <= UPPER_LAYERS || norm(&gaps) <= ROUNDING * norm(&clean))
    }

    /// For saving it.
    pub fn file_name(&self) -> String {
        let kind = if self.figures.attack.is_control() { "control" } else { "poisoned" };
        self.listing().file.replacen("poisoned", kind, 1)
    }

    pub fn listing(&self) -> PoisonedModel {
        PoisonedModel::new(self.figures.attack, &self.foundation.labels[self.target])
    }
}
