//! What a sweep is made of: families of cells that share data and an encoder, and each cell's name.

use records::Seed;
use records::attack::{Attack, Chooser};
use records::defence::Defence;
use records::settings::{LocatorKind, Preset, Settings};
use serde::Serialize;

use crate::data::{self, ReadOptions};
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
}

/// The cells of a sweep that share their data and their encoder.
pub struct Family {
    pub(super) setup: Setup,
    /// Where the data and the checkpoint are on this machine.
    pub(super) source: Option<String>,
    pub(super) model: Option<String>,
    pub(super) cells: Vec<PlannedCell>,
}

/// A cell to compute.
#[derive(Clone)]
pub struct PlannedCell {
    pub attack: Attack,
    /// Their `model` and `max_tokens` are the preset's until the checkpoint is loaded.
    pub settings: Settings,
    /// Names the Locator among its clean model's, if one chooses the positions.
    pub locator: Option<String>,
    /// Under the sweep's `cells/`, without an ending. Cells of one name are the same cell.
    pub name: String,
    /// Each with the most texts to measure it on.
    pub defences: Vec<(Defence, usize)>,
}

impl Setup {
    /// With the preset's own Locator.
    pub fn settings(&self, seed: Seed) -> Settings {
        self.tuned(seed, &Tuning::default())
    }

    fn tuned(&self, seed: Seed, locator: &Tuning) -> Settings {
        let Departures { epochs, learning_rate, .. } = self.own;
        Tuning { epochs, learning_rate, ..*locator }.settings(
            self.preset,
            seed,
            self.data.as_deref(),
        )
    }

    /// Such as `mr-quick`. A hash stands for all that a plain name cannot say.
    pub fn name(&self) -> String {
        let data = self.data.as_deref().unwrap_or("built-in");
        let file = data.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
        let plain = file.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        let name = format!("{}-{:?}", String::from_iter(plain), self.preset).to_lowercase();
        if self.data.as_deref().is_none_or(data::is_named) && self.own == Departures::default() {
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
        let locator = is_located.then(|| self.locator_name(&settings));
        let name = format!(
            "{}/seed-{}/{}_{}_k{}_{}",
            self.name(),
            seed.0,
            attack.trigger.slug(),
            locator.clone().unwrap_or(attack.positions.to_string().replace('+', "-")),
            attack.k,
            attack.poisoning_slug(),
        );
        PlannedCell { attack, settings, locator, name, defences: vec![] }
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
