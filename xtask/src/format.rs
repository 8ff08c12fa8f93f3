//! Runs rustfmt on every Rust file by name: `cargo fmt` misses the modules that a macro declares.

use anyhow::Result;
use xshell::cmd;

use crate::workspace::Workspace;

pub fn rustfmt(workspace: &Workspace, flags: &[&str]) -> Result<()> {
    let (Workspace { sh, edition, .. }, files) = (workspace, workspace.files("*.rs")?);
    Ok(cmd!(sh, "rustfmt --edition {edition} {flags...} {files...}").quiet().run()?)
}
