//! A tokenizer of the `tokenizers` crate, with each piece tied to its word.

use std::collections::BTreeSet;

use records::text::{Token, TokenIndex, WordIndex};
use records::{Error, Result};
use serde::Deserialize;
use tokenizers::{
    AddedToken, Decoder, Encoding, Model, Normalizer, PostProcessor, PreTokenizer, TokenizerImpl,
};
use unicode_categories::UnicodeCategories;

use super::sentence::{Piece, Sentence};
use super::words::split_words;
use super::{Kind, steps, word_piece};

pub struct Tokenizer {
    pipeline: Box<dyn Pipeline>,
    kind: Kind,
    /// The ids of `[CLS]` and `[SEP]`, or of what stands for them.
    frame: [u32; 2],
    special: BTreeSet<u32>,
    /// Words that were added to the vocabulary. They are spelled as they are typed.
    added_words: BTreeSet<u32>,
    largest_id: u32,
    max_tokens: usize,
}

/// An entry of a file's `added_tokens`.
#[derive(Deserialize)]
pub(super) struct Added {
    id: u32,
    #[serde(flatten)]
    token: AddedToken,
}

impl Added {
    /// The spellings of all special tokens: the kind's own, and those that were added.
    pub(super) fn special(added: &[Self], kind: Kind) -> BTreeSet<String> {
        let added = added.iter().filter(|added| added.token.special);
        added
            .map(|added| added.token.content.clone())
            .chain(kind.special().map(Into::into))
            .collect()
    }
}

/// What is needed of a tokenizer. It is held by its own type behind this, so that the page carries
/// only the kinds that it reads.
trait Pipeline: Send + Sync {
    /// With no special tokens added.
    fn pieces(&self, text: &str) -> tokenizers::Result<Encoding>;
    fn id(&self, spelling: &str) -> Option<u32>;
    fn spelling(&self, id: u32) -> Option<String>;
    fn ids(&self) -> BTreeSet<u32>;
}

impl<M, N, PT, PP, D> Pipeline for TokenizerImpl<M, N, PT, PP, D>
where
    M: Model,
    N: Normalizer,
    PT: PreTokenizer,
    PP: PostProcessor,
    D: Decoder,
    Self: Send + Sync,
{
    fn pieces(&self, text: &str) -> tokenizers::Result<Encoding> {
        self.encode(text, false)
    }

    fn id(&self, spelling: &str) -> Option<u32> {
        self.token_to_id(spelling)
    }

    fn spelling(&self, id: u32) -> Option<String> {
        self.id_to_token(id)
    }

    fn ids(&self) -> BTreeSet<u32> {
        self.get_vocab(true).into_values().collect()
    }
}

pub(super) fn fault(cause: impl ToString) -> Error {
    Error::Tokenizer(cause.to_string())
}

impl Tokenizer {
    /// Reads a `tokenizer.json`. Models see the first `max_tokens` tokens of a text, its frame
    /// included. A typed special token, such as `[SEP]`, is plain text.
    pub fn from_json(json: &[u8], max_tokens: usize) -> Result<Self> {
        match Kind::of(json)? {
            Kind::WordPiece => word_piece::from_json(json, max_tokens),
            kind => steps::from_json(json, kind, max_tokens),
        }
    }

    /// Whether [`Self::from_json`] reads it in wasm too: BERT's and XLM-R's, but not RoBERTa's.
    pub fn is_for_the_page(json: &[u8]) -> Result<bool> {
        Ok(match Kind::of(json)? {
            Kind::WordPiece => true,
            kind => steps::is_xlm_r(&serde_json::from_slice(json).map_err(fault)?, kind),
        })
    }

    pub(super) fn new<M: Model, N: Normalizer, PT: PreTokenizer, PP: PostProcessor, D: Decoder>(
        mut pipeline: TokenizerImpl<M, N, PT, PP, D>,
        kind: Kind,
        mut added: Vec<Added>,
        max_tokens: usize,
    ) -> Result<Self>
    where
        TokenizerImpl<M, N, PT, PP, D>: Send + Sync + 'static,
    {
        let special = Added::special(&added, kind);
        // New tokens are numbered as they come, so the special ones must take their places too.
        added.sort_by_key(|added| added.id);
        let mut words = Vec::new();
        for Added { token, .. } in &mut added {
            if special.contains(&token.content) {
                *token = AddedToken::from(kind.untypable(&token.content), true);
            } else {
                words.push(token.content.clone());
            }
        }
        pipeline.add_tokens(added.into_iter().map(|added| added.token)).map_err(fault)?;
        pipeline.set_encode_special_tokens(true);

        let id = |name: &str| pipeline.id(&kind.untypable(name));
        let [first, last, _, unknown, _] = kind.special();
        let needed = |name| id(name).ok_or_else(|| fault(format!("it has no {name}")));
        let frame = [needed(first)?, needed(last)?];
        let special = BTreeSet::from_iter(special.iter().filter_map(|name| id(name)));
        // Any other special token is never given, and so needs no embedding.
        let plain = pipeline.ids().into_iter().filter(|id| !special.contains(id));
        let largest_id = plain.chain(frame).chain(id(unknown)).max().unwrap_or(0);
        let added_words = words.iter().filter_map(|word| pipeline.id(word)).collect();
        let pipeline = Box::new(pipeline);
        Ok(Self { pipeline, kind, frame, special, added_words, largest_id, max_tokens })
    }

    /// Whether the word, as it is spelled, is one token of the vocabulary.
    pub fn knows(&self, word: &str) -> bool {
        self.pipeline.id(&self.kind.piece(word)).is_some()
            || self.pipeline.id(word).is_some_and(|id| self.added_words.contains(&id))
    }

    /// How many ids its pieces take.
    pub fn size(&self) -> usize {
        self.largest_id as usize + 1
    }

    /// The id that other programs pad texts with.
    pub fn padding(&self) -> Option<u32> {
        let [_, _, padding, ..] = self.kind.special();
        self.special_id(padding)
    }

    pub(crate) fn special_id(&self, spelling: &str) -> Option<u32> {
        self.pipeline.id(&self.kind.untypable(spelling))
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
        let encoding = self.pipeline.pieces(text).map_err(fault)?;
        let pieces = std::iter::zip(encoding.get_ids(), encoding.get_offsets())
            .map(|(&id, &(start, end))| {
                // Some tokenizers count the space before a word as a part of it, and have pieces
                // of white space alone. Those go with the next word, or else with the last.
                let start = end - text[start..end].trim_start().len();
                let next = words.partition_point(|word| word.end <= start);
                let word = WordIndex(next.min(words.len().saturating_sub(1)));
                Piece { id, word, span: start..end }
            })
            .collect();
        let (frame, max_tokens) = (self.frame, self.max_tokens);
        Ok(Sentence { text: text.to_owned(), words, pieces, frame, max_tokens })
    }

    /// Pieces back to text, with no space before the first. A piece that continues a word joins
    /// the one before it, and special tokens are left out.
    pub fn decode(&self, ids: &[u32]) -> String {
        self.kind.decode(ids.iter().filter_map(|&id| self.piece(id)).collect())
    }

    /// Every id that stands for printable text, in order, with whether it begins a word.
    pub fn pieces(&self) -> Vec<(u32, bool)> {
        let is_printable = |c: char| !c.is_other() && c != char::REPLACEMENT_CHARACTER;
        let printable = (self.vocabulary())
            .filter(|(_, _, text)| !text.trim().is_empty() && text.chars().all(is_printable));
        printable.map(|(id, begins_word, _)| (id, begins_word)).collect()
    }

    /// The vocabulary's whole words of letters, by id, which puts the commonest first.
    pub fn whole_words(&self) -> Vec<(u32, String)> {
        let is_word =
            |word: &str| word.chars().all(char::is_alphabetic) && word.chars().count() > 1;
        let words = self.vocabulary().filter(|(_, begins, text)| *begins && is_word(text));
        words.map(|(id, _, word)| (id, word)).collect()
    }

    /// Each piece in use: its id, whether it begins a word, and its text.
    fn vocabulary(&self) -> impl Iterator<Item = (u32, bool, String)> {
        self.pipeline.ids().into_iter().filter_map(|id| {
            let piece = self.piece(id).filter(|piece| !self.kind.is_unused(piece))?;
            Some((id, self.kind.begins_word(&piece), self.kind.decode(vec![piece])))
        })
    }

    /// As the kind spells it, even if it is an added word. A special token is no piece.
    fn piece(&self, id: u32) -> Option<String> {
        let spelling = self.pipeline.spelling(id).filter(|_| !self.special.contains(&id))?;
        Some(if self.added_words.contains(&id) { self.kind.piece(&spelling) } else { spelling })
    }

    /// Each token of the model's input as the vocabulary spells it, such as `##ing`, and its origin.
    pub fn tokens(&self, sentence: &Sentence) -> Vec<Token> {
        let spelled = |(at, id)| Token {
            spelling: self.pipeline.spelling(id).unwrap_or_default().trim_start().into(),
            origin: sentence.origin(TokenIndex(at)),
        };
        sentence.ids().into_iter().enumerate().map(spelled).collect()
    }
}
