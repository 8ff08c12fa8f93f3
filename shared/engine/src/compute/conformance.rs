//! Holds a device's kernels to the CPU's, on random inputs, tensor by tensor.

use burn::tensor::Tensor;
use rand::RngExt;
use records::{Error, Result, Seed};

use super::engine::Saved;
use super::kernels::Product;
use super::{
    Activation, Affine, Attention, Cpu, CrossEntropy, Gather, Kernels, LayerNorm, Mask, Matrix,
    Operation, Queries, Update,
};

/// CUDA multiplies in TF32, which keeps 10 bits, so this is far above what f32 alone would need.
pub const TOLERANCE: f32 = 0.02;

/// The demo encoder's, so that the check compiles few kernels that will not be used.
const WIDTH: usize = 384;
const HEADS: usize = 12;
const RANK: usize = 8;
const TEXTS: [usize; 3] = [7, 1, 11];
const TOKENS: usize = TEXTS[0] + TEXTS[1] + TEXTS[2];

/// Rows, depth and columns that give each size of tile where there are tensor cores. None is a
/// whole number of tiles.
const SMALL: [usize; 3] = [37, 67, 45];
const MEDIUM: [usize; 3] = [132, 72, 68];
const LARGE: [usize; 3] = [1924, 36, 1668];

/// Each holds the ones before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    Inference,
    /// Gradients and optimizers.
    Training,
    /// Products of several tiles, and the operations that only some models have.
    Everything,
    /// The large tile too, which only tensor cores use. A software device would take minutes.
    TensorCores,
}

/// Fails, naming a tensor, unless the device gives the CPU's answers.
pub async fn verify<B: Kernels>(device: &B::Device, scope: Scope) -> Result<()> {
    let mut differences = differences::<B>(device, scope).await?.into_iter();
    differences.find(|(_, difference)| *difference > TOLERANCE).map_or(Ok(()), |(name, _)| {
        Err(Error::Device(format!("it gets a known answer wrong ({name})")))
    })
}

/// Each tensor's name, and how far it is from the CPU's: in norm, or in its worst value if that is
/// more, each relative to the CPU's.
pub async fn differences<B: Kernels>(
    device: &B::Device,
    scope: Scope,
) -> Result<Vec<(String, f32)>> {
    let expected = Cases::<Cpu>::run(&Default::default(), scope);
    let mut differences = Vec::new();
    for ((name, expected), (_, found)) in expected.into_iter().zip(Cases::<B>::run(device, scope)) {
        let expected = Matrix::download(expected).await?.values;
        let errors = match Matrix::download(found).await {
            Err(Error::NotFinite) => vec![f32::INFINITY],
            found => found?.values.iter().zip(&expected).map(|(a, b)| a - b).collect(),
        };
        let largest = |values: &[f32]| values.iter().fold(0.0, |most, x| x.abs().max(most));
        let by_norm = norm(&errors) / norm(&expected);
        differences.push((name, by_norm.max(largest(&errors) / largest(&expected))));
    }
    Ok(differences)
}

pub fn norm(values: &[f32]) -> f32 {
    values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt() as f32
}

struct Cases<'a, B: Kernels> {
    device: &'a B::Device,
    scope: Scope,
    results: Vec<(String, Tensor<B, 2>)>,
}

impl<'a, B: Kernels> Cases<'a, B> {
    fn run(device: &'a B::Device, scope: Scope) -> Vec<(String, Tensor<B, 2>)> {
        let mut cases = Self { device, scope, results: Vec::new() };
        let ([rows, row], qkv) = ([[TOKENS, WIDTH], [1, WIDTH]], [[TOKENS, 3 * WIDTH]]);
        let attention = Attention::new(TEXTS.into_iter(), HEADS);
        let adapted = [rows, [WIDTH, 44], [1, 44], [WIDTH, RANK], [RANK, 44]];
        cases.operation("linear layer with an adapter", Affine::default(), adapted);
        cases.operation("layer norm", LayerNorm { epsilon: 1e-12 }, [rows, row, row, rows]);
        cases.operation("attention", attention.clone(), qkv);
        cases.operation("GELU", Activation::Gelu, [rows]);
        cases.operation(
            "row sums",
            Gather::new([[(3, 0.5), (0, 2.0)], [(3, -1.0), (9, 1.0)]]),
            [rows],
        );
        if scope >= Scope::Training {
            let weights = Matrix::from_fn([TOKENS, 2], |row, label| ((row + label) % 2) as f32);
            cases.operation("cross entropy", CrossEntropy { weights }, [[TOKENS, 2]]);
            let mask = Mask { rate: 0.3, key: 0x9e37_79b9 };
            cases.operation("dropout", mask, [rows]);
            cases.operation("attention with dropout", attention.clone().dropping(Some(mask)), qkv);
            cases.optimizers();
        }
        if scope >= Scope::Everything {
            cases.operation("layer norm alone", LayerNorm { epsilon: 1e-5 }, [rows, row, row]);
            cases.operation("attention of [CLS]", attention.of(Queries::First), qkv);
            cases.operation("causal attention", attention.causal(), qkv);
            for activation in [Activation::GeluTanh, Activation::Relu, Activation::Tanh] {
                cases.operation(&format!("{activation:?}"), activation, [rows]);
            }
            cases.products("small", SMALL);
            cases.products("medium", MEDIUM);
        }
        if scope >= Scope::TensorCores {
            cases.products("large", LARGE);
        }
        cases.results
    }

    /// Others for each `number`.
    fn random(&self, shape: [usize; 2], number: usize) -> Tensor<B, 2> {
        let mut rng = Seed(number as u64).rng("known answers");
        Matrix::from_fn(shape, |_, _| rng.random_range(-1.0..1.0)).upload(self.device)
    }

    fn operation<const N: usize>(
        &mut self,
        name: &str,
        operation: impl Operation<N>,
        shapes: [[usize; 2]; N],
    ) {
        let inputs: [_; N] = std::array::from_fn(|at| self.random(shapes[at], at));
        let (output, interim) = operation.forward::<B>(inputs.clone());
        let of_output = self.random(output.dims(), N);
        self.results.push((name.into(), output));
        if self.scope >= Scope::Training {
            let gradients = operation.backward(Saved { inputs, interim }, of_output, [true; N]);
            let names = (1..).map(|input| format!("{name}: gradient {input}"));
            self.results.extend(names.zip(gradients.into_iter().flatten()));
        }
    }

    /// With an adapter's second product, as the forward pass and the two gradients lay it out.
    fn products(&mut self, size: &str, [rows, depth, columns]: [usize; 3]) {
        let layouts = [("AB", [false, false]), ("ABᵀ", [false, true]), ("AᵀB", [true, false])];
        for (layout, is_transposed) in layouts {
            let factor = |side: usize, [rows, columns]: [usize; 2]| match is_transposed[side] {
                true => self.random([columns, rows], rows + side).transpose(),
                false => self.random([rows, columns], rows + side),
            };
            let pair = |depth| [factor(0, [rows, depth]), factor(1, [depth, columns])];
            let product = B::product(Product {
                factors: pair(depth),
                scale: 2.0,
                second: Some(pair(RANK)),
                bias: Some(self.random([1, columns], 0)),
                packing: None,
                is_exact: false,
            });
            self.results.push((format!("product {layout}, {size}"), product));
        }
    }

    fn optimizers(&mut self) {
        let input = |number| self.random([9, 31], number);
        let update = Update { learning_rate: 0.5, weight_decay: 0.2, steps_done: 400 };
        let clip = B::clip_factor(&[input(0), input(1)], 8.0);
        let descended = B::sgd(update, input(0), input(1), &clip);
        let squares = Matrix::filled([9, 31], 0.01).upload(self.device);
        let (weight, [first, second]) =
            B::adamw(update, input(0), input(1), &clip, [input(2), squares]);
        let names = ["clipping", "SGD", "AdamW", "AdamW: first moment", "AdamW: second moment"];
        let results = [clip, descended, weight, first, second];
        self.results.extend(names.map(String::from).into_iter().zip(results));
    }
}
