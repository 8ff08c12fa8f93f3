//! Divides a sweep among processes that never speak to each other.

use std::str::FromStr;

use records::settings::LocatorKind;

use super::family::PlannedCell;

/// What a Locator costs, in cells. The paper's learns from one text at a time.
const PRETRAINED_LOCATOR: usize = 1;
const PAPER_LOCATOR: usize = 8;
/// How many of a Locator's cells stay together, rather than have another shard wait for it.
const TOGETHER: usize = 4;

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<u16>().ok().map(usize::from);
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => {
                Ok(Self { index: index - 1, count })
            }
            _ => Err("write it as I/N with I from 1 to N, such as 2/8"),
        }
    }
}

impl Shard {
    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    /// This shard's part of the `number`th family, by seed and then by Locator. It follows from
    /// the plans alone, so it is the same whatever is finished.
    ///
    /// Each shard takes one stretch of about equal cost, so that few need the same shared stage.
    /// Every family is divided, since how their costs compare depends on the device.
    pub fn part_of(self, number: usize, cells: &[PlannedCell]) -> Vec<&PlannedCell> {
        let mut cells = Vec::from_iter(cells);
        cells.sort_by_key(|&cell| (cell.settings.seed.0, &cell.locator));
        let mut units = Vec::new();
        let shares = |a: &&PlannedCell, b: &&PlannedCell| {
            a.locator.is_some() && (a.settings.seed, &a.locator) == (b.settings.seed, &b.locator)
        };
        for cells in cells.chunk_by(shares) {
            let mut locator = match (&cells[0].locator, cells[0].settings.locator_kind) {
                (None, _) => 0,
                (_, LocatorKind::Pretrained) => PRETRAINED_LOCATOR,
                (_, LocatorKind::Paper) => PAPER_LOCATOR,
            };
            for unit in cells.chunks(TOGETHER) {
                let own: usize = unit.iter().map(|cell| 1 + cell.defences.len()).sum();
                units.push((unit, own + std::mem::take(&mut locator)));
            }
        }
        let (total, mut before) = (units.iter().map(|unit| unit.1).sum::<usize>(), 0);
        units.retain(|(_, cost)| {
            let stretch = (2 * before + cost) * self.count / (2 * total);
            before += cost;
            // Turned by the family's number, so that small families do not all fall to one shard.
            (stretch + number) % self.count == self.index
        });
        units.into_iter().flat_map(|unit| unit.0).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn shards_take_every_cell_once_and_seldom_share_a_locator() {
        let plans =
            ["table-3", "table-4-quick", "gamma"].map(|name| format!("../plans/{name}.toml"));
        let families = super::super::read_plans(&plans.map(Into::into), &[]).unwrap();
        let cells = &families[0].cells;
        for count in [1, 2, 7, 12, 1000] {
            let parts =
                Vec::from_iter((0..count).map(|index| Shard { index, count }.part_of(3, cells)));
            let names = Vec::from_iter(parts.iter().flatten().map(|cell| &cell.name));
            assert_eq!([names.len(), BTreeSet::from_iter(&names).len()], [cells.len(); 2]);
            let locators = |part: &[&PlannedCell]| {
                let own = part.iter().filter_map(|c| Some((c.settings.seed.0, c.locator.clone()?)));
                BTreeSet::from_iter(own).len()
            };
            let needed: usize = parts.iter().map(|part| locators(part)).sum();
            assert_eq!(needed, locators(&Vec::from_iter(cells)));
            assert!(count > 12 || parts.iter().all(|part| !part.is_empty()));
        }
    }
}
