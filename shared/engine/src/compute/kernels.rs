//! What a device must be able to compute.

use burn::tensor::Tensor;
use burn::tensor::backend::Backend;

use super::cpu::Packing;
use super::{Activation, Attention, Gather, Mask};

type M<B> = Tensor<B, 2>;

/// AdamW's constants, as PyTorch has them.
pub(super) const BETAS: [f32; 2] = [0.9, 0.999];
pub(super) const EPSILON: f32 = 1e-8;

/// Of GELU's tanh approximation.
pub(super) const ROOT_2_OVER_PI: f32 = 0.797_884_6;
pub(super) const CUBIC: f32 = 0.044_715;

/// The running means of a gradient and of its square.
pub type Moments<B> = [M<B>; 2];

/// `scale · left · right`, plus a second product and a bias. A factor may be a transposed matrix.
pub struct Product<'a, B: Backend> {
    pub factors: [M<B>; 2],
    pub scale: f32,
    /// Transposed as the first factors are. It is scaled too.
    pub second: Option<[M<B>; 2]>,
    pub bias: Option<M<B>>,
    /// Given one, a CPU may multiply in 16-bit integers, and keeps the packed right factor there.
    pub packing: Option<&'a Packing>,
    /// Whether a GPU must keep to f32, and so off its tensor cores.
    pub is_exact: bool,
}

impl<B: Backend> Product<'_, B> {
    pub fn of(left: M<B>, right: M<B>) -> Self {
        let factors = [left, right];
        Self { factors, scale: 1.0, second: None, bias: None, packing: None, is_exact: false }
    }
}

/// One step of an optimizer.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub learning_rate: f32,
    pub weight_decay: f32,
    /// How many updates came before this one.
    pub steps_done: usize,
}

impl Update {
    /// What is left of a weight after its decay.
    pub(super) fn kept(self) -> f32 {
        1.0 - self.learning_rate * self.weight_decay
    }

    /// Makes up for each moment's having started at zero.
    pub(super) fn unbias(self) -> [f32; 2] {
        BETAS.map(|beta| (1.0 - beta.powi(self.steps_done as i32 + 1)).recip())
    }
}

pub trait Kernels: Backend {
    const ON_CPU: bool;

    /// What has gone wrong on this thread's queue since the last call, such as a kernel that did not
    /// compile. A read does not tell: it gives whatever was in memory.
    fn take_fault(_: &Self::Device) -> Option<String> {
        None
    }

    fn product(product: Product<Self>) -> M<Self>;
    fn column_sums(x: M<Self>) -> M<Self>;
    fn gather(gather: &Gather, x: M<Self>) -> M<Self>;

    fn masked(mask: Mask, x: M<Self>) -> M<Self>;
    fn activate(activation: Activation, x: M<Self>) -> M<Self>;
    fn activation_gradient(activation: Activation, x: M<Self>, gradient: M<Self>) -> M<Self>;
    /// Each row's −Σ targets · log softmax(logits), and its gradient.
    fn cross_entropies(logits: M<Self>, targets: M<Self>) -> [M<Self>; 2];

    /// Of `x`, or of its sum with `residual`. `affine` is the gain and the bias.
    fn norm(x: M<Self>, residual: Option<M<Self>>, affine: [M<Self>; 2], epsilon: f32) -> M<Self>;
    /// The gradient of the normalized sum, and each row's part of the gain's gradient.
    fn norm_gradients(
        x: M<Self>,
        residual: Option<M<Self>>,
        gain: M<Self>,
        gradient: M<Self>,
        epsilon: f32,
    ) -> [M<Self>; 2];

    /// softmax(QKᵀ / √d), as one row that [`Attention::weights_of`] divides.
    fn attention_softmax(attention: &Attention, qkv: M<Self>) -> M<Self>;
    fn attend(attention: &Attention, qkv: M<Self>, weights: M<Self>) -> M<Self>;
    /// With `factors`, each weight was multiplied by its own before the values were mixed.
    fn attention_gradient(
        attention: &Attention,
        qkv: M<Self>,
        weights: M<Self>,
        factors: Option<M<Self>>,
        gradient: M<Self>,
    ) -> M<Self>;

    /// The one number, 1 at most, that brings all the gradients together within `max_norm`.
    fn clip_factor(gradients: &[M<Self>], max_norm: f32) -> M<Self>;
    fn sgd(update: Update, weight: M<Self>, gradient: M<Self>, clip: &M<Self>) -> M<Self>;
    fn adamw(
        update: Update,
        weight: M<Self>,
        gradient: M<Self>,
        clip: &M<Self>,
        moments: Moments<Self>,
    ) -> (M<Self>, Moments<Self>);
}
