//! ONION's language model, from the hub.

use std::path::PathBuf;

use anyhow::{Context, Result};
use engine::compute::Engine;
use engine::model::LanguageModel;
use records::manifest::MAX_FILE_BYTES;

use crate::{files, hub};

pub fn folder() -> Result<PathBuf> {
    hub::snapshot(hub::DISTILGPT2).context("ONION needs a language model")
}

pub fn load<B: Engine>(device: &B::Device) -> Result<LanguageModel<B>> {
    let folder = folder()?;
    let read = |name| files::read_at_most(&folder.join(name), MAX_FILE_BYTES);
    LanguageModel::load(&read(hub::CONFIG)?, &read(hub::TOKENIZER)?, &read(hub::WEIGHTS)?, device)
        .with_context(|| format!("in {}", folder.display()))
}
