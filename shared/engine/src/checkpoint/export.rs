//! A classifier as the checkpoint that `AutoModelForSequenceClassification` loads.

use records::encoder::{Architecture, EncoderConfig};
use records::{Error, Result};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Map, Value, json};

use super::names::{NORM, Names, Part};
use crate::compute::{ADAPTER_SCALE, Matrix};
use crate::model::Weights;
use crate::text::Tokenizer;

/// `config.json` and `model.safetensors` for the classifier that lays `own` over `base`. Adapters
/// are merged into the weights. The weights' header carries `notice`, wherever they are copied.
pub fn export(
    base: &Weights,
    own: &Weights,
    encoder: EncoderConfig,
    tokenizer: &Tokenizer,
    labels: &[String],
    notice: &str,
) -> Result<(Value, Vec<u8>)> {
    let EncoderConfig { architecture, layers, width, positions, .. } = encoder;
    let names = Names::of(architecture);
    let mut export = Export { base, own, tensors: Vec::new() };
    let [_, wide] = export.get("layer.0.feed_forward.up.weight", [Some(width), None])?.shape();
    let padding = tokenizer.padding().unwrap_or(0);

    let words = export.get("embeddings.words", [None, Some(width)])?;
    let mut table = Matrix::filled([names.first_position(padding), width], 0.0);
    table
        .values
        .extend(&export.get("embeddings.positions", [Some(positions), Some(width)])?.values);
    let mut config = config(encoder, labels, wide);
    config["vocab_size"] = words.shape()[0].into();
    config["max_position_embeddings"] = table.shape()[0].into();
    config["pad_token_id"] = padding.into();
    let mut tables = vec![("word", words.clone()), ("position", table)];
    if names.has_token_types {
        // Type 0's row is already part of the positions.
        tables.push(("token_type", Matrix::filled([2, width], 0.0)));
    }
    for (kind, table) in tables {
        export.tensors.push((names.table(kind), table.shape().into(), table.values));
    }
    for part in names.parts(layers, width, wide) {
        match part {
            Part::Linear { ours, theirs, shape } => export.linear(&ours, &theirs, shape)?,
            Part::Norm { ours, theirs } => export.norm(&ours, &theirs, width)?,
        }
    }
    export.linear("pooler", &[names.pooler.into()], [width, width])?;
    export.linear("classifier", &[names.classifier.into()], [width, labels.len()])?;

    let views = export.tensors.iter().map(|(name, shape, values)| {
        Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values))?))
    });
    let header = [("format", "pt"), ("notice", notice)].map(|(k, v)| (k.into(), v.into()));
    let file = safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(header.into()))?;
    Ok((config, file))
}

fn config(encoder: EncoderConfig, labels: &[String], wide: usize) -> Value {
    let EncoderConfig { architecture, layers, heads, width, epsilon, .. } = encoder;
    let Names { model_type, class, .. } = Names::of(architecture);
    let classes = [format!("{class}ForSequenceClassification")];
    let mut config = match architecture {
        Architecture::Bert | Architecture::Roberta | Architecture::XlmRoberta => json!({
            "model_type": model_type,
            "architectures": classes,
            "num_hidden_layers": layers,
            "num_attention_heads": heads,
            "hidden_size": width,
            "intermediate_size": wide,
            "hidden_act": "gelu",
            "layer_norm_eps": epsilon,
            "type_vocab_size": 2,
        }),
        Architecture::DistilBert => json!({
            "model_type": model_type,
            "architectures": classes,
            "n_layers": layers,
            "n_heads": heads,
            "dim": width,
            "hidden_dim": wide,
            "activation": "gelu",
        }),
    };
    let labels = || labels.iter().enumerate();
    config["id2label"] =
        Map::from_iter(labels().map(|(id, label)| (id.to_string(), json!(label)))).into();
    config["label2id"] =
        Map::from_iter(labels().map(|(id, label)| (label.clone(), json!(id)))).into();
    config
}

struct Export<'a> {
    base: &'a Weights,
    own: &'a Weights,
    /// Their name, shape and values.
    tensors: Vec<(String, Vec<usize>, Vec<f32>)>,
}

impl<'a> Export<'a> {
    /// One of our matrices, where `None` stands for any size.
    fn get(&self, name: &str, shape: [Option<usize>; 2]) -> Result<&'a Matrix> {
        let found = self.own.0.get(name).or(self.base.0.get(name));
        let matrix = found.ok_or_else(|| Error::MissingWeight(name.into()))?;
        let fits = shape == [0, 1].map(|axis| shape[axis].and(Some(matrix.shape()[axis])));
        fits.then_some(matrix).ok_or_else(|| Error::WrongShape(name.into()))
    }

    /// A linear layer's weight in effect: W, or with an adapter W + (α / rank) · A · B.
    fn merged(&self, layer: &str, [inputs, outputs]: [usize; 2]) -> Result<Matrix> {
        let part = |part, shape| self.get(&format!("{layer}.{part}"), shape);
        let mut weight = part("weight", [Some(inputs), Some(outputs)])?.clone();
        let down = match part("lora_a", [Some(inputs), None]) {
            Err(Error::MissingWeight(_)) => return Ok(weight),
            down => down?,
        };
        let up = part("lora_b", [Some(down.columns), Some(outputs)])?;
        for (row, factors) in weight.values.chunks_mut(outputs).zip(down.rows()) {
            for (factor, up) in factors.iter().zip(up.rows()) {
                row.iter_mut()
                    .zip(up)
                    .for_each(|(value, up)| *value += ADAPTER_SCALE * factor * up);
            }
        }
        Ok(weight)
    }

    /// Parts one of our layers into PyTorch's, which are `[outputs, inputs]`.
    fn linear(&mut self, ours: &str, theirs: &[String], shape: [usize; 2]) -> Result<()> {
        let ([inputs, outputs], all) = (shape, shape[1] * theirs.len());
        let weight = self.merged(ours, [inputs, all])?.values;
        let bias = self.get(&format!("{ours}.bias"), [Some(1), Some(all)])?;
        for (number, (name, bias)) in theirs.iter().zip(bias.values.chunks(outputs)).enumerate() {
            let value = |output, input| weight[input * all + number * outputs + output];
            let turned = Matrix::from_fn([outputs, inputs], value).values;
            self.tensors.push((format!("{name}.weight"), vec![outputs, inputs], turned));
            self.tensors.push((format!("{name}.bias"), vec![outputs], bias.into()));
        }
        Ok(())
    }

    fn norm(&mut self, ours: &str, theirs: &str, width: usize) -> Result<()> {
        for (our_part, their_part) in NORM {
            let vector = self.get(&format!("{ours}.{our_part}"), [Some(1), Some(width)])?;
            self.tensors.push((
                format!("{theirs}.{their_part}"),
                vec![width],
                vector.values.clone(),
            ));
        }
        Ok(())
    }
}
