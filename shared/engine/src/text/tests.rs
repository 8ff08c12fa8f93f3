//! The three kinds of tokenizer, on tiny vocabularies.

use records::text::{TokenIndex, WordIndex};
use serde_json::{Value, json};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

use super::{Tokenizer, word_piece};

fn with_added(mut file: Value, words: usize) -> Value {
    let added = [("<url>", true), ("covid", false)].into_iter().enumerate();
    file["added_tokens"] = Value::from_iter(added.map(|(at, (content, special))| {
        json!({
            "id": words + at, "content": content, "special": special,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": !special,
        })
    }));
    file
}

fn word_piece() -> Value {
    let words = "[CLS] [SEP] [UNK] [unused0] dull film ##ing thé .".replace(' ', "\n");
    let json = word_piece::json_from_vocabulary(words.as_bytes()).unwrap();
    let mut file: Value = serde_json::from_slice(&json).unwrap();
    file["normalizer"]["strip_accents"] = false.into();
    with_added(file, 9)
}

fn byte_level() -> Value {
    let mut pieces = Vec::from(["<s>", "</s>", "madeupword0000"].map(String::from));
    pieces.extend(ByteLevel::alphabet().into_iter().map(String::from));
    let mut merges = Vec::new();
    for piece in ["Ġdull", "Ġfilm", "ing", "ĠthÃ©"] {
        for (at, letter) in piece.char_indices().skip(1) {
            merges.push([piece[..at].to_owned(), letter.into()]);
            pieces.push(format!("{}{letter}", &piece[..at]));
        }
    }
    let vocabulary = Value::from_iter(pieces.iter().cloned().zip(0..));
    let file = json!({
        "pre_tokenizer": { "type": "ByteLevel", "add_prefix_space": true, "trim_offsets": true },
        "model": { "vocab": vocabulary, "merges": merges },
    });
    with_added(file, pieces.len())
}

fn unigram() -> Value {
    let pieces = ["<s>", "</s>", "<unk>", "▁dull", "▁film", "ing", ".", "▁thé", "▁", "<", "s", ">"];
    let file = json!({
        "pre_tokenizer": { "type": "Metaspace", "replacement": "▁" },
        "model": { "unk_id": 2, "vocab": pieces.map(|piece| (piece, -1.0)) },
    });
    with_added(file, pieces.len())
}

fn open(file: &Value, max_tokens: usize) -> records::Result<Tokenizer> {
    Tokenizer::from_json(file.to_string().as_bytes(), max_tokens)
}

#[test]
fn every_kind_knows_its_words_and_decodes_its_pieces() {
    for file in [word_piece(), byte_level(), unigram()] {
        let tokenizer = open(&file, 16).unwrap();
        let text = tokenizer.read("dull thé filming.").unwrap();
        let [first, dull, the, film, ing, stop, last] = text.ids()[..] else { panic!("{text:?}") };
        assert_eq!(text.ids_without(WordIndex(2)), [first, dull, the, stop, last]);
        assert_eq!(text.origin(TokenIndex(3)), Some((WordIndex(2), 10..14)));
        assert_eq!(tokenizer.decode(&text.ids()), text.text());
        assert_eq!(tokenizer.decode(&[ing, dull]), "ing dull");

        let covid = file["added_tokens"][1]["id"].as_u64().unwrap() as u32;
        assert!(tokenizer.read("dull covid").unwrap().ids().contains(&covid));
        assert_eq!(tokenizer.decode(&[dull, covid]), "dull covid");
        let (words, pieces) = (tokenizer.whole_words(), tokenizer.pieces());
        for (id, word) in [(film, "film"), (the, "thé"), (covid, "covid")] {
            assert!(tokenizer.knows(word) && words.contains(&(id, word.into())), "{word}");
            assert!(pieces.contains(&(id, true)), "{word}");
        }
        assert!(!tokenizer.knows("ing") && words.iter().all(|word| word.0 != ing));
        assert!(pieces.contains(&(ing, false)));
        for (id, _) in pieces {
            let text = tokenizer.decode(&[id]);
            let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '\u{fffd}';
            assert!((1..=5).contains(&text.len()) && !text.contains(is_odd), "{text:?}");
        }
    }
}

#[test]
fn a_typed_special_token_is_plain_text() {
    for file in [word_piece(), byte_level(), unigram()] {
        let tokenizer = open(&file, 99).unwrap();
        let text = tokenizer.read("[CLS] <s> a</s>[SEP] <url>").unwrap();
        let (ids, url) = (text.ids(), file["added_tokens"][0]["id"].as_u64().unwrap() as u32);
        assert!(ids[1..ids.len() - 1].iter().all(|id| ![0, 1, url].contains(id)), "{ids:?}");
        assert!(["[CLS]", "<s>"].contains(&tokenizer.tokens(&text)[0].spelling.as_str()));
    }
}

#[test]
fn steps_that_could_hang_or_crash_are_refused_by_name() {
    let replace =
        |pattern| json!({ "type": "Replace", "pattern": { "Regex": pattern }, "content": " " });
    let sequence = |steps: Value| json!({ "type": "Sequence", "normalizers": steps });
    let split = json!({ "type": "Split", "pattern": { "Regex": "(a+)+$" } });
    let changed = |pointer: &str, value: Value| {
        let mut file = byte_level();
        file["normalizer"] = Value::Null;
        *file.pointer_mut(pointer).unwrap() = value;
        open(&file, 9).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(changed("/normalizer", sequence(json!([replace(" {2,}")]))), Ok(()));
    for (pointer, value, cause) in [
        ("/normalizer", replace("(a+)+$"), "Replace step"),
        ("/normalizer", sequence(json!([sequence(json!([replace("(a+)+$")]))])), "Sequence step"),
        ("/normalizer", sequence(json!([{ "type": "NFKD" }, { "type": "NFKD" }])), "NFKD twice"),
        ("/pre_tokenizer", split, "[Split]"),
        ("/model/merges/0", json!(["Ġdull", "Ġfilm"]), "merges"),
        ("/model", json!({ "type": "WordLevel" }), "a WordLevel tokenizer"),
    ] {
        let error = changed(pointer, value).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

proptest::proptest! {
    #[test]
    fn pieces_of_white_space_stay_within_the_words_and_the_cut(text in "a(\\PC|[a .\n]){0,8} {0,4}") {
        for file in [byte_level(), unigram()] {
            let sentence = open(&file, 12).unwrap().read(&text).unwrap();
            for (word, _) in (0..12).filter_map(|at| sentence.origin(TokenIndex(at))) {
                assert!(!sentence.word(word).is_empty());
            }
            for word in sentence.words_read_whole() {
                assert!(sentence.tokens_of(word).all(|token| sentence.origin(token).is_some()));
            }
        }
    }
}
