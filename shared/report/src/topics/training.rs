//! How training went: the loss curves, and how well each Locator learned its task.

use records::cell::{Cell, Curve};

use crate::charts::{Axis, Line, LineChart, Marks, Panel};
use crate::document::{Exhibit, Topic};
use crate::sheet::{Columns, Entry};
use crate::study::gather::{LocatorSetup, Study};
use crate::study::measure::{
    LOCATOR_F1, Measure, TOP1_IN_TOP3, TOP1_IN_TOP3_BY_CHANCE, VALIDATION_TOP1_IN_TOP3,
};
use crate::study::statistics::mean;

pub fn topic(study: &Study, credit: &str) -> Topic {
    // A Locator depends on the seed, and not on the attack that uses it.
    let cells_of = |setup: &LocatorSetup| {
        let arms = study.arms.iter().filter(|arm| arm.placer.locator == Some(*setup));
        let mut cells = Vec::from_iter(arms.flat_map(|arm| arm.cells.iter().copied()));
        cells.sort_by_key(|cell| cell.settings.seed.0);
        cells.dedup_by_key(|cell| cell.settings.seed);
        (study.locator_name(*setup), cells)
    };
    let locators = Vec::from_iter(study.locators.iter().map(cells_of));
    let finding = |(name, cells): &(String, Vec<&Cell>)| {
        let shown = |measure: Measure| {
            Some(study.spread.mean(cells.iter().copied().filter_map(measure.of))?.with_margin(1))
        };
        Some(format!(
            "The {name}’s top 3 hold the leave-one-out top word in {}% of test texts and {}% of \
             validation texts; three random words would in {}%. Its F1 against the paper’s hard \
             labels is {}.",
            shown(TOP1_IN_TOP3)?,
            shown(VALIDATION_TOP1_IN_TOP3)?,
            shown(TOP1_IN_TOP3_BY_CHANCE)?,
            shown(LOCATOR_F1)?,
        ))
    };

    let clean = curve("Clean model".into(), &study.by_seed(), |cell| &cell.losses.clean);
    let poisoned = study
        .leading_arms()
        .into_iter()
        .map(|arm| curve(arm.attack.trigger.title(), &arm.cells, |cell| &cell.losses.poisoned));
    let mut panels = vec![panel("Classifiers", std::iter::once(clean).chain(poisoned))];
    for (name, cells) in &locators {
        panels.push(panel(name, [curve(name.clone(), cells, |cell| &cell.losses.locator)]));
    }
    panels.retain(|panel| !panel.lines.is_empty());
    let lines = panels.iter().flat_map(|panel| &panel.lines);
    let points = Vec::from_iter(
        lines.flat_map(|line| line.points.iter().map(|point| (line.name.clone(), *point))),
    );
    let numbers = Columns::of(&points)
        .with("Model", |(name, _)| Entry::text(name))
        .with("Epochs", |(_, (epochs, _))| Entry::measured(Some(*epochs), 2))
        .with("Loss", |(_, (_, loss))| Entry::Measured(*loss, 4));
    let figure = Exhibit::table("losses", "Training loss", numbers.sheet())
        .drawn(|title| LineChart { title, panels, dashed: "", credit }.svg())
        .noting("Each point is the mean loss since the point before, averaged over the seeds. Each trigger stands for its poisoned model.");
    let findings = locators.iter().filter_map(finding).collect();
    Topic { title: "Training", findings, headlines: 0, exhibits: vec![figure] }
}

/// The mean of the seeds' curves, of those that have as many points as the longest.
fn curve(name: String, cells: &[&Cell], of: fn(&Cell) -> &Curve) -> Option<Line> {
    let mut curves = Vec::from_iter(cells.iter().map(|cell| of(cell)));
    let longest = curves.iter().map(|curve| curve.len()).max()?;
    curves.retain(|curve| curve.len() == longest);
    let part = |at: usize, part: usize| mean(curves.iter().map(|curve| f64::from(curve[at][part])));
    let points =
        Vec::from_iter((0..longest).filter_map(|at| Some((part(at, 0)?.mean, part(at, 1)?))));
    let (epochs, loss) = *points.last()?;
    Some(Line { name, points, marks: Marks::At([epochs, loss.mean]) })
}

fn panel(title: &str, lines: impl IntoIterator<Item = Option<Line>>) -> Panel {
    let lines = Vec::from_iter(lines.into_iter().flatten());
    let points = || lines.iter().flat_map(|line| &line.points);
    Panel {
        title: title.into(),
        x: Axis::covering("Epochs", points().map(|point| point.0).chain([0.0]), Axis::ANY),
        y: Axis::covering("Loss", points().map(|point| point.1.mean), Axis::ANY),
        lines,
    }
}
