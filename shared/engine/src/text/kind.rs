//! The three kinds of vocabulary, and how each spells things.

use records::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::metaspace::Metaspace;
use tokenizers::{Decoder, NormalizedString, Normalizer, decoders, normalizers};

use super::tokenizer::fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// BERT's, where “##” marks a piece that continues a word.
    WordPiece,
    /// RoBERTa's byte-level BPE, where a letter stands for each byte, and “Ġ” for a space.
    ByteLevel,
    /// XLM-R's SentencePiece, where “▁” stands for a space.
    Unigram,
}

impl Kind {
    /// The kind of a `tokenizer.json`.
    pub fn of(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Model,
        }
        /// Old files do not give the type, so their keys must tell.
        #[derive(Deserialize)]
        struct Model {
            r#type: Option<String>,
            merges: Option<IgnoredAny>,
            unk_id: Option<IgnoredAny>,
        }
        let File { model } = serde_json::from_slice(json)
            .map_err(|cause| fault(format!("it is not a tokenizer.json ({cause})")))?;
        match model.r#type.as_deref() {
            Some("BPE") => Ok(Self::ByteLevel),
            None if model.merges.is_some() => Ok(Self::ByteLevel),
            Some("Unigram") => Ok(Self::Unigram),
            None if model.unk_id.is_some() => Ok(Self::Unigram),
            Some("WordPiece") | None => Ok(Self::WordPiece),
            Some(other) => Err(fault(format!(
                "it is a {other} tokenizer, and only WordPiece, byte-level BPE and Unigram are \
                 supported"
            ))),
        }
    }

    /// The tokens before and after a text, and those for padding, the unknown and the masked.
    pub(crate) fn special(self) -> [&'static str; 5] {
        match self {
            Self::WordPiece => ["[CLS]", "[SEP]", "[PAD]", "[UNK]", "[MASK]"],
            Self::ByteLevel | Self::Unigram => ["<s>", "</s>", "<pad>", "<unk>", "<mask>"],
        }
    }

    /// A special token under a spelling that no text gives. The other kinds split a typed one at
    /// its brackets, but Unigram would find it in its vocabulary. It never meets a space.
    pub(super) fn untypable(self, special: &str) -> String {
        if self == Self::Unigram { format!(" {special}") } else { special.into() }
    }

    /// The piece that a word would be, after a space.
    pub(super) fn piece(self, word: &str) -> String {
        match self {
            Self::WordPiece => word.into(),
            Self::ByteLevel => {
                let mut piece = NormalizedString::from(format!(" {word}"));
                normalizers::ByteLevel.normalize(&mut piece).expect("every byte has a letter");
                piece.get().into()
            }
            Self::Unigram => format!("▁{word}"),
        }
    }

    pub(super) fn begins_word(self, piece: &str) -> bool {
        match self {
            Self::WordPiece => !piece.starts_with("##"),
            Self::ByteLevel => piece.starts_with('Ġ'),
            Self::Unigram => piece.starts_with('▁'),
        }
    }

    /// Whether the piece only holds a place in the vocabulary.
    pub(super) fn is_unused(self, piece: &str) -> bool {
        match self {
            Self::WordPiece => piece.starts_with("[unused"),
            Self::ByteLevel => piece.starts_with("madeupword") || piece == "<|endoftext|>",
            Self::Unigram => false,
        }
    }

    /// The pieces as text, with no mark of whether the first begins a word.
    pub(super) fn decode(self, pieces: Vec<String>) -> String {
        let (text, mark) = match self {
            Self::WordPiece => (decoders::wordpiece::WordPiece::default().decode(pieces), "##"),
            Self::ByteLevel => (ByteLevel::default().decode(pieces), " "),
            Self::Unigram => (Metaspace::default().decode(pieces), " "),
        };
        let text = text.expect("these decoders take any pieces");
        text.strip_prefix(mark).unwrap_or(&text).into()
    }
}
