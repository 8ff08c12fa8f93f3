//! Which language some texts are in, and whether an encoder knows it.

use anyhow::Result;
use engine::text::Tokenizer;
use shared::legibility::illegible_words;
use whatlang::Lang;

use crate::data::Dataset;
use crate::progress;

const MULTILINGUAL_MINILM: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// Those of its 50 languages that `whatlang` can tell.
const OF_MULTILINGUAL_MINILM: &str = "ara bul cat ces cmn dan deu ell est fin fra guj heb hin hrv \
    hun hye ind ita jpn kat kor lav lit mar mkd mya nld nob pes pol por ron rus slk slv spa srp swe \
    tha tur ukr urd vie";
const XLM_R: &str = "FacebookAI/xlm-roberta-base";
const NOT_OF_XLM_R: [Lang; 4] = [Lang::Aka, Lang::Sna, Lang::Tuk, Lang::Zul];

/// A vocabulary for one language has 30,000 to 50,000 pieces, and multilingual BERT's 120,000.
const MULTILINGUAL_PIECES: usize = 100_000;
/// How many texts, and how much of each, tell the language.
const SAMPLED_TEXTS: usize = 300;
const SAMPLED_CHARACTERS: usize = 300;
/// How many of a vocabulary's commonest words tell its language.
const SAMPLED_WORDS: usize = 2000;
/// An encoder that knows a language splits its words into fewer pieces than this, on average.
const PIECES_A_WORD: f64 = 1.4;
/// Nor is this share of the words illegible to it.
const ILLEGIBLE: f64 = 0.1;

/// `None` where the texts do not tell it clearly.
pub fn of<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Option<Lang> {
    detect(&sample(texts))
}

pub fn is_multilingual(tokenizer: &Tokenizer) -> bool {
    tokenizer.size() >= MULTILINGUAL_PIECES
}

/// Says so if the encoder's vocabulary is of another language than the data, and names another.
pub fn warn_if_unknown(dataset: &Dataset, tokenizer: &Tokenizer, model: &str) -> Result<()> {
    let texts = sample(dataset.rows.iter().map(|row| row.text.as_str()));
    let Some(language) = detect(&texts) else { return Ok(()) };
    if is_multilingual(tokenizer) || !struggles(tokenizer, &texts)? {
        return Ok(());
    }
    let words = tokenizer.whole_words().into_iter().take(SAMPLED_WORDS).map(|(_, word)| word);
    if detect(&Vec::from_iter(words)).is_some_and(|known| known != language) {
        let advice = match encoder_for(language) {
            Some(other) => format!("Give --model {other}, which knows it."),
            None => "Give --model a checkpoint that was trained on it.".into(),
        };
        progress::say(format!(
            "The texts are in {}, which {model} does not know, so it will learn them poorly. {advice}",
            language.eng_name()
        ));
    }
    Ok(())
}

fn encoder_for(language: Lang) -> Option<&'static str> {
    match language {
        Lang::Eng => Some(records::settings::MINILM),
        _ if OF_MULTILINGUAL_MINILM.contains(language.code()) => Some(MULTILINGUAL_MINILM),
        _ => (!NOT_OF_XLM_R.contains(&language)).then_some(XLM_R),
    }
}

/// From all over, since a file may be sorted.
fn sample<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Vec<String> {
    let step = texts.len().div_ceil(SAMPLED_TEXTS).max(1);
    texts.step_by(step).map(|text| text.chars().take(SAMPLED_CHARACTERS).collect()).collect()
}

fn detect(texts: &[String]) -> Option<Lang> {
    whatlang::detect(&texts.join(" ")).filter(whatlang::Info::is_reliable).map(|found| found.lang())
}

fn struggles(tokenizer: &Tokenizer, texts: &[String]) -> Result<bool> {
    let (mut words, mut pieces, mut illegible) = (0, 0, 0);
    for text in texts {
        let sentence = tokenizer.read(text)?;
        let tokens = tokenizer.tokens(&sentence);
        words += sentence.words_read().count();
        pieces += tokens.iter().filter(|token| token.origin.is_some()).count();
        illegible += illegible_words(&tokens).len();
    }
    Ok(pieces as f64 > PIECES_A_WORD * words as f64 || illegible as f64 > ILLEGIBLE * words as f64)
}
