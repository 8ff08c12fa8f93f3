//! One grid of a plan: its keys, and the cells that crossing their lists gives.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, ensure};
use records::Seed;
use records::attack::{Attack, Chooser, Labels, Mode};
use records::cell::Inputs;
use records::defence::Defence;
use records::settings::{LocatorKind, Preset};
use records::trigger::Trigger;
use toml::Table;

use super::family::{Departures, PlannedCell, Setup};
use super::keys::{Keys, named};
use crate::data::{self, PoisonFiles, ReadOptions};
use crate::defend::Program;
use crate::pipeline::Tuning;
use crate::values::{at_least_one, not_negative, one_line, share, trigger_and_corpus, under_one};

pub struct Grid {
    data: Vec<Option<String>>,
    presets: Vec<Preset>,
    own: Departures,
    seeds: Vec<u64>,
    /// Empty if it names none.
    triggers: Vec<Trigger>,
    /// As the plan has their paths.
    pub corpora: Vec<(Trigger, PathBuf)>,
    pub expected: Option<Inputs>,
    positions: Vec<Chooser>,
    k: Vec<usize>,
    rates: Vec<f64>,
    modes: Vec<Mode>,
    labels: Vec<Labels>,
    locators: Vec<Option<LocatorKind>>,
    gammas: Vec<Option<f32>>,
    /// The rest of the Locator's settings.
    tuning: Tuning,
    pub defences: Vec<Defence>,
    pub programs: Vec<Program>,
    pub defence_sample: Option<usize>,
}

impl Grid {
    /// From the plan's own keys and the grid's. A key that neither has is as it is for `train`.
    pub fn read(tables: [&Table; 2], folder: &Path) -> Result<Self> {
        let mut keys = Keys::of(tables);
        let (text, whole) = (String::from_str, "it must be a whole number, 0 or more");
        let count = |text: &str| text.parse::<usize>().map_err(|_| whole);
        let tokens = |text: &str| text.parse().ok().filter(|&n| n >= 4).ok_or("the least is 4");
        let locator = |text: &str| named(text).map_err(|_| "the kinds are pretrained and paper");
        let triggers = keys.list("trigger", trigger_and_corpus)?;
        let hashes = keys.one("rows_sha256", text)?.zip(keys.one("checkpoint_sha256", text)?);
        let grid = Self {
            data: keys.options("data", text)?,
            presets: keys.list_or("preset", named, [Preset::Demo])?,
            triggers: triggers.iter().map(|named| named.0).collect(),
            corpora: triggers
                .into_iter()
                .filter_map(|(trigger, path)| Some((trigger, path?)))
                .collect(),
            expected: hashes
                .map(|(rows_sha256, checkpoint_sha256)| Inputs { rows_sha256, checkpoint_sha256 }),
            positions: keys.list_or("positions", Chooser::from_str, [Chooser::Locator])?,
            locators: keys.options("locator", locator)?,
            k: keys.list_or("k", at_least_one, [Attack::USUAL_K])?,
            gammas: keys.options("gamma", not_negative)?,
            rates: keys.list_or("poison_rate", share, [Attack::USUAL_RATE])?,
            modes: keys.list_or("mode", named, [Mode::Add])?,
            labels: keys.list_or("labels", named, [Labels::Dirty])?,
            seeds: keys.list_or("seed", |text| text.parse().map_err(|_| whole), [1])?,
            defences: keys.list("defences", Defence::from_str)?,
            programs: programs(&mut keys, folder)?,
            defence_sample: keys.one("defence_sample", at_least_one)?,
            tuning: Tuning {
                locator_epochs: keys.one("locator_epochs", at_least_one)?,
                locator_learning_rate: keys.one("locator_learning_rate", not_negative)?,
                ..Tuning::default()
            },
            own: Departures {
                rows: keys.one("rows", at_least_one)?,
                target: keys.one("target", text)?,
                model: keys.one("model", text)?,
                max_tokens: keys.one("max_tokens", tokens)?,
                epochs: keys.one("epochs", at_least_one)?,
                learning_rate: keys.one("learning_rate", not_negative)?,
                batch_size: keys.one("batch_size", at_least_one)?,
                dropout: keys.one("dropout", under_one)?,
                precision: keys.one("precision", named)?,
                data_name: keys.one("data_name", one_line)?,
                data_credit: keys.one("data_credit", one_line)?,
                poison: PoisonFiles {
                    poison_flags: keys.one("poison_flags", PathBuf::from_str)?,
                    triggered: keys.one("triggered", PathBuf::from_str)?,
                },
                read: ReadOptions {
                    text_column: keys.one("text_column", text)?,
                    label_column: keys.one("label_column", text)?,
                    min_words: keys.one("min_words", count)?,
                    header_line: keys.one("header_line", count)?,
                    separator: keys.one("separator", data::separator)?,
                    quotes: keys.one("quotes", named)?,
                    encoding: keys.one("encoding", text)?,
                },
            },
        };
        keys.finish()?;
        Ok(grid)
    }

    /// The lengths of the lists that make the cells of one setup.
    fn lengths(&self, triggers: &[Trigger]) -> [usize; 9] {
        let Self { seeds, positions, k, rates, modes, labels, .. } = self;
        let (locators, gammas) = (self.locators.len(), self.gammas.len());
        let [seeds, triggers, positions] = [seeds.len(), triggers.len(), positions.len()];
        [
            seeds,
            locators,
            gammas,
            positions,
            triggers,
            k.len(),
            rates.len(),
            modes.len(),
            labels.len(),
        ]
    }

    /// Data that comes with an attack of its own gets only those of ours that the grid names.
    fn triggers(&self, is_poisoned: bool) -> &[Trigger] {
        if self.triggers.is_empty() && !is_poisoned { Trigger::DEFAULT } else { &self.triggers }
    }

    /// At most, but for one imported attack a seed.
    pub fn size(&self) -> usize {
        let setups = self.data.len().saturating_mul(self.presets.len());
        self.lengths(self.triggers(false)).into_iter().fold(setups, usize::saturating_mul)
    }

    pub fn setups(&self) -> impl Iterator<Item = Setup> {
        crossed([self.data.len(), self.presets.len()]).map(|[data, preset]| Setup {
            data: self.data[data].clone(),
            preset: self.presets[preset],
            own: self.own.clone(),
        })
    }

    pub fn cells(&self, setup: &Setup, is_poisoned: bool) -> impl Iterator<Item = PlannedCell> {
        let triggers = self.triggers(is_poisoned);
        let imported = self.seeds.iter().filter(move |_| is_poisoned).map(|&seed| {
            let tuning = Tuning { locator: self.locators[0], gamma: self.gammas[0], ..self.tuning };
            setup.cell(Seed(seed), Attack::imported(Trigger::IMPORTED, Attack::USUAL_RATE), &tuning)
        });
        imported.chain(crossed(self.lengths(triggers)).map(
            move |[seed, kind, gamma, positions, trigger, k, rate, mode, labels]| {
                let (trigger, positions) = (triggers[trigger], self.positions[positions]);
                let attack = Attack::new(trigger, positions, self.k[k], self.rates[rate]);
                let attack =
                    Attack { mode: self.modes[mode], labels: self.labels[labels], ..attack };
                let (locator, gamma) = (self.locators[kind], self.gammas[gamma]);
                setup.cell(
                    Seed(self.seeds[seed]),
                    attack,
                    &Tuning { locator, gamma, ..self.tuning },
                )
            },
        ))
    }
}

/// Each `command`, with the `name` at its place in that list.
fn programs(keys: &mut Keys, folder: &Path) -> Result<Vec<Program>> {
    let [commands, names] =
        [keys.list("command", String::from_str)?, keys.list("name", String::from_str)?];
    ensure!(
        names.is_empty() || names.len() == commands.len(),
        "`name` needs one name for each `command`; the data's name is `data_name`"
    );
    let named = commands.iter().enumerate();
    named
        .map(|(at, command)| Program::new(command, names.get(at).map(String::as_str), folder))
        .collect()
}

/// Every way to take one place from each of some lists; the last list turns fastest.
fn crossed<const N: usize>(lengths: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..lengths.iter().product()).map(move |number: usize| {
        std::array::from_fn(|at| number / lengths[at + 1..].iter().product::<usize>() % lengths[at])
    })
}
