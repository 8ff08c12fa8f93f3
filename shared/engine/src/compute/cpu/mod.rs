//! The kernels as loops over host memory.

mod activation;
mod attention;
mod block;
mod integer;
mod layer_norm;
mod loops;
mod mask;
mod product;
mod rows;
mod tiles;
mod update;

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::Tensor;
pub use product::Packing;

use super::engine::wrap;
use super::kernels::Product;
use super::matrix::View;
use super::{Activation, Attention, Gather, Kernels, Mask, Matrix, Moments, Update};

/// The processor, with SIMD: AVX2, AVX-512, NEON or wasm's.
pub type Cpu = Flex;
type M = Tensor<Cpu, 2>;

impl Kernels for Cpu {
    const ON_CPU: bool = true;

    fn product(product: Product<Self>) -> M {
        own(product::multiply(product))
    }

    fn column_sums(x: M) -> M {
        with([x], |[x]| rows::column_sums(x))
    }

    fn gather(gather: &Gather, x: M) -> M {
        with([x], |[x]| rows::gather(gather, x))
    }

    fn masked(mask: Mask, x: M) -> M {
        in_place(x, |x| mask::apply(mask, x))
    }

    fn activate(activation: Activation, x: M) -> M {
        in_place(x, |x| activation::forward(activation, x))
    }

    fn activation_gradient(activation: Activation, x: M, gradient: M) -> M {
        let x = contiguous(x);
        in_place(gradient, |gradient| activation::backward(activation, view(&x).values, gradient))
    }

    fn cross_entropies(logits: M, targets: M) -> [M; 2] {
        let logs = burn::tensor::activation::log_softmax(logits, 1);
        let gradient = logs.clone().exp() * targets.clone().sum_dim(1) - targets.clone();
        [-(logs * targets).sum_dim(1), gradient]
    }

    fn norm(x: M, residual: Option<M>, affine: [M; 2], epsilon: f32) -> M {
        let (residual, affine) = (residual.map(contiguous), affine.map(contiguous));
        let (residual, affine) = (residual.as_ref().map(view), affine.each_ref().map(view));
        in_place(x, |x| layer_norm::forward(x, residual, affine, epsilon))
    }

    fn norm_gradients(x: M, residual: Option<M>, gain: M, gradient: M, epsilon: f32) -> [M; 2] {
        let (inputs, residual) = ([x, gain, gradient].map(contiguous), residual.map(contiguous));
        let [x, gain, gradient] = inputs.each_ref().map(view);
        layer_norm::backward(x, residual.as_ref().map(view), gain, gradient, epsilon).map(own)
    }

    fn attention_softmax(attention: &Attention, qkv: M) -> M {
        with([qkv], |[qkv]| attention::weights(attention, qkv))
    }

    fn attend(attention: &Attention, qkv: M, weights: M) -> M {
        with([qkv, weights], |[qkv, weights]| attention::forward(attention, qkv, weights.values))
    }

    fn attention_gradient(
        attention: &Attention,
        qkv: M,
        weights: M,
        factors: Option<M>,
        gradient: M,
    ) -> M {
        let factors = factors.map(contiguous);
        let factors = factors.as_ref().map(|factors| view(factors).values);
        with([qkv, weights, gradient], |[qkv, weights, gradient]| {
            attention::backward(attention, qkv, weights.values, factors, gradient)
        })
    }

    fn clip_factor(gradients: &[M], max_norm: f32) -> M {
        let squares = |gradient: &M| update::squares(view(&contiguous(gradient.clone())).values);
        let norm = gradients.iter().map(squares).sum::<f32>().sqrt();
        own(Matrix::filled([1, 1], max_norm / norm.max(max_norm)))
    }

    fn sgd(step: Update, weight: M, gradient: M, clip: &M) -> M {
        let (gradient, clip) = (contiguous(gradient), clip.clone().into_scalar());
        in_place(weight, |weight| update::sgd(step, weight, view(&gradient).values, clip))
    }

    fn adamw(
        step: Update,
        weight: M,
        gradient: M,
        clip: &M,
        [first, second]: Moments<Self>,
    ) -> (M, Moments<Self>) {
        let (mut state, gradient) = ([weight, first, second].map(contiguous), contiguous(gradient));
        let slices = state.each_mut().map(FlexTensor::storage_mut);
        update::adamw(step, slices, view(&gradient).values, clip.clone().into_scalar());
        let [weight, first, second] = state.map(wrap);
        (weight, [first, second])
    }
}

fn with<const N: usize>(inputs: [M; N], work: impl FnOnce([View; N]) -> Matrix) -> M {
    own(work(inputs.map(contiguous).each_ref().map(view)))
}

/// Copies the tensor first only if something else holds it.
fn in_place(tensor: M, work: impl FnOnce(&mut [f32])) -> M {
    let mut tensor = contiguous(tensor);
    let count = tensor.layout().num_elements();
    work(&mut tensor.storage_mut()[..count]);
    wrap(tensor)
}

fn contiguous(tensor: M) -> FlexTensor {
    tensor.into_primitive().tensor().to_contiguous()
}

fn view(tensor: &FlexTensor) -> View<'_> {
    let values = tensor.as_slice().expect("the tensor is contiguous f32");
    View { columns: tensor.layout().shape()[1], values }
}

fn own(matrix: Matrix) -> M {
    matrix.upload(&Default::default())
}
