//! Writes the report of a run or of sweeps: one HTML file, and its tables and figures beside it.

mod sources;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use records::manifest::FileRecord;
use report::{Report, Spread, html};
use shared::lab::Files;

use self::sources::Sources;
use crate::files;

const FILE: &str = "report.html";
const FOLDER: &str = "report-files";
/// Lists the files that the last report wrote in that folder, so that no other is ever removed.
const WRITTEN: &str = ".written";

/// Whether the folder has a report that Backdoor Lab wrote.
pub(crate) fn is_in(folder: &Path) -> bool {
    let page = std::fs::read_to_string(folder.join(FILE)).unwrap_or_default();
    page.contains("<main class=\"report\">") && page.contains(&format!("{FOLDER}/cells.csv"))
}

/// Reports on the run or the cells in `source`, and returns the path of the HTML file.
pub fn write(source: &Path, out: &Path, spread: Spread) -> Result<PathBuf> {
    let Sources { cells, failures, run } = Sources::find(source)?;
    let cause = match failures.first() {
        Some(failure) => {
            format!("all of its cells failed, the first with: {}", failure.cause.trim())
        }
        None => "it holds no run and no finished cell of a sweep".into(),
    };
    ensure!(!cells.is_empty(), "there is nothing to report in {}: {cause}", source.display());
    let report = Report::with_spread(&cells, &failures, run.as_ref(), spread);

    let (folder, path) = (out.join(FOLDER), out.join(FILE));
    let before = std::fs::read_to_string(folder.join(WRITTEN)).unwrap_or_default();
    let contents = Vec::from_iter(report.files().into_iter().chain(report.prediction_files()));
    let written = Vec::from_iter(contents.iter().map(|(name, _)| name.as_str()));
    let new = Vec::from_iter(
        written.iter().copied().filter(|name| before.lines().all(|old| old != *name)),
    );
    let unlisted = new.iter().map(|name| folder.join(name));
    let mut others = unlisted.chain((!is_in(out)).then(|| path.clone()));
    if let Some(other) = others.find(|path| path.symlink_metadata().is_ok()) {
        bail!(
            "{} is not a file of ours, and is left as it is: choose another --out",
            other.display()
        );
    }
    // Listed first, so that an interrupted report still knows its files.
    let all = Vec::from_iter(before.lines().chain(new));
    files::write_whole(&folder.join(WRITTEN), all.join("\n").as_bytes())?;
    for (name, contents) in &contents {
        files::write_whole(&folder.join(name), contents.as_bytes())?;
    }
    let is_inside =
        |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    for stale in before.lines().filter(is_inside).filter(|name| !written.contains(name)) {
        let path = folder.join(stale);
        if path.is_file() {
            std::fs::remove_file(&path)
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    files::write_whole(&folder.join(WRITTEN), written.join("\n").as_bytes())?;
    files::write_whole(&path, html::report(&report, FOLDER).as_bytes())?;
    Ok(path)
}

/// The page's results view, from the cells in `source`, for a site's folder named `folder`.
/// `files.json` lists every file, for keeping them offline.
pub(crate) fn for_page(source: &Path, folder: &str) -> Result<Files> {
    let cells = if source.is_dir() { Sources::find(source)?.cells } else { vec![] };
    let report = Report::new(&cells, &[], None);
    let mut files = Vec::new();
    if !cells.is_empty() {
        files = report.files();
        files.push((FILE.into(), html::report(&report, ".")));
    }
    files.extend(report.page_files(folder));
    let records = files.iter().map(|(name, contents)| (name, FileRecord::of(contents.as_bytes())));
    files.push(("files.json".into(), serde_json::to_string(&BTreeMap::from_iter(records))?));
    Ok(files.into_iter().map(|(name, contents)| (name, contents.into())).collect())
}
