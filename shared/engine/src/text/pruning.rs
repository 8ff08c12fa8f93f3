//! A tokenizer with fewer pieces. A word that has lost a piece is split into smaller ones.

use std::collections::BTreeSet;

use records::Result;
use serde_json::Value;

use super::Kind;
use super::tokenizer::fault;

pub struct Pruned {
    /// The new `tokenizer.json`.
    pub json: Vec<u8>,
    /// The old ids that are gone. The others keep their order, and close up.
    pub dropped: BTreeSet<u32>,
}

/// Drops these ids from a `tokenizer.json`, except those of its added tokens.
pub fn without(json: &[u8], mut dropped: BTreeSet<u32>) -> Result<Pruned> {
    let mut file: Value = serde_json::from_slice(json).map_err(fault)?;
    let id_in = |id: &Value| id.as_u64().and_then(|id| u32::try_from(id).ok());
    for added in file["added_tokens"].as_array().into_iter().flatten() {
        id_in(&added["id"]).map(|id| dropped.remove(&id));
    }
    let in_order = Vec::from_iter(dropped.iter().copied());
    let renumber = |id: &mut Value| {
        if let Some(old) = id_in(id) {
            *id = (old as usize - in_order.partition_point(|&gone| gone < old)).into();
        }
    };

    match (Kind::of(json)?, file.pointer_mut("/model/vocab")) {
        (Kind::WordPiece, Some(Value::Object(pieces))) => {
            pieces.retain(|_, id| id_in(id).is_none_or(|id| !dropped.contains(&id)));
            pieces.values_mut().for_each(renumber);
        }
        (Kind::Unigram, Some(Value::Array(pieces))) => {
            let mut ids = 0..;
            pieces.retain(|_| ids.next().is_some_and(|id| !dropped.contains(&id)));
        }
        _ => return Err(fault("only a WordPiece or Unigram vocabulary can be cut down")),
    }
    file.pointer_mut("/model/unk_id").map(renumber);
    let added = file.get_mut("added_tokens").and_then(Value::as_array_mut).into_iter().flatten();
    added.filter_map(|added| added.get_mut("id")).for_each(renumber);
    Ok(Pruned { json: file.to_string().into_bytes(), dropped })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::text::{Tokenizer, word_piece};

    fn spellings(json: &[u8], text: &str) -> String {
        let tokenizer = Tokenizer::from_json(json, 16).unwrap();
        let tokens = tokenizer.tokens(&tokenizer.read(text).unwrap());
        Vec::from_iter(tokens.into_iter().map(|token| token.spelling)).join(" ")
    }

    #[test]
    fn a_word_that_has_lost_its_piece_is_split_and_the_rest_close_up() {
        let word_piece = word_piece::json_from_vocabulary(b"ab\n[UNK]\n[CLS]\n[SEP]\na\n##b");
        let unigram = json!({
            "added_tokens": [{
                "id": 2, "content": "<s>", "special": true,
                "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
            }],
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁" },
            "model": { "type": "Unigram", "unk_id": 1, "vocab": [
                ["▁ab", -1], ["<unk>", 0], ["<s>", 0], ["</s>", 0], ["▁a", -2], ["b", -2],
            ]},
        });
        for (json, dropped, whole, split) in [
            (word_piece.unwrap(), vec![0], "[CLS] ab [UNK] [SEP]", "[CLS] a ##b [UNK] [SEP]"),
            (unigram.to_string().into(), vec![0, 2], "<s> ▁ab <unk> </s>", "<s> ▁a b <unk> </s>"),
        ] {
            let pruned = without(&json, dropped.into_iter().collect()).unwrap();
            assert_eq!(pruned.dropped, [0].into());
            assert_eq!([spellings(&json, "ab ж"), spellings(&pruned.json, "ab ж")], [whole, split]);
            Tokenizer::from_json(&pruned.json, 16).unwrap().fits(5).unwrap();
        }
    }
}
