//! Where the checkout, its files and its build folders are.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

#[derive(Clone)]
pub struct Workspace {
    /// Runs commands in `root`.
    pub sh: Shell,
    pub root: PathBuf,
    pub target: PathBuf,
    pub version: String,
    pub edition: String,
    /// The names of the workspace's packages.
    pub members: Vec<String>,
}

impl Workspace {
    /// Asks cargo at run time: checkouts that share a target folder share this program too.
    pub fn find(sh: Shell) -> Result<Self> {
        let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?;
        let metadata: Value = serde_json::from_str(&metadata)?;
        let text = |value: &Value, key: &str| {
            value[key].as_str().map(String::from).with_context(|| format!("cargo gave no {key}"))
        };
        let packages = metadata["packages"].as_array().context("cargo listed no packages")?;
        let root = PathBuf::from(text(&metadata, "workspace_root")?);
        let target = PathBuf::from(text(&metadata, "target_directory")?);
        sh.change_dir(&root);
        // The caller's value may be relative to another folder.
        sh.set_var("CARGO_TARGET_DIR", &target);
        Ok(Self {
            version: text(&packages[0], "version")?,
            edition: text(&packages[0], "edition")?,
            members: packages.iter().map(|package| text(package, "name")).collect::<Result<_>>()?,
            sh,
            root,
            target,
        })
    }

    /// Apart from the native build, since another toolchain may make it.
    pub fn wasm_target(&self) -> PathBuf {
        self.target.join("wasm")
    }

    /// Target folders may share it through a link, and the tools work under one path only.
    pub fn tools(&self) -> PathBuf {
        let tools = self.target.join("tools");
        tools.read_link().map_or(tools, |shared| self.target.join(shared))
    }

    /// The files that match a pattern and that git does not ignore, by their paths from `root`.
    pub fn files(&self, pattern: &str) -> Result<Vec<PathBuf>> {
        let listing = cmd!(self.sh, "git ls-files -z --cached --others --exclude-standard");
        let listing = listing.arg(pattern).read()?;
        let files = listing.split_terminator('\0').map(PathBuf::from);
        Ok(files.filter(|file| self.root.join(file).is_file()).collect())
    }

    /// Does two jobs at once, each with a shell of its own, and waits for both.
    pub fn side_by_side<A, B: Send>(
        &self,
        first: impl FnOnce(&Self) -> Result<A>,
        second: impl FnOnce(&Self) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let copy = self.clone();
        // Two progress bars would overwrite each other.
        copy.sh.set_var("CARGO_TERM_PROGRESS_WHEN", "never");
        std::thread::scope(|threads| {
            let second = threads.spawn(move || second(&copy));
            let first = first(self);
            let second = second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok((first?, second?))
        })
    }
}
