//! What the target folder was built from, so that a new clone rebuilds only what differs.
//!
//! A test run records each source's hash and time, and the builds that it can vouch for. A clone
//! whose sources are given those times again looks to cargo like the checkout that was recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::contents::{files_under, hashes};
use crate::workspace::Workspace;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub sources: Sources,
    pub builds: Builds,
}

/// The checkout's files and folders, by their paths from its root.
pub type Sources = BTreeMap<PathBuf, Source>;

/// Each `.d` file, in which rustc lists what a build read, and when it was written.
pub type Builds = BTreeSet<(PathBuf, SystemTime)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// A file's hash, or the names in a folder, which a build script may watch.
    contents: String,
    modified: SystemTime,
}

impl Record {
    fn path(workspace: &Workspace) -> PathBuf {
        workspace.target.join("built-from.json")
    }

    /// One that is absent or damaged vouches for nothing.
    pub fn read(workspace: &Workspace) -> Self {
        let bytes = std::fs::read(Self::path(workspace)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn write(&self, workspace: &Workspace) -> Result<()> {
        Ok(workspace.sh.write_file(Self::path(workspace), serde_json::to_vec(self)?)?)
    }

    pub fn remove(workspace: &Workspace) -> Result<()> {
        Ok(workspace.sh.remove_path(Self::path(workspace))?)
    }

    /// Sets the time of every source, so that cargo rebuilds whatever this does not vouch for.
    pub fn date_sources(&self, workspace: &Workspace) -> Result<()> {
        let sources = sources(workspace)?;
        let contents = |all: &Sources, path: &Path| all.get(path).map(|one| one.contents.clone());
        let changed = Vec::from_iter(
            (sources.keys().chain(self.sources.keys()))
                .filter(|path| contents(&sources, path) != contents(&self.sources, path)),
        );
        // Cargo watches a file from outside a crate's folder in the checkout that built the crate.
        let is_changed_outside = |input: &PathBuf| {
            let is_outside =
                input.is_absolute() || input.components().any(|part| part == Component::ParentDir);
            is_outside && changed.iter().any(|path| without_dots(input).ends_with(path))
        };
        let mut stale = BTreeSet::from_iter(changed.iter().map(|&path| path.clone()));
        for build in builds(workspace)? {
            let inputs = inputs(&build.0)?;
            if !self.builds.contains(&build) || inputs.iter().any(is_changed_outside) {
                // The crate's root. That of a dependency is none of the sources.
                stale.extend(inputs.into_iter().next());
            }
        }
        let now = SystemTime::now();
        for path in sources.keys() {
            let time = if stale.contains(path) { now } else { self.sources[path].modified };
            File::open(workspace.root.join(path))?.set_modified(time)?;
        }
        Ok(())
    }
}

pub fn sources(workspace: &Workspace) -> Result<Sources> {
    let mut contents = hashes(&workspace.sh, workspace.files("*")?)?;
    let files = Vec::from_iter(contents.keys().cloned());
    for path in BTreeSet::from_iter(files.iter().flat_map(|file| file.ancestors())) {
        if let Some(folder) = path.parent().filter(|&folder| folder != Path::new("")) {
            *contents.entry(folder.into()).or_default() += &format!("{}\n", path.display());
        }
    }
    let dated = |(path, contents)| {
        let modified = workspace.root.join(&path).metadata()?.modified()?;
        Ok((path, Source { contents, modified }))
    };
    contents.into_iter().map(dated).collect()
}

/// Nobody can say which builds saw an edit in between, so an edited source will match no clone's.
pub fn held_throughout(before: Sources, after: Sources) -> Sources {
    let paths = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let held = |path: &PathBuf| match (before.get(path), after.get(path)) {
        (Some(first), Some(last)) if first == last => first.clone(),
        _ => Source { contents: "edited".into(), modified: SystemTime::now() },
    };
    paths.into_iter().map(|path| (path.clone(), held(path))).collect()
}

pub fn builds(workspace: &Workspace) -> Result<Builds> {
    let files = files_under(&workspace.target, Some(&workspace.tools()))?;
    let lists = files.into_iter().filter(|file| file.extension().is_some_and(|end| end == "d"));
    lists.map(|list| Ok((list.clone(), list.metadata()?.modified()?))).collect()
}

/// The files that a build read, its crate's root first. Each has a line `PATH:` in the list.
fn inputs(list: &Path) -> Result<Vec<PathBuf>> {
    let list = String::from_utf8_lossy(&std::fs::read(list)?).replace("\\ ", " ");
    Ok(list.lines().filter_map(|line| line.strip_suffix(':')).map(PathBuf::from).collect())
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
