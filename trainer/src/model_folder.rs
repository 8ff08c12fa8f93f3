//! Opens trained models: a run folder, an exported site's, or the demo models that are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use engine::compute::{Engine, Matrix};
use engine::model::{WORD_EMBEDDINGS, Weights};
use engine::text::Tokenizer;
use include_dir::{Dir, include_dir};
use records::manifest::{BASE, MANIFEST, MAX_TEXT_FILE_BYTES, Manifest, TOKENIZER};
use shared::lab::{Files, Lab};

use crate::pretrained::Pretrained;
use crate::{cache, files, progress};

/// The demo's manifest and adapters. Its base and tokenizer are made from the hub's checkpoint.
static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/../static/models");
/// A folder like that one for each further data set.
static MORE_DEMOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../static/more-models");
const EXAMPLES: &str = include_str!("../../static/examples.txt");

/// Where a site keeps its first set of models, and the folders of the others.
pub const SITE_MODELS: &str = "models";
pub const SITE_MORE_MODELS: &str = "more-models";

/// Where a sweep keeps a run folder for each cell, if it is asked to.
pub(crate) const KEPT_MODELS: &str = "models";

/// What a run was asked for. It is the first file that a run writes.
pub(crate) const PLAN: &str = "run.json";

pub(crate) fn holds_run(folder: &Path) -> bool {
    folder.join(PLAN).is_file()
}

/// Whether it is a run, finished or not, or a site.
pub(crate) fn holds_models(folder: &Path) -> bool {
    let manifests = [folder.join(MANIFEST), folder.join(SITE_MODELS).join(MANIFEST)];
    holds_run(folder) || manifests.iter().any(|manifest| manifest.is_file())
}

pub struct ModelFolder {
    pub manifest: Manifest,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    BuiltIn(&'static Dir<'static>),
}

/// The names of the further demos, each of which opens as `demo:NAME`.
pub fn more_demos() -> impl Iterator<Item = &'static str> {
    MORE_DEMOS.dirs().filter_map(|folder| folder.path().to_str())
}

fn built_in(folder: &'static Dir, name: &str) -> Option<&'static [u8]> {
    Some(folder.get_file(folder.path().join(name))?.contents())
}

impl ModelFolder {
    pub fn open(run: Option<&Path>) -> Result<Self> {
        let Some(folder) = run else { return Self::built_in(&DEMO) };
        let demo = folder.to_str().and_then(|name| name.strip_prefix("demo:"));
        if let Some(name) = demo.filter(|_| !folder.exists()) {
            return Self::demo(name);
        }
        let of_site = folder.join(SITE_MODELS);
        let is_site = !folder.join(MANIFEST).exists() && of_site.join(MANIFEST).is_file();
        let folder = if is_site { &of_site } else { folder };
        if !folder.join(MANIFEST).is_file() {
            let cause = match holds_run(folder) {
                true => "its training is unfinished; run the same `train` command again",
                false => "it is not a folder with a manifest.json",
            };
            bail!("{} holds no trained models: {cause}", folder.display());
        }
        let manifest =
            Manifest::parse(&files::read_at_most(&folder.join(MANIFEST), MAX_TEXT_FILE_BYTES)?)
                .with_context(|| format!("cannot open {}", folder.display()))?;
        Ok(Self { manifest, place: Place::Disk(folder.into()) })
    }

    /// One of `more_demos`.
    pub fn demo(name: &str) -> Result<Self> {
        Self::built_in(MORE_DEMOS.get_dir(name).with_context(|| {
            let known = Vec::from_iter(more_demos().map(|name| format!("demo:{name}")));
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            format!("there is no demo:{name}; besides the default demo, this build has {known}")
        })?)
    }

    fn built_in(folder: &'static Dir) -> Result<Self> {
        let manifest = built_in(folder, MANIFEST).context("this build has no demo models")?;
        Ok(Self { manifest: Manifest::parse(manifest)?, place: Place::BuiltIn(folder) })
    }

    /// The tokenizer and the word vectors of the demo's pretrained encoder.
    pub(crate) fn lexicon() -> Result<(Tokenizer, Matrix)> {
        let demo = Self::open(None)?;
        let tokenizer =
            Tokenizer::from_json(&demo.read(TOKENIZER)?, demo.manifest.encoder.positions)?;
        let word_vectors = Weights::from_bytes(&demo.read(BASE)?)?.0.remove(WORD_EMBEDDINGS);
        Ok((tokenizer, word_vectors.context("the encoder has no word vectors")?))
    }

    /// The sentences that the page offers with these models, one a line.
    pub fn examples(&self) -> &'static str {
        let Place::BuiltIn(folder) = self.place else { return EXAMPLES };
        built_in(folder, "examples.txt")
            .and_then(|own| str::from_utf8(own).ok())
            .unwrap_or(EXAMPLES)
    }

    /// A file that the manifest lists, checked against its hash.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.mending(|| {
            let bytes = self.read_unchecked(name)?;
            self.manifest.verify(name, &bytes)?;
            Ok(bytes)
        })
    }

    /// The clean model, the Locator and the given poisoned models, on a device.
    pub fn lab<B: Engine>(
        &self,
        poisoned: impl IntoIterator<Item = usize>,
        device: B::Device,
    ) -> Result<Lab<B>> {
        Ok(self.lab_and_files(poisoned, device)?.0)
    }

    /// The same, with the files that it was opened from. Each is read once and hashed once.
    pub fn lab_and_files<B: Engine>(
        &self,
        poisoned: impl IntoIterator<Item = usize>,
        device: B::Device,
    ) -> Result<(Lab<B>, Files)> {
        let (mut lab, mut files) = self.mending(|| {
            let read = |name: &str| Ok((name.into(), self.read_unchecked(name)?));
            let files = self.manifest.core_files().map(read).collect::<Result<Files>>()?;
            Ok((Lab::open(self.manifest.clone(), &files, device.clone())?, files))
        })?;
        for model in poisoned {
            let name = &self.manifest.poisoned[model].file;
            let bytes = self.read_unchecked(name)?;
            lab.add_poisoned(model, &bytes)?;
            files.insert(name.clone(), bytes);
        }
        Ok((lab, files))
    }

    fn read_unchecked(&self, name: &str) -> Result<Vec<u8>> {
        let record = self.manifest.files.get(name);
        let record = record.ok_or_else(|| records::Error::MissingFile(name.into()))?;
        match &self.place {
            Place::Disk(folder) => {
                // A site holds once the files that its sets of models have in common.
                let (own, first_set) = (folder.join(name), folder.join("../..").join(SITE_MODELS));
                let is_shared = !own.exists()
                    && [BASE, TOKENIZER].contains(&name)
                    && first_set.join(name).is_file();
                files::read_at_most(
                    &if is_shared { first_set.join(name) } else { own },
                    record.bytes,
                )
            }
            Place::BuiltIn(folder) => match built_in(folder, name) {
                Some(bytes) => Ok(bytes.into()),
                None => {
                    if !self.cached(name)?.is_file() {
                        self.make_demo_base()?;
                    }
                    files::read(&self.cached(name)?)
                }
            },
        }
    }

    /// Runs `open` a second time if the first finds the demo's cached base damaged.
    fn mending<T>(&self, open: impl Fn() -> Result<T>) -> Result<T> {
        open().or_else(|error| match (error.downcast_ref(), &self.place) {
            (Some(records::Error::Damaged(_)), Place::BuiltIn(_)) => {
                self.make_demo_base()?;
                open()
            }
            _ => Err(error),
        })
    }

    fn cached(&self, name: &str) -> Result<PathBuf> {
        Ok(cache::folder()?.join("demo").join(&self.manifest.files[name].sha256))
    }

    fn make_demo_base(&self) -> Result<()> {
        let model = &self.manifest.settings.model;
        progress::say(format!("Preparing {model}; this happens once."));
        let pretrained = Pretrained::load(model)?;
        for (name, bytes) in
            [(BASE, pretrained.quantized()?), (TOKENIZER, pretrained.tokenizer_json)]
        {
            let fits = self.manifest.verify(name, &bytes).is_ok();
            ensure!(fits, "{model} does not give the {name} that the demo models were trained on");
            files::write_whole(&self.cached(name)?, &bytes)?;
        }
        Ok(())
    }
}
