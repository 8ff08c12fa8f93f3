//! Builds the trainer, and the page beside it, where the trainer looks for it.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::process::Aside;
use crate::tools;
use crate::workspace::Workspace;

pub const BINARY: &str = "backdoor-lab";
pub const PAGE: &str = "page";

pub struct Product {
    pub binary: PathBuf,
    pub page: PathBuf,
}

impl Product {
    /// A shell in which the browser tests' harness finds the product and Chromium.
    pub fn browser_shell(&self, workspace: &Workspace) -> Result<Shell> {
        let sh = workspace.sh.clone();
        sh.set_var("BACKDOOR_LAB", &self.binary);
        sh.set_var("BACKDOOR_LAB_PAGE", &self.page);
        sh.set_var("CHROMIUM", tools::system::chromium(&sh)?);
        Ok(sh)
    }
}

pub fn product(workspace: &Workspace) -> Result<Product> {
    Ok(Product { binary: trainer(workspace)?, page: page(workspace)? })
}

pub fn trainer(Workspace { sh, target, .. }: &Workspace) -> Result<PathBuf> {
    // Any other choice of packages can change burn's features, and then burn is built again.
    cmd!(sh, "cargo build --release --locked").run()?;
    Ok(target.join("release").join(BINARY))
}

pub fn page(workspace: &Workspace) -> Result<PathBuf> {
    let sh = &wasm_shell(workspace)?;
    tools::trunk(workspace, sh)?;
    tools::wasm_bindgen(workspace, sh)?;
    let offline = tools::wasm_opt(workspace, sh)?.then_some("--offline");
    // Trunk refuses the usual NO_COLOR=1.
    if sh.var_os("NO_COLOR").is_some() {
        sh.set_var("NO_COLOR", "true");
    }
    let page = sh.create_dir(workspace.target.join("release").join(PAGE))?;
    sh.change_dir("web");
    cmd!(sh, "trunk build --release --locked {offline...} --dist {page}").run_aside()?;
    Ok(page)
}

/// A shell whose `cargo` can build for wasm, and does so in the wasm target folder.
pub fn wasm_shell(workspace: &Workspace) -> Result<Shell> {
    let sh = workspace.sh.clone();
    sh.set_var("CARGO_TARGET_DIR", workspace.wasm_target());
    tools::wasm_toolchain(workspace, &sh)?;
    Ok(sh)
}
