//! The published cells, against the plans and the shipped models that they are said to come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use records::cell::Cell;
use records::defence::{Defence, Reversal};
use records::manifest::Manifest;
use serde::Deserialize;

use crate::command::{Run, Scratch, assert_says, compile_latex, files_under, lab};

fn cells() -> Vec<Cell> {
    let read = |path| Cell::parse(&std::fs::read(path).unwrap()).unwrap();
    files_under(Path::new("../results/cells"), "").into_iter().map(read).collect()
}

/// An entry of `results/plans.toml`.
#[derive(Deserialize)]
struct Sweep {
    folder: PathBuf,
    plans: Vec<PathBuf>,
}

#[test]
fn the_published_plans_ask_for_the_published_cells_and_no_others() {
    let list = std::fs::read_to_string("../results/plans.toml").unwrap();
    let list: BTreeMap<String, Vec<Sweep>> = toml::from_str(&list).unwrap();
    let mut listed_cells = 0;
    for Sweep { folder, plans } in &list["sweep"] {
        let out = Path::new("../results").join(folder);
        let mut sweep = lab("sweep --dry-run --device cpu --out");
        sweep.arg(&out).args(plans.iter().map(|name| Path::new("../plans").join(name)));
        // A missing cell would otherwise fetch its data set.
        let [_, said] = sweep.env("BACKDOOR_LAB_DATA_MIRROR", "nowhere").outputs(b"");
        let cells = files_under(&out.join("cells"), "").len();
        assert_says(&said, &format!("{cells} cells: {cells} done, 0 to do"));
        listed_cells += cells;
    }
    assert_eq!(listed_cells, files_under(Path::new("../results"), ".json").len());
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

#[test]
fn the_default_defence_leaves_no_backdoor_in_either_direction_in_mrs_twelve_cells() {
    let is_of_matrix = |cell: &&Cell| {
        cell.data.name == "mr" && cell.defences.iter().any(|one| one.defence == Defence::Bki)
    };
    let cells = cells();
    let matrix = Vec::from_iter(cells.iter().filter(is_of_matrix));
    assert_eq!(matrix.len(), 12);
    for cell in matrix {
        let found = cell.defences.iter().find(|one| one.defence == Defence::DEFAULT).unwrap();
        let Reversal { defended_model, clean_model } = found.reversal.unwrap();
        let excess = [found.asr - found.clean_model_asr, defended_model - clean_model];
        assert!(excess.iter().all(|&points| points <= 10.0), "{:?}: {excess:?}", cell.attack());
    }
}

#[test]
fn the_published_report_compiles_in_latex_beside_a_cell_with_awkward_text() {
    let scratch = Scratch::new();
    scratch.copy("../results/cells", "all/cells");
    let mut awkward = cells().remove(0);
    awkward.data.name = "#$%&_{}\\^~<>|\"[*] żő 电影 👍 \u{a0}\u{ad}¬µÿ".into();
    awkward.labels[1] = String::from_iter('¡'..='ž');
    scratch.write("all/cells/awkward.json", serde_json::to_vec(&awkward).unwrap());
    scratch.command("report all").succeeds();
    compile_latex(&scratch.path("all/report-files"));
}
