//! Numbers in host memory, and their way to and from a device.

use burn::tensor::backend::Backend;
use burn::tensor::{Tensor, TensorData};
use records::{Error, Result};

use super::{Engine, faults};

/// A row-major matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

/// A borrowed [`Matrix`].
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub columns: usize,
    pub values: &'a [f32],
}

impl Matrix {
    pub fn filled([rows, columns]: [usize; 2], value: f32) -> Self {
        Self { columns, values: vec![value; rows * columns] }
    }

    pub fn from_fn(
        [rows, columns]: [usize; 2],
        mut value: impl FnMut(usize, usize) -> f32,
    ) -> Self {
        let values = (0..rows * columns).map(|at| value(at / columns, at % columns)).collect();
        Self { columns, values }
    }

    pub fn column(values: Vec<f32>) -> Self {
        Self { columns: 1, values }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.values.len() / self.columns, self.columns]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    pub fn upload<B: Backend>(self, device: &B::Device) -> Tensor<B, 2> {
        let shape = self.shape();
        Tensor::from_data(TensorData::new(self.values, shape), device)
    }

    /// Reads a tensor back. A browser cannot block, so this is async everywhere.
    pub async fn download<B: Engine>(tensor: Tensor<B, 2>) -> Result<Self> {
        let ([_, columns], device) = (tensor.dims(), tensor.device());
        let data = faults::unless_failed::<B, _>(&device, tensor.into_data_async().await)?;
        let values: Vec<f32> = data.into_vec().map_err(|e| Error::Device(format!("{e:?}")))?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::NotFinite);
        }
        Ok(Self { columns, values })
    }
}
