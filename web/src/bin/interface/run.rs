//! The run on show: the site's own models, or a folder from the visitor's disk.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use backdoor_lab_web::message::{ModelFolder, Question};
use backdoor_lab_web::network::{fetch, settle};
use shared::analysis::Analysis;
use shared::attack::{Attack, Trigger};
use shared::format::manifest::{MANIFEST, Manifest};
use shared::format::results::AttackFigures;
use sycamore::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::{File, RequestCache, Url};

pub const EXAMPLES: &str = "examples.json";
const EXAMPLE_TEXTS: &str = include_str!("../../../../static/examples.txt");

pub struct Run {
    pub manifest: Manifest,
    pub folder: ModelFolder,
    /// Each example text under each poisoned model, worked out by the export.
    examples: Vec<Rc<Analysis>>,
}

pub fn example_texts() -> impl Iterator<Item = &'static str> {
    EXAMPLE_TEXTS.lines()
}

/// The full address of a file beside the page.
pub fn site_address(path: &str) -> String {
    let page = window().location().href().expect("a page has an address");
    Url::new_with_base(path, &page).expect("the path is relative").href()
}

pub async fn read_text(file: &File) -> Result<String> {
    let text: JsValue = settle(file.text()).await?;
    Ok(text.as_string().unwrap_or_default())
}

/// A file beside the page.
pub async fn fetch_text(path: &str) -> Result<String> {
    // Past the HTTP cache, which may hold an earlier deployment's file, or an error.
    let response = fetch(path, RequestCache::Reload).await?;
    let text: JsValue = settle(response.text().ok().context("it has no text")?).await?;
    Ok(text.as_string().unwrap_or_default())
}

impl Run {
    pub async fn from_site() -> Result<Self> {
        let json = fetch_text(&format!("models/{MANIFEST}")).await;
        let json = json.context("manifest.json did not arrive")?;
        let manifest = Manifest::parse(json.as_bytes())?;
        // With its hash in its address, a cached file cannot be taken for another deployment's.
        let addresses = manifest.files.iter().map(|(name, record)| {
            (name.clone(), site_address(&format!("models/{name}?sha256={}", record.sha256)))
        });
        let folder = ModelFolder {
            manifest_json: json,
            addresses: addresses.collect(),
            // Sites under one host name share their caches.
            cache: Some(format!("Backdoor Lab at {}", site_address("."))),
        };
        Ok(Self::new(manifest, folder, fetch_text(&format!("models/{EXAMPLES}")).await.ok()))
    }

    pub async fn from_disk(files: Vec<File>) -> Result<Self> {
        let manifests = files.iter().filter(|file| file.name() == MANIFEST).count();
        ensure!(manifests <= 1, "the folder holds {manifests} runs: choose one of them");
        let files: BTreeMap<String, File> = files.into_iter().map(|f| (f.name(), f)).collect();
        let named = |name: &str| files.get(name).with_context(|| format!("{name} is missing"));

        let json = read_text(named(MANIFEST)?).await?;
        let manifest = Manifest::parse(json.as_bytes())?;
        let addresses = manifest.files.keys().map(|name| {
            let address = Url::create_object_url_with_blob(named(name)?);
            Ok((name.clone(), address.ok().context("the browser cannot read the files")?))
        });
        let addresses = addresses.collect::<Result<_>>()?;
        let examples = match files.get(EXAMPLES) {
            Some(file) => read_text(file).await.ok(),
            None => None,
        };
        Ok(Self::new(
            manifest,
            ModelFolder { manifest_json: json, addresses, cache: None },
            examples,
        ))
    }

    /// Examples only shorten the wait, so the page goes on without any that it cannot read.
    fn new(manifest: Manifest, folder: ModelFolder, examples: Option<String>) -> Self {
        let examples = examples.and_then(|json| serde_json::from_slice(json.as_bytes()).ok());
        let examples: Vec<Analysis> = examples.unwrap_or_default();
        Self { manifest, folder, examples: examples.into_iter().map(Rc::new).collect() }
    }

    pub fn is_from_disk(&self) -> bool {
        self.folder.cache.is_none()
    }

    pub fn target(&self) -> &str {
        &self.manifest.labels[self.manifest.target]
    }

    /// The bytes of the named files together.
    pub fn size_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> usize {
        let records = names.filter_map(|name| self.manifest.files.get(name));
        records.map(|record| record.bytes).fold(0, usize::saturating_add)
    }

    /// How a poisoned model was trained.
    pub fn attack(&self, model: usize) -> Attack {
        self.manifest.poisoned[model].attack
    }

    pub fn figures(&self, model: usize) -> &AttackFigures {
        &self.manifest.results.test.attacks[model]
    }

    /// The poisoned models of one trigger, from the lowest poison rate up.
    pub fn models_of(&self, trigger: Trigger) -> Vec<usize> {
        let all = 0..self.manifest.poisoned.len();
        let mut models: Vec<_> =
            all.filter(|&model| self.attack(model).trigger == trigger).collect();
        models.sort_by(|&a, &b| self.attack(a).poison_rate.total_cmp(&self.attack(b).poison_rate));
        models
    }

    /// The trigger's model at that poison rate, or else at its highest.
    pub fn model_for(&self, trigger: Trigger, poison_rate: Option<f64>) -> Option<usize> {
        let models = self.models_of(trigger);
        let exact =
            models.iter().find(|&&model| Some(self.attack(model).poison_rate) == poison_rate);
        exact.or(models.last()).copied()
    }

    pub fn examples_of(&self, model: usize) -> &[Rc<Analysis>] {
        let each = self.examples.len() / self.manifest.poisoned.len();
        &self.examples[model * each..][..each]
    }

    /// The answer to a question, if the export worked it out.
    pub fn example(&self, Question { query, by_hand }: &Question) -> Option<Rc<Analysis>> {
        let Attack { positions, k, .. } = self.attack(query.model);
        let as_trained = by_hand.is_none() && (query.chooser, query.k) == (positions, k);
        let mut examples = self.examples_of(query.model).iter();
        examples.find(|example| as_trained && example.text == query.text).cloned()
    }
}
