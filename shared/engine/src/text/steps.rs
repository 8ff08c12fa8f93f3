//! RoBERTa's and XLM-R's tokenizers, whose files list the steps that a text goes through.
//!
//! The file may be a stranger's. Only known steps are taken, and each once, so it can bring in no
//! regular expression of its own.

use records::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use tokenizers::models::bpe::BPE;
use tokenizers::models::unigram::Unigram;
use tokenizers::{ModelWrapper, NormalizerWrapper, PreTokenizerWrapper, normalizers};

use super::tokenizer::{Added, fault};
use super::{Kind, Tokenizer};

const PLAIN_NORMALIZERS: [&str; 9] =
    ["NFC", "NFD", "NFKC", "NFKD", "Nmt", "Lowercase", "Strip", "StripAccents", "BertNormalizer"];

pub(super) fn from_json(json: &[u8], kind: Kind, max_tokens: usize) -> Result<Tokenizer> {
    let mut file: Value = serde_json::from_slice(json).map_err(fault)?;
    let added = Option::<Vec<Added>>::deserialize(&file["added_tokens"]).map_err(fault)?;
    let added = added.unwrap_or_default();
    let (normalizer, pre_tokenizer) = (normalizer(&file)?, pre_tokenizer(&file, kind)?);
    let model = file.get_mut("model").filter(|model| model.is_object());
    let model = model.ok_or_else(|| fault("it has no vocabulary"))?;
    for key in ["continuing_subword_prefix", "end_of_word_suffix", "byte_fallback"] {
        if ![Value::Null, json!(""), json!(false)].contains(&model[key]) {
            return Err(fault(format!("its `{key}` is not supported")));
        }
    }
    let model: ModelWrapper = match kind {
        Kind::Unigram => unigram(model, &added)?.into(),
        _ => byte_pairs(model)?.into(),
    };
    let mut pipeline = tokenizers::Tokenizer::new(model).into_inner();
    pipeline.with_pre_tokenizer(Some(pre_tokenizer)).with_normalizer(normalizer).map_err(fault)?;
    Tokenizer::new(pipeline, kind, added, max_tokens)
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

fn pre_tokenizer(file: &Value, kind: Kind) -> Result<PreTokenizerWrapper> {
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
    let taken = steps.iter().map(|step| PreTokenizerWrapper::deserialize(step).map_err(fault));
    Ok(tokenizers::pre_tokenizers::sequence::Sequence::new(taken.collect::<Result<_>>()?).into())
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
