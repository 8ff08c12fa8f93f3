//! Sorts cells into studies, and a study's into arms, so that only seeds are ever averaged over.

use records::Seed;
use records::attack::{Attack, Chooser, Labels, Mode};
use records::cell::Cell;
use records::defence::DefenceFigures;
use records::manifest::DataRecord;
use records::schedule::Schedule;
use records::settings::{LocatorKind, Preset, Settings};
use records::trigger::Trigger;

use super::measure::{Measure, TIME_COST};
use super::paper::{self, DataSet};
use super::statistics::Spread;
use crate::charts::Value;
use crate::wording::distinct;

/// The poison rate of the main tables, where a study has it.
const USUAL_RATE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocatorSetup {
    pub kind: LocatorKind,
    pub schedule: Schedule,
    pub gamma: f32,
}

/// A way to place triggers: a baseline, or a Locator that was trained in one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placer {
    pub chooser: Chooser,
    pub locator: Option<LocatorSetup>,
}

/// One setting, with a cell for each seed that it was run with.
pub struct Arm<'a> {
    pub attack: Attack,
    pub placer: Placer,
    /// By rising seed.
    pub cells: Vec<&'a Cell>,
    pub defences: Vec<(Seed, &'a DefenceFigures)>,
    pub spread: Spread,
}

/// Cells with the same data, target and classifier. They differ in attack, Locator and seed.
pub struct Study<'a> {
    /// One of them, for what all have in common.
    pub common: &'a Cell,
    /// By trigger, then in the order of the paper's tables.
    pub arms: Vec<Arm<'a>>,
    /// Its k and its way of poisoning are those of the main tables.
    pub usual: Attack,
    /// Each design of Locator at its usual γ, the preset's own first.
    pub locators: Vec<LocatorSetup>,
    /// Where most cells ran. Times from other devices are not averaged with its times.
    pub device: &'a str,
    /// Cells that were left out because another has their settings and their seed.
    pub repeats: usize,
    pub spread: Spread,
}

pub fn gather(cells: &[Cell], spread: Spread) -> Vec<Study<'_>> {
    let mut groups: Vec<Vec<&Cell>> = Vec::new();
    for cell in cells {
        let has_same_inputs = |other: &&Cell| {
            // A seed decides the split, so the splits' hashes of different seeds differ anyway.
            (other.settings.seed != cell.settings.seed || other.data.sha256 == cell.data.sha256)
                && other.inputs.iter().zip(&cell.inputs).all(|(theirs, own)| theirs == own)
        };
        let fits = |group: &&mut Vec<&Cell>| {
            in_common(group[0]) == in_common(cell) && group.iter().all(has_same_inputs)
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(cell),
            None => groups.push(vec![cell]),
        }
    }
    let mut studies = Vec::from_iter(groups.iter().map(|group| Study::new(group, spread)));
    studies.sort_by_key(|study| {
        (&study.common.data.name, std::cmp::Reverse(study.common.settings.preset as u8))
    });
    studies
}

/// A cell's data, labels, target and settings, with all that may vary in a study made alike.
pub fn in_common(cell: &Cell) -> (DataRecord, &[String], usize, Settings) {
    let Settings { seed, locator_kind, locator, gamma, .. } = Preset::Demo.settings(Seed(0), None);
    let settings = Settings { seed, locator_kind, locator, gamma, ..cell.settings.clone() };
    let data = DataRecord { sha256: String::new(), credit: None, ..cell.data.clone() };
    (data, &cell.labels, cell.target, settings)
}

/// With the k that it really places, which released runs do not record.
pub fn normalised(attack: Attack) -> Attack {
    Attack { k: Attack::new(attack.trigger, attack.positions, attack.k, 0.0).k, ..attack }
}

/// The item that occurs most often. Of several, `preferred`, or else the first.
fn commonest<T: PartialEq + Copy>(items: &[T], preferred: T) -> T {
    let times = |item: &T| items.iter().filter(|other| *other == item).count();
    let best = distinct(items).into_iter().rev().max_by_key(|i| (times(i), **i == preferred));
    *best.unwrap_or(&preferred)
}

impl Placer {
    pub fn baseline(chooser: Chooser) -> Self {
        Self { chooser, locator: None }
    }

    fn of(cell: &Cell) -> Self {
        let Settings { locator_kind: kind, locator: schedule, gamma, .. } = cell.settings;
        let (chooser, setup) = (cell.attack().positions, LocatorSetup { kind, schedule, gamma });
        Self { chooser, locator: (chooser == Chooser::Locator).then_some(setup) }
    }

    /// Whether it takes one or two of the head, the middle and the tail.
    pub fn is_partly_fixed(self) -> bool {
        matches!(self.chooser, Chooser::Fixed { .. }) && self.chooser != paper::FIXED
    }

    /// Its place in the paper's tables.
    pub fn order(self) -> impl Ord {
        let chooser = match self.chooser {
            Chooser::Random => (0, [false; 3]),
            Chooser::Fixed { head, middle, tail } => {
                (self.chooser.count(0), [!head, !middle, !tail])
            }
            Chooser::Importance => (4, [false; 3]),
            Chooser::Locator => (5, [false; 3]),
        };
        (chooser, self.locator.map(|setup| (setup.kind as u8, setup.gamma.to_bits())))
    }
}

impl LocatorSetup {
    /// Whether they are the same but for γ.
    pub fn is_like(self, other: Self) -> bool {
        (self.kind, self.schedule) == (other.kind, other.schedule)
    }
}

impl<'a> Arm<'a> {
    pub fn of_seed(&self, seed: Seed) -> Option<&'a Cell> {
        self.cells.iter().copied().find(|cell| cell.settings.seed == seed)
    }

    pub fn value(&self, measure: Measure) -> Option<Value> {
        self.spread.mean(self.cells.iter().copied().filter_map(measure.of))
    }

    pub fn mean(&self, measure: Measure) -> Option<f64> {
        Some(self.value(measure)?.mean)
    }

    /// Two sweeps may hold the same cell. The first counts, with any defence that only the second has.
    fn add(&mut self, cell: &'a Cell) {
        let seed = cell.settings.seed;
        if self.of_seed(seed).is_none() {
            self.cells.push(cell);
            self.cells.sort_by_key(|cell| cell.settings.seed.0);
        }
        for new in &cell.defences {
            if !self.defences.iter().any(|held| (held.0, held.1.defence) == (seed, new.defence)) {
                self.defences.push((seed, new));
            }
        }
        self.defences.sort_by_key(|(seed, _)| seed.0);
    }
}

impl<'a> Study<'a> {
    fn new(cells: &[&'a Cell], spread: Spread) -> Self {
        let mut arms: Vec<Arm> = Vec::new();
        for cell in cells {
            let (attack, placer) = (normalised(cell.attack()), Placer::of(cell));
            let at = arms.iter().take_while(|arm| (arm.attack, arm.placer) != (attack, placer));
            let at = at.count();
            if at == arms.len() {
                arms.push(Arm { attack, placer, cells: vec![], defences: vec![], spread });
            }
            arms[at].add(cell);
        }
        arms.sort_by_cached_key(|Arm { attack, placer, .. }| {
            let of_paper =
                Trigger::PAPER.iter().take_while(|&&known| known != attack.trigger).count();
            let poisoning = (attack.mode as u8, attack.labels as u8, attack.poison_rate.to_bits());
            (of_paper, attack.trigger.to_string(), poisoning, placer.order(), attack.k)
        });
        let devices = Vec::from_iter(cells.iter().map(|cell| cell.device.as_str()));
        Self {
            common: cells[0],
            usual: usual_attack(&arms),
            locators: usual_locators(&arms, cells[0]),
            device: commonest(&devices, devices[0]),
            repeats: cells.len() - arms.iter().map(|arm| arm.cells.len()).sum::<usize>(),
            arms,
            spread,
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a Cell> {
        self.arms.iter().flat_map(|arm| arm.cells.iter().copied())
    }

    /// A cell of each seed, for what depends on the seed alone: the split and the clean model.
    /// Two devices round a seed's clean model differently, so the leading arms' cells come first.
    pub fn by_seed(&self) -> Vec<&'a Cell> {
        let leading = self.leading_arms().into_iter().flat_map(|arm| arm.cells.iter().copied());
        let mut cells = Vec::from_iter(leading.chain(self.cells()));
        cells.sort_by_key(|cell| cell.settings.seed.0);
        cells.dedup_by_key(|cell| cell.settings.seed);
        cells
    }

    /// The arm that is `attack` but for its positions, and for the k that those fix.
    pub fn find(&self, attack: Attack, placer: Placer) -> Option<&Arm<'a>> {
        let attack = normalised(Attack { positions: placer.chooser, ..attack });
        self.arms.iter().find(|arm| (arm.attack, arm.placer) == (attack, placer))
    }

    /// Whether it has the main tables' k and way of poisoning.
    pub fn is_usual(&self, attack: Attack) -> bool {
        let Attack { trigger, positions, .. } = attack;
        attack == normalised(Attack { trigger, positions, ..self.usual })
    }

    pub fn has_usual_k(&self, attack: Attack) -> bool {
        attack == normalised(Attack { k: self.usual.k, ..attack })
    }

    pub fn has_usual_gamma(&self, arm: &Arm) -> bool {
        arm.placer.locator.is_none_or(|setup| self.locators.contains(&setup))
    }

    /// Those of the main tables, which vary the trigger and the positions only.
    pub fn usual_arms(&self) -> impl Iterator<Item = &Arm<'a>> {
        self.arms.iter().filter(|arm| self.is_usual(arm.attack) && self.has_usual_gamma(arm))
    }

    /// Those of them in Table 4, which has no fixed positions but all three together.
    pub fn table_4_arms(&self) -> Vec<&Arm<'a>> {
        let is_in = |arm: &&Arm| !arm.placer.is_partly_fixed();
        let arms = Vec::from_iter(self.usual_arms().filter(is_in));
        if arms.is_empty() { self.usual_arms().collect() } else { arms }
    }

    /// Those of them that the findings speak of: the first Locator's, or else the last baseline's.
    pub fn leading_arms(&self) -> Vec<&Arm<'a>> {
        let rank = |arm: &&Arm| {
            let later = self.locators.iter().rev().position(|&s| Some(s) == arm.placer.locator);
            (later, arm.placer.order())
        };
        let leader = self.usual_arms().max_by_key(rank).map(|arm| arm.placer);
        let leading = self.usual_arms().filter(|arm| Some(arm.placer) == leader);
        self.by_the_papers_triggers(leading.collect()).0
    }

    /// Beside the paper, arms with its triggers and then the rest. Otherwise, all and none.
    pub fn by_the_papers_triggers<'s>(
        &self,
        arms: Vec<&'s Arm<'a>>,
    ) -> (Vec<&'s Arm<'a>>, Vec<&'s Arm<'a>>) {
        let is_papers = |arm: &&Arm| Trigger::PAPER.contains(&arm.attack.trigger);
        let is_beside = self.in_paper().is_some() && arms.iter().any(is_papers);
        arms.into_iter().partition(|arm| !is_beside || is_papers(arm))
    }

    pub fn time_cost(&self, arm: &Arm) -> Option<Value> {
        let here = arm.cells.iter().copied().filter(|cell| cell.device == self.device);
        self.spread.mean(here.filter_map(TIME_COST.of))
    }

    /// The paper's data set, if the main tables attack it as the paper does.
    pub fn in_paper(&self) -> Option<DataSet> {
        let Attack { k, mode, labels, .. } = self.usual;
        let is_alike = (k, mode, labels) == (paper::K, Mode::Add, Labels::Dirty);
        DataSet::of(self.common).filter(|_| is_alike && self.target() == "positive")
    }

    /// An exhibit's title, with its number in the paper if it is of the paper's data and triggers.
    pub fn titled(&self, title: &str, in_paper: &str) -> String {
        let is_papers = |arm: &Arm| Trigger::PAPER.contains(&arm.attack.trigger);
        match self.in_paper().is_some() && self.arms.iter().any(is_papers) {
            true => format!("{title} (the paper’s {in_paper})"),
            false => title.into(),
        }
    }

    pub fn target(&self) -> &'a str {
        &self.common.labels[self.common.target]
    }
}

/// The paper's setting if any arm has it, and otherwise the one that most arms have.
fn usual_attack(arms: &[Arm]) -> Attack {
    let of_paper = Attack::new(Trigger::INSERT_B, Chooser::Random, paper::K, USUAL_RATE);
    let setting = |Arm { attack, .. }: &Arm| {
        // Fixed positions and a sentence fix their own k, and so go with any.
        let is_papers_k = normalised(Attack { k: paper::K, ..*attack }) == *attack;
        let k = if is_papers_k { paper::K } else { attack.k };
        Attack { trigger: of_paper.trigger, positions: of_paper.positions, k, ..*attack }
    };
    // From the highest poison rate down, so that it wins a tie.
    let settings = Vec::from_iter(arms.iter().rev().map(setting));
    if settings.contains(&of_paper) { of_paper } else { commonest(&settings, of_paper) }
}

fn usual_locators(arms: &[Arm], common: &Cell) -> Vec<LocatorSetup> {
    let preset = common.settings.preset.settings(Seed(0), None);
    let gamma = DataSet::of(common).map_or(preset.gamma, DataSet::gamma);
    let setups = Vec::from_iter(arms.iter().filter_map(|arm| arm.placer.locator));
    let usual = |setup: &LocatorSetup| {
        let alike = Vec::from_iter(setups.iter().copied().filter(|other| setup.is_like(*other)));
        commonest(&alike, LocatorSetup { gamma, ..*setup })
    };
    let mut usual = distinct(distinct(&setups).into_iter().map(usual));
    usual
        .sort_by_key(|setup| (setup.kind != preset.locator_kind, setup.schedule != preset.locator));
    usual
}
