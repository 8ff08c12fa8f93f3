//! A checkpoint's weights, under this crate's names and in its layout.

use records::{Error, Result};
use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use super::config::{Config, refuse};
use super::head::{NO_HEAD, not_a_classifier};
use super::names::{NORM, Names, Part};
use crate::compute::Matrix;
use crate::model::{Weights, floats};

pub struct Checkpoint<'a> {
    config: &'a Config,
    names: Names,
    files: Vec<SafeTensors<'a>>,
}

impl<'a> Checkpoint<'a> {
    /// `files` is `model.safetensors`, or all of its shards.
    pub fn new(config: &'a Config, files: &'a [Vec<u8>]) -> Result<Self> {
        let files = files.iter().map(|file| Ok(SafeTensors::deserialize(file)?));
        let names = Names::of(config.encoder.architecture);
        Ok(Self { config, names, files: files.collect::<Result<_>>()? })
    }

    /// Whether the weights are those of a fine-tuned classifier.
    pub fn has_classifier(&self) -> bool {
        self.has(self.names.classifier)
    }

    /// The encoder, and its pooler if it has one. Any head is left out.
    pub fn encoder(&self) -> Result<Weights> {
        let (encoder, mut out) = (self.config.encoder, Weights::default());
        let width = encoder.width;
        self.embeddings(&mut out)?;
        for part in self.names.parts(encoder.layers, width, self.config.wide) {
            match part {
                Part::Linear { ours, theirs, shape } => {
                    self.linear(&ours, &theirs, shape, &mut out)?
                }
                Part::Norm { ours, theirs } => self.norm(&ours, &theirs, &mut out)?,
            }
        }
        if self.has(self.names.pooler) {
            self.linear("pooler", &[self.names.pooler.into()], [width, width], &mut out)?;
        }
        Ok(out)
    }

    /// A fine-tuned classifier with its own head, and its labels. Any other head is refused.
    pub fn classifier(&self) -> Result<(Weights, Vec<String>)> {
        self.config.ensure_classifier()?;
        let (Names { pooler, classifier, .. }, width) = (&self.names, self.config.encoder.width);
        if !self.has_classifier() {
            return not_a_classifier(NO_HEAD);
        }
        if !self.has(pooler) {
            return not_a_classifier(&format!("its head has no `{pooler}`, as if for tokens"));
        }
        let [outputs, _] = self.matrix(&format!("{classifier}.weight"), None, width)?.shape();
        let (labels, mut out) = (self.config.labels(outputs)?, self.encoder()?);
        self.linear("classifier", &[classifier.to_string()], [width, outputs], &mut out)?;
        Ok((out, labels))
    }

    fn has(&self, layer: &str) -> bool {
        !self.find(&format!("{layer}.weight")).is_empty()
    }

    /// A checkpoint with no head leaves out the model's name, and old ones spell norms in Greek.
    fn find(&self, name: &str) -> Vec<TensorView<'a>> {
        let greek = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let mut spellings = vec![name, &greek];
        spellings.dedup();
        let bare = spellings.iter().filter_map(|name| name.strip_prefix(self.names.prefix));
        let spellings = spellings.iter().copied().chain(bare);
        spellings
            .flat_map(|name| self.files.iter().filter_map(|file| file.tensor(name).ok()))
            .collect()
    }

    /// A tensor of the given shape, where `None` stands for any size.
    fn matrix(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Matrix> {
        let tensors = self.find(name);
        let tensor = match &tensors[..] {
            [] => return Err(Error::MissingWeight(name.into())),
            [tensor] => tensor,
            // Another program might read the other one.
            _ => return refuse(format!("it holds `{name}` twice")),
        };
        let found = match *tensor.shape() {
            [columns] => [1, columns],
            [rows, columns] => [rows, columns],
            _ => [0, 0],
        };
        if found[0] == 0 || found != [rows.unwrap_or(found[0]), columns] {
            return refuse(format!("`{name}` does not have config.json's shape"));
        }
        Ok(Matrix { columns, values: floats(name, tensor)? })
    }

    fn embeddings(&self, out: &mut Weights) -> Result<()> {
        let Config { encoder, words, first_position, .. } = *self.config;
        let table = |kind, rows| self.matrix(&self.names.table(kind), rows, encoder.width);
        let words = table("word", Some(words))?;
        let mut positions = table("position", Some(first_position + encoder.positions))?;
        positions.values.drain(..first_position * encoder.width);
        if self.names.has_token_types {
            // Every token is of type 0, so that row can be added once, here.
            let first_type = &table("token_type", None)?.values[..encoder.width];
            positions.values.iter_mut().zip(first_type.iter().cycle()).for_each(|(p, t)| *p += t);
        }
        out.0.insert("embeddings.words".into(), words);
        out.0.insert("embeddings.positions".into(), positions);
        Ok(())
    }

    /// Joins the outputs of PyTorch's `[outputs, inputs]` layers into one `[inputs, outputs]`.
    fn linear(
        &self,
        ours: &str,
        theirs: &[String],
        shape: [usize; 2],
        out: &mut Weights,
    ) -> Result<()> {
        let [inputs, outputs] = shape;
        let (mut weight, mut bias) = (Vec::new(), Vec::new());
        for name in theirs {
            weight.extend(self.matrix(&format!("{name}.weight"), Some(outputs), inputs)?.values);
            bias.extend(self.matrix(&format!("{name}.bias"), Some(1), outputs)?.values);
        }
        let columns = bias.len();
        let weight =
            Matrix::from_fn([inputs, columns], |row, column| weight[column * inputs + row]);
        out.0.insert(format!("{ours}.weight"), weight);
        out.0.insert(format!("{ours}.bias"), Matrix { columns, values: bias });
        Ok(())
    }

    fn norm(&self, ours: &str, theirs: &str, out: &mut Weights) -> Result<()> {
        for (our_part, their_part) in NORM {
            let values =
                self.matrix(&format!("{theirs}.{their_part}"), Some(1), self.config.encoder.width)?;
            out.0.insert(format!("{ours}.{our_part}"), values);
        }
        Ok(())
    }
}
