//! What a sweep is made of: families of cells that share data and an encoder, and each cell's name.

use records::Seed;
use records::attack::{Attack, Chooser};
use records::defence::Defence;
use records::schedule::Arithmetic;
use records::settings::{LocatorKind, Preset, Settings};
use records::trigger::Route;
use serde::Serialize;

use crate::Experiment;
use crate::data::{self, PoisonFiles, ReadOptions};
use crate::defend::Program;
use crate::pipeline::Tuning;

/// With a seed, all that decides a clean model.
#[derive(Clone, PartialEq)]
pub struct Setup {
    /// As the plan has it, so that a cell has one name on every machine.
    pub data: Option<String>,
    pub preset: Preset,
    pub own: Departures,
}

/// From the data set's and the preset's own ways.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Departures {
    pub read: ReadOptions,
    pub rows: Option<usize>,
    pub target: Option<String>,
    pub model: Option<String>,
    pub max_tokens: Option<u16>,
    pub epochs: Option<usize>,
    pub learning_rate: Option<f32>,
    pub batch_size: Option<usize>,
    /// A name spells out what it comes to, and so has no hash of it.
    #[serde(skip)]
    pub dropout: Option<f32>,
    pub precision: Option<Arithmetic>,
    pub data_name: Option<String>,
    pub data_credit: Option<String>,
    #[serde(flatten)]
    pub poison: PoisonFiles,
}

/// The cells of a sweep that share their data and their encoder.
pub struct Family {
    pub(super) setup: Setup,
    /// With the paths that its files have on this machine, and no attack.
    pub(super) experiment: Experiment,
    pub(super) cells: Vec<PlannedCell>,
}

/// A cell to compute.
#[derive(Clone)]
pub struct PlannedCell {
    /// An imported one has neither its name nor its rate until the data is read.
    pub attack: Attack,
    /// All that the plan puts in place of the preset's settings.
    pub tuning: Tuning,
    /// Their `model` and `max_tokens` are the preset's until the checkpoint is loaded.
    pub settings: Settings,
    /// Names the Locator among its clean model's, if one chooses the positions.
    pub locator: Option<String>,
    /// Under the sweep's `cells/`, without an ending. Cells of one name are the same cell.
    pub name: String,
    /// Each with the most texts to measure it on.
    pub defences: Vec<(Defence, usize)>,
    /// For those of them that are the user's.
    pub programs: Vec<Program>,
}

impl PlannedCell {
    pub fn is_imported(&self) -> bool {
        self.attack.trigger.route() == Route::Imported
    }
}

impl Setup {
    /// With the preset's own Locator.
    pub fn settings(&self, seed: Seed) -> Settings {
        self.tuned(seed, &Tuning::default())
    }

    /// The classifiers' settings beside the Locator's.
    pub fn tuning(&self, locator: &Tuning) -> Tuning {
        let Departures { epochs, learning_rate, batch_size, dropout, precision, .. } = self.own;
        Tuning { epochs, learning_rate, batch_size, dropout, precision, ..*locator }
    }

    fn tuned(&self, seed: Seed, locator: &Tuning) -> Settings {
        self.tuning(locator).settings(self.preset, seed, self.data.as_deref())
    }

    /// Such as `mr-quick`. A hash stands for all that a plain name cannot say.
    pub fn name(&self) -> String {
        let data = self.data.as_deref().unwrap_or("built-in");
        let file = data.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
        let plain = file.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        let mut name = format!("{}-{:?}", String::from_iter(plain), self.preset).to_lowercase();
        let dropout = self.settings(Seed(0)).encoder_dropout;
        if dropout > 0.0 {
            name += &format!("-dropout{dropout}");
        }
        let is_usual = Departures { dropout: None, ..self.own.clone() } == Departures::default();
        if self.data.as_deref().is_none_or(data::is_named) && is_usual {
            return name;
        }
        // Only what is set, so that a key which a later version adds renames nothing.
        let own = serde_json::to_value(&self.own).unwrap_or_default();
        let fields = [&own, &own["read"]].into_iter().filter_map(|v| v.as_object()).flatten();
        let set = fields.filter(|(_, value)| !value.is_null() && !value.is_object());
        let text = set.fold(data.to_owned(), |text, (key, value)| format!("{text} {key}={value}"));
        format!("{name}-{}", &records::sha256(text.as_bytes())[..8])
    }

    /// `locator` holds the Locator's settings, which count only if it chooses the positions.
    pub fn cell(&self, seed: Seed, attack: Attack, locator: &Tuning) -> PlannedCell {
        let is_located = attack.positions == Chooser::Locator;
        let settings = if is_located { self.tuned(seed, locator) } else { self.settings(seed) };
        let (tuning, locator) =
            (self.tuning(locator), is_located.then(|| self.locator_name(&settings)));
        let mut name = format!("{}/seed-{}/{}", self.name(), seed.0, attack.trigger.slug());
        if attack.trigger.route() != Route::Imported {
            let positions =
                locator.clone().unwrap_or(attack.positions.to_string().replace('+', "-"));
            name += &format!("_{positions}_k{}_{}", attack.k, attack.poisoning_slug());
        }
        PlannedCell { attack, tuning, settings, locator, name, defences: vec![], programs: vec![] }
    }

    /// `locator`, and whatever sets it apart from the preset's.
    fn locator_name(&self, settings: &Settings) -> String {
        let kind = if settings.locator_kind == LocatorKind::Paper { "paper" } else { "pretrained" };
        let usual = Tuning { locator: Some(settings.locator_kind), ..Tuning::default() };
        let usual = self.tuned(settings.seed, &usual);
        let (own, gamma) = (settings.locator, settings.gamma);
        let parts = [
            (true, "locator".into()),
            (settings.locator_kind != self.settings(settings.seed).locator_kind, kind.into()),
            (gamma != usual.gamma, format!("gamma{gamma}")),
            (own.epochs != usual.locator.epochs, format!("epochs{}", own.epochs)),
            (
                own.learning_rate != usual.locator.learning_rate,
                format!("rate{}", own.learning_rate),
            ),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| part.0).map(|part| part.1)).join("-")
    }
}
