//! A checkpoint's `config.json`, and what in it is refused.

use records::encoder::{Architecture, EncoderConfig};
use records::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::names::Names;
use crate::text::Tokenizer;

/// The configuration of an encoder that this crate computes as transformers does.
pub struct Config {
    pub encoder: EncoderConfig,
    /// The size of the vocabulary.
    pub(super) words: usize,
    /// The feed-forward blocks' width.
    pub(super) wide: usize,
    /// How many rows of the table of positions come before the first token's.
    pub(super) first_position: usize,
    pub(super) json: Value,
}

/// Under BERT's names and DistilBERT's.
#[derive(Deserialize)]
struct Sizes {
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    vocab_size: usize,
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
}

pub(super) fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Checkpoint(cause.into()))
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let invalid = |cause| Error::Json { file: "config.json", cause };
        let json: Value = serde_json::from_slice(json).map_err(invalid)?;
        let architecture = architecture(&json)?;
        let sizes = Sizes::deserialize(&json).map_err(invalid)?;
        let (layers, heads, width) =
            (sizes.num_hidden_layers, sizes.num_attention_heads, sizes.hidden_size);
        let positions = sizes.position_embedding_type.as_deref().unwrap_or("absolute");
        if sizes.hidden_act != "gelu" || positions != "absolute" {
            return refuse(format!(
                "it uses {} and {positions} positions, and only gelu and absolute are supported",
                sizes.hidden_act
            ));
        }
        if !EncoderConfig::is_possible(layers, heads, width) {
            return refuse("it needs 1 to 48 layers, and 1 to 32 heads that divide its width");
        }
        let padding = u32::deserialize(&json["pad_token_id"]).unwrap_or(1);
        let first_position = Names::of(architecture).first_position(padding);
        let positions = sizes.max_position_embeddings.saturating_sub(first_position);
        if positions < 3 {
            return refuse("it has too few positions to read a word");
        }
        let epsilon = sizes.layer_norm_eps.unwrap_or(1e-12);
        Ok(Self {
            encoder: EncoderConfig { architecture, layers, heads, width, positions, epsilon },
            words: sizes.vocab_size,
            wide: sizes.intermediate_size,
            first_position,
            json,
        })
    }

    /// Refuses a tokenizer that does not go with this encoder.
    pub fn fits(&self, tokenizer: &Tokenizer) -> Result<()> {
        // RoBERTa gives no position to the padding token, wherever in a text it stands.
        let first_position = tokenizer.padding().map(|padding| padding as usize + 1);
        if self.first_position > 0 && first_position != Some(self.first_position) {
            return refuse("its `pad_token_id` is not its tokenizer's padding token");
        }
        tokenizer.fits(self.words)
    }
}

fn architecture(json: &Value) -> Result<Architecture> {
    if !json["auto_map"].is_null() {
        return refuse("it needs custom code (`auto_map`), and no model's code is ever run");
    }
    // The first BERT checkpoints are older than the key.
    let model_type = json["model_type"].as_str().unwrap_or("bert");
    let is_named = |&architecture: &Architecture| Names::of(architecture).model_type == model_type;
    let Some(architecture) = Architecture::ALL.into_iter().find(is_named) else {
        return refuse(format!(
            "it is a {model_type} model, and only BERT, DistilBERT, RoBERTa and XLM-R are supported"
        ));
    };
    if json["is_decoder"] == true {
        return refuse("it is a decoder, and only encoders are supported");
    }
    if !json["transformers_weights"].is_null() {
        return refuse("it names a weights file of its own (`transformers_weights`)");
    }
    Ok(architecture)
}
