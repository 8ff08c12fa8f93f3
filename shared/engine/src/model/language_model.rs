//! GPT-2, as far as perplexity needs it. Fields are named as its checkpoint names them.

use std::str::FromStr;

use burn::tensor::Tensor;
use records::{Error, Result};
use safetensors::SafeTensors;
use serde::Deserialize;

use super::floats;
use super::prefixes::Prefixes;
use crate::compute::{Activation, Affine, Attention, Engine, Gather, Matrix};
use crate::model::layers::{Linear, Norm};
use crate::model::passes::passes;
use crate::model::{Tensors, Weights};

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
    /// Multiplies by `wte`'s transpose.
    lm_head: Affine,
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

    /// `hidden` has a row for each prefix. Only attention needs the texts whole.
    fn forward(
        &self,
        hidden: Tensor<B, 2>,
        attention: &Attention,
        prefixes: &Prefixes,
    ) -> Tensor<B, 2> {
        let qkv = prefixes.spread(self.c_attn.forward(self.ln_1.forward(hidden.clone())));
        let hidden = hidden + self.attn_proj.forward(prefixes.gather(B::apply(attention, [qkv])));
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
            lm_head: Affine::default(),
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
            |table: &Tensor<B, 2>, ids: Vec<usize>| B::apply(&Gather::select(ids), [table.clone()]);
        let inputs = Vec::from_iter(texts.iter().map(|text| &text[..text.len() - 1]));
        let prefixes = Prefixes::of(&inputs);
        let (tokens, positions) = prefixes.ends().unzip();
        let mut hidden = rows(&self.wte, tokens) + rows(&self.wpe, positions);
        let attention =
            Attention::new(inputs.iter().map(|ids| ids.len()), self.config.n_head).causal();
        for block in &self.h {
            hidden = block.forward(hidden, &attention, &prefixes);
        }
        let hidden = self.ln_f.forward(hidden);

        let parts = hidden.clone().chunk(hidden.dims()[0].div_ceil(SCORED_AT_ONCE), 0);
        let log_sums = Tensor::cat(parts.into_iter().map(|part| self.log_sums(part)).collect(), 0);
        let next = texts.iter().flat_map(|text| &text[1..]).map(|&id| id as usize);
        let logits = (prefixes.spread(hidden) * rows(&self.wte, next.collect())).sum_dim(1);
        prefixes.spread(log_sums) - logits
    }

    /// log Σ exp of each row's logits over the whole vocabulary.
    fn log_sums(&self, hidden: Tensor<B, 2>) -> Tensor<B, 2> {
        let no_bias = Tensor::zeros([1, self.wte.dims()[0]], &hidden.device());
        let logits = B::apply(&self.lm_head, [hidden, self.wte.clone().transpose(), no_bias]);
        let most = logits.clone().max_dim(1);
        (logits - most.clone()).exp().sum_dim(1).log() + most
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
