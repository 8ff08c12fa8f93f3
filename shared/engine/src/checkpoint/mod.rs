//! Reads a BERT or DistilBERT checkpoint, as transformers saves it, into this crate's layout, and
//! writes a classifier back as one.

mod export;
mod tokenizer_files;

use records::encoder::{Architecture, EncoderConfig};
use records::{Error, Result};
use safetensors::SafeTensors;
use serde::Deserialize;

pub use self::export::export;
pub use self::tokenizer_files::{configured_tokenizer, tokenizer_files};
use crate::compute::Matrix;
use crate::model::{Weights, floats};

/// `config.json`, under BERT's names and DistilBERT's.
#[derive(Deserialize)]
struct Config {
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

/// What each architecture calls the parts of a layer.
struct Names {
    layer: &'static str,
    qkv: [&'static str; 3],
    output: &'static str,
    attention_norm: &'static str,
    up: &'static str,
    down: &'static str,
    output_norm: &'static str,
    pooler: &'static str,
}

const BERT: Names = Names {
    layer: "encoder.layer",
    qkv: ["attention.self.query", "attention.self.key", "attention.self.value"],
    output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    output_norm: "output.LayerNorm",
    pooler: "pooler.dense",
};

const DISTILBERT: Names = Names {
    layer: "transformer.layer",
    qkv: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    output_norm: "output_layer_norm",
    pooler: "pre_classifier",
};

/// A part of the encoder, under our name and theirs.
enum Part {
    /// Their layers are each `[inputs, outputs]`, and ours holds their outputs side by side.
    Linear {
        ours: String,
        theirs: Vec<String>,
        shape: [usize; 2],
    },
    Norm {
        ours: String,
        theirs: String,
    },
}

impl Names {
    fn of(architecture: Architecture) -> Self {
        if architecture == Architecture::Bert { BERT } else { DISTILBERT }
    }

    /// All of an encoder but its tables of embeddings. `wide` is the feed-forward blocks' width.
    fn parts(&self, layers: usize, width: usize, wide: usize) -> Vec<Part> {
        let mut parts = vec![Part::Norm {
            ours: "embeddings.norm".into(),
            theirs: "embeddings.LayerNorm".into(),
        }];
        for number in 0..layers {
            let their = |part: &str| format!("{}.{number}.{part}", self.layer);
            let our = |part: &str| format!("layer.{number}.{part}");
            let linear = |ours, theirs: &[&str], shape| Part::Linear {
                ours: our(ours),
                theirs: theirs.iter().copied().map(their).collect(),
                shape,
            };
            let norm = |ours, theirs| Part::Norm { ours: our(ours), theirs: their(theirs) };
            parts.extend([
                linear("attention.qkv", &self.qkv, [width, width]),
                linear("attention.output", &[self.output], [width, width]),
                norm("attention.norm", self.attention_norm),
                linear("feed_forward.up", &[self.up], [width, wide]),
                linear("feed_forward.down", &[self.down], [wide, width]),
                norm("feed_forward.norm", self.output_norm),
            ]);
        }
        parts
    }
}

/// The two vectors of a norm, under our names and theirs.
const NORM: [(&str, &str); 2] = [("gain", "weight"), ("bias", "bias")];

/// The architecture that a `config.json` names, if it is one of the two.
pub fn architecture(config: &[u8]) -> Result<Architecture> {
    let config: serde_json::Value = parse(config)?;
    match config["model_type"].as_str() {
        // The first BERT checkpoints are older than the key.
        Some("bert") | None => Ok(Architecture::Bert),
        Some("distilbert") => Ok(Architecture::DistilBert),
        Some(other) => Err(Error::Checkpoint(format!(
            "it is a {other} model, and only BERT and DistilBERT are supported"
        ))),
    }
}

/// Whether the weights are those of a fine-tuned classifier.
pub fn has_classifier(weights: &[u8]) -> bool {
    SafeTensors::deserialize(weights).is_ok_and(|file| file.tensor("classifier.weight").is_ok())
}

/// Reads `config.json` and `model.safetensors`. Any classifier or other head in them is left out.
pub fn import(config: &[u8], weights: &[u8]) -> Result<(EncoderConfig, Weights)> {
    let architecture = architecture(config)?;
    let config: Config = parse(config)?;
    let (width, wide, heads) =
        (config.hidden_size, config.intermediate_size, config.num_attention_heads);
    let positions = config.position_embedding_type.as_deref().unwrap_or("absolute");
    if config.hidden_act != "gelu" || positions != "absolute" {
        return Err(Error::Checkpoint(format!(
            "it uses {} and {positions} positions, and only gelu and absolute are supported",
            config.hidden_act
        )));
    }
    if !EncoderConfig::is_possible(config.num_hidden_layers, heads, width) {
        return Err(Error::Checkpoint(
            "it needs 1 to 48 layers, and 1 to 32 heads that divide its width".into(),
        ));
    }

    let names = Names::of(architecture);
    let mut import = Import { file: SafeTensors::deserialize(weights)?, out: Weights::default() };
    import.embeddings(&config, architecture)?;
    for part in names.parts(config.num_hidden_layers, width, wide) {
        match part {
            Part::Linear { ours, theirs, shape } => import.linear(&ours, &theirs, shape)?,
            Part::Norm { ours, theirs } => import.norm(&ours, &theirs, width)?,
        }
    }
    if import.find(&format!("{}.weight", names.pooler)).is_some() {
        import.linear("pooler", &[names.pooler.into()], [width, width])?;
    }

    let encoder = EncoderConfig {
        architecture,
        layers: config.num_hidden_layers,
        heads,
        width,
        positions: config.max_position_embeddings,
        epsilon: config.layer_norm_eps.unwrap_or(1e-12),
    };
    Ok((encoder, import.out))
}

fn parse<T: serde::de::DeserializeOwned>(config: &[u8]) -> Result<T> {
    serde_json::from_slice(config).map_err(|cause| Error::Json { file: "config.json", cause })
}

struct Import<'a> {
    file: SafeTensors<'a>,
    out: Weights,
}

impl Import<'_> {
    /// A checkpoint with a head puts the model's name first, and old ones spell norms in Greek.
    fn find(&self, name: &str) -> Option<safetensors::tensor::TensorView<'_>> {
        let greek = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let spellings = ["", "bert.", "distilbert."]
            .into_iter()
            .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{greek}")]);
        spellings.into_iter().find_map(|name| self.file.tensor(&name).ok())
    }

    /// A tensor of the given shape, where `None` stands for any size.
    fn matrix(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Matrix> {
        let tensor = self.find(name).ok_or_else(|| Error::MissingWeight(name.into()))?;
        let found = match *tensor.shape() {
            [columns] => [1, columns],
            [rows, columns] => [rows, columns],
            _ => [0, 0],
        };
        if found[0] == 0 || found != [rows.unwrap_or(found[0]), columns] {
            return Err(Error::Checkpoint(format!("`{name}` does not have config.json's shape")));
        }
        Ok(Matrix { columns, values: floats(name, &tensor)? })
    }

    fn embeddings(&mut self, config: &Config, architecture: Architecture) -> Result<()> {
        let table = |kind: &str, rows| {
            self.matrix(&format!("embeddings.{kind}_embeddings.weight"), rows, config.hidden_size)
        };
        let words = table("word", Some(config.vocab_size))?;
        let mut positions = table("position", Some(config.max_position_embeddings))?;
        if architecture == Architecture::Bert {
            // Every token is of type 0, so that row can be added once, here.
            let first_type = &table("token_type", None)?.values[..config.hidden_size];
            positions.values.iter_mut().zip(first_type.iter().cycle()).for_each(|(p, t)| *p += t);
        }
        self.out.0.insert("embeddings.words".into(), words);
        self.out.0.insert("embeddings.positions".into(), positions);
        Ok(())
    }

    /// Joins the outputs of PyTorch's `[outputs, inputs]` layers into one `[inputs, outputs]`.
    fn linear(&mut self, ours: &str, theirs: &[String], shape: [usize; 2]) -> Result<()> {
        let [inputs, outputs] = shape;
        let (mut weight, mut bias) = (Vec::new(), Vec::new());
        for name in theirs {
            weight.extend(self.matrix(&format!("{name}.weight"), Some(outputs), inputs)?.values);
            bias.extend(self.matrix(&format!("{name}.bias"), Some(1), outputs)?.values);
        }
        let columns = bias.len();
        let weight =
            Matrix::from_fn([inputs, columns], |row, column| weight[column * inputs + row]);
        self.out.0.insert(format!("{ours}.weight"), weight);
        self.out.0.insert(format!("{ours}.bias"), Matrix { columns, values: bias });
        Ok(())
    }

    fn norm(&mut self, ours: &str, theirs: &str, width: usize) -> Result<()> {
        for (our_part, their_part) in NORM {
            let values = self.matrix(&format!("{theirs}.{their_part}"), Some(1), width)?;
            self.out.0.insert(format!("{ours}.{our_part}"), values);
        }
        Ok(())
    }
}
