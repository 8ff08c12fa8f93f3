//! GPT-2, as far as perplexity needs it. Fields are named as its checkpoint names them.

use std::str::FromStr;

use burn::tensor::Tensor;
use safetensors::SafeTensors;
use serde::Deserialize;

use crate::compute::{Activation, Attention, Engine, Matrix, Mix};
use crate::format::floats;
use crate::model::layers::{Linear, Norm};
use crate::model::passes::passes;
use crate::model::{Tensors, Weights};
use crate::{Error, Result};

/// Tokens whose logits over the whole vocabulary are in memory at once.
const SCORED_AT_ONCE: usize = 512;

#[derive(Deserialize)]
struct Config {
    n_layer: usize,
    n_head: usize,
    n_embd: usize,
    n_positions: usize,
    layer_norm_epsilon: f32,
    bos_token_id: u32,
}

/// Behind a pointer, so that a page which never loads the model carries no second tokenizer.
type Encode = Box<dyn Fn(&str) -> Result<Vec<u32>>>;

pub struct LanguageModel<B: Engine> {
    config: Config,
    encode: Encode,
    wte: Tensor<B, 2>,
    wpe: Tensor<B, 2>,
    h: Vec<Block<B>>,
    ln_f: Norm<B>,
}

struct Block<B: Engine> {
    ln_1: Norm<B>,
    c_attn: Linear<B>,
    attn_proj: Linear<B>,
    ln_2: Norm<B>,
    c_fc: Linear<B>,
    mlp_proj: Linear<B>,
}

impl<B: Engine> Block<B> {
    fn load(weights: &Tensors<B>, number: usize, config: &Config) -> Result<Self> {
        let (width, name) = (config.n_embd, |part: &str| format!("h.{number}.{part}"));
        let norm = |part| Norm::load(weights, &name(part), width, config.layer_norm_epsilon);
        let linear = |part, [inputs, outputs]: [usize; 2]| {
            Linear::load(weights, &name(part), inputs * width, Some(outputs * width))
        };
        Ok(Self {
            ln_1: norm("ln_1")?,
            c_attn: linear("attn.c_attn", [1, 3])?,
            attn_proj: linear("attn.c_proj", [1, 1])?,
            ln_2: norm("ln_2")?,
            c_fc: linear("mlp.c_fc", [1, 4])?,
            mlp_proj: linear("mlp.c_proj", [4, 1])?,
        })
    }

    fn forward(&self, hidden: Tensor<B, 2>, attention: &Attention) -> Tensor<B, 2> {
        let qkv = self.c_attn.forward(self.ln_1.forward(hidden.clone()));
        let hidden = hidden + self.attn_proj.forward(B::apply(attention, [qkv]));
        let wide = self.c_fc.forward(self.ln_2.forward(hidden.clone()));
        hidden + self.mlp_proj.forward(B::apply(&Activation::GeluTanh, [wide]))
    }
}

impl<B: Engine> LanguageModel<B> {
    /// From a checkpoint's `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn load(
        config: &[u8],
        tokenizer: &[u8],
        weights: &[u8],
        device: &B::Device,
    ) -> Result<Self> {
        let config: Config = serde_json::from_slice(config)
            .map_err(|cause| Error::Json { file: "config.json", cause })?;
        let fault = |cause: tokenizers::Error| Error::Tokenizer(cause.to_string());
        let mut tokenizer =
            tokenizers::Tokenizer::from_str(&String::from_utf8_lossy(tokenizer)).map_err(fault)?;
        // A typed "<|endoftext|>" is text like any other.
        tokenizer.set_encode_special_tokens(true);
        let (weights, width) = (import(weights)?.upload(device), config.n_embd);
        let block = |number| Block::load(&weights, number, &config);
        Ok(Self {
            wte: weights.get("wte.weight", [Some(tokenizer.get_vocab_size(true)), Some(width)])?,
            wpe: weights.get("wpe.weight", [Some(config.n_positions), Some(width)])?,
            h: (0..config.n_layer).map(block).collect::<Result<_>>()?,
            ln_f: Norm::load(&weights, "ln_f", width, config.layer_norm_epsilon)?,
            encode: Box::new(move |text| {
                Ok(tokenizer.encode_fast(text, false).map_err(fault)?.get_ids().to_vec())
            }),
            config,
        })
    }

    /// Each text follows the start token, so its first word is scored too. Texts lie end to end:
    /// there is no padding to score.
    pub async fn perplexities(&self, texts: &[String]) -> Result<Vec<f32>> {
        let input = |text: &String| {
            let mut ids = (self.encode)(text.trim())?;
            ids.insert(0, self.config.bos_token_id);
            ids.truncate(self.config.n_positions);
            if ids.len() > 1 { Ok(ids) } else { Err(Error::EmptyText) }
        };
        let inputs = texts.iter().map(input).collect::<Result<Vec<_>>>()?;
        let mut perplexities = Vec::new();
        for pass in passes::<B, _>(inputs, Vec::len) {
            let mut losses = Matrix::download(self.losses(&pass)).await?.values.into_iter();
            for scored in pass.iter().map(|text| text.len() - 1) {
                perplexities
                    .push((losses.by_ref().take(scored).sum::<f32>() / scored as f32).exp());
            }
        }
        Ok(perplexities)
    }

    /// −log p of every token but each text's first, `[tokens, 1]`.
    fn losses(&self, texts: &[Vec<u32>]) -> Tensor<B, 2> {
        let rows =
            |table: &Tensor<B, 2>, ids: Vec<usize>| B::apply(&Mix::select(ids), [table.clone()]);
        let shifted = |by: usize| {
            let ids = texts.iter().flat_map(|text| &text[by..][..text.len() - 1]);
            rows(&self.wte, ids.map(|&id| id as usize).collect())
        };
        let lengths = texts.iter().map(|text| text.len() - 1);
        let mut hidden = shifted(0) + rows(&self.wpe, lengths.clone().flat_map(|n| 0..n).collect());
        let attention = Attention::new(lengths, self.config.n_head).causal();
        for block in &self.h {
            hidden = block.forward(hidden, &attention);
        }
        let hidden = self.ln_f.forward(hidden);

        let log_sum = |hidden: Tensor<B, 2>| {
            let logits = hidden.matmul(self.wte.clone().transpose());
            let most = logits.clone().max_dim(1);
            (logits - most.clone()).exp().sum_dim(1).log() + most
        };
        let log_sums = hidden.clone().split(SCORED_AT_ONCE, 0).into_iter().map(log_sum).collect();
        Tensor::cat(log_sums, 0) - (hidden * shifted(1)).sum_dim(1)
    }
}

/// GPT-2 keeps its layers as `[inputs, outputs]`, as this crate does. Its stored masks are left out.
fn import(file: &[u8]) -> Result<Weights> {
    let mut weights = Weights::default();
    for (name, tensor) in SafeTensors::deserialize(file)?.iter() {
        let name = name.trim_start_matches("transformer.");
        let (name, columns) = match *tensor.shape() {
            [columns @ (1..)] => (name.replace(".weight", ".gain"), columns),
            [_, columns @ (1..)] => (name.to_owned(), columns),
            _ => continue,
        };
        let values = floats(&name, &tensor)?;
        weights.0.insert(name, Matrix { columns, values });
    }
    Ok(weights)
}
