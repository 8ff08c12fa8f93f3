//! The gradient of a label's lead with respect to the words in a text, which estimates at one go
//! what every other word would do in their place.

use burn::tensor::Tensor;
use engine::compute::{Matrix, Trainable};
use engine::model::{Classifier, Dropout, Tensors, WORD_EMBEDDINGS};
use engine::text::{Sentence, Tokenizer, split_words};
use nalgebra::{DVector, DVectorView};
use records::encoder::EncoderConfig;
use records::text::WordIndex;
use records::{Error, Result};

use super::sources::{Carrier, Sources};

pub struct Gradient<'a, B: Trainable> {
    weights: Tensors<B::Recording>,
    config: EncoderConfig,
    tokenizer: &'a Tokenizer,
    embeddings: Matrix,
    device: B::Device,
}

impl<'a, B: Trainable> Gradient<'a, B> {
    pub async fn new(model: &Classifier<B>, tokenizer: &'a Tokenizer) -> Result<Self> {
        let (weights, config) = model.parts();
        let table = weights.get(WORD_EMBEDDINGS, [None, Some(config.width)])?;
        let (device, embeddings) = (table.device(), Matrix::download(table).await?);
        Ok(Self { weights: weights.recording(), config, tokenizer, embeddings, device })
    }

    fn embedding(&self, id: u32) -> &[f32] {
        &self.embeddings.values[id as usize * self.config.width..][..self.config.width]
    }

    /// How well a token would serve where the gradient is `slope`.
    pub fn estimate(&self, slope: &DVector<f32>, id: u32) -> f32 {
        slope.dot(&DVectorView::from(self.embedding(id)))
    }

    /// For each word of `inserted`, at its first token, summed over the carriers.
    pub async fn slopes(
        &self,
        inserted: &[String],
        sources: &Sources<'_, B>,
        carriers: &[Carrier],
    ) -> Result<Vec<DVector<f32>>> {
        let texts = carriers.iter().map(|one| one.with(&inserted.join(" "), self.tokenizer));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let (rows, starts) = self.of_tokens(&texts, sources.label).await?;
        let width = self.config.width;
        let mut slopes = vec![DVector::zeros(width); inserted.len()];
        for ((text, carrier), start) in texts.iter().zip(carriers).zip(starts) {
            let mut word = split_words(&carrier.before).len();
            for (slope, spelling) in slopes.iter_mut().zip(inserted) {
                let token = text.tokens_of(WordIndex(word)).next();
                if let Some(token) = token.filter(|&token| text.origin(token).is_some()) {
                    *slope += DVectorView::from(&rows.values[(start + token.0) * width..][..width]);
                }
                word += split_words(spelling).len();
            }
        }
        Ok(slopes)
    }

    /// A row for each token of the texts, and where each text's rows start.
    async fn of_tokens(&self, texts: &[Sentence], label: usize) -> Result<(Matrix, Vec<usize>)> {
        // Each token gets an embedding of its own, and so a gradient of its own.
        let (mut values, mut inputs, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for ids in texts.iter().map(Sentence::ids) {
            let start = values.len() / self.config.width;
            values.extend(ids.iter().flat_map(|&id| self.embedding(id)));
            inputs.push(Vec::from_iter((start..start + ids.len()).map(|row| row as u32)));
            starts.push(start);
        }
        let table = Matrix { columns: self.config.width, values }.upload::<B>(&self.device);
        let table = Tensor::<B::Recording, 2>::from_inner(table).require_grad();
        let weights =
            self.weights.with(Tensors::from_iter([(WORD_EMBEDDINGS.into(), table.clone())]));
        let logits =
            Classifier::load(&weights, &self.config)?.forward(&inputs, &mut Dropout::off());
        let [rows, labels] = logits.dims();
        let sign = |_, column| if column == label { labels as f32 - 1.0 } else { -1.0 };
        let signs =
            Tensor::from_inner(Matrix::from_fn([rows, labels], sign).upload::<B>(&self.device));
        let gradient = table.grad_remove(&mut (logits * signs).sum().backward());
        let gradient = gradient.ok_or(Error::MissingWeight(WORD_EMBEDDINGS.into()))?;
        Ok((Matrix::download(gradient).await?, starts))
    }
}

#[cfg(test)]
mod tests {
    use engine::compute::Cpu;
    use engine::toy;
    use pollster::block_on;
    use records::Seed;

    use super::*;

    #[test]
    fn a_small_step_along_a_words_gradient_gains_what_it_foretells() {
        let (tokenizer, width) = (toy::tokenizer(16), toy::CONFIG.width);
        let texts = ["the plot", "a dull film"].map(|text| tokenizer.read(text).unwrap());
        let mut weights = toy::encoder().new_classifier(&toy::CONFIG, 2, None, Seed(1));
        let model = |weights: &engine::model::Weights| {
            Classifier::<Cpu>::load(&weights.clone().upload(&Default::default()), &toy::CONFIG)
                .unwrap()
        };
        let lead = |model: &Classifier<Cpu>| block_on(model.logits(&texts)).unwrap()[1].margin(0);
        let before = model(&weights);
        let gradient = block_on(Gradient::new(&before, &tokenizer)).unwrap();
        let (rows, starts) = block_on(gradient.of_tokens(&texts, 0)).unwrap();

        let (dull, slope) = (texts[1].ids()[2] as usize, rows.rows().nth(starts[1] + 2).unwrap());
        let (length, step) = (DVector::from_column_slice(slope).norm(), 0.02);
        let table = &mut weights.0.get_mut(WORD_EMBEDDINGS).unwrap().values;
        table[dull * width..]
            .iter_mut()
            .zip(slope)
            .for_each(|(value, by)| *value += step * by / length);
        let gain = lead(&model(&weights)) - lead(&before);
        assert!((gain / (step * length) - 1.0).abs() < 0.05, "{gain} for {}", step * length);
    }
}
