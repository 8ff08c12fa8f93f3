//! Keeps one checkout from using what another built in a shared target folder.
//!
//! Cargo files a workspace's crates under their relative paths and judges them by the sources'
//! times alone, so a later build of other sources passes for fresh.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::tools::WASM;
use crate::workspace::Workspace;

/// Builds and starts xtask again if this one came from another checkout.
pub fn restart_if_foreign(Workspace { sh, root, .. }: &Workspace) -> Result<()> {
    const RESTARTED: &str = "XTASK_RESTARTED";
    if Path::new(env!("CARGO_MANIFEST_DIR")).parent() == Some(root) {
        return Ok(());
    }
    ensure!(sh.var_os(RESTARTED).is_none(), "another checkout is building in this target folder");
    cmd!(sh, "cargo clean --quiet --package xtask").run()?;
    let arguments = std::env::args_os().skip(1);
    let cause = Command::new("cargo").arg("xtask").args(arguments).env(RESTARTED, "1").exec();
    Err(cause).context("cannot start cargo")
}

/// Drops the workspace's own crates unless this checkout ran the last task. Dependencies stay.
pub fn claim_target(workspace: &Workspace) -> Result<()> {
    let Workspace { sh, root, target, members, .. } = workspace;
    let (stamp, ours) = (target.join("last-checkout"), root.as_os_str().as_encoded_bytes());
    // Plain cargo commands leave no stamp, so CI trusts none.
    if sh.var_os("CI").is_none() && sh.read_binary_file(&stamp).is_ok_and(|last| last == ours) {
        return Ok(());
    }
    let packages = &Vec::from_iter(members.iter().map(|name| format!("--package={name}")));
    let wasm = workspace.wasm_target();
    cmd!(sh, "cargo clean --quiet --release {packages...}").run()?;
    if wasm.is_dir() {
        cmd!(sh, "cargo clean --quiet --release {packages...} --target {WASM} --target-dir {wasm}")
            .run()?;
    }
    Ok(sh.write_file(stamp, ours)?)
}
