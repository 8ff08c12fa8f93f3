//! Reads plans: TOML files of grids, each of which crosses its lists of values.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use records::Seed;
use records::attack::{Attack, Chooser, Labels, Mode};
use records::defence::Defence;
use records::settings::{LocatorKind, Preset};
use records::trigger::Trigger;
use toml::{Table, Value};

use super::family::{Departures, Family, PlannedCell, Setup};
use super::keys::{Keys, named};
use crate::data::{self, ReadOptions};
use crate::pipeline::Tuning;
use crate::values::{at_least_one, not_negative, share};
use crate::{defend, files};

const MAX_PLAN_BYTES: usize = 1 << 20;
const MAX_CELLS: usize = 100_000;

/// `NAME=PATH`: where this machine has one of the named data sets.
#[derive(Clone)]
pub struct LocalCopy(String);

impl FromStr for LocalCopy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_copy = data::is_named(text) && text.contains('=');
        is_copy.then(|| Self(text.into())).ok_or("write mr=PATH or sentiment140=PATH")
    }
}

/// The cells of all the plans, each once, in the order in which their families first come.
pub fn read_plans(paths: &[PathBuf], copies: &[LocalCopy]) -> Result<Vec<Family>> {
    let mut all = Families::default();
    for path in paths {
        let bytes = files::read_at_most(path, MAX_PLAN_BYTES)?;
        let folder = path.parent().unwrap_or(path);
        all.add_plan(&bytes, folder, copies).with_context(|| format!("in {}", path.display()))?;
    }
    Ok(all.families)
}

#[derive(Default)]
struct Families {
    families: Vec<Family>,
    /// Each cell's place in its family, by name.
    places: HashMap<String, usize>,
    listed: usize,
}

impl Families {
    fn add_plan(&mut self, bytes: &[u8], folder: &Path, copies: &[LocalCopy]) -> Result<()> {
        let mut plan = parse(bytes)?;
        let grids = match plan.remove("grid") {
            None if plan.is_empty() => bail!("the plan is empty"),
            None => return self.add_grid(Grid::read([&plan, &Table::new()])?, folder, copies),
            Some(Value::Array(grids)) if !grids.is_empty() => grids,
            Some(grid) => vec![grid],
        };
        for (grid, number) in grids.iter().zip(1..) {
            let grid = grid.as_table().context("begin each grid with a line [[grid]]")?;
            Grid::read([&plan, grid])
                .and_then(|grid| self.add_grid(grid, folder, copies))
                .with_context(|| format!("grid {number}"))?;
        }
        Ok(())
    }

    fn add_grid(&mut self, grid: Grid, folder: &Path, copies: &[LocalCopy]) -> Result<()> {
        self.listed = self.listed.saturating_add(grid.size());
        ensure!(self.listed <= MAX_CELLS, "a sweep can list {MAX_CELLS} cells at most");
        let beside = |name: &str| folder.join(name).display().to_string();
        for setup in grid.setups() {
            let source = setup.data.as_deref().map(|name| {
                let copy = copies.iter().rfind(|copy| copy.0.split('=').next() == Some(name));
                match data::is_named(name) {
                    true => copy.map_or(name.into(), |copy| copy.0.clone()),
                    false => beside(name),
                }
            });
            let model = setup.own.model.as_deref();
            let model =
                model.map(|id| if folder.join(id).is_dir() { beside(id) } else { id.into() });
            let at = self.families.iter().position(|family| family.setup == setup);
            let at = at.unwrap_or_else(|| {
                let (setup, source, model) = (setup.clone(), source.clone(), model.clone());
                self.families.push(Family { setup, source, model, cells: vec![] });
                self.families.len() - 1
            });
            let family = &mut self.families[at];
            let place = |path: &Option<String>| Path::new(path.as_ref()?).canonicalize().ok();
            ensure!(
                [place(&family.source), place(&family.model)] == [place(&source), place(&model)],
                "an earlier plan gives other files the same name: use another --out for this one"
            );
            for cell in grid.cells(&setup) {
                let place = *self.places.entry(cell.name.clone()).or_insert_with(|| {
                    family.cells.push(cell);
                    family.cells.len() - 1
                });
                let cell = &mut family.cells[place];
                for &defence in &grid.defences {
                    let most = defend::most_texts(defence, grid.defence_sample);
                    match cell.defences.iter_mut().find(|listed| listed.0 == defence) {
                        Some(listed) => listed.1 = most.max(listed.1),
                        None => cell.defences.push((defence, most)),
                    }
                }
            }
        }
        Ok(())
    }
}

fn parse(bytes: &[u8]) -> Result<Table> {
    // Windows tools begin a file with a byte-order mark, and some write UTF-16.
    let mut text = String::new();
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.strip_bom(true).build(bytes).read_to_string(&mut text).context("save it as UTF-8")?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.parse().map_err(|cause: toml::de::Error| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let number = before.matches('\n').count();
        let line: String = text.lines().nth(number).unwrap_or_default().chars().take(80).collect();
        anyhow!("line {} is not TOML ({}): {line:?}", number + 1, cause.message().trim())
    })
}

struct Grid {
    data: Vec<Option<String>>,
    presets: Vec<Preset>,
    own: Departures,
    seeds: Vec<u64>,
    triggers: Vec<Trigger>,
    positions: Vec<Chooser>,
    k: Vec<usize>,
    rates: Vec<f64>,
    modes: Vec<Mode>,
    labels: Vec<Labels>,
    locators: Vec<Option<LocatorKind>>,
    gammas: Vec<Option<f32>>,
    /// The rest of the Locator's settings.
    tuning: Tuning,
    defences: Vec<Defence>,
    defence_sample: Option<usize>,
}

impl Grid {
    /// From the plan's own keys and the grid's. A key that neither has is as it is for `train`.
    fn read(tables: [&Table; 2]) -> Result<Self> {
        let mut keys = Keys::of(tables);
        let (text, whole) = (String::from_str, "it must be a whole number, 0 or more");
        let count = |text: &str| text.parse::<usize>().map_err(|_| whole);
        let tokens = |text: &str| text.parse().ok().filter(|&n| n >= 4).ok_or("the least is 4");
        let locator = |text: &str| named(text).map_err(|_| "the kinds are pretrained and paper");
        let grid = Self {
            data: keys.options("data", text)?,
            presets: keys.list_or("preset", named, [Preset::Demo])?,
            triggers: keys.list_or("trigger", Trigger::from_str, Trigger::DEFAULT)?,
            positions: keys.list_or("positions", Chooser::from_str, [Chooser::Locator])?,
            locators: keys.options("locator", locator)?,
            k: keys.list_or("k", at_least_one, [Attack::USUAL_K])?,
            gammas: keys.options("gamma", not_negative)?,
            rates: keys.list_or("poison_rate", share, [Attack::USUAL_RATE])?,
            modes: keys.list_or("mode", named, [Mode::Add])?,
            labels: keys.list_or("labels", named, [Labels::Dirty])?,
            seeds: keys.list_or("seed", |text| text.parse().map_err(|_| whole), [1])?,
            defences: keys.list("defences", Defence::from_str)?,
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
    fn lengths(&self) -> [usize; 9] {
        let Self { seeds, triggers, positions, k, rates, modes, labels, .. } = self;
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

    fn size(&self) -> usize {
        let setups = self.data.len().saturating_mul(self.presets.len());
        self.lengths().into_iter().fold(setups, usize::saturating_mul)
    }

    fn setups(&self) -> impl Iterator<Item = Setup> {
        crossed([self.data.len(), self.presets.len()]).map(|[data, preset]| Setup {
            data: self.data[data].clone(),
            preset: self.presets[preset],
            own: self.own.clone(),
        })
    }

    fn cells(&self, setup: &Setup) -> impl Iterator<Item = PlannedCell> {
        crossed(self.lengths()).map(
            |[seed, kind, gamma, positions, trigger, k, rate, mode, labels]| {
                let (trigger, positions) = (self.triggers[trigger], self.positions[positions]);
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
        )
    }
}

/// Every way to take one place from each of some lists; the last list turns fastest.
fn crossed<const N: usize>(lengths: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..lengths.iter().product()).map(move |number: usize| {
        std::array::from_fn(|at| number / lengths[at + 1..].iter().product::<usize>() % lengths[at])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(plan: &str) -> Vec<String> {
        let mut all = Families::default();
        all.add_plan(plan.as_bytes(), Path::new(""), &[]).unwrap();
        all.families.into_iter().flat_map(|family| family.cells).map(|cell| cell.name).collect()
    }

    #[test]
    fn settings_that_a_cell_does_not_use_make_no_second_cell() {
        let plan = "data = 'mr'\npreset = 'quick'\ntrigger = 'question'\n\
            [[grid]]\npositions = ['locator', 'tail,head']\ngamma = [0.2, 1]\nk = [3, 4]\n\
            [[grid]]\nlocator = ['pretrained', 'paper']\n\
            [[grid]]\ntrigger = 'sentence'\nk = [1, 2]\nmode = 'replace'\nlabels = 'clean'";
        let cells = [
            "question_locator_k3_10pct",
            "question_locator_k4_10pct",
            "question_head-tail_k2_10pct",
            "question_locator-gamma1_k3_10pct",
            "question_locator-gamma1_k4_10pct",
            "question_locator-paper_k3_10pct",
            "sentence_locator_k1_10pct-replace-clean-label",
        ];
        assert_eq!(names(plan), cells.map(|cell| format!("mr-quick/seed-1/{cell}")));
    }

    #[test]
    fn of_two_samples_for_one_defence_the_larger_counts() {
        let plan = "trigger = 'word'\ndefences = 'strip'\n\
            [[grid]]\ndefence_sample = 5\n[[grid]]\ndefence_sample = 9\n[[grid]]\ndefence_sample = 7";
        let mut all = Families::default();
        all.add_plan(plan.as_bytes(), Path::new(""), &[]).unwrap();
        assert_eq!(all.families[0].cells[0].defences, [(Defence::Strip, 9)]);
    }

    #[test]
    fn the_projects_plans_can_all_be_given_together() {
        let paths = std::fs::read_dir("../plans").unwrap().map(|entry| entry.unwrap().path());
        let plans = Vec::from_iter(paths.filter(|path| path.extension() == Some("toml".as_ref())));
        assert!(plans.len() > 10 && read_plans(&plans, &[]).is_ok());
        let size = |plan: &str| read_plans(&[plan.into()], &[]).unwrap()[0].cells.len();
        assert_eq!(["../plans/table-4-quick.toml", "../plans/table-3.toml"].map(size), [80, 108]);
    }

    #[test]
    fn other_data_or_settings_give_another_family() {
        let plans =
            ["", "rows = 50", "min_words = 50", "data = 'built-in'", "data = '../built-in'"];
        let first = |keys| names(&format!("seed = 1\n{keys}")).remove(0);
        let names = std::collections::BTreeSet::from(plans.map(first));
        assert_eq!(names.len(), plans.len());
        assert!(names.iter().all(|name| name.starts_with("built-in-demo")), "{names:?}");
    }
}
