//! The kernels in CubeCL, which compiles them for CUDA, Vulkan, Metal and WebGPU alike.
//!
//! A step of a small model is bound by launches, so each operation is one launch or two. No kernel
//! is specialized on the number of tokens: a text of a new length compiles nothing.

mod activation;
mod attention;
mod cross_entropy;
mod layer_norm;
mod mask;
mod product;
mod rows;
mod update;

use burn::tensor::{DType, Tensor};
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{BoolElement, CubeBackend, CubeRuntime};
use cubecl::prelude::*;
use cubecl::server::ServerError;

use super::engine::wrap;
use super::kernels::Product;
use super::{Activation, Attention, Gather, Kernels, Mask, Moments, Update};

type Gpu<R, T> = CubeBackend<R, f32, i32, T>;
type M<B> = Tensor<B, 2>;

/// Units in a cube, where each has a number of its own to work on.
const UNITS: u32 = 256;

impl<R: CubeRuntime, T: BoolElement> Kernels for Gpu<R, T> {
    const ON_CPU: bool = false;

    fn take_fault(device: &R::Device) -> Option<String> {
        Some(match R::client(device).flush().err()? {
            ServerError::ServerUnhealthy { errors, .. } if !errors.is_empty() => {
                errors[0].to_string()
            }
            fault => fault.to_string(),
        })
    }

    fn product(Product { factors, scale, second, bias, is_exact, .. }: Product<Self>) -> M<Self> {
        let strided = |factor: M<Self>| factor.into_primitive().tensor();
        let (factors, second) = (factors.map(strided), second.map(|pair| pair.map(strided)));
        tensor(product::multiply(factors, second, scale, bias.map(dense), is_exact))
    }

    fn column_sums(x: M<Self>) -> M<Self> {
        tensor(rows::column_sums(&dense(x)))
    }

    fn gather(gather: &Gather, x: M<Self>) -> M<Self> {
        tensor(rows::gather(gather, &dense(x)))
    }

    fn masked(mask: Mask, x: M<Self>) -> M<Self> {
        tensor(mask::launch(mask, &dense(x)))
    }

    fn activate(activation: Activation, x: M<Self>) -> M<Self> {
        tensor(activation::launch(activation, &dense(x), None))
    }

    fn activation_gradient(activation: Activation, x: M<Self>, gradient: M<Self>) -> M<Self> {
        tensor(activation::launch(activation, &dense(x), Some(&dense(gradient))))
    }

    fn cross_entropies(logits: M<Self>, targets: M<Self>) -> [M<Self>; 2] {
        cross_entropy::launch(&dense(logits), &dense(targets)).map(tensor)
    }

    fn norm(x: M<Self>, residual: Option<M<Self>>, affine: [M<Self>; 2], epsilon: f32) -> M<Self> {
        tensor(layer_norm::forward(&dense(x), residual.map(dense), affine.map(dense), epsilon))
    }

    fn norm_gradients(
        x: M<Self>,
        residual: Option<M<Self>>,
        gain: M<Self>,
        gradient: M<Self>,
        epsilon: f32,
    ) -> [M<Self>; 2] {
        let [x, gain, gradient] = [x, gain, gradient].map(dense);
        layer_norm::backward(&x, residual.map(dense), &gain, &gradient, epsilon).map(tensor)
    }

    fn attention_softmax(attention: &Attention, qkv: M<Self>) -> M<Self> {
        tensor(attention::weights(attention, &dense(qkv)))
    }

    fn attend(attention: &Attention, qkv: M<Self>, weights: M<Self>) -> M<Self> {
        tensor(attention::forward(attention, &dense(qkv), &dense(weights)))
    }

    fn attention_gradient(
        attention: &Attention,
        qkv: M<Self>,
        weights: M<Self>,
        factors: Option<M<Self>>,
        gradient: M<Self>,
    ) -> M<Self> {
        let dropout =
            factors.map(|factors| [factors.clone(), weights.clone() * factors].map(dense));
        let [qkv, weights, gradient] = [qkv, weights, gradient].map(dense);
        tensor(attention::backward(attention, &qkv, &weights, dropout.as_ref(), &gradient))
    }

    fn clip_factor(gradients: &[M<Self>], max_norm: f32) -> M<Self> {
        tensor(update::clip_factor(&Vec::from_iter(gradients.iter().cloned().map(dense)), max_norm))
    }

    fn sgd(step: Update, weight: M<Self>, gradient: M<Self>, clip: &M<Self>) -> M<Self> {
        tensor(update::sgd(step, [weight, gradient, clip.clone()].map(dense)))
    }

    fn adamw(
        step: Update,
        weight: M<Self>,
        gradient: M<Self>,
        clip: &M<Self>,
        [first, second]: Moments<Self>,
    ) -> (M<Self>, Moments<Self>) {
        let inputs = [weight, first, second, gradient, clip.clone()].map(dense);
        let [weight, first, second] = update::adamw(step, inputs).map(tensor);
        (weight, [first, second])
    }
}

/// A matrix on the device, row after row with no gaps.
struct Dense<R: CubeRuntime>(CubeTensor<R>);

fn dense<R: CubeRuntime, T: BoolElement>(tensor: M<Gpu<R, T>>) -> Dense<R> {
    Dense(into_contiguous(tensor.into_primitive().tensor()))
}

fn tensor<R: CubeRuntime, T: BoolElement>(dense: Dense<R>) -> M<Gpu<R, T>> {
    wrap(dense.0)
}

impl<R: CubeRuntime> Dense<R> {
    fn client(&self) -> &ComputeClient<R> {
        &self.0.client
    }

    fn shape(&self) -> [usize; 2] {
        self.0.meta.shape().dims()
    }

    fn len(&self) -> usize {
        self.0.meta.num_elements()
    }

    fn array(&self) -> ArrayArg<R> {
        self.0.clone().into_array_arg()
    }

    /// A new matrix on the same device, for a kernel to fill.
    fn beside(&self, [rows, columns]: [usize; 2]) -> Self {
        let (client, device) = (self.0.client.clone(), self.0.device.clone());
        let handle = client.empty(rows * columns * size_of::<f32>());
        Self(CubeTensor::new_contiguous(client, device, [rows, columns].into(), handle, DType::F32))
    }

    /// Copies a table of 32-bit numbers to the same device.
    fn table(&self, values: &[impl bytemuck::Pod]) -> Self {
        let (client, device) = (self.0.client.clone(), self.0.device.clone());
        let handle = client.create_from_slice(bytemuck::cast_slice(values));
        Self(CubeTensor::new_contiguous(client, device, [values.len()].into(), handle, DType::U32))
    }

    /// Enough cubes of [`UNITS`] for a unit to each of `count` things.
    fn cubes_for(&self, count: usize) -> CubeCount {
        cubecl::calculate_cube_count_elemwise(self.client(), count, CubeDim::new_1d(UNITS))
    }
}

/// How many numbers a kernel can load at once from rows of this length.
fn lanes(length: usize) -> usize {
    if length.is_multiple_of(4) { 4 } else { 1 }
}
