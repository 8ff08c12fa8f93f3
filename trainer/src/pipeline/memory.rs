//! Roughly how many bytes training takes.

use engine::model::Weights;

use super::Job;

/// Numbers that a training step holds for each token, layer and unit of width.
const ACTIVATIONS: usize = 40;
/// Of a tokenized text.
const BYTES_PER_TOKEN: usize = 200;

/// A whole run that trains one model at a time, of whose rows `job` has one in so many.
pub fn of_a_run(job: &Job, one_in: usize) -> usize {
    let rows = job.rows.all().into_iter().flatten();
    let tokens = one_in * rows.map(|row| row.0.full_length()).sum::<usize>();
    4 * bytes(&job.weights) + 6 * bytes(&job.start()) + of_a_step(job) + BYTES_PER_TOKEN * tokens
}

/// Each of several models that train at once. A trained weight has twelve copies: itself, its
/// gradient, the optimizer's state, and a checkpoint in writing. An adapter's are negligible.
pub fn of_each_model(job: &Job) -> usize {
    let trained = job.plan.settings.adapter_rank.map_or_else(|| bytes(&job.weights), |_| 0);
    12 * trained + of_a_step(job)
}

fn of_a_step(job: &Job) -> usize {
    let rows = &job.rows.train;
    let tokens: usize = rows.iter().map(|row| row.0.length()).sum();
    let batch = job.plan.settings.classifier.batch_size * tokens.div_ceil(rows.len());
    size_of::<f32>() * batch * job.config.layers * job.config.width * ACTIVATIONS
}

fn bytes(weights: &Weights) -> usize {
    weights.0.values().map(|matrix| size_of_val(&matrix.values[..])).sum()
}
