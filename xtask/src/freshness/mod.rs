//! Keeps one checkout from using what another built in a shared target folder.
//!
//! Cargo files a workspace's crates under their relative paths and judges them by the sources'
//! times alone, so a later build of other sources passes for fresh.

pub mod contents;
mod record;
#[cfg(test)]
mod tests;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use self::record::{Builds, Record, builds, held_throughout, sources};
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
    let Workspace { sh, root, members, .. } = workspace;
    let ours = root.as_os_str().as_encoded_bytes();
    if sh.read_binary_file(stamp(workspace)).is_ok_and(|last| last == ours) {
        return Ok(());
    }
    Record::remove(workspace)?;
    let packages = &Vec::from_iter(members.iter().map(|name| format!("--package={name}")));
    let wasm = workspace.wasm_target();
    cmd!(sh, "cargo clean --quiet --release {packages...}").run()?;
    if wasm.is_dir() {
        cmd!(sh, "cargo clean --quiet --release {packages...} --target {WASM} --target-dir {wasm}")
            .run()?;
    }
    Ok(sh.write_file(stamp(workspace), ours)?)
}

/// Runs `task`, and records what it built from which sources. CI keeps the builds that the last
/// record vouches for. It sets back its sources' times to do so, which only a clone with no other
/// target folder can afford.
pub fn recorded<T>(
    workspace: &Workspace,
    is_ci: bool,
    task: impl FnOnce() -> Result<T>,
) -> Result<T> {
    // Those of plain cargo commands, which may have run in any checkout.
    let mut unvouched = Builds::new();
    if is_ci {
        // The builds that are kept may go on watching files in another checkout.
        workspace.sh.remove_path(stamp(workspace))?;
        Record::read(workspace).date_sources(workspace)?;
    } else {
        claim_target(workspace)?;
        unvouched = &builds(workspace)? - &Record::read(workspace).builds;
    }
    let before = sources(workspace)?;
    let outcome = task();
    let sources = held_throughout(before, sources(workspace)?);
    Record { sources, builds: &builds(workspace)? - &unvouched }.write(workspace)?;
    outcome
}

/// Holds the root of the checkout that ran the last task.
fn stamp(workspace: &Workspace) -> PathBuf {
    workspace.target.join("last-checkout")
}
