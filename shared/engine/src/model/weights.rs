//! Named matrices, on the host and on a device, and the values that new ones start from.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use burn::tensor::backend::{AutodiffBackend, Backend};
use rand::RngExt;
use records::schedule::Arithmetic;
use records::{Error, Result, Seed};

use crate::compute::{Affine, Engine, Matrix};

/// Weights in host memory. A linear layer's `weight` is `[inputs, outputs]`; vectors are one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(pub BTreeMap<String, Matrix>);

/// Weights on a device.
#[derive(Clone, Debug, Default)]
pub struct Tensors<B: Backend> {
    tensors: BTreeMap<String, Tensor<B, 2>>,
    /// Goes with a weight for as long as it is unchanged, so that all models on it pack it once.
    affines: BTreeMap<String, Affine>,
    pub(crate) masks: Option<AdapterMasks<B>>,
    arithmetic: Arithmetic,
}

/// Where the adapters are several models' stacked, which part of their rank each row may use.
#[derive(Clone, Debug)]
pub(crate) struct AdapterMasks<B: Backend> {
    /// `[tokens, rank]`.
    pub tokens: Tensor<B, 2>,
    /// `[texts, rank]`, for where only each text's first token goes on.
    pub texts: Tensor<B, 2>,
}

impl Weights {
    pub fn upload<B: Backend>(self, device: &B::Device) -> Tensors<B> {
        self.0.into_iter().map(|(name, matrix)| (name, matrix.upload(device))).collect()
    }

    /// What training starts from, of the pretrained weights that `keep` names: the weights
    /// themselves or, given a rank, a LoRA adapter for each linear layer among them.
    pub fn to_train(
        &self,
        keep: impl Fn(&str) -> bool,
        adapter_rank: Option<usize>,
        seed: Seed,
    ) -> Self {
        let kept = self.0.iter().filter(|(name, _)| keep(name));
        let Some(rank) = adapter_rank else {
            return Self(kept.map(|(name, matrix)| (name.clone(), matrix.clone())).collect());
        };
        let mut adapters = Self::default();
        for (name, matrix) in kept {
            if let Some(layer) = name.strip_suffix(".weight") {
                let [inputs, outputs] = matrix.shape();
                let bound = (inputs as f32).sqrt().recip();
                adapters.add_random(&format!("{layer}.lora_a"), [inputs, rank], bound, seed);
                adapters.0.insert(format!("{layer}.lora_b"), Matrix::filled([rank, outputs], 0.0));
            }
        }
        adapters
    }

    /// Adds a matrix drawn evenly from `-bound..bound`.
    pub fn add_random(&mut self, name: &str, shape: [usize; 2], bound: f32, seed: Seed) {
        let mut rng = seed.rng(&format!("start of {name}"));
        self.0.insert(name.into(), Matrix::from_fn(shape, |_, _| rng.random_range(-bound..bound)));
    }

    pub fn add_linear(&mut self, name: &str, [inputs, outputs]: [usize; 2], seed: Seed) {
        let bound = (inputs as f32).sqrt().recip();
        self.add_random(&format!("{name}.weight"), [inputs, outputs], bound, seed);
        self.0.insert(format!("{name}.bias"), Matrix::filled([1, outputs], 0.0));
    }

    pub fn add_norm(&mut self, name: &str, width: usize) {
        self.0.insert(format!("{name}.gain"), Matrix::filled([1, width], 1.0));
        self.0.insert(format!("{name}.bias"), Matrix::filled([1, width], 0.0));
    }
}

impl<B: Backend> Tensors<B> {
    /// A matrix of this shape, where `None` is any size. Burn panics on shapes that do not fit,
    /// and files come from strangers.
    pub fn get(&self, name: &str, shape: [Option<usize>; 2]) -> Result<Tensor<B, 2>> {
        let tensor = self.tensors.get(name).ok_or_else(|| Error::MissingWeight(name.into()))?;
        let mut sizes = std::iter::zip(shape, tensor.dims());
        match sizes.all(|(size, found)| size.is_none_or(|size| size == found)) {
            true => Ok(tensor.clone()),
            false => Err(Error::WrongShape(name.into())),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// The operation for the linear layer whose weight this is.
    pub(super) fn affine(&self, name: &str) -> Affine {
        self.affines.get(name).cloned().unwrap_or_default().computing_in(self.arithmetic)
    }

    /// For every model that is loaded from these weights, or from others laid over them.
    pub fn computing_in(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self }
    }

    /// These weights with `own` added, or put in their place.
    pub fn with(&self, own: Self) -> Self {
        let mut all = self.clone();
        all.tensors.extend(own.tensors);
        all.affines.extend(own.affines);
        all
    }

    /// The same values on an engine that records gradients.
    pub fn recording<R: AutodiffBackend<InnerBackend = B>>(&self) -> Tensors<R> {
        let tensors = self.clone().into_iter().map(|(name, t)| (name, Tensor::from_inner(t)));
        let (affines, arithmetic) = (self.affines.clone(), self.arithmetic);
        Tensors { tensors: tensors.collect(), affines, masks: None, arithmetic }
    }
}

impl<B: Engine> Tensors<B> {
    pub async fn download(&self) -> Result<Weights> {
        let mut weights = Weights::default();
        for (name, tensor) in &self.tensors {
            weights.0.insert(name.clone(), Matrix::download(tensor.clone()).await?);
        }
        Ok(weights)
    }
}

impl<B: Backend> FromIterator<(String, Tensor<B, 2>)> for Tensors<B> {
    fn from_iter<I: IntoIterator<Item = (String, Tensor<B, 2>)>>(named: I) -> Self {
        let tensors = BTreeMap::from_iter(named);
        let weights = tensors.keys().filter(|name| name.ends_with(".weight"));
        let affines = weights.map(|name| (name.clone(), Affine::default())).collect();
        Self { tensors, affines, masks: None, arithmetic: Arithmetic::default() }
    }
}

impl<B: Backend> IntoIterator for Tensors<B> {
    type Item = (String, Tensor<B, 2>);
    type IntoIter = std::collections::btree_map::IntoIter<String, Tensor<B, 2>>;

    fn into_iter(self) -> Self::IntoIter {
        self.tensors.into_iter()
    }
}
