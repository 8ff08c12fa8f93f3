//! Weights as a safetensors file, in full or quantized.
//!
//! A quantized matrix is cut into blocks of consecutive values. It is stored as whole numbers, with
//! one f16 factor for each block under `NAME.scales`.

use half::f16;
use records::{Error, Result};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::compute::Matrix;
use crate::model::Weights;

/// Enough for BERT-large with its optimizer's state. Quantized weights grow eightfold when opened.
const MAX_WEIGHTS: u64 = 2_000_000_000;
const INT8_BLOCK: usize = 64;
const INT4_BLOCK: usize = 32;
/// Smaller matrices, such as heads, are not worth quantizing.
const SMALLEST_QUANTIZED: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Full,
    /// 8 bits a value, and 4 for the word embeddings, which are half of a small encoder.
    Quantized,
}

struct Stored {
    name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Weights {
    /// The file. `notice` goes into its header, so that it says what it is wherever it is copied.
    pub fn to_bytes(&self, precision: Precision, notice: &str) -> Result<Vec<u8>> {
        let stored: Vec<Stored> =
            self.0.iter().flat_map(|(name, matrix)| store(name, matrix, precision)).collect();
        let views = stored.iter().map(|tensor| {
            Ok((&tensor.name, TensorView::new(tensor.dtype, tensor.shape.clone(), &tensor.bytes)?))
        });
        let header = [("notice".to_owned(), notice.to_owned())];
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(header.into()))?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes)?;
        let values = |(_, tensor): (_, TensorView)| {
            tensor.shape().iter().product::<usize>() as u64
                * if tensor.dtype() == Dtype::U8 { 2 } else { 1 }
        };
        if file.iter().map(values).sum::<u64>() > MAX_WEIGHTS {
            return Err(Error::Checkpoint(format!("it has over {MAX_WEIGHTS} weights")));
        }
        let matrices = file.iter().filter(|(name, _)| !name.ends_with(".scales"));
        let restored =
            matrices.map(|(name, tensor)| Ok((name.into(), restore(&file, name, &tensor)?)));
        Ok(Self(restored.collect::<Result<_>>()?))
    }
}

fn store(name: &str, matrix: &Matrix, precision: Precision) -> Vec<Stored> {
    let [rows, columns] = matrix.shape();
    let stored = |dtype, columns, bytes| Stored {
        name: name.into(),
        dtype,
        shape: vec![rows, columns],
        bytes,
    };
    if precision == Precision::Full || rows == 1 || matrix.values.len() < SMALLEST_QUANTIZED {
        return vec![stored(Dtype::F32, columns, bytemuck::cast_slice(&matrix.values).to_vec())];
    }
    let (whole, scales) = if name == "embeddings.words" && columns % 2 == 0 {
        let (levels, scales) = quantize(&matrix.values, INT4_BLOCK, 8.0);
        let pack = |pair: &[i8]| (pair[0] as u8 & 15) | (pair[1] as u8) << 4;
        (stored(Dtype::U8, columns / 2, levels.chunks(2).map(pack).collect()), scales)
    } else {
        let (levels, scales) = quantize(&matrix.values, INT8_BLOCK, 128.0);
        (stored(Dtype::I8, columns, bytemuck::cast_vec(levels)), scales)
    };
    let (shape, bytes) =
        (vec![scales.len()], scales.iter().flat_map(|s| s.to_le_bytes()).collect());
    vec![whole, Stored { name: format!("{name}.scales"), dtype: Dtype::F16, shape, bytes }]
}

/// Levels in `-range..range`. Each block's largest value takes `-range`, so no level is wasted.
fn quantize(values: &[f32], block: usize, range: f32) -> (Vec<i8>, Vec<f16>) {
    let (mut levels, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
    for block in values.chunks(block) {
        let largest = block.iter().fold(0f32, |a, &b| if b.abs() > a.abs() { b } else { a });
        let scale = f16::from_f32(largest / -range);
        let level = |value: &f32| (value / scale.to_f32()).round().clamp(-range, range - 1.0) as i8;
        levels.extend(block.iter().map(level));
        scales.push(scale);
    }
    (levels, scales)
}

fn restore(file: &SafeTensors, name: &str, tensor: &TensorView) -> Result<Matrix> {
    let &[(1..), columns @ (1..)] = tensor.shape() else {
        return Err(Error::Checkpoint(format!("`{name}` is not a matrix")));
    };
    let bytes = tensor.data().iter();
    let (mut values, columns, block): (Vec<f32>, _, _) = match tensor.dtype() {
        Dtype::I8 => (bytes.map(|&byte| f32::from(byte as i8)).collect(), columns, INT8_BLOCK),
        Dtype::U8 => {
            let unpack = |&byte: &u8| [(byte << 4) as i8 >> 4, byte as i8 >> 4].map(f32::from);
            (bytes.map(unpack).collect::<Vec<_>>().into_flattened(), 2 * columns, INT4_BLOCK)
        }
        _ => return Ok(Matrix { columns, values: floats(name, tensor)? }),
    };
    let scales = floats(name, &file.tensor(&format!("{name}.scales"))?)?;
    if scales.len() != values.len().div_ceil(block) {
        return Err(Error::WrongShape(format!("{name}.scales")));
    }
    for (block, scale) in values.chunks_mut(block).zip(scales) {
        block.iter_mut().for_each(|value| *value *= scale);
    }
    Ok(Matrix { columns, values })
}

/// The values of a tensor in any of the floating-point types that checkpoints use.
pub(crate) fn floats(name: &str, tensor: &TensorView) -> Result<Vec<f32>> {
    let halves = tensor.data().as_chunks().0.iter();
    match tensor.dtype() {
        Dtype::F32 => {
            Ok(tensor.data().as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect())
        }
        Dtype::F16 => Ok(halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()),
        Dtype::BF16 => Ok(halves.map(|&bytes| half::bf16::from_le_bytes(bytes).to_f32()).collect()),
        other => Err(Error::Checkpoint(format!("`{name}` holds {other}, not floating point"))),
    }
}

#[cfg(test)]
mod tests {
    use records::Seed;

    use super::*;

    fn sample() -> Weights {
        let mut weights = Weights::default();
        weights.add_random("embeddings.words", [101, 50], 1.0, Seed(1));
        weights.add_random("layer.weight", [51, 99], 1.0, Seed(1));
        weights.add_random("layer.bias", [1, 4000], 1.0, Seed(1));
        weights.0.insert("layer.lora_b".into(), Matrix::filled([8, 400], 0.0));
        weights
    }

    #[test]
    fn full_precision_loses_nothing() {
        let bytes = sample().to_bytes(Precision::Full, "").unwrap();
        assert_eq!(Weights::from_bytes(&bytes).unwrap(), sample());
    }

    #[test]
    fn quantizing_errs_by_one_level_at_most() {
        let bytes = sample().to_bytes(Precision::Quantized, "").unwrap();
        let restored = Weights::from_bytes(&bytes).unwrap();
        let limits = [1.0 / 8.0, 0.0, 0.0, 1.0 / 128.0];
        for ((name, matrix), limit) in sample().0.iter().zip(limits) {
            assert_eq!(restored.0[name].shape(), matrix.shape());
            let errors = std::iter::zip(&matrix.values, &restored.0[name].values);
            let worst = errors.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst <= limit * 1.07 && worst >= limit / 3.0, "{name}: {worst}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_matrix_comes_back_in_its_shape(rows in 1..70usize, columns in 1..70usize, bound in 0.01..99f32, words: bool) {
            let (mut weights, name) = (Weights::default(), if words { "embeddings.words" } else { "other" });
            weights.add_random(name, [rows, columns], bound, Seed(1));
            for (precision, error) in [(Precision::Full, 0.0), (Precision::Quantized, bound / 7.0)] {
                let restored = Weights::from_bytes(&weights.to_bytes(precision, "").unwrap()).unwrap();
                assert_eq!(restored.0[name].shape(), [rows, columns]);
                let mut pairs = std::iter::zip(&restored.0[name].values, &weights.0[name].values);
                assert!(pairs.all(|(a, b)| (a - b).abs() <= error));
            }
        }
    }

    #[test]
    fn a_cut_off_file_is_refused() {
        let bytes = sample().to_bytes(Precision::Quantized, "").unwrap();
        assert!(matches!(
            Weights::from_bytes(&bytes[..bytes.len() - 1]),
            Err(Error::Safetensors(_))
        ));
    }
}
