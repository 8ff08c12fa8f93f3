//! The pinned tools. Each function returns its tool or leaves it on the shell's PATH, installed
//! if need be.

mod folder;
pub mod system;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::folder::ToolFolder;
use crate::process::{Aside, on_path};
use crate::workspace::Workspace;

pub const WASM: &str = "wasm32-unknown-unknown";
pub const TRANSFORMERS_PYTHON: &str = "TRANSFORMERS_PYTHON";

const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
const RUFF: &str = "0.17.8";
const MYPY: &str = "2.5.0";
const PYTORCH: [(&str, &str); 3] =
    [("torch", "2.16.0"), ("transformers", "5.27.1"), ("peft", "0.22.0")];
const ONNX_MODEL: &str = "Xenova/all-MiniLM-L6-v2";
const ONNX_COMMIT: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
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

pub fn python_linters(workspace: &Workspace, sh: &Shell) -> Result<()> {
    for (name, version) in [("ruff", RUFF), ("mypy", MYPY)] {
        if !has_version(sh, name, version) {
            let install = |folder: &Path| pip(sh, folder, &[(name, version)]);
            ToolFolder::new(workspace, name, version).provide(sh, install)?;
        }
    }
    Ok(())
}

/// A Python with PyTorch, for the tests of exported checkpoints and for the benchmarks' peer.
pub fn pytorch(workspace: &Workspace, sh: &Shell) -> Result<PathBuf> {
    if let Some(python) = sh.var_os(TRANSFORMERS_PYTHON) {
        return Ok(python.into());
    }
    let (sh, versions) = (&sh.clone(), PYTORCH.map(|(_, version)| version).join("-"));
    let install = |folder: &Path| pip(sh, folder, &PYTORCH);
    ToolFolder::new(workspace, "pytorch", &versions).provide(sh, install)?;
    on_path(sh, "python").context("the virtual environment has no python")
}

/// The folder of the models that the browser benchmarks' peer runs.
pub fn onnx_models(workspace: &Workspace, sh: &Shell) -> Result<PathBuf> {
    let models = ToolFolder::new(workspace, "minilm-onnx", &ONNX_COMMIT[..8]);
    models.provide(sh, |folder| {
        system::program(sh, "curl")?;
        let hub = sh.var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let from = format!("{}/{ONNX_MODEL}/resolve/{ONNX_COMMIT}/onnx", hub.trim_end_matches('/'));
        ["model.onnx", "model_quantized.onnx"].into_iter().try_for_each(|file| {
            cmd!(sh, "curl -fsSL --retry 3 --create-dirs -o {folder}/{file} {from}/{file}")
                .run_aside()
        })
    })?;
    Ok(models.path().into())
}

/// Installs the packages that `folder`'s lock file lists, unless this very file's are there.
pub fn node_modules(sh: &Shell, folder: &str) -> Result<()> {
    const INSTALLED: &str = "node_modules/.installed";
    let _there = sh.push_dir(folder);
    let lock = sh.read_file("package-lock.json")?;
    if sh.read_file(INSTALLED).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    system::program(sh, "npm")?;
    cmd!(sh, "npm ci --no-audit --no-fund").run_aside()?;
    Ok(sh.write_file(INSTALLED, lock)?)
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

fn pip(sh: &Shell, folder: &Path, packages: &[(&str, &str)]) -> Result<()> {
    system::venv(sh)?;
    cmd!(sh, "python3 -m venv {folder}").run_aside()?;
    let pins = packages.iter().map(|(name, version)| format!("{name}=={version}"));
    cmd!(sh, "{folder}/bin/pip install --quiet {pins...}").run_aside()
}

/// Unoptimized, these tools build in half the time, and still run for seconds only.
fn cargo_install(sh: &Shell, folder: &Path, package: &str, program: &str) -> Result<()> {
    cmd!(sh, "cargo install --locked --debug {package} --bin {program} --root {folder}")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env_remove("CARGO_TARGET_DIR")
        .run_aside()
}
