//! What the page shows of the worker. In the preview, which has none, it stays as it begins.

use page_state::backend::Backend;
use sycamore::prelude::*;

#[derive(Clone, Copy)]
pub struct WorkerStatus {
    /// Set once the models are open.
    pub backend: Signal<Option<Backend>>,
    /// The bytes done and in all, during a download.
    pub progress: Signal<Option<[usize; 2]>>,
    /// Why the worker cannot go on until the visitor retries.
    pub trouble: Signal<Option<String>>,
    /// Whether its job has taken so long that the answers on show cannot pass for current ones.
    pub is_slow: Signal<bool>,
}

impl WorkerStatus {
    pub(crate) fn new() -> Self {
        Self {
            backend: create_signal(None),
            progress: create_signal(None),
            trouble: create_signal(None),
            is_slow: create_signal(false),
        }
    }

    /// Whether answers are to be expected.
    pub fn is_working(self) -> bool {
        self.backend.get().is_some() && self.trouble.with(Option::is_none)
    }

    /// Whether the next answer is not to be expected at once.
    pub fn is_held_up(self) -> bool {
        !self.is_working() || self.progress.with(Option::is_some) || self.is_slow.get()
    }
}
