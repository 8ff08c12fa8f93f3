//! Builds the trainer, and the page beside it, where the trainer looks for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::freshness::contents::{files_under, hashes};
use crate::process::Aside;
use crate::tools::{self, WASM};
use crate::workspace::Workspace;

pub const BINARY: &str = "backdoor-lab";
pub const PAGE: &str = "page";
/// Cargo's flags for the page's programs.
pub const WEB: [&str; 5] = ["--release", "--package", "backdoor-lab-web", "--target", WASM];

pub struct Product {
    pub binary: PathBuf,
    pub page: PathBuf,
}

impl Product {
    /// A shell in which the browser tests' harness finds the product and Chromium.
    pub fn browser_shell(&self, workspace: &Workspace, chromium: &str) -> Result<Shell> {
        let sh = workspace.sh.clone();
        sh.set_var("BACKDOOR_LAB", &self.binary);
        sh.set_var("BACKDOOR_LAB_PAGE", &self.page);
        sh.set_var("CHROMIUM", tools::system::chromium(&sh, chromium)?);
        Ok(sh)
    }
}

pub fn product(workspace: &Workspace) -> Result<Product> {
    // First, so that a toolchain that is not to be had is known before the long wait.
    wasm_shell(workspace)?;
    // Each spends minutes in one crate of burn's, on one core.
    let (binary, page) = workspace.side_by_side(trainer, page)?;
    Ok(Product { binary, page })
}

pub fn trainer(Workspace { sh, target, .. }: &Workspace) -> Result<PathBuf> {
    // Any other choice of packages can change burn's features, and then burn is built again.
    cmd!(sh, "cargo build --release --locked").run()?;
    Ok(target.join("release").join(BINARY))
}

pub fn page(workspace: &Workspace) -> Result<PathBuf> {
    let sh = &wasm_shell(workspace)?;
    // Trunk would build the programs one after another.
    cmd!(sh, "cargo build --locked --bins {WEB...}").run()?;
    let page = sh.create_dir(workspace.target.join("release").join(PAGE))?;
    let stamp = workspace.wasm_target().join("last-page");
    let ingredients = page_ingredients(workspace)?;
    let state = || -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&(&ingredients, hashes(sh, files_under(&page, None)?)?))?)
    };
    if sh.read_binary_file(&stamp).ok() != Some(state()?) {
        bundle(workspace, sh, &page)?;
        sh.write_file(stamp, state()?)?;
    }
    Ok(page)
}

/// The hash of all that trunk makes the page from: the programs, the files, and the tools' pins.
fn page_ingredients(workspace: &Workspace) -> Result<BTreeMap<PathBuf, String>> {
    let Workspace { sh, root, .. } = workspace;
    let mut files = sh.read_dir(workspace.wasm_target().join(WASM).join("release"))?;
    files.retain(|file| file.extension().is_some_and(|end| end == "wasm"));
    for folder in ["static", "results", "web"] {
        for file in files_under(&root.join(folder), None)? {
            files.push(file.strip_prefix(root)?.into());
        }
    }
    files.extend(["xtask/src/build.rs", "xtask/src/tools/mod.rs"].map(PathBuf::from));
    hashes(sh, files)
}

fn bundle(workspace: &Workspace, sh: &Shell, page: &Path) -> Result<()> {
    tools::trunk(workspace, sh)?;
    let offline = tools::wasm_opt(workspace, sh)?.then_some("--offline");
    // Where trunk downloads wasm-opt it downloads this too, which takes minutes to build.
    if offline.is_some() {
        tools::wasm_bindgen(workspace, sh)?;
    }
    // Trunk refuses the usual NO_COLOR=1.
    if sh.var_os("NO_COLOR").is_some() {
        sh.set_var("NO_COLOR", "true");
    }
    let _there = sh.push_dir("web");
    cmd!(sh, "trunk build --release --locked {offline...} --dist {page}").run_aside()
}

/// A shell whose `cargo` can build for wasm, and does so in the wasm target folder.
pub fn wasm_shell(workspace: &Workspace) -> Result<Shell> {
    let sh = workspace.sh.clone();
    sh.set_var("CARGO_TARGET_DIR", workspace.wasm_target());
    tools::wasm_toolchain(workspace, &sh)?;
    Ok(sh)
}
