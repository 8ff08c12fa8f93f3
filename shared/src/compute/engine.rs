//! Joins fused operations to burn's backends and to its autodiff.

use std::fmt::Debug;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::{Autodiff, Flex};
use burn::tensor::backend::{AutodiffBackend, Backend};
use burn::tensor::{Tensor, TensorData, TensorPrimitive};

use super::{AdamW, Matrix, Moments, View};

/// The processor, with SIMD: AVX2, AVX-512, NEON or wasm's.
pub type Cpu = Flex;
/// CUDA or wgpu, as the device says.
pub type Gpu = burn::Dispatch;

/// A differentiable function of `N` matrices.
pub trait Operation<const N: usize>: Clone + Debug + Send + 'static {
    /// The definition, in burn's tensor operations.
    fn compose<B: Backend>(&self, inputs: [Tensor<B, 2>; N]) -> Tensor<B, 2>;
    /// The same function as one pass over host memory.
    fn forward(&self, inputs: [View; N]) -> Matrix;
    /// The gradient of each input, given the output's.
    fn backward(&self, inputs: [View; N], gradient: View) -> [Matrix; N];
}

pub trait Engine: Backend {
    /// How many tokens an inference pass takes at once, counting padding.
    const PASS_TOKENS: usize = 8192;
    /// How many inference passes may run side by side, on a thread each.
    const PASSES_AT_ONCE: usize = 1;

    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2> {
        operation.compose(inputs)
    }
}

pub trait Trainable: Engine {
    /// This engine, recording gradients.
    type Recording: Engine + AutodiffBackend<InnerBackend = Self, Device = Self::Device>;

    fn adamw(
        step: AdamW,
        weight: Tensor<Self, 2>,
        gradient: Tensor<Self, 2>,
        clip: Tensor<Self, 2>,
        moments: Moments<Self>,
    ) -> (Tensor<Self, 2>, Moments<Self>) {
        step.compose(weight, gradient * clip, moments)
    }
}

impl Engine for Gpu {}
impl Engine for Autodiff<Gpu> {}
impl Trainable for Gpu {
    type Recording = Autodiff<Gpu>;
}

impl Engine for Cpu {
    // Few enough that a layer's activations stay in the cache.
    const PASS_TOKENS: usize = 2048;
    // Much of a pass runs on one thread, so whole passes keep more cores busy than one pass can.
    const PASSES_AT_ONCE: usize = 16;

    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2> {
        let inputs = inputs.map(|input| input.into_primitive().tensor().to_contiguous());
        let output = operation.forward(inputs.each_ref().map(view));
        Tensor::from_primitive(TensorPrimitive::Float(own(output)))
    }
}

impl Engine for Autodiff<Cpu> {
    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2> {
        let inputs = inputs.map(|input| input.into_primitive().tensor());
        let nodes = inputs.each_ref().map(|input| input.node.clone());
        let inputs = inputs.map(|input| input.primitive.to_contiguous());
        let output = own(operation.forward(inputs.each_ref().map(view)));
        let step = Recorded(operation.clone()).prepare::<NoCheckpointing>(nodes).compute_bound();
        Tensor::from_primitive(TensorPrimitive::Float(match step.stateful() {
            OpsKind::Tracked(step) => step.finish(inputs, output),
            OpsKind::UnTracked(step) => step.finish(output),
        }))
    }
}

impl Trainable for Cpu {
    type Recording = Autodiff<Cpu>;

    fn adamw(
        step: AdamW,
        weight: Tensor<Self, 2>,
        gradient: Tensor<Self, 2>,
        clip: Tensor<Self, 2>,
        [first, second]: Moments<Self>,
    ) -> (Tensor<Self, 2>, Moments<Self>) {
        let gradient = gradient.into_primitive().tensor().to_contiguous();
        let mut state =
            [weight, first, second].map(|t| t.into_primitive().tensor().to_contiguous());
        let slices = state.each_mut().map(FlexTensor::storage_mut);
        step.update(slices, view(&gradient).values, clip.into_scalar());
        let [weight, first, second] = state.map(TensorPrimitive::Float).map(Tensor::from_primitive);
        (weight, [first, second])
    }
}

#[derive(Debug)]
struct Recorded<O>(O);

impl<O: Operation<N>, const N: usize> Backward<Cpu, N> for Recorded<O> {
    type State = [FlexTensor; N];

    fn backward(self, step: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let of_output = gradients.consume::<Cpu>(&step.node).to_contiguous();
        let of_inputs = self.0.backward(step.state.each_ref().map(view), view(&of_output));
        for (parent, gradient) in step.parents.into_iter().zip(of_inputs) {
            if let Some(parent) = parent {
                gradients.register::<Cpu>(parent.id, own(gradient));
            }
        }
    }
}

fn view(tensor: &FlexTensor) -> View<'_> {
    let values = tensor.as_slice().expect("the tensor is contiguous f32");
    View { columns: tensor.layout().shape()[1], values }
}

fn own(matrix: Matrix) -> FlexTensor {
    let shape = matrix.shape();
    FlexTensor::from_data(TensorData::new(matrix.values, shape))
}
