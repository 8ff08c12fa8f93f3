//! RoBERTa's and XLM-R's tokenizers, whose files list the steps that a text goes through.
//!
//! The file may be a stranger's. Only known steps are taken, and each once, so it can bring in no
//! regular expression of its own.

use records::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use tokenizers::models::bpe::BPE;
use tokenizers::models::unigram::Unigram;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::metaspace::Metaspace;
use tokenizers::pre_tokenizers::whitespace::WhitespaceSplit;
use tokenizers::processors::bert::BertProcessing;
use tokenizers::{
    Model, Normalizer, NormalizerWrapper, PreTokenizedString, PreTokenizer, TokenizerImpl,
    normalizers,
};

use super::tokenizer::{Added, fault};
use super::{Kind, Tokenizer};

const PLAIN_NORMALIZERS: [&str; 9] =
    ["NFC", "NFD", "NFKC", "NFKD", "Nmt", "Lowercase", "Strip", "StripAccents", "BertNormalizer"];

pub(super) fn from_json(json: &[u8], kind: Kind, max_tokens: usize) -> Result<Tokenizer> {
    let mut file: Value = serde_json::from_slice(json).map_err(fault)?;
    let added = Option::<Vec<Added>>::deserialize(&file["added_tokens"]).map_err(fault)?;
    let added = added.unwrap_or_default();
    let (last, splits_first) = pre_tokenizer(&file, kind)?;
    let model = file.get("model").filter(|model| model.is_object());
    let model = model.ok_or_else(|| fault("it has no vocabulary"))?;
    for key in ["continuing_subword_prefix", "end_of_word_suffix", "byte_fallback"] {
        if ![Value::Null, json!(""), json!(false)].contains(&model[key]) {
            return Err(fault(format!("its `{key}` is not supported")));
        }
    }
    let spaces = || Metaspace::deserialize(last).map(|marks| Spaces { splits_first, marks });
    if is_xlm_r(&file, kind) {
        let characters = steps(&file["normalizer"], "normalizers").first();
        let characters = characters.map(normalizers::Precompiled::deserialize).transpose();
        let (characters, spaces) = (characters.map_err(fault)?, spaces().map_err(fault)?);
        let pipeline = pipeline(unigram(model, &added)?, characters, spaces)?;
        Tokenizer::new(pipeline, kind, added, max_tokens)
    } else if cfg!(target_family = "wasm") {
        // The others would bring an engine for regular expressions into the page.
        Err(fault("the page reads only BERT's and XLM-R's"))
    } else if kind == Kind::Unigram {
        let (normalizer, spaces) = (normalizer(&file)?, spaces().map_err(fault)?);
        let pipeline = pipeline(unigram(model, &added)?, normalizer, spaces)?;
        Tokenizer::new(pipeline, kind, added, max_tokens)
    } else {
        let (normalizer, bytes) =
            (normalizer(&file)?, ByteLevel::deserialize(last).map_err(fault)?);
        let pipeline = pipeline(byte_pairs(&mut file["model"])?, normalizer, bytes)?;
        Tokenizer::new(pipeline, kind, added, max_tokens)
    }
}

/// Whether it is a Unigram tokenizer with no normalizer but SentencePiece's table of characters.
pub(super) fn is_xlm_r(file: &Value, kind: Kind) -> bool {
    let names = Vec::from_iter(steps(&file["normalizer"], "normalizers").iter().map(name));
    kind == Kind::Unigram && matches!(names[..], [] | ["Precompiled"])
}

/// The last two stages are never run.
type Pipeline<M, N, P> = TokenizerImpl<M, N, P, BertProcessing, Metaspace>;

fn pipeline<M: Model, N: Normalizer, P: PreTokenizer>(
    model: M,
    normalizer: Option<N>,
    pre_tokenizer: P,
) -> Result<Pipeline<M, N, P>> {
    let mut pipeline = Pipeline::new(model);
    pipeline.with_pre_tokenizer(Some(pre_tokenizer)).with_normalizer(normalizer).map_err(fault)?;
    Ok(pipeline)
}

/// SentencePiece's pre-tokenizer. The crate's own sequence of steps brings in every step there is.
struct Spaces {
    splits_first: bool,
    marks: Metaspace,
}

impl PreTokenizer for Spaces {
    fn pre_tokenize(&self, text: &mut PreTokenizedString) -> tokenizers::Result<()> {
        if self.splits_first {
            WhitespaceSplit.pre_tokenize(text)?;
        }
        self.marks.pre_tokenize(text)
    }
}

/// The steps of a stage, which has none, one, or a sequence of them under the key `list`.
pub(crate) fn steps<'a>(stage: &'a Value, list: &str) -> &'a [Value] {
    match stage[list].as_array() {
        Some(steps) if stage["type"] == "Sequence" => steps,
        _ if stage.is_null() => &[],
        _ => std::slice::from_ref(stage),
    }
}

fn name(step: &Value) -> &str {
    step["type"].as_str().unwrap_or("unnamed")
}

fn normalizer(file: &Value) -> Result<Option<NormalizerWrapper>> {
    let steps = steps(&file["normalizer"], "normalizers");
    let mut taken = Vec::<NormalizerWrapper>::new();
    for (at, step) in steps.iter().enumerate() {
        let joins_spaces = step["pattern"] == json!({ "Regex": " {2,}" })
            && (step["content"] == " " || step["content"] == "▁");
        let taken_step = match name(step) {
            again if steps[..at].iter().any(|earlier| name(earlier) == again) => {
                return Err(fault(format!("its normalizer has the step {again} twice")));
            }
            "Precompiled" => normalizers::Precompiled::deserialize(step).map(Into::into),
            "Replace" if joins_spaces => NormalizerWrapper::deserialize(step),
            plain if PLAIN_NORMALIZERS.contains(&plain) => NormalizerWrapper::deserialize(step),
            other => return Err(fault(format!("its normalizer's {other} step is not supported"))),
        };
        taken.push(taken_step.map_err(fault)?);
    }
    Ok((!taken.is_empty()).then(|| normalizers::Sequence::new(taken).into()))
}

/// Its last step, and whether the text is split at white space before that.
fn pre_tokenizer(file: &Value, kind: Kind) -> Result<(&Value, bool)> {
    let steps = steps(&file["pre_tokenizer"], "pretokenizers");
    let names = Vec::from_iter(steps.iter().map(name));
    let is_known = match (kind, &names[..]) {
        (Kind::ByteLevel, ["ByteLevel"]) => steps[0]["use_regex"] != false,
        (Kind::Unigram, ["Metaspace"] | ["WhitespaceSplit", "Metaspace"]) => {
            steps[steps.len() - 1]["replacement"] == "▁"
        }
        _ => false,
    };
    if !is_known {
        let names = names.join(", ");
        return Err(fault(format!("its pre-tokenizer [{names}] is not RoBERTa's or XLM-R's")));
    }
    Ok((&steps[steps.len() - 1], steps.len() > 1))
}

fn byte_pairs(model: &mut Value) -> Result<BPE> {
    // Dropout would split the same text differently each time.
    model["dropout"] = Value::Null;
    // The crate panics on a merge that is longer than every piece.
    let merged = |merge: &Value| match merge.as_array() {
        Some(pair) => pair.iter().filter_map(Value::as_str).collect(),
        None => merge.as_str().unwrap_or_default().replacen(' ', "", 1),
    };
    let mut merges = model["merges"].as_array().into_iter().flatten();
    if merges.any(|merge| model["vocab"].get::<String>(merged(merge)).is_none()) {
        return Err(fault("one of its merges gives a piece that its vocabulary lacks"));
    }
    BPE::deserialize(&*model).map_err(fault)
}

fn unigram(model: &Value, added: &[Added]) -> Result<Unigram> {
    let mut pieces = Vec::<(String, f64)>::deserialize(&model["vocab"]).map_err(fault)?;
    let special = Added::special(added, Kind::Unigram);
    for (piece, _) in pieces.iter_mut().filter(|(piece, _)| special.contains(piece)) {
        *piece = Kind::Unigram.untypable(piece);
    }
    let unknown = usize::deserialize(&model["unk_id"]).map_err(fault)?;
    Unigram::from(pieces, Some(unknown), false).map_err(fault)
}
