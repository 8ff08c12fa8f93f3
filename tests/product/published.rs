//! The published cells, against the plans and the shipped models that they are said to come from.

use std::path::Path;

use shared::format::cell::Cell;
use shared::format::manifest::Manifest;

use crate::command::{Run, assert_says, files_under, lab};

fn cells() -> Vec<Cell> {
    let read = |path| Cell::parse(&std::fs::read(path).unwrap()).unwrap();
    files_under(Path::new("../results/cells"), "").into_iter().map(read).collect()
}

/// The manual's table of plans has "yes" in its last column for these.
#[test]
fn the_published_plans_ask_for_the_published_cells_and_no_others() {
    let manual = include_str!("../../docs/sweeps.md").lines();
    let rows = manual.filter(|line| line.ends_with("| yes |"));
    let plans = rows.flat_map(|row| row.split('`')).filter(|name| name.ends_with(".toml"));
    let mut sweep = lab("sweep --dry-run --device cpu --out ../results");
    // A missing cell would otherwise fetch its data set.
    sweep.env("BACKDOOR_LAB_DATA_MIRROR", "nowhere");
    let [_, said] = sweep.args(plans.map(|name| format!("../plans/{name}"))).outputs(b"");
    assert_says(&said, &format!("{0} cells: {0} done, 0 to do", cells().len()));
}

#[test]
fn the_shipped_models_for_tweets_are_those_of_the_published_cells() {
    let manifest = include_bytes!("../../static/more-models/sentiment140/manifest.json");
    let manifest = Manifest::parse(manifest).unwrap();
    let mut cells = cells();
    cells.retain(|cell| (&cell.data, &cell.settings) == (&manifest.data, &manifest.settings));
    assert_eq!(cells.len(), 4);
    for cell in cells {
        assert!(manifest.results.test.attacks.contains(&cell.test.attack), "{:?}", cell.test);
    }
}
