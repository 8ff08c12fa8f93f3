//! Reads plans: TOML files of grids, each of which crosses its lists of values.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use super::family::{Family, PlannedCell, Setup};
use super::grid::Grid;
use super::source;
use crate::data::{self, PoisonFiles};
use crate::pipeline::Tuning;
use crate::{Experiment, defend};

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
        let added =
            source::read(path).and_then(|(plan, folder)| all.add_plan(plan, &folder, copies));
        added.with_context(|| format!("in {}", path.display()))?;
    }
    Ok(all.families)
}

/// The one run that a plan asks for, such as the record of a run or of a cell. Its defences are left out.
pub fn read_experiment(path: &Path) -> Result<Experiment> {
    let families = read_plans(&[path.into()], &[])?;
    let refusal = |what| {
        format!("{} has several {what}, and a run has one: give it to `sweep`", path.display())
    };
    let [Family { experiment, cells, .. }] = &families[..] else {
        bail!(refusal("data sets or settings"))
    };
    let first = cells.iter().find(|cell| cell.locator.is_some()).unwrap_or(&cells[0]);
    ensure!(cells.iter().all(|cell| cell.settings.seed == first.settings.seed), refusal("seeds"));
    ensure!(
        cells.iter().all(|cell| cell.locator.is_none() || cell.locator == first.locator),
        refusal("Locators")
    );
    let attacks = cells.iter().filter(|cell| !cell.is_imported()).map(|cell| cell.attack).collect();
    Ok(Experiment {
        attacks,
        tuning: first.tuning,
        seed: first.settings.seed,
        ..experiment.clone()
    })
}

#[derive(Default)]
struct Families {
    families: Vec<Family>,
    /// Each cell's place in its family, by name.
    places: HashMap<String, usize>,
    listed: usize,
}

impl Families {
    fn add_plan(&mut self, mut plan: Table, folder: &Path, copies: &[LocalCopy]) -> Result<()> {
        let grids = match plan.remove("grid") {
            None if plan.is_empty() => bail!("the plan is empty"),
            None => {
                return self.add_grid(Grid::read([&plan, &Table::new()], folder)?, folder, copies);
            }
            Some(Value::Array(grids)) if !grids.is_empty() => grids,
            Some(grid) => vec![grid],
        };
        for (grid, number) in grids.iter().zip(1..) {
            let grid = grid.as_table().context("begin each grid with a line [[grid]]")?;
            Grid::read([&plan, grid], folder)
                .and_then(|grid| self.add_grid(grid, folder, copies))
                .with_context(|| format!("grid {number}"))?;
        }
        Ok(())
    }

    fn add_grid(&mut self, grid: Grid, folder: &Path, copies: &[LocalCopy]) -> Result<()> {
        self.listed = self.listed.saturating_add(grid.size());
        ensure!(self.listed <= MAX_CELLS, "a sweep can list {MAX_CELLS} cells at most");
        for setup in grid.setups() {
            let experiment = experiment(&setup, folder, copies)?;
            let at = self.families.iter().position(|family| family.setup == setup);
            let at = at.unwrap_or_else(|| {
                self.families.push(Family {
                    setup: setup.clone(),
                    experiment: experiment.clone(),
                    cells: vec![],
                });
                self.families.len() - 1
            });
            let family = &mut self.families[at];
            ensure!(
                places(&family.experiment) == places(&experiment),
                "an earlier plan gives other files the same name: use another --out for this one"
            );
            let corpora = grid.corpora.iter().map(|(trigger, path)| (*trigger, folder.join(path)));
            family.experiment.corpora.extend(corpora);
            family.experiment.expected =
                grid.expected.clone().or(family.experiment.expected.take());
            for cell in grid.cells(&setup, experiment.poison.are_for(experiment.data.as_deref())) {
                let place = *self.places.entry(cell.name.clone()).or_insert_with(|| {
                    family.cells.push(cell);
                    family.cells.len() - 1
                });
                add_defences(&mut family.cells[place], &grid)?;
            }
        }
        Ok(())
    }
}

/// A setup as this machine has it, for a plan in `folder`.
fn experiment(setup: &Setup, folder: &Path, copies: &[LocalCopy]) -> Result<Experiment> {
    let beside = |path: &Path| folder.join(path).display().to_string();
    let source =
        |name: &str| match copies.iter().rfind(|copy| copy.0.split('=').next() == Some(name)) {
            Some(copy) => Ok(copy.0.clone()),
            None => data::moved(name, |path| Ok(beside(path))),
        };
    let own = setup.own.clone();
    let [poison_flags, triggered] =
        [own.poison.poison_flags, own.poison.triggered].map(|path| Some(folder.join(path?)));
    Ok(Experiment {
        data: setup.data.as_deref().map(source).transpose()?,
        data_name: own.data_name,
        data_credit: own.data_credit,
        read: own.read,
        poison: PoisonFiles { poison_flags, triggered },
        rows: own.rows,
        target: own.target,
        attacks: vec![],
        preset: setup.preset,
        model: own.model.map(|id| if folder.join(&id).is_dir() { beside(id.as_ref()) } else { id }),
        max_tokens: own.max_tokens,
        tuning: setup.tuning(&Tuning::default()),
        ..Experiment::default()
    })
}

/// Where its files really are.
fn places(Experiment { data, model, poison, .. }: &Experiment) -> [Option<PathBuf>; 4] {
    let [data, model] = [data, model].map(|path| path.as_deref().map(Path::new));
    [data, model, poison.poison_flags.as_deref(), poison.triggered.as_deref()]
        .map(|path| path?.canonicalize().ok())
}

/// Of two samples for one defence, the larger counts.
fn add_defences(cell: &mut PlannedCell, grid: &Grid) -> Result<()> {
    for program in &grid.programs {
        match cell.programs.iter().find(|listed| listed.defence == program.defence) {
            Some(listed) => ensure!(
                listed.sha256 == program.sha256,
                "two commands are called {}: give each a `name`",
                program.defence
            ),
            None => cell.programs.push(program.clone()),
        }
    }
    for defence in
        grid.defences.iter().copied().chain(grid.programs.iter().map(|program| program.defence))
    {
        let most = defend::most_texts(defence, grid.defence_sample);
        match cell.defences.iter_mut().find(|listed| listed.0 == defence) {
            Some(listed) => listed.1 = most.max(listed.1),
            None => cell.defences.push((defence, most)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use records::defence::Defence;

    use super::*;

    fn names(plan: &str) -> Vec<String> {
        let mut all = Families::default();
        all.add_plan(source::parse(plan.as_bytes()).unwrap(), Path::new(""), &[]).unwrap();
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
        all.add_plan(source::parse(plan.as_bytes()).unwrap(), Path::new(""), &[]).unwrap();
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
    fn dropout_is_in_a_name_whenever_there_is_any_and_poisoned_data_brings_its_own_attack() {
        let first = |keys| names(&format!("data = 'mr'\npreset = 'paper'\n{keys}")).remove(0);
        assert!(
            first("").starts_with("mr-paper-dropout0.1/")
                && first("dropout = 0").starts_with("mr-paper/")
        );
        let own = |keys| names(&format!("data = 'x'\npoison_flags = 'y'\n{keys}"));
        assert!(matches!(&own("")[..], [only] if only.ends_with("/seed-1/imported")));
        assert_eq!(own("trigger = 'badnets'\nseed = [1, 2]").len(), 4);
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
