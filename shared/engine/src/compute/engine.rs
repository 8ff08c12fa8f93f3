//! Joins fused operations to burn's backends and to its autodiff.

use std::fmt::Debug;

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::tensor::backend::{AutodiffBackend, Backend};
use burn::tensor::{Tensor, TensorPrimitive};

use super::{Attention, Kernels};

/// What a backward pass needs of the forward one: the inputs, and a result on the way.
#[derive(Clone, Debug)]
pub struct Saved<B: Backend, const N: usize> {
    pub inputs: [Tensor<B, 2>; N],
    pub interim: Option<Tensor<B, 2>>,
}

/// A differentiable function of `N` matrices.
pub trait Operation<const N: usize>: Clone + Debug + Send + 'static {
    /// The output, and any interim result for `backward`.
    fn forward<B: Kernels>(
        &self,
        inputs: [Tensor<B, 2>; N],
    ) -> (Tensor<B, 2>, Option<Tensor<B, 2>>);

    /// The gradients of the inputs that need them at least, given the output's.
    fn backward<B: Kernels>(
        &self,
        saved: Saved<B, N>,
        gradient: Tensor<B, 2>,
        needs_gradient: [bool; N],
    ) -> [Option<Tensor<B, 2>>; N];
}

pub trait Engine: Backend {
    const IS_CPU: bool;
    /// How many tokens an inference pass takes at once. On a CPU, few enough to stay in the cache.
    const PASS_TOKENS: usize = if Self::IS_CPU { 1024 } else { 16_384 };

    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2>;

    /// For people to look at: no gradient flows through them.
    fn attention_weights(attention: &Attention, qkv: Tensor<Self, 2>) -> Tensor<Self, 2>;

    /// See [`Kernels::take_fault`].
    fn fault(device: &Self::Device) -> Option<String>;
}

pub trait Trainable: Engine + Kernels {
    /// This engine, recording gradients.
    type Recording: Engine + AutodiffBackend<InnerBackend = Self, Device = Self::Device>;
}

impl<B: Kernels> Engine for B {
    const IS_CPU: bool = B::ON_CPU;

    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2> {
        operation.forward(inputs).0
    }

    fn attention_weights(attention: &Attention, qkv: Tensor<Self, 2>) -> Tensor<Self, 2> {
        B::attention_softmax(attention, qkv)
    }

    fn fault(device: &Self::Device) -> Option<String> {
        B::take_fault(device)
    }
}

impl<B: Kernels> Trainable for B {
    type Recording = Autodiff<B>;
}

impl<B: Kernels> Engine for Autodiff<B> {
    const IS_CPU: bool = B::ON_CPU;

    fn apply<const N: usize>(
        operation: &impl Operation<N>,
        inputs: [Tensor<Self, 2>; N],
    ) -> Tensor<Self, 2> {
        let inputs = inputs.map(|input| input.into_primitive().tensor());
        let nodes = inputs.each_ref().map(|input| input.node.clone());
        let inputs = inputs.map(|input| wrap::<B>(input.primitive));
        let (output, interim) = operation.forward(inputs.clone());
        let output = output.into_primitive().tensor();
        let step = Recorded(operation.clone()).prepare::<NoCheckpointing>(nodes).compute_bound();
        wrap(match step.stateful() {
            OpsKind::Tracked(step) => step.finish(Saved::<B, N> { inputs, interim }, output),
            OpsKind::UnTracked(step) => step.finish(output),
        })
    }

    fn attention_weights(attention: &Attention, qkv: Tensor<Self, 2>) -> Tensor<Self, 2> {
        Tensor::from_inner(B::attention_softmax(attention, qkv.inner()))
    }

    fn fault(device: &Self::Device) -> Option<String> {
        B::take_fault(device)
    }
}

#[derive(Debug)]
struct Recorded<O>(O);

impl<B: Kernels, O: Operation<N>, const N: usize> Backward<B, N> for Recorded<O> {
    type State = Saved<B, N>;

    fn backward(self, step: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let of_output = wrap(gradients.consume::<B>(&step.node));
        let needs_gradient = step.parents.each_ref().map(Option::is_some);
        let of_inputs = self.0.backward(step.state, of_output, needs_gradient);
        for (parent, gradient) in step.parents.into_iter().zip(of_inputs) {
            if let Some((parent, gradient)) = parent.zip(gradient) {
                gradients.register::<B>(parent.id, gradient.into_primitive().tensor());
            }
        }
    }
}

pub(super) fn wrap<B: Backend>(primitive: B::FloatTensorPrimitive) -> Tensor<B, 2> {
    Tensor::from_primitive(TensorPrimitive::Float(primitive))
}
