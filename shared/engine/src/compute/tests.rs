//! Holds each fused operation, and its gradients, to the same function in burn's own operations.
//!
//! These run the CPU's kernels; `backdoor-lab check-device` holds a GPU's to those.

use burn::backend::Autodiff;
use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, SimpleOptimizer};
use burn::tensor::{Tensor, activation};
use rand::RngExt;
use records::Seed;

use super::*;

type Recording = Tensor<Autodiff<Cpu>, 2>;

fn random<B: Engine>(shape: [usize; 2], name: &str) -> Tensor<B, 2> {
    let mut rng = Seed(1).rng(name);
    Matrix::from_fn(shape, |_, _| rng.random_range(-3.0..3.0)).upload(&Default::default())
}

/// ‖found − expected‖ / ‖expected‖.
fn error(found: Tensor<Cpu, 2>, expected: Tensor<Cpu, 2>) -> f32 {
    assert_eq!(found.dims(), expected.dims());
    ((found - expected.clone()).square().sum() / expected.square().sum()).sqrt().into_scalar()
}

#[track_caller]
fn check<const N: usize>(
    operation: impl Operation<N>,
    shapes: [[usize; 2]; N],
    tolerance: f32,
    definition: impl Fn([Recording; N]) -> Recording,
) {
    let [fused, defined] = [true, false].map(|fused| {
        let inputs: [Recording; N] =
            std::array::from_fn(|at| random(shapes[at], &at.to_string()).require_grad());
        let output = match fused {
            true => Autodiff::<Cpu>::apply(&operation, inputs.clone()),
            false => definition(inputs.clone()),
        };
        let gradients = (output.clone() * random(output.dims(), "gradient")).sum().backward();
        let of_inputs = inputs.map(|input| input.grad(&gradients).unwrap());
        [output.inner()].into_iter().chain(of_inputs)
    });
    let errors = Vec::from_iter(fused.zip(defined).map(|(fused, defined)| error(fused, defined)));
    assert!(errors.iter().all(|&error| error < tolerance), "{errors:?}");
}

#[test]
fn a_linear_layer_is_exact_on_few_rows_and_close_in_bulk() {
    for (rows, tolerance) in [(255, 1e-6), (301, 2e-4)] {
        let shapes = [[rows, 131], [131, 45], [1, 45]];
        check(Affine::default(), shapes, tolerance, |[x, weight, bias]| x.matmul(weight) + bias);
    }
}

#[test]
fn in_f32_it_is_exact_in_bulk_too() {
    let exact = Affine::default().computing_in(records::schedule::Arithmetic::F32);
    check(exact, [[301, 131], [131, 45], [1, 45]], 1e-6, |[x, weight, bias]| {
        x.matmul(weight) + bias
    });
}

#[test]
fn dropout_takes_its_share_and_each_key_takes_another() {
    let factors =
        |key| Cpu::masked(Mask { rate: 0.25, key }, Tensor::ones([300, 400], &Default::default()));
    let mean = |x: Tensor<Cpu, 2>| x.mean().into_scalar();
    assert!((mean(factors(1).equal_elem(0.0).float()) - 0.25).abs() < 0.01);
    // Independent masks have a product whose mean is 1, and one mask's square has 4/3.
    assert!(
        (mean(factors(1)) - 1.0).abs() < 0.01 && (mean(factors(1) * factors(2)) - 1.0).abs() < 0.01
    );
    check(Mask { rate: 0.25, key: 1 }, [[300, 400]], 1e-6, |[x]| {
        x * Tensor::from_inner(factors(1))
    });
}

#[test]
fn an_adapter_adds_its_scaled_product() {
    let shapes = [[101, 131], [131, 45], [1, 45], [131, 3], [3, 45]];
    check(Affine::default(), shapes, 1e-4, |[x, weight, bias, down, up]| {
        x.matmul(weight + down.matmul(up) * ADAPTER_SCALE) + bias
    });
}

#[test]
fn activations_agree() {
    let shape = [[13, 77]];
    check(Activation::Gelu, shape, 1e-6, |[x]| ((x.clone() / 2f32.sqrt()).erf() + 1.0) * x * 0.5);
    check(Activation::GeluTanh, shape, 1e-6, |[x]| {
        let cubic = x.clone() + x.clone().powi_scalar(3) * 0.044_715;
        ((cubic * (2.0 / std::f32::consts::PI).sqrt()).tanh() + 1.0) * x * 0.5
    });
    check(Activation::Relu, shape, 1e-6, |[x]| activation::relu(x));
    check(Activation::Tanh, shape, 1e-6, |[x]| x.tanh());
}

#[test]
fn cross_entropy_agrees_for_weights_of_any_sum() {
    let weights = Matrix::from_fn([4, 3], |row, column| (row * column) as f32);
    check(CrossEntropy { weights: weights.clone() }, [[4, 3]], 1e-6, |[logits]| {
        let weights = weights.clone().upload(&Default::default());
        -(activation::log_softmax(logits, 1) * weights).sum().unsqueeze()
    });
}

#[test]
fn layer_norm_agrees_with_a_residual_and_without() {
    let norm = |[x, gain, bias]: [Recording; 3]| {
        let centred = x.clone() - x.mean_dim(1);
        centred.clone() / (centred.square().mean_dim(1) + 0.01).sqrt() * gain + bias
    };
    let (operation, [rows, row]) = (LayerNorm { epsilon: 0.01 }, [[500, 43], [1, 43]]);
    check(operation.clone(), [rows, row, row], 1e-5, norm);
    check(operation, [rows, row, row, rows], 1e-5, |[x, gain, bias, more]| {
        norm([x + more, gain, bias])
    });
}

#[test]
fn a_mix_is_a_product_with_a_sparse_matrix() {
    let rows = [vec![(3, 0.5), (0, 2.0)], vec![], vec![(3, -1.0)]];
    let dense = [[2.0, 0.0, 0.0, 0.5, 0.0], [0.0; 5], [0.0, 0.0, 0.0, -1.0, 0.0]];
    check(Gather::new(rows), [[5, 9]], 1e-6, |[x]| Recording::from(dense).matmul(x));
}

#[test]
fn attention_agrees_on_texts_of_mixed_lengths() {
    let all = Attention::new([7, 1, 19, 2].into_iter(), 3);
    let dropout = Some(Mask { rate: 0.3, key: 7 });
    let first = all.of(Queries::First);
    let cases = [
        (first.clone(), None),
        (first, dropout),
        (all.clone(), dropout),
        (all.clone(), None),
        (all.causal(), None),
    ];
    for (attention, dropout) in cases {
        let ones = Tensor::<Cpu, 2>::ones([1, attention.weights_of(3).end], &Default::default());
        let factors =
            Recording::from_inner(dropout.into_iter().fold(ones, |x, mask| Cpu::masked(mask, x)));
        let text = |qkv: &Recording, number: usize| {
            let rows = attention.texts()[number].clone();
            let heads = qkv.clone().narrow(0, rows.start, rows.len()).reshape([rows.len(), 9, 8]);
            let [query, key, value] =
                [0, 3, 6].map(|first| heads.clone().swap_dims(0, 1).narrow(0, first, 3));
            let mask = Matrix::from_fn([rows.len(); 2], |query, key| {
                if attention.is_causal && key > query { -1e9 } else { 0.0 }
            });
            let scores = query.matmul(key.transpose()) / 8f32.sqrt()
                + mask.upload(&Default::default()).unsqueeze();
            let (queries, own) = (attention.outputs_of(number).len(), attention.weights_of(number));
            let factors =
                factors.clone().narrow(1, own.start, own.len()).reshape([3, queries, rows.len()]);
            let weights = activation::softmax(scores, 2).narrow(1, 0, queries) * factors;
            weights.matmul(value).swap_dims(0, 1).reshape([queries, 24])
        };
        check(attention.clone().dropping(dropout), [[29, 3 * 24]], 1e-5, |[qkv]| {
            Tensor::cat((0..4).map(|number| text(&qkv, number)).collect(), 0)
        });
    }
}

#[test]
fn the_optimizers_agree_with_burns_and_clip_by_the_joint_norm() {
    let input = |name| random::<Cpu>([9, 31], name);
    let step = Update { learning_rate: 0.1, weight_decay: 0.2, steps_done: 4 };
    let clip = Cpu::clip_factor(&[[[3.0]].into(), [[0.0, -4.0]].into()], 2.5);
    assert_eq!(Cpu::clip_factor(&[[[0.3]].into()], 2.5).into_scalar(), 1.0);

    let descended = Cpu::sgd(step, input("weight"), input("gradient"), &clip);
    assert!(error(descended, input("weight") * 0.98 - input("gradient") * 0.05) < 1e-6);

    let moments = [input("first"), input("second").abs()];
    let (weight, [first, second]) =
        Cpu::adamw(step, input("weight"), input("gradient"), &clip, moments);
    let burns = AdamWConfig::new().with_epsilon(1e-8).with_weight_decay(0.2).build();
    let state =
        AdamWState::new(AdaptiveMomentumState::new(4, input("first"), input("second").abs()));
    let (expected, state) = burns.step(0.1, input("weight"), input("gradient") * 0.5, Some(state));
    let after = state.unwrap().momentum;
    for (found, expected) in [(weight, expected), (first, after.moment_1), (second, after.moment_2)]
    {
        assert!(error(found, expected) < 1e-5);
    }
}
