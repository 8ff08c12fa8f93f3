//! BERT's WordPiece tokenizer, with each piece tied to its word.

use serde::{Deserialize, Serialize};
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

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
    pieces: tokenizers::Tokenizer,
    /// The ids of `[CLS]` and `[SEP]`.
    frame: [u32; 2],
    max_tokens: usize,
}

fn fault(cause: impl ToString) -> Error {
    Error::Tokenizer(cause.to_string())
}

impl Tokenizer {
    /// Reads a `tokenizer.json`. Models see the first `max_tokens` tokens of a text, `[CLS]` and
    /// `[SEP]` included.
    pub fn from_json(json: &[u8], max_tokens: usize) -> Result<Self> {
        let mut pieces = tokenizers::Tokenizer::from_bytes(json).map_err(fault)?;
        pieces.with_padding(None).with_truncation(None).map_err(fault)?;
        // A typed "[SEP]" is five characters, not the separator.
        pieces.set_encode_special_tokens(true);
        let id = |name| pieces.token_to_id(name).ok_or_else(|| fault(format!("it has no {name}")));
        let frame = [id("[CLS]")?, id("[SEP]")?];
        Ok(Self { pieces, frame, max_tokens })
    }

    /// The `tokenizer.json` for a checkpoint that has only a `vocab.txt`.
    pub fn json_from_vocabulary(vocabulary: &[u8], lowercase: bool) -> Result<Vec<u8>> {
        let vocabulary = WordPiece::read_bytes(vocabulary).map_err(fault)?;
        let model = WordPiece::builder().vocab(vocabulary).build().map_err(fault)?;
        let mut pieces = tokenizers::Tokenizer::new(model);
        pieces.with_pre_tokenizer(Some(BertPreTokenizer));
        let normalizer = BertNormalizer::new(true, true, None, lowercase);
        pieces.with_normalizer(Some(normalizer)).map_err(fault)?;
        Ok(pieces.to_string(false).map_err(fault)?.into_bytes())
    }

    pub fn vocabulary_size(&self) -> usize {
        self.pieces.get_vocab_size(true)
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

    /// Each token of the model's input as the vocabulary spells it, such as `##ing`, and its origin.
    pub fn tokens(&self, sentence: &Sentence) -> Vec<Token> {
        let spelled = |(at, id)| Token {
            spelling: self.pieces.id_to_token(id).unwrap_or_default(),
            origin: sentence.origin(TokenIndex(at)),
        };
        sentence.ids().into_iter().enumerate().map(spelled).collect()
    }
}
