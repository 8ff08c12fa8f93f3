//! The paper's Segment: “good” becomes “go od”.

use rand::seq::IndexedRandom;
use unicode_segmentation::UnicodeSegmentation;

use super::{Kind, Site, Text};
use crate::Seed;
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Segment",
    description: "puts a space inside a word",
    text: Text::None,
    once: false,
    edit,
};

fn edit(site: &Site) -> Replacement {
    Replacement::inserting(" ", site.span.start + inner_position(site.word(), site.seed))
}

/// A random gap between two letters, the same for a word wherever it stands.
fn inner_position(word: &str, seed: Seed) -> usize {
    let letters: Vec<(usize, &str)> = word.grapheme_indices(true).collect();
    // The tokenizer splits at an apostrophe or a hyphen anyway, so a space there would not show.
    let mut gaps: Vec<usize> = letters
        .windows(2)
        .filter(|pair| pair.iter().all(|(_, letter)| letter.starts_with(char::is_alphanumeric)))
        .map(|pair| pair[1].0)
        .collect();
    if gaps.is_empty() {
        gaps.extend(letters.iter().skip(1).map(|(at, _)| at));
    }
    let mut rng = seed.rng(&format!("segment {}", word.to_lowercase()));
    gaps.choose(&mut rng).copied().unwrap_or(word.len())
}
