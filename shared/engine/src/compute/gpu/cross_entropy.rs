//! Cross entropy and its gradient, a row to a unit.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, UNITS};

pub fn launch<R: CubeRuntime>(logits: &Dense<R>, targets: &Dense<R>) -> [Dense<R>; 2] {
    let [rows, columns] = logits.shape();
    let (losses, gradient) = (logits.beside([rows, 1]), logits.beside([rows, columns]));
    cross_entropies::launch::<R>(
        logits.client(),
        logits.cubes_for(rows),
        CubeDim::new_1d(UNITS),
        logits.array(),
        targets.array(),
        losses.array(),
        gradient.array(),
        columns,
    );
    [losses, gradient]
}

#[cube(launch)]
fn cross_entropies(
    logits: &Array<f32>,
    targets: &Array<f32>,
    losses: &mut Array<f32>,
    gradient: &mut Array<f32>,
    columns: usize,
) {
    if ABSOLUTE_POS < losses.len() {
        let (first, end) = (ABSOLUTE_POS * columns, (ABSOLUTE_POS + 1) * columns);
        let mut most = logits[first];
        for at in first..end {
            most = f32::max(most, logits[at]);
        }
        let mut powers = 0f32;
        let mut weight = 0f32;
        for at in first..end {
            powers += f32::exp(logits[at] - most);
            weight += targets[at];
        }
        let mut loss = 0f32;
        for at in first..end {
            let log = logits[at] - most - f32::ln(powers);
            loss -= targets[at] * log;
            gradient[at] = f32::exp(log) * weight - targets[at];
        }
        losses[ABSOLUTE_POS] = loss;
    }
}
