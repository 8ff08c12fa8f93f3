//! Trains several models at once: one alone keeps neither many cores nor a large GPU busy.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use engine::compute::Engine;
use engine::training::Stack;
use rayon::ThreadPoolBuilder;

use super::{Job, memory};

/// What the models in training may take together, unless one alone takes more.
const MEMORY_BYTES: usize = 4 << 30;
const ON_A_GPU: usize = 4;
const IN_A_STACK: usize = 16;
/// Layer normalization takes a workgroup for each token, and wgpu allows no more.
const TOKENS_IN_A_STEP: usize = 65_535;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// How many models train at once. By default, as many as suit the device and 4 GB of memory.
#[derive(Clone, Copy, Default)]
pub struct Jobs(pub Option<usize>);

impl Jobs {
    pub(crate) fn at_once<B: Engine>(self, job: &Job) -> usize {
        let on_the_cpu = || in_memory(job).min(rayon::current_num_threads());
        self.0.unwrap_or_else(|| if B::IS_CPU { on_the_cpu() } else { ON_A_GPU })
    }

    /// How many models may share a pass. A CPU would gain nothing, and only adapters can.
    pub(crate) fn stacked<B: Engine>(self, job: &Job) -> usize {
        let settings = &job.plan.settings;
        // In a shared pass, the encoder's dropout would draw other masks.
        let is_alone = settings.adapter_rank.is_none() || settings.encoder_dropout > 0.0;
        if B::IS_CPU || is_alone || !Stack::can_hold(&job.start()) {
            return 1;
        }
        let most = self.0.unwrap_or_else(|| in_memory(job).min(IN_A_STACK));
        most.min(TOKENS_IN_A_STEP / (settings.classifier.batch_size * settings.max_tokens)).max(1)
    }
}

/// How many models in training fit, and one at least.
fn in_memory(job: &Job) -> usize {
    (MEMORY_BYTES / memory::of_each_model(job)).max(1)
}

/// `work` on each item, begun in order, on at most `at_once` threads. After a failure, no more begin.
///
/// A GPU gives each thread a stream of its own. On the CPU each has its own share of the cores, so
/// that no model waits while its thread does another's work.
pub fn side_by_side<B: Engine, T: Sync, U: Send>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let (workers, cores) = (at_once.min(items.len()), rayon::current_num_threads());
    if workers <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || -> Result<Vec<(usize, U)>> {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done = turns.map_while(|at| Some(work(items.get(at)?).map(|result| (at, result))));
        done.collect::<Result<_>>().inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    let worker = |number: usize| {
        if !B::IS_CPU {
            return take_turns();
        }
        let pool = ThreadPoolBuilder::new().num_threads(((cores + number) / workers).max(1));
        pool.stack_size(STACK_BYTES).build()?.install(take_turns)
    };
    let mut results = Vec::new();
    std::thread::scope(|scope| -> Result<()> {
        let spawn = |number| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, move || worker(number))
        };
        for thread in (0..workers).map(spawn).collect::<Result<Vec<_>, _>>()? {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(())
    })?;
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}
