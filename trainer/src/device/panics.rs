//! The GPU libraries report a full card, or a failed driver, by panicking. CubeCL swallows such a
//! panic on its own thread and goes on, with whatever was in memory.

use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use engine::compute::fault_in_a_line;

/// Parts of the paths of their sources.
const LIBRARIES: [&str; 4] = ["cubecl", "cudarc", "wgpu", "naga"];
/// CubeCL's word for a refused allocation, and then CUDA's and wgpu's.
const FULL: [&str; 5] =
    ["allocate buffer", "BufferTooBig", "OUT_OF_MEMORY", "Out of Memory", "OutOfMemory"];

fn cause(panic: &PanicHookInfo) -> String {
    let message = panic.payload_as_str().unwrap_or("it gave no reason");
    match FULL.iter().any(|sign| message.contains(sign)) {
        true => "it is out of memory; close other programs that use it, or try --jobs 1, a lower \
                 --max-tokens or --device cpu"
            .into(),
        false => fault_in_a_line(message),
    }
}

/// Runs `work` while no other thread is at work, and turns the first panic on any into an error.
pub(super) fn caught(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let (first, usual) = (std::sync::Arc::new(OnceLock::new()), panic::take_hook());
    let noted = first.clone();
    panic::set_hook(Box::new(move |panic| drop(noted.set(cause(panic)))));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(usual);
    match (first.get(), outcome) {
        (None, Ok(outcome)) => outcome,
        (cause, _) => Err(anyhow!(cause.cloned().unwrap_or_default())),
    }
}

/// What went wrong, in a line, if this is a panic of those libraries.
pub fn of_a_gpu(panic: &PanicHookInfo) -> Option<String> {
    let file = panic.location()?.file();
    LIBRARIES.iter().any(|library| file.contains(library)).then(|| cause(panic))
}

/// From now on, each such panic is told to `fail` too.
pub(super) fn report_to(fail: fn(&str)) {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        of_a_gpu(panic).inspect(|cause| fail(cause));
        usual(panic);
    }));
}
