//! A trained model in a store: its file, and the record that it is finished.

use anyhow::{Context, Result};
use engine::model::{Precision, Weights};
use records::cell::Curve;
use serde::{Deserialize, Serialize};

use super::checkpoint::{Checkpoint, Epoch, History};
use super::curve;
use super::store::{Store, Timed};
use crate::files;

pub struct ModelFile<'a> {
    /// What its time counts under.
    pub kind: &'a str,
    pub file: &'a str,
    pub notice: &'a str,
    pub precision: Precision,
}

#[derive(Serialize, Deserialize)]
struct Record {
    sha256: String,
    epochs: Vec<Epoch>,
    /// Some stored runs have none.
    #[serde(default)]
    curve: Curve,
}

impl Store {
    /// The model as its file holds it, and its loss curve. `train` runs if the store lacks it.
    pub fn model(
        &self,
        &ModelFile { kind, file, notice, precision }: &ModelFile,
        train: impl FnOnce(Option<&Checkpoint>) -> Result<(Weights, History)>,
    ) -> Result<Timed<(Weights, Curve)>> {
        let (path, checkpoint) = (self.path(file), Checkpoint::new(self.record(file), notice));
        let finished = self.stage(kind, &epochs_stage(file), |earlier| {
            // A sweep saves no epochs: on a GPU that takes longer than training them.
            let (weights, History { epochs, curve }) =
                train((!self.is_shared()).then_some(&checkpoint))?;
            *earlier += checkpoint.resumed_seconds();
            let bytes = weights.to_bytes(precision, notice)?;
            files::write_whole(&path, &bytes)?;
            Ok(Record { sha256: records::sha256(&bytes), epochs, curve })
        });
        let Timed { result: Record { sha256, epochs, mut curve }, seconds } = finished?;
        // There is no checkpoint after a single epoch, or in a sweep.
        std::fs::remove_file(self.record(file)).ok();
        let bytes = files::read(&path).ok().filter(|bytes| records::sha256(bytes) == sha256);
        let bytes = bytes.with_context(|| {
            let way_out = match self.is_shared() {
                true => "delete its folder, and it will be made again",
                false => "restore it, or choose another --out",
            };
            format!("{} is missing or damaged: {way_out}", path.display())
        })?;
        if curve.is_empty() {
            curve = curve::by_epoch(epochs.iter().map(|epoch| epoch.loss));
        }
        Ok(Timed { result: (Weights::from_bytes(&bytes)?, curve), seconds })
    }

    /// Whether it has any epoch of a model.
    pub fn has_begun(&self, file: &str) -> bool {
        [file, &format!("{}.json", epochs_stage(file))]
            .iter()
            .any(|name| self.record(name).exists())
    }
}

fn epochs_stage(file: &str) -> String {
    format!("{}-epochs", stem(file))
}

pub fn stem(file: &str) -> &str {
    file.trim_end_matches(".safetensors")
}
