//! Where the models run, how their download is going, and what to do if it fails.

use page_state::backend::{Backend, WhyCpu};
use page_state::say;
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
        _ if worker.trouble.with(Option::is_some) => say!("status-stopped").into(),
        (Some(total), _) => say!("status-loading", size = megabytes(total)),
        (None, None) => say!("status-opening", size = megabytes(size)),
        (None, Some(backend)) => running(backend),
    });
    let done = move || worker.progress.get().map_or(0, |[done, _]| done).to_string();
    let bar = move || {
        let total = total.get()?.to_string();
        Some(view! { progress(max=total, "value"=done(), aria-label=say!("status-download")) })
    };
    view! {
        div(id="status", class=if worker.is_working() { "is-live" } else { "" }) {
            p(role="status") { (state) }
            (bar)
        }
    }
}

pub fn trouble(why: String, retry: impl Fn() + 'static) -> View {
    let message = say!("models-failed", why);
    view! {
        div(class="notice trouble", role="alert") {
            p { (message) }
            button(on:click=move |_| retry()) { (say!("try-again")) }
        }
    }
}

fn running(backend: Backend) -> String {
    let Backend::Cpu(why) = backend else {
        return say!("on-webgpu").into();
    };
    let why = match why {
        WhyCpu::Forced => say!("cpu-forced"),
        WhyCpu::NoWebGpu => say!("cpu-no-webgpu"),
        WhyCpu::NoAdapter => say!("cpu-no-adapter"),
        WhyCpu::SoftwareAdapter => say!("cpu-software"),
        WhyCpu::WrongAnswers => say!("cpu-wrong-answers"),
        WhyCpu::WebGpuFailed => say!("cpu-webgpu-failed"),
        WhyCpu::WorkerDied => say!("cpu-worker-died"),
    };
    say!("on-cpu", why)
}
