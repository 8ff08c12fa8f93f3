//! Where the checkout and its build folders are.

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
    /// The names of the workspace's packages.
    pub members: Vec<String>,
}

impl Workspace {
    /// Asks cargo at run time: checkouts that share a target folder share this program too.
    pub fn find() -> Result<Self> {
        let sh = Shell::new()?;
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

    pub fn tools(&self) -> PathBuf {
        self.target.join("tools")
    }
}
