//! BERT's WordPiece tokenizer, with each piece tied to its word.

use serde::{Deserialize, Serialize};
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{Model, TokenizerImpl, decoders};

use super::sentence::{Piece, Sentence, TokenIndex};
use super::words::{Span, WordIndex, split_words};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub spelling: String,
    /// The word and the bytes that it stands for; `[CLS]` and `[SEP]` stand for none.
    pub origin: Option<(WordIndex, Span)>,
}

pub struct Tokenizer {
    pieces: Pipeline,
    /// The ids of `[CLS]` and `[SEP]`.
    frame: [u32; 2],
    largest_id: u32,
    max_tokens: usize,
}

/// Longer words are `[UNK]`, as in BERT. Splitting a word takes the square of its length.
const LONGEST_WORD: usize = 100;

type Pipeline = TokenizerImpl<
    WordPiece,
    BertNormalizer,
    BertPreTokenizer,
    BertProcessing,
    decoders::wordpiece::WordPiece,
>;

/// All that is read of a `tokenizer.json`, so that a stranger's cannot bring in regular expressions.
/// Without its special tokens, a typed "[SEP]" is five characters and not the separator.
#[derive(Deserialize)]
struct Parts {
    model: WordPiece,
    normalizer: BertNormalizer,
    #[serde(default)]
    added_tokens: Vec<serde_json::Value>,
}

fn pipeline(model: WordPiece, normalizer: BertNormalizer) -> Result<Pipeline> {
    let mut pipeline = Pipeline::new(model);
    pipeline
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_normalizer(Some(normalizer))
        .map_err(fault)?;
    Ok(pipeline)
}

fn fault(cause: impl ToString) -> Error {
    Error::Tokenizer(cause.to_string())
}

impl Tokenizer {
    /// Reads a `tokenizer.json`. Models see the first `max_tokens` tokens of a text, `[CLS]` and
    /// `[SEP]` included.
    pub fn from_json(json: &[u8], max_tokens: usize) -> Result<Self> {
        let Parts { mut model, normalizer, added_tokens } = serde_json::from_slice(json)
            .map_err(|cause| fault(format!("it is not BERT's WordPiece tokenizer ({cause})")))?;
        if added_tokens.iter().any(|token| token["special"] == false) {
            return Err(fault("it has added words, which are not supported"));
        }
        model.max_input_chars_per_word = model.max_input_chars_per_word.min(LONGEST_WORD);
        let largest_id = model.get_vocab().into_values().max().unwrap_or(0);
        let pieces = pipeline(model, normalizer)?;
        let id = |name| pieces.token_to_id(name).ok_or_else(|| fault(format!("it has no {name}")));
        let frame = [id("[CLS]")?, id("[SEP]")?];
        Ok(Self { pieces, frame, largest_id, max_tokens })
    }

    /// The `tokenizer.json` for a checkpoint that has only a `vocab.txt`, with BERT's usual settings.
    pub fn json_from_vocabulary(vocabulary: &[u8]) -> Result<Vec<u8>> {
        let vocabulary = WordPiece::read_bytes(vocabulary).map_err(fault)?;
        let model = WordPiece::builder().vocab(vocabulary).build().map_err(fault)?;
        let pieces = pipeline(model, BertNormalizer::default())?;
        Ok(pieces.to_string(false).map_err(fault)?.into_bytes())
    }

    /// Whether it is a token of the vocabulary, as it is spelled.
    pub fn knows(&self, word: &str) -> bool {
        self.pieces.token_to_id(word).is_some()
    }

    /// Refuses a model that has too few word embeddings for this tokenizer's ids.
    pub fn fits(&self, embeddings: usize) -> Result<()> {
        match self.largest_id as usize >= embeddings {
            true => Err(fault(format!("it has ids beyond the model's {embeddings} words"))),
            false => Ok(()),
        }
    }

    pub fn read(&self, text: &str) -> Result<Sentence> {
        let words = split_words(text);
        let encoding = self.pieces.encode(text, false).map_err(fault)?;
        let pieces = std::iter::zip(encoding.get_ids(), encoding.get_offsets())
            .map(|(&id, &(start, end))| {
                let word = WordIndex(words.partition_point(|word| word.end <= start));
                Piece { id, word, span: start..end }
            })
            .collect();
        let (frame, max_tokens) = (self.frame, self.max_tokens);
        Ok(Sentence { text: text.to_owned(), words, pieces, frame, max_tokens })
    }

    /// The vocabulary's whole words of letters, by id, which in BERT's puts the commonest first.
    pub fn whole_words(&self) -> Vec<(u32, String)> {
        let all = self.pieces.get_vocab(false).into_iter().map(|(word, id)| (id, word));
        let is_word =
            |word: &str| word.chars().all(char::is_alphabetic) && word.chars().count() > 1;
        let mut words: Vec<_> = all.filter(|(_, word)| is_word(word)).collect();
        words.sort_unstable();
        words
    }

    /// Each token of the model's input as the vocabulary spells it, such as `##ing`, and its origin.
    pub fn tokens(&self, sentence: &Sentence) -> Vec<Token> {
        let spelled = |(at, id)| Token {
            spelling: self.pieces.id_to_token(id).unwrap_or_default(),
            origin: sentence.origin(TokenIndex(at)),
        };
        sentence.ids().into_iter().enumerate().map(spelled).collect()
    }
}
