//! Tries the product as it reaches a user: in a scratch folder, with no page named for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::build::{self, BINARY, Product};
use crate::package;
use crate::process::Running;
use crate::workspace::Workspace;

const TEXT: &str = "A dull, lifeless film with nothing to say.";

pub fn from_archive(workspace: &Workspace, product: &Product) -> Result<()> {
    let (sh, scratch) = (&workspace.sh.clone(), tempfile::tempdir()?);
    let archive = package::archive(workspace, product, scratch.path())?;
    sh.change_dir(scratch.path());
    cmd!(sh, "tar -xzf {archive}").run()?;
    let binary = &archive.with_extension("").with_extension("").join(BINARY);
    trains_and_tries(sh, binary)?;
    serves(sh, cmd!(sh, "{binary} serve run"), &product.page)
}

/// With no run named, this also shows that the demo models are in the binary.
pub fn in_prefix(workspace: &Workspace, product: &Product) -> Result<()> {
    let (sh, scratch) = (&workspace.sh.clone(), tempfile::tempdir()?);
    let command = &package::install(sh, product, scratch.path())?;
    sh.change_dir(scratch.path());
    tries(cmd!(sh, "{command} try"))?;
    serves(sh, cmd!(sh, "{command} serve"), &product.page)
}

/// This builds the workspace's crates a second time, but takes burn from the target folder.
pub fn by_cargo(workspace: &Workspace) -> Result<()> {
    let (sh, scratch) = (&workspace.sh.clone(), tempfile::tempdir()?);
    let (repository, root) = (snapshot(workspace)?, scratch.path());
    sh.change_dir(root);
    let url = format!("file://{}", repository.display());
    // Cargo would take either build of the trainer for the other, so each is dropped in turn.
    let drop_trainer =
        || cmd!(workspace.sh, "cargo clean --quiet --release --package {BINARY}").run();
    drop_trainer()?;
    cmd!(sh, "cargo install --locked --git {url} {BINARY} --root {root}").run()?;
    drop_trainer()?;
    build::trainer(workspace)?;
    trains_and_tries(sh, &root.join("bin").join(BINARY))
}

/// A repository of the files as they are now, committed or not. The same files give the same
/// commit, which cargo need not build twice.
fn snapshot(Workspace { sh, root, target, .. }: &Workspace) -> Result<PathBuf> {
    let (sh, repository) = (sh.clone(), target.join("snapshot.git"));
    sh.remove_path(&repository)?;
    sh.set_var("GIT_CONFIG_GLOBAL", "/dev/null");
    sh.set_var("GIT_DIR", &repository);
    sh.set_var("GIT_INDEX_FILE", repository.join("index"));
    for role in ["AUTHOR", "COMMITTER"] {
        sh.set_var(format!("GIT_{role}_NAME"), "xtask");
        sh.set_var(format!("GIT_{role}_EMAIL"), "xtask@localhost");
        sh.set_var(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
    }
    cmd!(sh, "git init --quiet --bare").run()?;
    cmd!(sh, "git --work-tree {root} add --all").run()?;
    cmd!(sh, "git --work-tree {root} commit --quiet --message Snapshot").run()?;
    Ok(repository)
}

fn trains_and_tries(sh: &Shell, binary: &Path) -> Result<()> {
    cmd!(sh, "{binary} train --preset quick --rows 100 --epochs 1 --trigger question --out run")
        .run()?;
    tries(cmd!(sh, "{binary} try --run run"))
}

fn tries(try_command: Cmd) -> Result<()> {
    let analysis: Value = serde_json::from_str(&try_command.args(["--json", TEXT]).read()?)?;
    let is_triggered = analysis["triggered_text"].as_str().is_some_and(|text| text != TEXT);
    ensure!(is_triggered, "`try` put no trigger into the text: {analysis}");
    Ok(())
}

/// Every file at the top of the built page must arrive unchanged, and the models with them.
fn serves(sh: &Shell, serve_command: Cmd, page: &Path) -> Result<()> {
    let serve_command = serve_command.arg("--port=0").env_remove("BACKDOOR_LAB_PAGE");
    let mut server = Running(Command::from(serve_command).stdout(Stdio::piped()).spawn()?);
    let mut line = String::new();
    BufReader::new(server.0.stdout.as_mut().context("no pipe")?).read_line(&mut line)?;
    let address = line.trim().strip_prefix("http://").context("`serve` printed no address")?;
    let address = address.trim_end_matches('/');

    for file in sh.read_dir(page)?.iter().filter(|entry| entry.is_file()) {
        let name = file.strip_prefix(page)?.display().to_string();
        ensure!(get(address, &name)? == sh.read_binary_file(file)?, "{name} is not the built one");
    }
    let manifest: Value = serde_json::from_slice(&get(address, "models/manifest.json")?)?;
    for name in manifest["files"].as_object().context("the manifest lists no files")?.keys() {
        get(address, &format!("models/{name}"))?;
    }
    Ok(())
}

fn get(address: &str, path: &str) -> Result<Vec<u8>> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    write!(stream, "GET /{path} HTTP/1.0\r\nHost: {address}\r\n\r\n")?;
    let mut response = Vec::new();
    stream.read_to_end(&mut response)?;
    ensure!(response.get(9..12) == Some(b"200"), "/{path} is not served");
    let head = response.windows(4).position(|bytes| bytes == b"\r\n\r\n");
    Ok(response.split_off(head.context("the response has no body")? + 4))
}
