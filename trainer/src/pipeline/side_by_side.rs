//! Trains several models at once on the CPU, where one alone cannot keep many cores busy.

use anyhow::Result;
use rayon::ThreadPoolBuilder;
use shared::compute::{Cpu, Engine};

use super::Job;

/// What the models in training may take together, unless one alone takes more.
const MEMORY_BYTES: usize = 4 << 30;
/// Of a trained weight: itself, its gradient, the optimizer's state, and a checkpoint in writing.
const COPIES: usize = 12;
/// Numbers that a training step holds for each token, layer and unit of width.
const ACTIVATIONS: usize = 40;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

pub fn models_at_once<B: Engine>(job: &Job) -> usize {
    if std::any::TypeId::of::<B>() != std::any::TypeId::of::<Cpu>() {
        return 1;
    }
    let (settings, rows) = (&job.plan.settings, &job.rows.train);
    let trained = match settings.adapter_rank {
        Some(_) => 0,
        None => job.weights.0.values().map(|matrix| matrix.values.len()).sum(),
    };
    let tokens: usize = rows.iter().map(|row| row.0.full_length().min(settings.max_tokens)).sum();
    let batch = settings.classifier.batch_size * tokens.div_ceil(rows.len());
    let numbers = COPIES * trained + batch * job.config.layers * job.config.width * ACTIVATIONS;
    (MEMORY_BYTES / (4 * numbers)).clamp(1, rayon::current_num_threads())
}

/// `work` on each item, in rounds that divide the threads among at most `at_once` items. With a
/// pool of its own, no item waits while its thread does the whole of another's work.
pub fn side_by_side<T: Sync, U: Send>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let threads = rayon::current_num_threads();
    let (mut results, mut left) = (Vec::new(), items);
    while !left.is_empty() {
        let round;
        (round, left) = left.split_at(left.len().div_ceil(left.len().div_ceil(at_once)));
        if let [item] = round {
            results.push(work(item)?);
            continue;
        }
        let in_pool = |place: usize| {
            let share = (threads + place) / round.len();
            let pool = ThreadPoolBuilder::new().num_threads(share.max(1)).stack_size(STACK_BYTES);
            pool.build()?.install(|| work(&round[place]))
        };
        let joined: Vec<_> = std::thread::scope(|scope| {
            let running = (0..round.len()).map(|place| scope.spawn(move || in_pool(place)));
            Vec::from_iter(running).into_iter().map(|thread| thread.join()).collect()
        });
        for result in joined {
            results.push(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
    }
    Ok(results)
}
