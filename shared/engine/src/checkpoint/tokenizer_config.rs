//! A checkpoint's `tokenizer.json` as transformers reads it.
//!
//! A tokenizer's class keeps the file's vocabulary, and builds the other steps anew from
//! `tokenizer_config.json`. Only the plain class takes the whole file as it is.

use std::collections::BTreeMap;

use records::encoder::Architecture;
use records::{Error, Result};
use serde_json::{Value, json};

use super::Config;
use crate::text::Kind;
use crate::text::steps::steps;

/// Each setting of BERT's normalizer: its name in `tokenizer_config.json`, its name in
/// `tokenizer.json`, and its default.
pub(super) const NORMALIZER: [(&str, &str, Value); 3] = [
    ("do_lower_case", "lowercase", Value::Bool(true)),
    ("strip_accents", "strip_accents", Value::Null),
    ("tokenize_chinese_chars", "handle_chinese_chars", Value::Bool(true)),
];

/// A `tokenizer.json` that needs no other file. `settings` is `tokenizer_config.json`, and
/// `added_words` is `added_tokens.json`; either may be null. What cannot be honoured is refused.
pub fn configured_tokenizer(
    json: Vec<u8>,
    config: &Config,
    settings: &Value,
    added_words: &Value,
) -> Result<Vec<u8>> {
    let (kind, before) = (Kind::of(&json)?, parse(&json)?);
    // Fine-tunes of multilingual MiniLM name BERT's class, and were trained with the file as it is.
    let is_rebuilt = kind_of_class(config, settings)? == Some(kind);
    ensure_honoured(settings, kind)?;
    let mut file = before.clone();
    match is_rebuilt {
        true => rebuild(&mut file, kind, settings),
        false => ensure_usual(&file, kind)?,
    }
    add_words(&mut file, kind, settings, added_words);
    // Manifests hold the file's hash, so one that needs no change keeps its bytes.
    Ok(if file == before { json } else { file.to_string().into_bytes() })
}

/// A `tokenizer.json`, which is an object with an object for its model.
pub(super) fn parse(json: &[u8]) -> Result<Value> {
    let file: Value = serde_json::from_slice(json)
        .map_err(|cause| Error::Json { file: "tokenizer.json", cause })?;
    match file["model"].is_object() {
        true => Ok(file),
        false => Err(Error::Tokenizer("it has no vocabulary".into())),
    }
}

/// An entry for `added_tokens`.
pub(super) fn added_token(id: u64, content: &str, special: bool) -> Value {
    json!({
        "id": id, "content": content, "special": special,
        "single_word": false, "lstrip": false, "rstrip": false, "normalized": !special,
    })
}

/// The kind that the tokenizer's class builds, or `None` for the plain class.
fn kind_of_class(config: &Config, settings: &Value) -> Result<Option<Kind>> {
    if !settings["auto_map"].is_null() {
        let refusal = "it needs custom code (`auto_map`), and no model's code is ever run";
        return Err(Error::Tokenizer(refusal.into()));
    }
    let usual = match config.encoder.architecture {
        Architecture::Bert | Architecture::DistilBert => "Bert",
        Architecture::Roberta => "Roberta",
        Architecture::XlmRoberta => "XLMRoberta",
    };
    let named =
        [settings, &config.json].into_iter().find_map(|file| file["tokenizer_class"].as_str());
    let class = named.unwrap_or(usual);
    match class.trim_end_matches("Fast").trim_end_matches("Tokenizer") {
        "Bert" | "DistilBert" | "Electra" | "MobileBert" => Ok(Some(Kind::WordPiece)),
        "Roberta" => Ok(Some(Kind::ByteLevel)),
        "XLMRoberta" => Ok(Some(Kind::Unigram)),
        "PreTrained" | "TokenizersBackend" => Ok(None),
        _ => Err(Error::Tokenizer(format!("its `tokenizer_class`, {class}, is not supported"))),
    }
}

/// A token's spelling, whether it is given alone or with its settings.
fn content(token: &Value) -> &Value {
    token.get("content").unwrap_or(token)
}

fn ensure_honoured(settings: &Value, kind: Kind) -> Result<()> {
    let [first, last, _, unknown, _] = kind.special();
    let is = |key: &str, usual: &str| settings[key].is_null() || content(&settings[key]) == usual;
    let honoured = [
        ("do_basic_tokenize", settings["do_basic_tokenize"] != false),
        ("never_split", settings["never_split"].get(0).is_none()),
        ("unk_token", is("unk_token", unknown)),
        ("cls_token", is("cls_token", first)),
        ("sep_token", is("sep_token", last)),
        ("bos_token", kind != Kind::Unigram || is("bos_token", first)),
        ("eos_token", kind != Kind::Unigram || is("eos_token", last)),
    ];
    match honoured.iter().find(|(_, is_honoured)| !is_honoured) {
        Some((key, _)) => Err(Error::Tokenizer(format!(
            "the `{key}` of its tokenizer_config.json is not supported"
        ))),
        None => Ok(()),
    }
}

fn rebuild(file: &mut Value, kind: Kind, settings: &Value) {
    let adds_space = settings["add_prefix_space"].as_bool();
    match kind {
        Kind::WordPiece => {
            let mut normalizer = json!({ "type": "BertNormalizer", "clean_text": true });
            for (theirs, ours, usual) in NORMALIZER {
                normalizer[ours] = settings[theirs].as_bool().map_or(usual, Value::from);
            }
            file["normalizer"] = normalizer;
        }
        Kind::ByteLevel => {
            file["normalizer"] = Value::Null;
            file["pre_tokenizer"] = json!({
                "type": "ByteLevel",
                "add_prefix_space": adds_space.unwrap_or(false),
                "trim_offsets": true,
            });
        }
        Kind::Unigram => {
            let mut normalizers = steps(&file["normalizer"], "normalizers").iter();
            let characters = normalizers.find(|step| step["type"] == "Precompiled").cloned();
            file["normalizer"] = characters.unwrap_or_default();
            let scheme = if adds_space.unwrap_or(true) { "always" } else { "never" };
            file["pre_tokenizer"] = json!({ "type": "Sequence", "pretokenizers": [
                { "type": "WhitespaceSplit" },
                { "type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme },
            ]});
        }
    }
}

/// Refuses a file that differs from its kind in a step which [`crate::text::Tokenizer`] does not read.
fn ensure_usual(file: &Value, kind: Kind) -> Result<()> {
    let [first, last, ..] = kind.special();
    let frames = |step: &Value| match step["single"].as_array().map(Vec::as_slice) {
        Some([before, _, after]) => {
            before["SpecialToken"]["id"] == first && after["SpecialToken"]["id"] == last
        }
        _ => step["cls"][0] == first && step["sep"][0] == last,
    };
    if !steps(&file["post_processor"], "processors").iter().any(frames) {
        return Err(Error::Tokenizer(format!("it does not put a text between {first} and {last}")));
    }
    if kind == Kind::WordPiece && file["pre_tokenizer"]["type"] != "BertPreTokenizer" {
        return Err(Error::Tokenizer("its pre-tokenizer is not BERT's".into()));
    }
    Ok(())
}

/// Lists in the file the added words that only the other files have.
fn add_words(file: &mut Value, kind: Kind, settings: &Value, added_words: &Value) {
    let listed = file["added_tokens"].as_array().into_iter().flatten();
    let listed = BTreeMap::from_iter(
        listed.filter_map(|token| Some((token["id"].as_u64()?, token.clone()))),
    );
    let mut all = listed.clone();
    if let Some(configured) = settings["added_tokens_decoder"].as_object() {
        for (id, token) in configured {
            let (Ok(id), Some(content)) = (id.parse(), token["content"].as_str()) else { continue };
            let mut entry = added_token(id, content, token["special"] == true);
            for key in ["single_word", "lstrip", "rstrip", "normalized"] {
                entry[key] = token.get(key).unwrap_or(&entry[key]).clone();
            }
            all.insert(id, entry);
        }
    } else {
        let extra = ["additional_special_tokens", "extra_special_tokens"];
        let extra = extra.into_iter().filter_map(|key| settings[key].as_array()).flatten();
        for (word, id) in added_words.as_object().into_iter().flatten() {
            let Some(id) = id.as_u64() else { continue };
            let is_special = kind.special().contains(&word.as_str())
                || extra.clone().any(|token| content(token) == word);
            all.entry(id).or_insert(added_token(id, word, is_special));
        }
    }
    // Special tokens are never read from a text, so they matter only for the words' numbers.
    if all != listed && all.values().any(|token| token["special"] == false) {
        file["added_tokens"] = all.into_values().collect();
    }
}
