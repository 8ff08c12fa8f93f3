//! Holds each CPU loop, and its gradients, to the definition that GPUs run.

use burn::backend::Autodiff;
use burn::tensor::Tensor;
use rand::RngExt;

use super::*;
use crate::Seed;

fn random<B: Engine>(shape: [usize; 2], name: &str) -> Tensor<B, 2> {
    let mut rng = Seed(1).rng(name);
    Matrix::from_fn(shape, |_, _| rng.random_range(-3.0..3.0)).upload(&Default::default())
}

#[track_caller]
fn assert_close(found: Tensor<Cpu, 2>, wanted: Tensor<Cpu, 2>) {
    assert_eq!(found.dims(), wanted.dims());
    let size = wanted.clone().abs().max().into_scalar();
    let error = (found - wanted).abs().sum().into_scalar() / size;
    assert!(error < 2e-3, "summed error {error}");
}

fn check<const N: usize>(operation: impl Operation<N>, shapes: [[usize; 2]; N]) {
    let [fused, composed] = [true, false].map(|fused| {
        let inputs: [Tensor<Autodiff<Cpu>, 2>; N] =
            std::array::from_fn(|at| random(shapes[at], &at.to_string()).require_grad());
        let output = match fused {
            true => Autodiff::<Cpu>::apply(&operation, inputs.clone()),
            false => operation.compose(inputs.clone()),
        };
        let gradients = (output.clone() * random(output.dims(), "gradient")).sum().backward();
        let of_inputs = inputs.map(|input| input.grad(&gradients).unwrap());
        [output.inner()].into_iter().chain(of_inputs)
    });
    fused.zip(composed).for_each(|(fused, composed)| assert_close(fused, composed));
}

#[test]
fn gelu_agrees() {
    check(Gelu, [[13, 77]]);
}

#[test]
fn layer_norm_agrees() {
    check(LayerNorm { epsilon: 1e-12 }, [[5, 43], [1, 43], [1, 43]]);
}

#[test]
fn attention_agrees_on_texts_of_mixed_lengths() {
    let attention = Attention::new([7, 1, 19, 2].into_iter(), 3);
    check(attention.of(Queries::First), [[29, 3 * 24]]);
    check(attention, [[29, 3 * 24]]);
}

#[test]
fn adamw_agrees_with_burns() {
    let input = |name| random::<Cpu>([9, 31], name);
    let moments = || [input("first"), input("second").abs()];
    let step = AdamW { learning_rate: 0.1, weight_decay: 0.2, steps_done: 4 };
    let clip = Matrix::filled([1, 1], 0.5).upload(&Default::default());
    let (weight, after) = Cpu::adamw(step, input("weight"), input("gradient"), clip, moments());
    let (wanted, wanted_after) = step.compose(input("weight"), input("gradient") * 0.5, moments());
    assert_close(weight, wanted);
    std::iter::zip(after, wanted_after).for_each(|(found, wanted)| assert_close(found, wanted));
}
