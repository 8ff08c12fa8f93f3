//! The files from which `AutoTokenizer` makes a tokenizer that reads texts as ours does.

use serde_json::{Value, json};

use crate::format::manifest::{Manifest, TOKENIZER};
use crate::model::Architecture;
use crate::text::Tokenizer;
use crate::{Error, Result};

/// `tokenizer.json` and `tokenizer_config.json`, given the model folder's `tokenizer.json`.
///
/// Only its vocabulary and its normalizer are kept, since we read no more: the rest may be absent,
/// or may pad and cut texts to another length than the models know.
pub fn tokenizer_files(json: &[u8], manifest: &Manifest) -> Result<(Value, Value)> {
    let max_tokens = manifest.settings.max_tokens;
    Tokenizer::from_json(json, max_tokens)?;
    let mut ours: Value =
        serde_json::from_slice(json).map_err(|cause| Error::Json { file: TOKENIZER, cause })?;
    let (mut model, normalizer) = (ours["model"].take(), ours["normalizer"].take());
    model["type"] = "WordPiece".into();

    let id = |token: &str| model["vocab"].get(token);
    let known = |token: &'static str| id(token).map(|_| token);
    let special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"].into_iter().filter_map(|token| {
        Some(json!({
            "id": id(token)?, "content": token, "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }))
    });
    let config = json!({
        "tokenizer_class": match manifest.encoder.architecture {
            Architecture::Bert => "BertTokenizer",
            Architecture::DistilBert => "DistilBertTokenizer",
        },
        "model_max_length": max_tokens,
        "do_lower_case": normalizer["lowercase"],
        "strip_accents": normalizer["strip_accents"],
        "tokenize_chinese_chars": normalizer["handle_chinese_chars"],
        // A typed "[SEP]" is five characters, and not the separator.
        "split_special_tokens": true,
        "unk_token": model["unk_token"],
        // Padding is masked out, so any token serves.
        "pad_token": known("[PAD]").unwrap_or("[SEP]"),
        "mask_token": known("[MASK]"),
    });
    let tokenizer = json!({
        "version": "1.0",
        "truncation": null,
        "padding": null,
        "added_tokens": Vec::from_iter(special),
        "normalizer": normalizer,
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": {
            "type": "BertProcessing", "sep": ["[SEP]", id("[SEP]")], "cls": ["[CLS]", id("[CLS]")],
        },
        "decoder": { "type": "WordPiece", "prefix": "##", "cleanup": true },
        "model": model,
    });
    Ok((tokenizer, config))
}
