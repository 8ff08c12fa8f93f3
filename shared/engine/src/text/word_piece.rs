//! BERT's WordPiece tokenizer, from a checkpoint's files.

use records::Result;
use serde::Deserialize;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{TokenizerImpl, decoders};

use super::tokenizer::{Added, fault};
use super::{Kind, Tokenizer};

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
#[derive(Deserialize)]
struct Parts {
    model: WordPiece,
    normalizer: BertNormalizer,
    #[serde(default)]
    added_tokens: Vec<Added>,
}

fn pipeline(model: WordPiece, normalizer: BertNormalizer) -> Result<Pipeline> {
    let mut pipeline = Pipeline::new(model);
    pipeline
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_normalizer(Some(normalizer))
        .map_err(fault)?;
    Ok(pipeline)
}

pub(super) fn from_json(json: &[u8], max_tokens: usize) -> Result<Tokenizer> {
    let Parts { mut model, normalizer, added_tokens } = serde_json::from_slice(json)
        .map_err(|cause| fault(format!("it is not BERT's WordPiece tokenizer ({cause})")))?;
    model.max_input_chars_per_word = model.max_input_chars_per_word.min(LONGEST_WORD);
    Tokenizer::new(pipeline(model, normalizer)?, Kind::WordPiece, added_tokens, max_tokens)
}

/// The `tokenizer.json` for a checkpoint that has only a `vocab.txt`, with BERT's usual settings.
pub fn json_from_vocabulary(vocabulary: &[u8]) -> Result<Vec<u8>> {
    let vocabulary = WordPiece::read_bytes(vocabulary).map_err(fault)?;
    let model = WordPiece::builder().vocab(vocabulary).build().map_err(fault)?;
    let pieces = pipeline(model, BertNormalizer::default())?;
    Ok(pieces.to_string(false).map_err(fault)?.into_bytes())
}
