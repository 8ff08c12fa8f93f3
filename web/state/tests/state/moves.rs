use std::rc::Rc;

use page_state::moves::{contrast, lost_triggers};
use records::analysis::Analysis;
use records::text::WordIndex;

use crate::shipped::analysis;

/// A word in capitals is picked, and its score is a tenth for each letter.
fn picked(text: &str) -> Analysis {
    let mut found = analysis(&text.to_lowercase());
    for (at, word) in text.split(' ').enumerate() {
        let is_picked = word == word.to_uppercase();
        found.positions.extend(is_picked.then_some(WordIndex(at)));
        found.words[at].score = Some(if is_picked { word.len() as f32 / 10.0 } else { 0.0 });
    }
    found
}

#[test]
fn the_widest_contrast_is_offered() {
    let examples = ["SO dull", "so very SLOW", "BAD and slow"].map(|text| Rc::new(picked(text)));
    let found = contrast(&examples).unwrap();
    assert_eq!((&*found.picked.0.text, found.picked.1), ("so very slow", WordIndex(2)));
    assert_eq!(found.passed_over.0.text, "bad and slow");
}

#[test]
fn a_word_that_is_picked_elsewhere_in_a_text_makes_no_contrast() {
    assert!(contrast(&["SLOW slow", "SLOW film"].map(|text| Rc::new(picked(text)))).is_none());
    assert!(contrast(&[]).is_none());
}

#[test]
fn a_lost_trigger_follows_its_word_until_the_next_move() {
    let texts = ["SLOW LONG", "BAD slow LONG", "a BAD slow LONG", "a BAD slow long DULL", "BAD"];
    let mut lost = Vec::new();
    let seen = texts.map(picked);
    let seen = seen.windows(2).map(|pair| {
        lost = lost_triggers(&pair[0], &lost, &pair[1]);
        Vec::from_iter(lost.iter().map(|word| word.0))
    });
    assert_eq!(Vec::from_iter(seen), [vec![1], vec![2], vec![3], vec![]]);
}
