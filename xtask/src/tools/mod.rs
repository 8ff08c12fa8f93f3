//! The pinned tools. Each function leaves its tool on the shell's PATH, installed if need be.

mod folder;
pub mod system;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::folder::ToolFolder;
use crate::process::{Aside, on_path};
use crate::workspace::Workspace;

pub const WASM: &str = "wasm32-unknown-unknown";

const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
const RUFF: &str = "0.17.8";
/// conda-forge has no wasm standard library for 1.95, the workspace's own minimum.
const CONDA_RUST: &str = "1.96.0";
/// Behind a firewall that drops packets, rustup waits for many minutes.
const RUSTUP_LIMIT: Duration = Duration::from_secs(120);

pub fn wasm_toolchain(workspace: &Workspace, sh: &Shell) -> Result<()> {
    let library = cmd!(sh, "rustc --print target-libdir --target {WASM}").read()?;
    if Path::new(&library).is_dir() {
        return Ok(());
    }
    let fallback = ToolFolder::new(workspace, "rust", CONDA_RUST);
    if !fallback.is_installed() {
        let Err(cause) = cmd!(sh, "rustup target add {WASM}").run_aside_within(RUSTUP_LIMIT) else {
            return Ok(());
        };
        ensure!(has_micromamba(sh), "{cause:#}: install Rust's {WASM} target, or micromamba");
        eprintln!("{cause:#}; the page will be built with conda-forge's Rust {CONDA_RUST}.");
    }
    let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM}={CONDA_RUST}")];
    fallback.provide(sh, |folder| conda(sh, folder, &packages))
}

pub fn trunk(workspace: &Workspace, sh: &Shell) -> Result<()> {
    if has_version(sh, "trunk", TRUNK) {
        return Ok(());
    }
    ToolFolder::new(workspace, "trunk", TRUNK).provide(sh, |folder| match has_micromamba(sh) {
        true => conda(sh, folder, &[format!("trunk={TRUNK}")]),
        false => cargo_install(sh, folder, &format!("trunk@{TRUNK}"), "trunk"),
    })
}

/// The program must be of the very version that the page links.
pub fn wasm_bindgen(workspace: &Workspace, sh: &Shell) -> Result<()> {
    let id = cmd!(sh, "cargo pkgid --locked wasm-bindgen").read()?;
    let (_, version) = id.rsplit_once('@').context("Cargo.lock has no version of wasm-bindgen")?;
    if has_version(sh, "wasm-bindgen", version) {
        return Ok(());
    }
    ToolFolder::new(workspace, "wasm-bindgen", version).provide(sh, |folder| {
        cargo_install(sh, folder, &format!("wasm-bindgen-cli@{version}"), "wasm-bindgen")
    })
}

/// False if wasm-opt is left for trunk to download, since building it takes very long.
pub fn wasm_opt(workspace: &Workspace, sh: &Shell) -> Result<bool> {
    if has_version(sh, "wasm-opt", BINARYEN) {
        return Ok(true);
    }
    let binaryen = ToolFolder::new(workspace, "binaryen", BINARYEN);
    if !binaryen.is_installed() && !has_micromamba(sh) {
        sh.set_var("TRUNK_TOOLS_WASM_OPT", format!("version_{BINARYEN}"));
        sh.set_var("XDG_CACHE_HOME", workspace.tools());
        return Ok(false);
    }
    binaryen.provide(sh, |folder| conda(sh, folder, &[format!("binaryen={BINARYEN}")]))?;
    Ok(true)
}

pub fn ruff(workspace: &Workspace, sh: &Shell) -> Result<()> {
    if has_version(sh, "ruff", RUFF) {
        return Ok(());
    }
    ToolFolder::new(workspace, "ruff", RUFF).provide(sh, |folder| {
        system::venv(sh)?;
        cmd!(sh, "python3 -m venv {folder}").run_aside()?;
        cmd!(sh, "{folder}/bin/pip install --quiet ruff=={RUFF}").run_aside()
    })
}

fn has_version(sh: &Shell, program: &str, version: &str) -> bool {
    let said = cmd!(sh, "{program} --version").ignore_stderr().read();
    said.is_ok_and(|said| said.split_whitespace().any(|word| word == version))
}

fn has_micromamba(sh: &Shell) -> bool {
    on_path(sh, "micromamba").is_some()
}

fn conda(sh: &Shell, folder: &Path, packages: &[String]) -> Result<()> {
    // Micromamba lists each environment in HOME, so it gets its own, with the user's settings.
    let users_home = std::env::home_dir().unwrap_or_default();
    let settings = [("CONDARC", ".condarc"), ("MAMBARC", ".mambarc")]
        .map(|(name, file)| (name, users_home.join(file)))
        .into_iter()
        .filter(|(name, file)| sh.var_os(name).is_none() && file.is_file());
    let home = folder.with_file_name("micromamba");
    cmd!(sh, "micromamba create --yes --root-prefix {home} --prefix {folder}")
        .args(["--override-channels", "--channel", "conda-forge"])
        .args(packages)
        .env("HOME", &home)
        .envs(settings)
        .run_aside()
}

/// Unoptimized, these tools build in half the time, and still run for seconds only.
fn cargo_install(sh: &Shell, folder: &Path, package: &str, program: &str) -> Result<()> {
    cmd!(sh, "cargo install --locked --debug {package} --bin {program} --root {folder}")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env_remove("CARGO_TARGET_DIR")
        .run_aside()
}
