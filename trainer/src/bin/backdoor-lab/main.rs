//! `backdoor-lab`: the command line. Results go to stdout, and progress and errors to stderr.

mod bars;
mod commands;
mod gpu;
mod server;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

// Every tensor operation allocates, and the system allocator returns large blocks to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gpu::hush_mesa();
    backdoor_lab::progress::observe(&bars::Bars);
    let error = match commands::Cli::parse().run() {
        Ok(status) => return status,
        Err(error) => error,
    };
    if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    bars::say(format!("error: {error:#}"));
    ExitCode::FAILURE
}
