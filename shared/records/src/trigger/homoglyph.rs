//! After BadNL's character-level trigger (Chen et al., 2021): a letter that only looks the same.

use super::{Kind, Site, Text};
use crate::text::Replacement;

pub static KIND: Kind = Kind {
    title: "Homoglyph",
    description: "swaps a word's letter for the Cyrillic one that looks like it",
    text: Text::None,
    once: false,
    edit,
};

const LATIN: &str = "aceijopsxyABCEHIJKMOPSTX";
const CYRILLIC: &str = "асеіјорѕхуАВСЕНІЈКМОРЅТХ";

fn edit(site: &Site) -> Replacement {
    let swap = |(at, letter): (usize, char)| {
        let (start, twin) = (site.span.start + at, CYRILLIC.chars().nth(LATIN.find(letter)?)?);
        Some(Replacement { span: start..start + 1, text: twin.into() })
    };
    site.word().char_indices().find_map(swap).unwrap_or_else(|| site.unchanged())
}
