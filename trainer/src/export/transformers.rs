//! Each classifier as a folder that transformers' `AutoModelForSequenceClassification` loads.

use anyhow::{Context, Result};
use engine::model::Weights;
use records::manifest::{BASE, CLEAN, PoisonedModel, TOKENIZER};

use super::{NewFolder, model_card};
use crate::checkpoint_writer::CheckpointWriter;
use crate::model_folder::ModelFolder;
use crate::progress::Steps;

pub fn write(models: &ModelFolder, out: &NewFolder) -> Result<()> {
    let manifest = &models.manifest;
    let weights = |file: &str| anyhow::Ok(Weights::from_bytes(&models.read(file)?)?);
    let base = if manifest.files.contains_key(BASE) { weights(BASE)? } else { Weights::default() };
    let writer = CheckpointWriter {
        base: &base,
        encoder: manifest.encoder,
        tokenizer_json: &models.read(TOKENIZER)?,
        max_tokens: manifest.settings.max_tokens,
        labels: &manifest.labels,
    };

    let mut steps = Steps::new("Exporting", 0, 1 + manifest.poisoned.len());
    let target = &manifest.labels[manifest.target];
    let listed = manifest.poisoned.iter().map(|model| PoisonedModel {
        file: model.file.clone(),
        ..PoisonedModel::new(model.attack, target)
    });
    let listed = Vec::from_iter(listed);
    let poisoned = listed.iter().zip(&manifest.results.test.attacks);
    for model in std::iter::once(None).chain(poisoned.map(Some)) {
        let (file, notice) = match model {
            Some((listed, _)) => (&*listed.file, &*listed.notice),
            None => (CLEAN, model_card::CLEAN_NOTICE),
        };
        let folder = file.trim_end_matches(".safetensors");
        (writer.write(&weights(file)?, notice, &out.path(folder)))
            .with_context(|| format!("cannot export {file}"))?;
        out.write(&format!("{folder}/README.md"), model_card::write(manifest, model))?;
        steps.advance(1);
    }
    Ok(())
}
