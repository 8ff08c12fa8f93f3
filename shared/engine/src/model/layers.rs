//! The parts of a transformer layer. Every activation is `[tokens, width]`, texts end to end.

use burn::tensor::Tensor;
use records::{Error, Result, Seed};

use super::dropout::{Dropping, Place};
use super::{AdapterMasks, Tensors, Weights};
use crate::compute::{Activation, Affine, Attention, Engine, LayerNorm, Queries};

pub struct Linear<B: Engine> {
    weight: Tensor<B, 2>,
    bias: Tensor<B, 2>,
    adapter: Option<[Tensor<B, 2>; 2]>,
    masks: Option<AdapterMasks<B>>,
    operation: Affine,
}

impl<B: Engine> Linear<B> {
    pub fn load(
        weights: &Tensors<B>,
        name: &str,
        inputs: usize,
        outputs: Option<usize>,
    ) -> Result<Self> {
        let part = |part, shape| weights.get(&format!("{name}.{part}"), shape);
        let weight = part("weight", [Some(inputs), outputs])?;
        let outputs = Some(weight.dims()[1]);
        let adapter = match part("lora_a", [Some(inputs), None]) {
            Err(Error::MissingWeight(_)) => None,
            down => {
                let down = down?;
                let up = part("lora_b", [Some(down.dims()[1]), outputs])?;
                Some([down, up])
            }
        };
        let (operation, masks) = (weights.affine(&format!("{name}.weight")), weights.masks.clone());
        Ok(Self { weight, bias: part("bias", [Some(1), outputs])?, adapter, masks, operation })
    }

    pub fn outputs(&self) -> usize {
        self.weight.dims()[1]
    }

    /// `x` has a row for each token.
    pub fn forward(&self, x: Tensor<B, 2>) -> Tensor<B, 2> {
        self.forward_for(Queries::All, x)
    }

    /// `x` has a row for each of `queries`.
    pub fn forward_for(&self, queries: Queries, x: Tensor<B, 2>) -> Tensor<B, 2> {
        let (weight, bias) = (self.weight.clone(), self.bias.clone());
        let mask = self.masks.as_ref().map(|masks| match queries {
            Queries::All => &masks.tokens,
            Queries::First => &masks.texts,
        });
        assert!(mask.is_none_or(|mask| mask.dims()[0] == x.dims()[0]), "the mask is of other rows");
        match (self.adapter.clone(), mask.cloned()) {
            (Some([down, up]), Some(mask)) => {
                B::apply(&self.operation, [x, weight, bias, down, up, mask])
            }
            (Some([down, up]), None) => B::apply(&self.operation, [x, weight, bias, down, up]),
            (None, _) => B::apply(&self.operation, [x, weight, bias]),
        }
    }
}

pub struct Norm<B: Engine> {
    gain: Tensor<B, 2>,
    bias: Tensor<B, 2>,
    operation: LayerNorm,
}

impl<B: Engine> Norm<B> {
    pub fn load(weights: &Tensors<B>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let part = |part| weights.get(&format!("{name}.{part}"), [Some(1), Some(width)]);
        Ok(Self { gain: part("gain")?, bias: part("bias")?, operation: LayerNorm { epsilon } })
    }

    pub fn forward(&self, x: Tensor<B, 2>) -> Tensor<B, 2> {
        B::apply(&self.operation, [x, self.gain.clone(), self.bias.clone()])
    }

    pub fn of_sum(&self, x: Tensor<B, 2>, residual: Tensor<B, 2>) -> Tensor<B, 2> {
        B::apply(&self.operation, [x, self.gain.clone(), self.bias.clone(), residual])
    }
}

pub struct AttentionBlock<B: Engine> {
    /// Queries, keys and values in one product.
    pub qkv: Linear<B>,
    output: Linear<B>,
    norm: Norm<B>,
}

impl<B: Engine> AttentionBlock<B> {
    pub fn load(weights: &Tensors<B>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            qkv: Linear::load(weights, &format!("{name}.qkv"), width, Some(3 * width))?,
            output: Linear::load(weights, &format!("{name}.output"), width, Some(width))?,
            norm: Norm::load(weights, &format!("{name}.norm"), width, epsilon)?,
        })
    }

    pub fn forward(
        &self,
        hidden: Tensor<B, 2>,
        qkv: Tensor<B, 2>,
        attention: &Attention,
        dropout: &mut impl Dropping,
    ) -> Tensor<B, 2> {
        let mixed = self.output.forward_for(attention.queries(), B::apply(attention, [qkv]));
        self.norm.of_sum(dropout.at(Place::Attended, mixed), attention.query_rows(hidden))
    }
}

pub struct FeedForward<B: Engine> {
    up: Linear<B>,
    down: Linear<B>,
    norm: Norm<B>,
}

impl<B: Engine> FeedForward<B> {
    pub fn load(weights: &Tensors<B>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let up = Linear::load(weights, &format!("{name}.up"), width, None)?;
        Ok(Self {
            down: Linear::load(weights, &format!("{name}.down"), up.outputs(), Some(width))?,
            up,
            norm: Norm::load(weights, &format!("{name}.norm"), width, epsilon)?,
        })
    }

    pub fn forward(
        &self,
        hidden: Tensor<B, 2>,
        queries: Queries,
        activation: Activation,
        dropout: &mut impl Dropping,
    ) -> Tensor<B, 2> {
        let wide = B::apply(&activation, [self.up.forward_for(queries, hidden.clone())]);
        let narrow = self.down.forward_for(queries, dropout.at(Place::Wide, wide));
        self.norm.of_sum(dropout.at(Place::Narrow, narrow), hidden)
    }
}

/// Self-attention, then a feed-forward block.
pub struct Layer<B: Engine> {
    pub attention: AttentionBlock<B>,
    pub feed_forward: FeedForward<B>,
}

impl<B: Engine> Layer<B> {
    pub fn load(weights: &Tensors<B>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            attention: AttentionBlock::load(weights, &format!("{name}.attention"), width, epsilon)?,
            feed_forward: FeedForward::load(
                weights,
                &format!("{name}.feed_forward"),
                width,
                epsilon,
            )?,
        })
    }
}

impl Weights {
    pub fn add_attention(&mut self, name: &str, width: usize, seed: Seed) {
        self.add_linear(&format!("{name}.qkv"), [width, 3 * width], seed);
        self.add_linear(&format!("{name}.output"), [width, width], seed);
        self.add_norm(&format!("{name}.norm"), width);
    }

    pub fn add_layer(&mut self, name: &str, width: usize, wide: usize, seed: Seed) {
        self.add_attention(&format!("{name}.attention"), width, seed);
        self.add_linear(&format!("{name}.feed_forward.up"), [width, wide], seed);
        self.add_linear(&format!("{name}.feed_forward.down"), [wide, width], seed);
        self.add_norm(&format!("{name}.feed_forward.norm"), width);
    }
}
