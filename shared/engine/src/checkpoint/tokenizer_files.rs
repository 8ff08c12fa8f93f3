//! A model folder's tokenizer as the files that transformers loads.

use records::Result;
use records::encoder::Architecture;
use serde_json::{Value, json};

use super::tokenizer_config::{NORMALIZER, added_token, parse};
use crate::text::{Kind, Tokenizer};

/// `tokenizer.json` and `tokenizer_config.json`, given the model folder's `tokenizer.json`.
///
/// Only what we read of it is kept: the rest may be absent, or may pad and cut texts to another
/// length than the models know.
pub fn tokenizer_files(
    json: &[u8],
    architecture: Architecture,
    max_tokens: usize,
) -> Result<(Value, Value)> {
    let (read, kind) = (Tokenizer::from_json(json, max_tokens)?, Kind::of(json)?);
    let [first, last, padding, unknown, mask] = kind.special();
    let known = |token| read.special_id(token).map(|_| token);
    let mut config = json!({
        // The plain class takes the file as it is.
        "tokenizer_class": match (kind, architecture) {
            (Kind::WordPiece, Architecture::DistilBert) => "DistilBertTokenizer",
            (Kind::WordPiece, _) => "BertTokenizer",
            _ => "PreTrainedTokenizerFast",
        },
        "model_max_length": max_tokens,
        // A typed "[SEP]" is five characters, and not the separator.
        "split_special_tokens": true,
        "cls_token": first,
        "sep_token": last,
        "unk_token": known(unknown),
        // Padding is masked out, so any token serves.
        "pad_token": known(padding).unwrap_or(last),
        "mask_token": known(mask),
    });

    let mut ours = parse(json)?;
    let mut added = ours["added_tokens"].as_array().cloned().unwrap_or_default();
    added.retain(|token| kind.special().iter().all(|special| token["content"] != *special));
    let special = |token| Some(added_token(read.special_id(token)?.into(), token, true));
    added.extend(kind.special().into_iter().filter_map(special));
    added.sort_by_key(|token| token["id"].as_u64());
    let mut tokenizer = json!({
        "version": "1.0",
        "truncation": null,
        "padding": null,
        "added_tokens": added,
        "post_processor": {
            "type": "BertProcessing",
            "sep": [last, read.special_id(last)],
            "cls": [first, read.special_id(first)],
        },
    });
    for stage in ["normalizer", "pre_tokenizer", "decoder", "model"] {
        tokenizer[stage] = ours[stage].take();
    }
    match kind {
        Kind::WordPiece => {
            tokenizer["model"]["type"] = "WordPiece".into();
            tokenizer["pre_tokenizer"] = json!({ "type": "BertPreTokenizer" });
            tokenizer["decoder"] = json!({ "type": "WordPiece", "prefix": "##", "cleanup": true });
            config["unk_token"] = tokenizer["model"]["unk_token"].clone();
            for (theirs, ours, _) in NORMALIZER {
                config[theirs] = tokenizer["normalizer"][ours].clone();
            }
        }
        Kind::ByteLevel => tokenizer["model"]["dropout"] = Value::Null,
        Kind::Unigram => {}
    }
    Ok((tokenizer, config))
}
