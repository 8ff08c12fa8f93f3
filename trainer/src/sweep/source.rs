//! A plan's table: from a TOML file, from a run folder's record, or from a cell's.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use records::cell::Cell;
use serde_json::{Value, json};
use toml::Table;

use crate::files;
use crate::pipeline::RECORD;

const MAX_PLAN_BYTES: usize = 1 << 20;

/// With the folder that its paths start from.
pub fn read(path: &Path) -> Result<(Table, PathBuf)> {
    let file = if path.is_dir() { path.join(RECORD) } else { path.into() };
    anyhow::ensure!(
        !path.is_dir() || file.is_file(),
        "it has no {RECORD}: a run gets one when its `train` command is given again"
    );
    let bytes = files::read_at_most(&file, MAX_PLAN_BYTES)?;
    let is_cell = file.extension().is_some_and(|ending| ending == "json");
    let table = if is_cell { of_cell(&Cell::parse(&bytes)?) } else { parse(&bytes) };
    Ok((table?, file.parent().unwrap_or(path).into()))
}

/// Its own plan, with a grid for each of our defences that it has. A cell never starts a program.
fn of_cell(cell: &Cell) -> Result<Table> {
    let mut plan =
        cell.plan.clone().context("this cell holds no plan, since it was made before 0.2.0")?;
    let attack = plan.shift_remove("grid").and_then(|mut grids| Some(grids.get_mut(0)?.take()));
    plan.extend(
        attack
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone())),
    );
    plan.shift_remove("command");
    let defences = cell.defences.iter().filter(|figures| figures.defence.about().is_some()).map(|figures| {
        json!({ "defences": figures.defence, "defence_sample": figures.clean_texts.max(figures.triggered_texts) })
    });
    plan.insert("grid".into(), [json!({})].into_iter().chain(defences).collect());
    Ok(Table::try_from(plan)?)
}

pub fn parse(bytes: &[u8]) -> Result<Table> {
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
