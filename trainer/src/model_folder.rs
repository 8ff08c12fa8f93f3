//! Opens trained models: a run folder, an exported site's, or the demo models that are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use shared::compute::Engine;
use shared::format::manifest::{BASE, MANIFEST, MAX_TEXT_FILE_BYTES, Manifest, TOKENIZER};
use shared::lab::{Files, Lab};

use crate::pretrained::Pretrained;
use crate::{cache, files, pipeline, progress};

/// The demo's manifest and adapters. Its base and tokenizer are made from the hub's checkpoint.
static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/../static/models");

pub struct ModelFolder {
    pub manifest: Manifest,
    /// `None` is the demo.
    folder: Option<PathBuf>,
}

impl ModelFolder {
    pub fn open(run: Option<&Path>) -> Result<Self> {
        let Some(folder) = run else {
            let manifest = DEMO.get_file(MANIFEST).context("this build has no demo models")?;
            return Ok(Self { manifest: Manifest::parse(manifest.contents())?, folder: None });
        };
        let of_site = folder.join("models");
        let is_site = !folder.join(MANIFEST).exists() && of_site.join(MANIFEST).is_file();
        let folder = if is_site { &of_site } else { folder };
        if !folder.join(MANIFEST).is_file() {
            let cause = match pipeline::holds_run(folder) {
                true => "its training is unfinished; run the same `train` command again",
                false => "it is not a folder with a manifest.json",
            };
            bail!("{} holds no trained models: {cause}", folder.display());
        }
        let manifest =
            Manifest::parse(&files::read_at_most(&folder.join(MANIFEST), MAX_TEXT_FILE_BYTES)?)
                .with_context(|| format!("cannot open {}", folder.display()))?;
        Ok(Self { manifest, folder: Some(folder.into()) })
    }

    /// A file that the manifest lists. It is not yet checked against its hash.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        match (&self.folder, DEMO.get_file(name)) {
            (Some(folder), _) => {
                files::read_at_most(&folder.join(name), self.manifest.files[name].bytes)
            }
            (None, Some(file)) => Ok(file.contents().into()),
            (None, None) => self.demo_base_file(name),
        }
    }

    /// The clean model, the Locator and the given poisoned models, on a device.
    pub fn lab<B: Engine>(
        &self,
        poisoned: impl IntoIterator<Item = usize>,
        device: B::Device,
    ) -> Result<Lab<B>> {
        let files = self.manifest.core_files().map(|name| Ok((name.into(), self.read(name)?)));
        let mut lab = Lab::open(self.manifest.clone(), &files.collect::<Result<Files>>()?, device)?;
        for model in poisoned {
            lab.add_poisoned(model, &self.read(&self.manifest.poisoned[model].file)?)?;
        }
        Ok(lab)
    }

    fn demo_base_file(&self, name: &str) -> Result<Vec<u8>> {
        let folder = cache::folder()?.join("demo");
        let path = |name: &str| folder.join(&self.manifest.files[name].sha256);
        let cached = std::fs::read(path(name)).ok();
        if let Some(bytes) = cached.filter(|bytes| self.manifest.verify(name, bytes).is_ok()) {
            return Ok(bytes);
        }
        let model = &self.manifest.settings.model;
        progress::say(format!("Preparing {model}; this happens once."));
        let pretrained = Pretrained::load(model)?;
        for (name, bytes) in
            [(BASE, pretrained.quantized()?), (TOKENIZER, pretrained.tokenizer_json)]
        {
            let fits = self.manifest.verify(name, &bytes).is_ok();
            ensure!(fits, "{model} does not give the {name} that the demo models were trained on");
            files::write_whole(&path(name), &bytes)?;
        }
        files::read(&path(name))
    }
}
