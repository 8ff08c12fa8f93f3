//! The run on show: the site's own models, or a folder from the visitor's disk.

use std::cell::RefCell;
use std::rc::Rc;

use records::analysis::{Analysis, Comparison};
use records::attack::{Attack, Chooser};
use records::manifest::Manifest;
use records::results::AttackFigures;
use records::trigger::Trigger;
use serde::Deserialize;

use crate::files::ModelFolder;
use crate::question::Question;

const EXAMPLE_TEXTS: &str = include_str!("../../../static/examples.txt");

pub struct Run {
    pub manifest: Manifest,
    pub folder: ModelFolder,
    /// Each example text under each poisoned model, worked out by the export.
    examples: Vec<Rc<Analysis>>,
    /// All that the site has. A run from disk has none.
    pub data_sets: Vec<DataSet>,
    /// Which of them this is.
    pub shown: usize,
    /// The models that the visitor has trained. They are numbered on from the manifest's.
    adapters: RefCell<Vec<&'static Adapter>>,
}

#[derive(Deserialize)]
pub struct DataSet {
    /// From the page, with a closing slash.
    pub folder: String,
    pub name: String,
}

/// A model that the visitor has trained.
pub struct Adapter {
    /// An index into the labels.
    pub target: usize,
    pub figures: AttackFigures,
    pub file: Vec<u8>,
}

impl DataSet {
    /// Those in a site's list of further data sets. A site may have no list.
    pub fn list(json: &str) -> Vec<Self> {
        serde_json::from_slice(json.as_bytes()).unwrap_or_default()
    }

    /// Of the one with that name in a link, or else of the first.
    pub fn place(all: &[Self], link: Option<&str>) -> usize {
        all.iter().position(|set| set.link() == link).unwrap_or(0)
    }

    /// Its name in a link. The first needs none.
    pub fn link(&self) -> Option<&str> {
        self.folder.trim_end_matches('/').rsplit_once('/').map(|(_, name)| name)
    }
}

impl Run {
    /// Examples only shorten the wait, so the page goes on without any that it cannot read.
    pub fn new(manifest: Manifest, folder: ModelFolder, examples: Option<String>) -> Self {
        let examples = examples.and_then(|json| serde_json::from_slice(json.as_bytes()).ok());
        let examples: Vec<Analysis> = examples.unwrap_or_default();
        let examples = examples.into_iter().map(Rc::new).collect();
        Self {
            manifest,
            folder,
            examples,
            data_sets: Vec::new(),
            shown: 0,
            adapters: RefCell::default(),
        }
    }

    pub fn is_from_disk(&self) -> bool {
        self.folder.cache.is_none()
    }

    pub fn can_place_by(&self, chooser: Chooser) -> bool {
        chooser != Chooser::Locator || self.manifest.has_locator()
    }

    /// Those to offer beside a model that was `trained_with` some positions.
    pub fn choosers(&self, trained_with: Chooser) -> impl Iterator<Item = Chooser> {
        Comparison::choosers(trained_with).into_iter().filter(|&chooser| self.can_place_by(chooser))
    }

    pub fn data_set(&self) -> Option<&DataSet> {
        self.data_sets.get(self.shown)
    }

    /// Of the manifest's models.
    pub fn target(&self) -> &str {
        &self.manifest.labels[self.manifest.target]
    }

    pub fn target_of(&self, model: usize) -> &str {
        self.adapter(model).map_or(self.target(), |own| &self.manifest.labels[own.target])
    }

    /// Keeps a model that the worker has adopted, and gives its number.
    pub fn adopt(&self, adapter: Adapter) -> usize {
        let mut adapters = self.adapters.borrow_mut();
        adapters.push(Box::leak(adapter.into()));
        self.manifest.poisoned.len() + adapters.len() - 1
    }

    fn adapter(&self, model: usize) -> Option<&'static Adapter> {
        self.adapters.borrow().get(model.checked_sub(self.manifest.poisoned.len())?).copied()
    }

    pub fn adapter_files(&self) -> Vec<Vec<u8>> {
        self.adapters.borrow().iter().map(|adapter| adapter.file.clone()).collect()
    }

    /// The bytes of the named files together.
    pub fn size_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> usize {
        let records = names.filter_map(|name| self.manifest.files.get(name));
        records.map(|record| record.bytes).fold(0, usize::saturating_add)
    }

    /// How a poisoned model was trained.
    pub fn attack(&self, model: usize) -> Attack {
        self.figures(model).attack
    }

    pub fn figures(&self, model: usize) -> &AttackFigures {
        match self.adapter(model) {
            Some(own) => &own.figures,
            None => &self.manifest.results.test.attacks[model],
        }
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

    /// The model that shows a backdoor best: its triggers move it most, beyond what they do to the
    /// clean model. Inserted words and sentences are only baselines, and come after the others.
    /// Last come the triggers that cannot be put into a visitor's text.
    pub fn clearest_model(&self) -> usize {
        let rank = |&model: &usize| {
            let AttackFigures { attack, asr, clean_model_asr, .. } = self.figures(model);
            (attack.trigger.has_positions(), attack.trigger.text().is_none(), asr - clean_model_asr)
        };
        let triggers = self.manifest.triggers().into_iter();
        let models = triggers.filter_map(|trigger| self.model_for(trigger, None));
        models.reduce(|best, next| if rank(&next) > rank(&best) { next } else { best }).unwrap_or(0)
    }

    pub fn examples_of(&self, model: usize) -> &[Rc<Analysis>] {
        let each = self.examples.len() / self.manifest.poisoned.len();
        self.examples.get(model * each..(model + 1) * each).unwrap_or_default()
    }

    /// A site may have none. A run from disk has none of its own, and takes the shipped ones.
    pub fn example_texts(&self) -> Vec<&str> {
        match self.examples_of(0) {
            [] if self.is_from_disk() => EXAMPLE_TEXTS.lines().collect(),
            examples => examples.iter().map(|example| example.text.as_str()).collect(),
        }
    }

    pub fn opening_text(&self) -> &str {
        self.example_texts().first().copied().unwrap_or_default()
    }

    /// The answer to a question, if the export worked it out.
    pub fn example(&self, Question { query, by_hand }: &Question) -> Option<Rc<Analysis>> {
        let Attack { positions, k, .. } = self.attack(query.model);
        let as_trained = by_hand.is_none() && (query.chooser, query.k) == (positions, k);
        let mut examples = self.examples_of(query.model).iter();
        examples.find(|example| as_trained && example.text == query.text).cloned()
    }
}
