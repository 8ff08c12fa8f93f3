//! GELU and its gradient.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, UNITS, lanes};

/// GELU of `x` or, given the output's gradient, that of `x`.
pub fn launch<R: CubeRuntime>(x: &Dense<R>, gradient: Option<&Dense<R>>) -> Dense<R> {
    let (out, lanes) = (x.beside(x.shape()), lanes(x.shape()[1]));
    gelu::launch::<R>(
        x.client(),
        x.cubes_for(x.len() / lanes),
        CubeDim::new_1d(UNITS),
        lanes,
        x.array(),
        gradient.unwrap_or(x).array(),
        out.array(),
        gradient.is_some(),
    );
    out
}

#[cube(launch)]
fn gelu<N: Size>(
    x: &Array<Vector<f32, N>>,
    gradient: &Array<Vector<f32, N>>,
    out: &mut Array<Vector<f32, N>>,
    #[comptime] is_backward: bool,
) {
    if ABSOLUTE_POS < out.len() {
        let (x, half) = (x[ABSOLUTE_POS], Vector::new(0.5f32));
        let below = half + half * Vector::erf(x * Vector::new(std::f32::consts::FRAC_1_SQRT_2));
        if is_backward {
            let density = Vector::new(0.398_942_3f32) * Vector::exp(Vector::new(-0.5f32) * x * x);
            out[ABSOLUTE_POS] = gradient[ABSOLUTE_POS] * (below + x * density);
        } else {
            out[ABSOLUTE_POS] = x * below;
        }
    }
}
