//! The Locator (section 3.4): one pass over a text gives each word a score as a position to poison.

use crate::attack::SourceMask;
mod loss;
mod paper;
#[cfg(test)]
mod tests;

use burn::tensor::Tensor;
use engine::compute::{Affine, Engine, Gather, Matrix, Queries};
use engine::model::layers::Linear;
use engine::model::passes::in_passes;
use engine::model::{Dropout, Encoder, Tensors, Trace, Weights};
use engine::text::{Sentence, Tokenizer};
use records::Result;
use records::attack::Scores;
use records::encoder::EncoderConfig;
use records::outputs::{AttentionMaps, Logits};
use records::settings::Settings;
use records::text::Token;

pub use self::loss::LocatorLoss;
use self::paper::Seq2Seq;
pub use self::paper::Vocabulary;

/// How many of the pretrained encoder's layers the default Locator keeps.
const PRETRAINED_LAYERS: usize = 2;

pub struct Locator<B: Engine> {
    body: Body<B>,
    /// The paper's P2P Locator label Predictor: logits for "leave" and "poison".
    position: Linear<B>,
    /// The paper's Cls-based label distribution Predictor.
    distribution: Linear<B>,
}

enum Body<B: Engine> {
    Pretrained(Box<Encoder<B>>),
    Paper(Box<Seq2Seq<B>>),
}

/// A row for each candidate word of each text. The source mask leaves the other words out.
pub struct LocatorOutput<B: Engine> {
    /// The log odds of "poison", `[candidates, 1]`.
    pub position: Tensor<B, 2>,
    /// The predicted φ′, `[candidates, labels]`.
    pub distribution: Tensor<B, 2>,
}

/// The weights that a Locator trains, before training: the paper's if it has a vocabulary of its
/// own, and otherwise one on the pretrained encoder.
pub fn initial_weights(
    pretrained: &Weights,
    config: &EncoderConfig,
    vocabulary: Option<&Vocabulary>,
    labels: usize,
    settings: &Settings,
) -> Weights {
    let is_kept = |name: &str| {
        name.starts_with("embeddings.")
            || (0..PRETRAINED_LAYERS).any(|n| name.starts_with(&format!("layer.{n}.")))
    };
    let (mut own, width) = match vocabulary {
        Some(words) => (paper::start(words, settings.seed), paper::WIDTH),
        None => (pretrained.to_train(is_kept, settings.adapter_rank, settings.seed), config.width),
    };
    own.add_linear("position", [width, 2], settings.seed);
    own.add_linear("distribution", [width, labels], settings.seed);
    own
}

impl<B: Engine> Locator<B> {
    pub fn load(
        weights: &Tensors<B>,
        config: &EncoderConfig,
        vocabulary: Option<&Vocabulary>,
    ) -> Result<Self> {
        let shallow = EncoderConfig { layers: config.layers.min(PRETRAINED_LAYERS), ..*config };
        let width = vocabulary.map_or(config.width, |_| paper::WIDTH);
        Ok(Self {
            body: match vocabulary {
                Some(words) => Body::Paper(Seq2Seq::load(weights, words.clone())?.into()),
                None => Body::Pretrained(Encoder::load(weights, &shallow)?.into()),
            },
            position: Linear::load(weights, "position", width, Some(2))?,
            distribution: Linear::load(weights, "distribution", width, None)?,
        })
    }

    /// This Locator, if it goes with that tokenizer.
    pub fn fitting(self, tokenizer: &Tokenizer) -> Result<Self> {
        if let Body::Pretrained(encoder) = &self.body {
            encoder.fits(tokenizer)?;
        }
        Ok(self)
    }

    /// Every sentence must have a candidate word. Only the paper's Locator applies `dropout`.
    pub fn forward(
        &self,
        sentences: &[&Sentence],
        dropout: &mut Dropout,
        trace: Option<&mut Trace<B>>,
    ) -> LocatorOutput<B> {
        let words = match &self.body {
            Body::Paper(body) => body.forward(sentences, dropout, trace),
            Body::Pretrained(encoder) => {
                let texts: Vec<Vec<u32>> = sentences.iter().map(|s| s.ids()).collect();
                mean_of_pieces(encoder.forward(&texts, Queries::All, trace), sentences, &texts)
            }
        };
        // "Poison" less "leave", as a product: burn's own kernels are compiled anew for odd sizes.
        let [weight, bias] =
            [vec![-1.0, 1.0], vec![0.0]].map(|x| Matrix::column(x).upload(&words.device()));
        let logits = self.position.forward(words.clone());
        LocatorOutput {
            position: B::apply(&Affine::default(), [logits, weight, bias]),
            distribution: self.distribution.forward(words),
        }
    }

    /// Each candidate word's log odds of being a position to poison.
    pub async fn scores(&self, sentences: &[&Sentence]) -> Result<Vec<Scores>> {
        let usable = sentences.iter().copied().filter(|s| !s.candidates().is_empty());
        let passes =
            in_passes(usable, |pass| self.forward(pass, &mut Dropout::off(), None).position);
        let mut odds = passes.await?.into_iter().flat_map(|pass| pass.values);
        Ok(sentences.iter().map(|s| s.candidates().into_iter().zip(&mut odds).collect()).collect())
    }

    /// The scores of a sentence that has a candidate word, and the attention behind them.
    pub async fn inspect(&self, sentence: &Sentence) -> Result<(Scores, AttentionMaps)> {
        let mut trace = Trace::default();
        let output = self.forward(&[sentence], &mut Dropout::off(), Some(&mut trace));
        let odds = Matrix::download(output.position).await?.values;
        let maps = trace.download().await?.remove(0);
        Ok((sentence.candidates().into_iter().zip(odds).collect(), maps))
    }

    /// Scores from 0 to 1, read as each Locator was taught: the paper's gives every word a
    /// probability of its own, and the default one shares 1 among the words.
    pub fn probabilities(&self, scores: &Scores) -> Vec<f32> {
        let odds = scores.iter().map(|&(_, odds)| odds);
        match self.body {
            Body::Paper(_) => odds.map(|odds| (1.0 + (-odds).exp()).recip()).collect(),
            Body::Pretrained(_) => Logits(odds.collect()).probabilities(),
        }
    }

    /// What the rows of this Locator's attention maps stand for: whole words, or word pieces.
    pub fn tokens(&self, sentence: &Sentence, tokenizer: &Tokenizer) -> Vec<Token> {
        match self.body {
            Body::Pretrained(_) => tokenizer.tokens(sentence),
            Body::Paper(_) => (sentence.words_read())
                .map(|word| Token {
                    spelling: sentence.word(word).into(),
                    origin: Some((word, sentence.span(word))),
                })
                .collect(),
        }
    }
}

/// `[tokens, width]` to `[candidates, width]`.
fn mean_of_pieces<B: Engine>(
    hidden: Tensor<B, 2>,
    sentences: &[&Sentence],
    texts: &[Vec<u32>],
) -> Tensor<B, 2> {
    let (mut means, mut first_row) = (vec![], 0);
    for (sentence, text) in sentences.iter().zip(texts) {
        for word in sentence.candidates() {
            let share = (sentence.tokens_of(word).len() as f32).recip();
            means.push(sentence.tokens_of(word).map(move |token| (first_row + token.0, share)));
        }
        first_row += text.len();
    }
    B::apply(&Gather::new(means), [hidden])
}
