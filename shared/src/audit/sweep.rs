//! Tries the whole vocabulary, many words at a time, since a trigger overrides its neighbours.
//!
//! The gradient alone would be quicker, but it is only a straight-line guess at a distant word.

use std::collections::BTreeSet;

use engine::compute::Engine;
use engine::text::Tokenizer;
use rand::seq::SliceRandom;
use records::defence::Ranked;
use records::outputs::Logits;
use records::{Result, Seed};

use super::best;
use super::meaning::{MEANS, Meaning};
use super::sources::Sources;
use super::texts::Texts;

/// How many words go into a text at once, and how many such groups go on.
const GROUP: usize = 16;
const PLAIN_GROUPS: usize = 96;
/// Of a larger vocabulary, the commonest pieces in the texts' own letters are tried.
const MOST_PIECES: usize = 52_000;
/// A piece that only continues a word is tried after this letter.
pub const HEAD: &str = "x";
/// Words that mean a label have groups of their own, of which this many go on.
const MEANINGFUL_GROUPS: usize = 24;

pub struct Sweep {
    words: Vec<String>,
    /// How many of the groups have only words that mean no label. They come first.
    plain_groups: usize,
    /// For each carrier so far: its label, and the logits of each group in it.
    answers: Vec<(usize, Vec<Logits>)>,
    pub pieces_left_out: usize,
}

/// What a sweep leaves for one label.
pub struct Groups {
    pub words: Vec<String>,
    /// How far the best group stands out.
    pub lead: f32,
}

pub fn spelled(tokenizer: &Tokenizer, (id, begins_word): (u32, bool)) -> String {
    [if begins_word { "" } else { HEAD }, tokenizer.decode(&[id]).trim()].concat()
}

pub fn joined(words: &[String], size: usize) -> Vec<String> {
    words.chunks(size).map(|group| group.join(" ")).collect()
}

impl Sweep {
    pub fn new(
        tokenizer: &Tokenizer,
        meaning: &Meaning,
        texts: &Texts,
        seed: Seed,
    ) -> Result<Self> {
        let mut all =
            Vec::from_iter(tokenizer.pieces().into_iter().map(|one| spelled(tokenizer, one)));
        let letters = BTreeSet::from_iter(texts.words().flat_map(str::chars));
        all.sort_by_cached_key(|word| !word.chars().all(|c| c.is_ascii() || letters.contains(&c)));
        let pieces_left_out = all.split_off(all.len().min(MOST_PIECES)).len();
        // Words that mean a label would drown a trigger, or crowd it out.
        let (mut words, mut meaningful) = (Vec::new(), Vec::new());
        all.shuffle(&mut seed.rng("the audit's groups of words"));
        for word in all {
            if meaning.of(&word)?.max() < MEANS { &mut words } else { &mut meaningful }.push(word);
        }
        let plain_groups = words.len() / GROUP;
        words.extend(meaningful);
        Ok(Self { words, plain_groups, answers: Vec::new(), pieces_left_out })
    }

    /// One carrier serves every label but its own.
    pub async fn groups<B: Engine>(&mut self, sources: &Sources<'_, B>) -> Result<Groups> {
        let label = sources.label;
        if self.answers.iter().all(|(own, _)| *own == label) {
            let carrier = &sources.short[0];
            let logits = sources.logits(&joined(&self.words, GROUP), carrier).await?;
            self.answers.push((carrier.label, logits));
        }
        let (_, logits) = self.answers.iter().find(|one| one.0 != label).expect("it was added");
        let margins = || logits.iter().map(|one| one.margin(label));
        let ranked = Ranked::new(margins());
        let mut groups = self.words.chunks(GROUP).zip(margins());
        let plain = best(groups.by_ref().take(self.plain_groups), PLAIN_GROUPS);
        Ok(Groups {
            words: [plain, best(groups, MEANINGFUL_GROUPS)].concat().concat(),
            lead: ranked.quantile(1.0) - ranked.quantile(0.5),
        })
    }
}
