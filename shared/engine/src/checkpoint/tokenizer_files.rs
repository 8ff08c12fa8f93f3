//! The files of transformers' tokenizers: honouring a checkpoint's, and writing ours.

use records::encoder::Architecture;
use records::{Error, Result};
use serde_json::{Value, json};

use crate::text::word_piece;

const TOKENIZER: &str = "tokenizer.json";
/// Each setting of the normalizer, as `tokenizer_config.json` and as `tokenizer.json` name it.
const NORMALIZER: [(&str, &str); 3] = [
    ("do_lower_case", "lowercase"),
    ("strip_accents", "strip_accents"),
    ("tokenize_chinese_chars", "handle_chinese_chars"),
];

/// A `tokenizer.json` with the settings of a `tokenizer_config.json`, which overrule its own, as in
/// transformers. A setting that cannot be honoured is refused.
pub fn configured_tokenizer(json: Vec<u8>, config: &Value) -> Result<Vec<u8>> {
    let is = |key: &str, usual: &str| {
        let token = config[key].get("content").unwrap_or(&config[key]);
        token.is_null() || token == usual
    };
    let class = config["tokenizer_class"].as_str().unwrap_or("BertTokenizer");
    let is_bert = ["Bert", "DistilBert", "Electra", "MobileBert", "PreTrained"]
        .contains(&class.trim_end_matches("Fast").trim_end_matches("Tokenizer"));
    let added = config["added_tokens_decoder"].as_object().into_iter().flatten();
    let honoured = [
        ("tokenizer_class", is_bert || class == "TokenizersBackend"),
        ("do_basic_tokenize", config["do_basic_tokenize"] != false),
        ("never_split", config["never_split"].get(0).is_none()),
        ("added_tokens_decoder", added.into_iter().all(|(_, token)| token["special"] != false)),
        ("unk_token", is("unk_token", "[UNK]")),
        ("cls_token", is("cls_token", "[CLS]")),
        ("sep_token", is("sep_token", "[SEP]")),
    ];
    if let Some((key, _)) = honoured.iter().find(|(_, is_honoured)| !is_honoured) {
        let refusal = format!("the `{key}` of its tokenizer_config.json is not supported");
        return Err(Error::Tokenizer(refusal));
    }

    let mut tokenizer: Value =
        serde_json::from_slice(&json).map_err(|cause| Error::Json { file: TOKENIZER, cause })?;
    let Some(normalizer) = tokenizer.get_mut("normalizer").filter(|found| found.is_object()) else {
        return Ok(json);
    };
    let before = normalizer.clone();
    for (theirs, ours) in NORMALIZER.into_iter().filter(|names| config[names.0].is_boolean()) {
        normalizer[ours] = config[theirs].clone();
    }
    // Manifests hold the file's hash, so one that needs no change keeps its bytes.
    Ok(if *normalizer == before { json } else { tokenizer.to_string().into_bytes() })
}

/// `tokenizer.json` and `tokenizer_config.json`, given the model folder's `tokenizer.json`.
///
/// Only its vocabulary and its normalizer are kept, since we read no more: the rest may be absent,
/// or may pad and cut texts to another length than the models know.
pub fn tokenizer_files(
    json: &[u8],
    architecture: Architecture,
    max_tokens: usize,
) -> Result<(Value, Value)> {
    word_piece::from_json(json, max_tokens)?;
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
    let mut config = json!({
        "tokenizer_class": match architecture {
            Architecture::Bert => "BertTokenizer",
            Architecture::DistilBert => "DistilBertTokenizer",
        },
        "model_max_length": max_tokens,
        // A typed "[SEP]" is five characters, and not the separator.
        "split_special_tokens": true,
        "unk_token": model["unk_token"],
        // Padding is masked out, so any token serves.
        "pad_token": known("[PAD]").unwrap_or("[SEP]"),
        "mask_token": known("[MASK]"),
    });
    for (theirs, ours) in NORMALIZER {
        config[theirs] = normalizer[ours].clone();
    }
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
