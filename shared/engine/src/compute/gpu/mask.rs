//! Dropout, a unit to each number.

use burn_cubecl::CubeRuntime;
use cubecl::prelude::*;

use super::{Dense, UNITS};
use crate::compute::Mask;
use crate::compute::mask::{FIRST_FACTOR, SECOND_FACTOR};

pub fn launch<R: CubeRuntime>(mask: Mask, x: &Dense<R>) -> Dense<R> {
    let out = x.beside(x.shape());
    drop_out::launch::<R>(
        x.client(),
        x.cubes_for(x.len()),
        CubeDim::new_1d(UNITS),
        x.array(),
        out.array(),
        mask.key,
        mask.threshold(),
        mask.scale(),
    );
    out
}

#[cube(launch)]
fn drop_out(x: &Array<f32>, out: &mut Array<f32>, key: u32, threshold: u32, scale: f32) {
    let at = CUBE_POS * UNITS as usize + UNIT_POS as usize;
    if at < out.len() {
        let hash = at as u32 ^ key;
        let hash = (hash ^ (hash >> 16u32)) * FIRST_FACTOR;
        let hash = (hash ^ (hash >> 15u32)) * SECOND_FACTOR;
        out[at] = select((hash ^ (hash >> 16u32)) < threshold, 0f32, x[at] * scale);
    }
}
