//! What a sweep is made of: families of cells that share data and an encoder, and each cell's name.

use serde::Serialize;
use shared::Seed;
use shared::attack::{Attack, Chooser};
use shared::defence::Defence;
use shared::settings::{LocatorKind, Preset, Settings};

use crate::data::{self, ReadOptions};
use crate::pipeline::{LocatorFlag, Tuning};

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

pub struct Family {
    pub setup: Setup,
    /// Where the data and the checkpoint are on this machine.
    pub source: Option<String>,
    pub model: Option<String>,
    pub cells: Vec<Wanted>,
}

/// A cell to compute.
#[derive(Clone)]
pub struct Wanted {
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
        let mut settings = self.preset.settings(seed, locator.locator_kind());
        settings.gamma = data::paper_gamma(self.data.as_deref()).unwrap_or(settings.gamma);
        let Departures { epochs, learning_rate, .. } = self.own;
        Tuning { epochs, learning_rate, ..*locator }.apply(&mut settings);
        settings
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
        format!("{name}-{}", &shared::sha256(text.as_bytes())[..8])
    }

    /// `locator` holds the Locator's settings, which count only if it chooses the positions.
    pub fn cell(&self, seed: Seed, attack: Attack, locator: &Tuning) -> Wanted {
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
        Wanted { attack, settings, locator, name, defences: vec![] }
    }

    /// `locator`, and whatever sets it apart from the preset's.
    fn locator_name(&self, settings: &Settings) -> String {
        let (kind, flag) = match settings.locator_kind {
            LocatorKind::Paper => ("paper", LocatorFlag::Paper),
            LocatorKind::Pretrained => ("pretrained", LocatorFlag::Pretrained),
        };
        let usual = self.tuned(settings.seed, &Tuning { locator: Some(flag), ..Tuning::default() });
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
