//! Where the models run, how their download is going, and what to do if it fails.

use page_state::backend::{Backend, WhyCpu};
use sycamore::prelude::*;

use super::wording::megabytes;
use crate::screen::FirstScreen;

pub fn status(screen: FirstScreen) -> View {
    let worker = screen.worker_status;
    let manifest = &screen.run.manifest;
    let first = manifest.poisoned[screen.listed_model().get()].file.as_str();
    let size = screen.run.size_of(manifest.core_files().chain([first]));

    let total = create_selector(move || worker.progress.get().map(|[_, total]| total));
    let state = create_selector(move || match (total.get(), worker.backend.get()) {
        _ if worker.trouble.with(Option::is_some) => "Stopped".into(),
        (Some(total), _) => format!("Loading {} of models", megabytes(total)),
        (None, None) => format!("Opening the models ({})", megabytes(size)),
        (None, Some(backend)) => running(backend),
    });
    let done = move || worker.progress.get().map_or(0, |[done, _]| done).to_string();
    let bar = move || {
        let total = total.get()?.to_string();
        Some(view! { progress(max=total, "value"=done(), aria-label="Download") })
    };
    view! {
        div(id="status", class=if worker.is_working() { "is-live" } else { "" }) {
            p(role="status") { (state) }
            (bar)
        }
    }
}

pub fn trouble(why: String, retry: impl Fn() + 'static) -> View {
    let message = format!("The models could not be loaded: {why}.");
    view! {
        div(class="notice trouble", role="alert") {
            p { (message) }
            button(on:click=move |_| retry()) { "Try again" }
        }
    }
}

fn running(backend: Backend) -> String {
    let Backend::Cpu(why) = backend else {
        return "Running on WebGPU".into();
    };
    let why = match why {
        WhyCpu::Forced => "as the address asks",
        WhyCpu::NoWebGpu => "since WebGPU is not available",
        WhyCpu::NoAdapter => "since the browser offers no WebGPU adapter",
        WhyCpu::SoftwareAdapter => "since WebGPU here is slow software",
        WhyCpu::WrongAnswers => "since WebGPU failed a test of its answers",
        WhyCpu::WebGpuFailed => "since WebGPU stopped working",
        WhyCpu::WorkerDied => "since the worker had to be restarted",
    };
    format!("Running on the CPU, {why}")
}
