//! `cargo xtask`: reads the command line and starts one task.

mod bench;
mod build;
mod format;
mod freshness;
mod gpu_kit;
mod package;
mod process;
mod test;
mod tools;
mod workspace;

use std::os::unix::process::CommandExt;
use std::path::{PathBuf, absolute};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use xshell::{Shell, cmd};

use crate::workspace::Workspace;

/// Build, test and pack Backdoor Lab. Each task installs the tools that it lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the trainer and the page, and serve the demo on this machine
    Demo {
        /// 0 takes any free port [default: 8080 if it is free]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Write the demo as a folder of static files
    Site {
        /// A new or empty folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Run the linters and the tests
    Test {
        /// [default: lint native browser]
        parts: Vec<test::Part>,
    },
    /// Format every Rust file
    Fmt,
    /// Time the product beside PyTorch and onnxruntime-web
    Bench(bench::Bench),
    /// Pack the binary and the page as an archive
    Dist {
        /// [default: dist]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Install the binary and the page
    Install {
        /// The command becomes DIR/bin/backdoor-lab [default: cargo's own folder]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
    /// Pack what a GPU machine with no network and no Rust needs
    GpuKit {
        /// Holds rt-polarity.neg and rt-polarity.pos [default: ../shared/data/mr]
        #[arg(long, value_name = "FOLDER")]
        mr: Option<PathBuf>,
        /// [default: dist/gpu-kit]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    process::forget_cargo_run();
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    let workspace = &Workspace::find(Shell::new()?)?;
    let sh = &workspace.sh;
    freshness::restart_if_foreign(workspace)?;
    if !matches!(task, Task::Test { .. } | Task::Fmt) {
        freshness::claim_target(workspace)?;
    }

    // Commands run in the workspace's root, but the caller's paths start where the caller stands.
    let given_or = |given: Option<PathBuf>, default| {
        given.map_or_else(|| Ok(workspace.root.join(default)), absolute)
    };
    match task {
        Task::Demo { port } => {
            let binary = build::product(workspace)?.binary;
            let port = port.map(|port| format!("--port={port}"));
            // The server takes this process's place, so whatever stops one stops the other.
            let cause = Command::from(cmd!(sh, "{binary} serve {port...}")).exec();
            return Err(cause).context("cannot start the server");
        }
        Task::Site { out } => {
            let (binary, out) = (build::product(workspace)?.binary, absolute(out)?);
            cmd!(sh, "{binary} export --to site --out {out}").run()?;
        }
        Task::Test { parts } => {
            let is_ci = sh.var_os("CI").is_some();
            freshness::recorded(workspace, is_ci, || test::run(workspace, &parts))?;
        }
        Task::Fmt => format::rustfmt(workspace, &[])?,
        Task::Bench(bench) => bench.run(workspace)?,
        Task::Dist { out } => {
            let product = build::product(workspace)?;
            let archive = package::archive(workspace, &product, &given_or(out, "dist")?)?;
            println!("{}", archive.display());
        }
        Task::Install { root } => {
            let root = absolute(root.map_or_else(package::cargo_root, Ok)?)?;
            let command = package::install(sh, &build::product(workspace)?, &root)?;
            println!("{}", command.display());
        }
        Task::GpuKit { mr, out } => {
            let (mr, out) = (given_or(mr, "../shared/data/mr")?, given_or(out, "dist/gpu-kit")?);
            gpu_kit::pack(workspace, &mr, &out)?;
        }
    }
    Ok(())
}
