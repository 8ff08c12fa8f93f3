//! Activations and their gradients.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, UNITS};
use crate::compute::Activation;
use crate::compute::kernels::{CUBIC, ROOT_2_OVER_PI};

/// Numbers that a unit takes, a cube's width apart.
const SHARE: usize = 4;

/// The activation of `x` or, given the output's gradient, that of `x`.
pub fn launch<R: CubeRuntime>(
    activation: Activation,
    x: &Dense<R>,
    gradient: Option<&Dense<R>>,
) -> Dense<R> {
    let out = x.beside(x.shape());
    activate::launch::<R>(
        x.client(),
        x.cubes_for(x.len().div_ceil(SHARE)),
        CubeDim::new_1d(UNITS),
        x.array(),
        gradient.unwrap_or(x).array(),
        out.array(),
        activation,
        gradient.is_some(),
    );
    out
}

#[cube(launch)]
fn activate(
    x: &Array<f32>,
    gradient: &Array<f32>,
    out: &mut Array<f32>,
    #[comptime] activation: Activation,
    #[comptime] is_backward: bool,
) {
    #[unroll]
    for own in 0..SHARE {
        let at = (CUBE_POS * SHARE + own) * UNITS as usize + UNIT_POS as usize;
        if at < out.len() {
            let (value, slope) = value_and_slope(x[at], activation);
            out[at] = if is_backward { gradient[at] * slope } else { value };
        }
    }
}

#[cube]
fn value_and_slope(x: f32, #[comptime] activation: Activation) -> (f32, f32) {
    match activation {
        Activation::Gelu => {
            let below = 0.5f32 + 0.5f32 * Erf::erf(x * std::f32::consts::FRAC_1_SQRT_2);
            (x * below, below + x * 0.398_942_3f32 * f32::exp(-0.5f32 * x * x))
        }
        Activation::GeluTanh => {
            let (tanh, slope) = bounded_tanh(ROOT_2_OVER_PI * x * (1f32 + CUBIC * x * x));
            let (gate, inner) = (0.5f32 + 0.5f32 * tanh, 1f32 + 3f32 * CUBIC * x * x);
            (x * gate, gate + x * 0.5f32 * slope * ROOT_2_OVER_PI * inner)
        }
        Activation::Relu => {
            let gate = f32::cast_from(x > 0f32);
            (x * gate, gate)
        }
        Activation::Tanh => bounded_tanh(x),
    }
}

/// Some GPUs' tanh overflows on large numbers; past 15 it is 1 in f32 anyway.
#[cube]
fn bounded_tanh(x: f32) -> (f32, f32) {
    let tanh = f32::tanh(f32::clamp(x, -15f32, 15f32));
    (tanh, 1f32 - tanh * tanh)
}
