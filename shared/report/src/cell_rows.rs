//! What was measured, before any averaging, as CSV for people who make their own analysis.

use records::Seed;
use records::cell::Cell;

use crate::charts::Table;
use crate::document::Report;
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Study};
use crate::study::measure;

/// A row for each cell.
pub fn cells(report: &Report) -> String {
    let mut rows: Vec<(&str, &Arm, &Cell)> = Vec::new();
    for (study, chapter) in report.studies.iter().zip(&report.chapters) {
        for arm in &study.arms {
            rows.extend(arm.cells.iter().map(|&cell| (chapter.id.as_str(), arm, cell)));
        }
    }
    let of_locator =
        |arm: &Arm, text: String| arm.placer.locator.map_or(Entry::Missing, |_| Entry::Text(text));
    let mut columns = Columns::of(&rows)
        .with("study", |(id, ..)| Entry::text(id))
        .with("data", |(.., cell)| Entry::text(&cell.data.name))
        .with("model", |(.., cell)| Entry::text(&cell.settings.model))
        .with("trigger", |(_, arm, _)| Entry::text(arm.attack.trigger))
        .with("positions", |(_, arm, _)| Entry::text(arm.attack.positions))
        .with("locator", |(_, arm, cell)| {
            of_locator(arm, format!("{:?}", cell.settings.locator_kind).to_lowercase())
        })
        .with("gamma", |(_, arm, cell)| of_locator(arm, cell.settings.gamma.to_string()))
        .with("k", |(_, arm, _)| Entry::Count(arm.attack.k))
        .with("poison_rate", |(_, arm, _)| Entry::text(arm.attack.poison_rate))
        .with("mode", |(_, arm, _)| Entry::text(arm.attack.mode))
        .with("labels", |(_, arm, _)| Entry::text(arm.attack.labels))
        .with("seed", |(.., cell)| Entry::text(cell.settings.seed.0));
    for (key, measure) in measure::ALL {
        columns = columns.with(key.to_lowercase(), |row| Entry::measured((measure.of)(row.2), 0));
    }
    let columns = columns
        .with("device", |(.., cell)| Entry::text(&cell.device))
        .with("version", |(.., cell)| Entry::text(&cell.version))
        .with("data_sha256", |(.., cell)| Entry::text(&cell.data.sha256));
    columns.sheet().csv()
}

/// A row for each test row, and three columns for each cell of the seed. Labels are their numbers.
pub fn predictions(study: &Study, seed: Seed) -> Option<String> {
    let cells =
        study.arms.iter().filter_map(|arm| Some((arm, arm.of_seed(seed)?.predictions.as_ref()?)));
    let (_, first) = cells.clone().next()?;
    let truth = &first.truth.0;
    let every_row = |labels: &[usize]| Vec::from_iter(labels.iter().map(usize::to_string));
    let attacked_rows = |labels: &[usize]| {
        let mut labels = every_row(labels).into_iter();
        let is_attacked = truth.iter().map(|&label| label != study.common.target);
        Vec::from_iter(
            is_attacked.map(|is| is.then(|| labels.next()).flatten().unwrap_or_default()),
        )
    };

    let mut header = Vec::from(["row", "label", "clean model"].map(String::from));
    let numbers = Vec::from_iter(0..truth.len());
    let mut columns = vec![every_row(&numbers), every_row(truth), every_row(&first.clean_model.0)];
    for (arm, all) in cells {
        let name = study.arm_name(arm);
        let parts = ["poisoned model", "poisoned model, triggered", "clean model, triggered"];
        header.extend(parts.map(|part| format!("{name}: {part}")));
        columns.push(every_row(&all.poisoned_model.0));
        columns.push(attacked_rows(&all.poisoned_model_triggered.0));
        columns.push(attacked_rows(&all.clean_model_triggered.0));
    }
    let row =
        |row: usize| columns.iter_mut().map(|column| std::mem::take(&mut column[row])).collect();
    Some(Table { header, rows: numbers.into_iter().map(row).collect() }.csv_file())
}
