//! `backdoor-lab`: the command line. Results go to stdout, and progress and errors to stderr.

mod cache;
mod classroom;
mod commands;
mod data;
mod defend;
#[cfg(test)]
mod demo_figures;
mod device;
mod export;
mod files;
mod http;
mod hub;
mod model_folder;
mod pipeline;
mod pretrained;
mod progress;
mod report;
mod server;
mod site;
mod sweep;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

// Every tensor operation allocates, and the system allocator returns large blocks to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    device::hush_mesa();
    let Err(error) = commands::Cli::parse().run() else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    progress::say(format!("error: {error:#}"));
    ExitCode::FAILURE
}
