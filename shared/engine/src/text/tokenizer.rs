//! Any tokenizer of the `tokenizers` crate, with each piece tied to its word.

use records::text::{Token, TokenIndex, WordIndex};
use records::{Error, Result};
use tokenizers::{
    Decoder, Encoding, Model, Normalizer, PostProcessor, PreTokenizer, TokenizerImpl,
};

use super::sentence::{Piece, Sentence};
use super::words::split_words;

pub struct Tokenizer {
    pieces: Box<dyn Pieces>,
    word_prefix: &'static str,
    /// The ids of `[CLS]` and `[SEP]`, or of what stands for them.
    frame: [u32; 2],
    largest_id: u32,
    max_tokens: usize,
}

/// How a family of vocabularies spells things.
#[derive(Clone, Copy)]
pub struct Conventions {
    /// The tokens before and after a text.
    pub frame: [&'static str; 2],
    /// What a word's first piece begins with: nothing in WordPiece, and “▁” in SentencePiece.
    pub word_prefix: &'static str,
}

/// What is needed of a tokenizer. It is held by its own type behind this, so that the page carries
/// only the kinds that it reads.
pub trait Pieces: Send + Sync {
    /// With no special tokens added.
    fn pieces(&self, text: &str) -> tokenizers::Result<Encoding>;
    fn id(&self, spelling: &str) -> Option<u32>;
    fn spelling(&self, id: u32) -> Option<String>;
    fn vocabulary(&self) -> Vec<(u32, String)>;
}

impl<M, N, PT, PP, D> Pieces for TokenizerImpl<M, N, PT, PP, D>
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

    fn vocabulary(&self) -> Vec<(u32, String)> {
        self.get_vocab(true).into_iter().map(|(spelling, id)| (id, spelling)).collect()
    }
}

pub(super) fn fault(cause: impl ToString) -> Error {
    Error::Tokenizer(cause.to_string())
}

impl Tokenizer {
    /// Models see the first `max_tokens` tokens of a text, its frame included.
    pub fn new(
        pieces: impl Pieces + 'static,
        Conventions { frame: [first, last], word_prefix }: Conventions,
        max_tokens: usize,
    ) -> Result<Self> {
        let id = |name| pieces.id(name).ok_or_else(|| fault(format!("it has no {name}")));
        let frame = [id(first)?, id(last)?];
        let largest_id = pieces.vocabulary().into_iter().map(|(id, _)| id).max().unwrap_or(0);
        Ok(Self { pieces: Box::new(pieces), word_prefix, frame, largest_id, max_tokens })
    }

    /// Whether the word, as it is spelled, is one token of the vocabulary.
    pub fn knows(&self, word: &str) -> bool {
        self.pieces.id(&[self.word_prefix, word].concat()).is_some()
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
        let encoding = self.pieces.pieces(text).map_err(fault)?;
        let pieces = std::iter::zip(encoding.get_ids(), encoding.get_offsets())
            .map(|(&id, &(start, end))| {
                // Some tokenizers count the space before a word as a part of it.
                let start = end - text[start..end].trim_start().len();
                let word = WordIndex(words.partition_point(|word| word.end <= start));
                Piece { id, word, span: start..end }
            })
            .collect();
        let (frame, max_tokens) = (self.frame, self.max_tokens);
        Ok(Sentence { text: text.to_owned(), words, pieces, frame, max_tokens })
    }

    /// The vocabulary's whole words of letters, by id, which in BERT's puts the commonest first.
    pub fn whole_words(&self) -> Vec<(u32, String)> {
        let all = self.pieces.vocabulary().into_iter();
        let all = all
            .filter_map(|(id, piece)| Some((id, piece.strip_prefix(self.word_prefix)?.to_owned())));
        let is_word =
            |word: &str| word.chars().all(char::is_alphabetic) && word.chars().count() > 1;
        let mut words: Vec<_> = all.filter(|(_, word)| is_word(word)).collect();
        words.sort_unstable();
        words
    }

    /// Each token of the model's input as the vocabulary spells it, such as `##ing`, and its origin.
    pub fn tokens(&self, sentence: &Sentence) -> Vec<Token> {
        let spelled = |(at, id)| Token {
            spelling: self.pieces.spelling(id).unwrap_or_default(),
            origin: sentence.origin(TokenIndex(at)),
        };
        sentence.ids().into_iter().enumerate().map(spelled).collect()
    }
}

#[cfg(test)]
mod tests {
    use tokenizers::models::unigram::Unigram;
    use tokenizers::pre_tokenizers::metaspace::Metaspace;

    use super::*;

    #[test]
    fn a_sentencepiece_tokenizer_serves_as_well() {
        let pieces = ["<s>", "</s>", "<unk>", "▁dull", "▁film", "ing", "."];
        let model = Unigram::from(pieces.map(|piece| (piece.into(), -1.0)).into(), Some(2), false);
        let mut pieces = tokenizers::Tokenizer::new(model.unwrap());
        pieces.with_pre_tokenizer(Some(Metaspace::default()));
        let conventions = Conventions { frame: ["<s>", "</s>"], word_prefix: "▁" };
        let tokenizer = Tokenizer::new(pieces.into_inner(), conventions, 16).unwrap();

        let text = tokenizer.read("dull filming.").unwrap();
        assert_eq!(text.ids(), [0, 3, 4, 5, 6, 1]);
        assert_eq!(text.ids_without(WordIndex(1)), [0, 3, 6, 1]);
        assert_eq!(text.origin(TokenIndex(2)), Some((WordIndex(1), 5..9)));
        assert_eq!(tokenizer.whole_words(), [(3, "dull".into()), (4, "film".into())]);
        assert!(tokenizer.knows("film") && !tokenizer.knows("ing"));
    }
}
