//! A model's fused operations, and their gradients.

use std::sync::Arc;

use burn::tensor::Tensor;
use records::schedule::Arithmetic;

use super::cpu::Packing;
use super::engine::Saved;
use super::kernels::Product;
use super::{Kernels, Matrix, Operation};

type M<B> = Tensor<B, 2>;

/// LoRA's α / rank.
pub const ADAPTER_SCALE: f32 = 2.0;
/// From this many rows on, packing a weight as integers pays even if it is used only once.
const BULK_ROWS: usize = 256;

/// A linear layer. Inputs: x, the weight and the bias; then perhaps an adapter's two matrices; and
/// then, for several adapters stacked as one, a mask that gives each row its own part of the rank.
///
/// A CPU may multiply in integers in bulk, and in the browser also under an adapter, where every key
/// press waits for it. Otherwise a few texts stay in floats, and get the logits of any other tool.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    /// Of the weight, and of its transpose.
    packings: Arc<[Packing; 2]>,
    arithmetic: Arithmetic,
}

impl Affine {
    /// With the same packings.
    pub fn computing_in(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self }
    }

    fn product<B: Kernels>(&self, product: Product<B>) -> M<B> {
        let is_exact = self.arithmetic == Arithmetic::F32;
        B::product(Product { packing: product.packing.filter(|_| !is_exact), is_exact, ..product })
    }

    /// The packing of the weight (0) or of its transpose (1), if `rows` are to go through integers.
    fn packing(&self, side: usize, rows: usize, has_adapter: bool) -> Option<&Packing> {
        let in_integers = rows >= BULK_ROWS || has_adapter && cfg!(target_family = "wasm");
        in_integers.then(|| &self.packings[side])
    }

    /// The gradients of x, the weight and the bias. `through_adapter` adds to that of x.
    fn gradients<B: Kernels>(
        &self,
        [x, weight]: [M<B>; 2],
        gradient: M<B>,
        through_adapter: Option<[M<B>; 2]>,
        needs_gradient: &[bool],
    ) -> [Option<M<B>>; 3] {
        let (rows, once) = (x.dims()[0], Packing::default());
        let of_x = Product {
            packing: self.packing(1, rows, through_adapter.is_some()),
            second: through_adapter,
            ..Product::of(gradient.clone(), weight.transpose())
        };
        let of_weight = Product {
            packing: (rows >= BULK_ROWS).then_some(&once),
            ..Product::of(x.transpose(), gradient.clone())
        };
        [
            needs_gradient[0].then(|| self.product(of_x)),
            needs_gradient[1].then(|| self.product(of_weight)),
            needs_gradient[2].then(|| B::column_sums(gradient)),
        ]
    }
}

impl Operation<3> for Affine {
    fn forward<B: Kernels>(&self, [x, weight, bias]: [M<B>; 3]) -> (M<B>, Option<M<B>>) {
        let packing = self.packing(0, x.dims()[0], false);
        (self.product(Product { bias: Some(bias), packing, ..Product::of(x, weight) }), None)
    }

    fn backward<B: Kernels>(
        &self,
        Saved { inputs: [x, weight, _], .. }: Saved<B, 3>,
        gradient: M<B>,
        needs_gradient: [bool; 3],
    ) -> [Option<M<B>>; 3] {
        self.gradients([x, weight], gradient, None, &needs_gradient)
    }
}

impl Affine {
    fn adapted<B: Kernels>(
        &self,
        [x, weight, bias, down, up]: [M<B>; 5],
        mask: Option<M<B>>,
    ) -> (M<B>, Option<M<B>>) {
        let narrow = self.narrowed(x.clone(), down, mask);
        let out = self.product(Product {
            second: Some([narrow.clone(), up]),
            bias: Some(bias),
            packing: self.packing(0, x.dims()[0], true),
            ..Product::of(x, weight)
        });
        (out, Some(narrow))
    }

    fn adapted_gradients<B: Kernels, const N: usize>(
        &self,
        Saved { inputs, interim: narrow }: Saved<B, N>,
        gradient: M<B>,
        needs_gradient: [bool; N],
    ) -> [Option<M<B>>; N] {
        let [x, weight, down, up] = [0, 1, 3, 4].map(|at| inputs[at].clone());
        let of_narrow = self.narrowed(gradient.clone(), up.transpose(), inputs.get(5).cloned());
        let outer = |left: M<B>, right| self.product(Product::of(left.transpose(), right));
        let of_down = needs_gradient[3].then(|| outer(x.clone(), of_narrow.clone()));
        let of_up =
            narrow.filter(|_| needs_gradient[4]).map(|narrow| outer(narrow, gradient.clone()));
        let of_base = self.gradients(
            [x, weight],
            gradient,
            Some([of_narrow, down.transpose()]),
            &needs_gradient,
        );
        let mut all = of_base.into_iter().chain([of_down, of_up]);
        std::array::from_fn(|_| all.next().flatten())
    }

    /// `[rows, rank]`: the narrow middle of an adapter, on the way forward or back.
    fn narrowed<B: Kernels>(&self, rows: M<B>, half: M<B>, mask: Option<M<B>>) -> M<B> {
        let narrow = self.product(Product { scale: ADAPTER_SCALE, ..Product::of(rows, half) });
        mask.into_iter().fold(narrow, Tensor::mul)
    }
}

impl Operation<5> for Affine {
    fn forward<B: Kernels>(&self, inputs: [M<B>; 5]) -> (M<B>, Option<M<B>>) {
        self.adapted(inputs, None)
    }

    fn backward<B: Kernels>(
        &self,
        saved: Saved<B, 5>,
        gradient: M<B>,
        needs_gradient: [bool; 5],
    ) -> [Option<M<B>>; 5] {
        self.adapted_gradients(saved, gradient, needs_gradient)
    }
}

impl Operation<6> for Affine {
    fn forward<B: Kernels>(&self, [inputs @ .., mask]: [M<B>; 6]) -> (M<B>, Option<M<B>>) {
        self.adapted(inputs, Some(mask))
    }

    fn backward<B: Kernels>(
        &self,
        saved: Saved<B, 6>,
        gradient: M<B>,
        needs_gradient: [bool; 6],
    ) -> [Option<M<B>>; 6] {
        self.adapted_gradients(saved, gradient, needs_gradient)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activation {
    /// x · Φ(x), with the exact normal distribution as BERT has it.
    Gelu,
    /// Its tanh approximation, as GPT-2 has it.
    GeluTanh,
    Relu,
    Tanh,
}

impl Operation<1> for Activation {
    fn forward<B: Kernels>(&self, [x]: [M<B>; 1]) -> (M<B>, Option<M<B>>) {
        (B::activate(*self, x), None)
    }

    fn backward<B: Kernels>(
        &self,
        Saved { inputs: [x], .. }: Saved<B, 1>,
        gradient: M<B>,
        _: [bool; 1],
    ) -> [Option<M<B>>; 1] {
        [Some(B::activation_gradient(*self, x, gradient))]
    }
}

/// −Σ weights · log softmax(logits) over all rows, as one number. The input is the logits.
#[derive(Clone, Debug)]
pub struct CrossEntropy {
    pub weights: Matrix,
}

impl Operation<1> for CrossEntropy {
    fn forward<B: Kernels>(&self, [logits]: [M<B>; 1]) -> (M<B>, Option<M<B>>) {
        assert_eq!(logits.dims(), self.weights.shape());
        let weights = self.weights.clone().upload(&logits.device());
        let [rows, of_logits] = B::cross_entropies(logits, weights);
        (B::column_sums(rows), Some(of_logits))
    }

    fn backward<B: Kernels>(
        &self,
        Saved { interim: of_logits, .. }: Saved<B, 1>,
        gradient: M<B>,
        _: [bool; 1],
    ) -> [Option<M<B>>; 1] {
        [of_logits.map(|of_logits| of_logits * gradient)]
    }
}

/// Layer normalization of each row. Inputs: x, the gain and the bias, and then perhaps a residual
/// to add to x first.
#[derive(Clone, Debug)]
pub struct LayerNorm {
    pub epsilon: f32,
}

impl<const N: usize> Operation<N> for LayerNorm {
    fn forward<B: Kernels>(&self, inputs: [M<B>; N]) -> (M<B>, Option<M<B>>) {
        // Moved out, so that an x which nothing else holds is normalized in place.
        let mut inputs = inputs.into_iter();
        let [x, gain, bias] = [(); 3].map(|()| inputs.next().expect("there are three or four"));
        (B::norm(x, inputs.next(), [gain, bias], self.epsilon), None)
    }

    fn backward<B: Kernels>(
        &self,
        Saved { inputs, .. }: Saved<B, N>,
        gradient: M<B>,
        needs_gradient: [bool; N],
    ) -> [Option<M<B>>; N] {
        let ([x, gain], residual) = ([0, 1].map(|at| inputs[at].clone()), inputs.get(3).cloned());
        let [of_sum, of_gain] =
            B::norm_gradients(x, residual, gain, gradient.clone(), self.epsilon);
        std::array::from_fn(|at| {
            needs_gradient[at].then(|| match at {
                1 => B::column_sums(of_gain.clone()),
                2 => B::column_sums(gradient.clone()),
                _ => of_sum.clone(),
            })
        })
    }
}
