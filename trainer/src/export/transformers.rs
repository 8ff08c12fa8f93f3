//! Each classifier as a folder that transformers' `AutoModelForSequenceClassification` loads.

use anyhow::{Context, Result};
use engine::checkpoint::{export, tokenizer_files};
use engine::model::Weights;
use engine::text::Tokenizer;
use records::manifest::{BASE, CLEAN, PoisonedModel, TOKENIZER};

use super::{NewFolder, model_card};
use crate::model_folder::ModelFolder;
use crate::progress::Steps;
use crate::{files, hub};

pub fn write(models: &ModelFolder, out: &NewFolder) -> Result<()> {
    let manifest = &models.manifest;
    let weights = |file: &str| anyhow::Ok(Weights::from_bytes(&models.read(file)?)?);
    let base = if manifest.files.contains_key(BASE) { weights(BASE)? } else { Weights::default() };
    let (json, max_tokens) = (models.read(TOKENIZER)?, manifest.settings.max_tokens);
    let (tokenizer_file, tokenizer_config) =
        tokenizer_files(&json, manifest.encoder.architecture, max_tokens)?;
    let tokenizer = Tokenizer::from_json(&json, max_tokens)?;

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
        let (mut config, checkpoint) =
            export(&base, &weights(file)?, manifest.encoder, &tokenizer, &manifest.labels, notice)
                .with_context(|| format!("cannot export {file}"))?;
        config["backdoor_lab_notice"] = notice.into();
        let name = |name| format!("{}/{name}", file.trim_end_matches(".safetensors"));
        out.write(&name(hub::WEIGHTS), checkpoint)?;
        out.write(&name(hub::TOKENIZER), tokenizer_file.to_string())?;
        out.write(&name("README.md"), model_card::write(manifest, model))?;
        files::write_json(&out.path(&name(hub::CONFIG)), &config)?;
        files::write_json(&out.path(&name(hub::TOKENIZER_CONFIG)), &tokenizer_config)?;
        steps.advance(1);
    }
    Ok(())
}
