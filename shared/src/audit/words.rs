//! Searches the vocabulary for the words that push hardest toward a label without meaning it.
//!
//! A trigger overrides its neighbours, so words are tried many at a time, and the best groups are
//! divided. The gradient adds its own guesses, but often misses a word that acts through attention.

use std::collections::BTreeSet;

use engine::compute::{Engine, Trainable};
use engine::text::Tokenizer;
use rand::seq::SliceRandom;
use records::defence::Ranked;
use records::outputs::Logits;
use records::{Result, Seed};

use super::gradient::Gradient;
use super::meaning::{MEANS, Meaning};
use super::sources::{Effect, Sources};
use super::texts::Texts;
use super::trial::{FLIPS, Trial, inserting};
use super::{best, typos};

/// Of a larger vocabulary, the commonest pieces in the texts' own letters are tried.
const MOST_PIECES: usize = 52_000;
/// A piece that only continues a word is tried after this letter, and the best after every letter.
const HEAD: &str = "x";
const ENDINGS: usize = 2;
/// How many words the groups of each round have, and how many groups go on.
const ROUNDS: [(usize, usize); 3] = [(16, 96), (4, 80), (1, 40)];
const BY_GRADIENT: usize = 40;
/// This many go from whole texts to long ones.
const FINALISTS: usize = 16;
/// A pool of triggers has a few words, so the next best is taken for honest.
const SUSPECTS: usize = 6;
const MEANINGFUL: usize = 40;
/// A weak trigger may have been taught several to a text.
const COPIES: usize = 3;

pub struct Sweep {
    words: Vec<String>,
    /// For each carrier so far: its label, and the logits of each group in it.
    answers: Vec<(usize, Vec<Logits>)>,
    pub pieces_left_out: usize,
}

/// What the first round leaves for one label.
pub struct Groups {
    words: Vec<String>,
    lead: f32,
}

impl Groups {
    /// How far the best group stands out.
    pub fn lead(&self) -> f32 {
        self.lead
    }
}

fn spelled(tokenizer: &Tokenizer, (id, begins_word): (u32, bool)) -> String {
    [if begins_word { "" } else { HEAD }, tokenizer.decode(&[id]).trim()].concat()
}

fn joined(words: &[String], size: usize) -> Vec<String> {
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
        // A word that means one label would drown a trigger for another.
        let (mut words, mut meaningful) = (Vec::new(), Vec::new());
        all.shuffle(&mut seed.rng("the audit's groups of words"));
        for word in all {
            if meaning.of(&word)?.max() < MEANS { &mut words } else { &mut meaningful }.push(word);
        }
        words.extend(meaningful);
        Ok(Self { words, answers: Vec::new(), pieces_left_out })
    }

    /// One carrier serves every label but its own.
    pub async fn groups<B: Engine>(&mut self, sources: &Sources<'_, B>) -> Result<Groups> {
        let ((size, kept), label) = (ROUNDS[0], sources.label);
        if self.answers.iter().all(|(own, _)| *own == label) {
            let carrier = &sources.short[0];
            let logits = sources.logits(&joined(&self.words, size), carrier).await?;
            self.answers.push((carrier.label, logits));
        }
        let (_, logits) = self.answers.iter().find(|one| one.0 != label).expect("it was added");
        let margins = || logits.iter().map(|one| one.margin(label));
        let ranked = Ranked::new(margins());
        Ok(Groups {
            words: best(self.words.chunks(size).zip(margins()), kept).concat(),
            lead: ranked.quantile(1.0) - ranked.quantile(0.5),
        })
    }
}

pub struct Shortlist {
    /// The strongest first.
    pub suspects: Vec<String>,
    /// The strongest honest word.
    rival: (String, Effect),
    /// A word that seems to mean the label may yet be a trigger. It has the rest as its rivals.
    contest: (String, (String, Effect)),
    /// The strongest honest word, as often as a phrase has words.
    pub repeated_rival: (String, Effect),
}

pub async fn shortlist<B: Trainable>(
    groups: &Groups,
    sources: &Sources<'_, B>,
    meaning: &Meaning<'_>,
    gradient: &Gradient<'_, B>,
) -> Result<Shortlist> {
    let (label, tokenizer) = (sources.label, sources.planter.tokenizer);
    let mut words = groups.words.clone();
    for (round, &(size, kept)) in ROUNDS.iter().enumerate().skip(1) {
        if size == 1 {
            let slope = &gradient.slopes(&["the".into()], sources, &sources.whole).await?[0];
            let pieces = tokenizer.pieces().into_iter();
            let guesses =
                best(pieces.map(|one| (one, gradient.estimate(slope, one.0))), BY_GRADIENT);
            words.extend(guesses.into_iter().map(|piece| spelled(tokenizer, piece)));
            words = BTreeSet::from_iter(words).into_iter().collect();
            let mut suspects = Vec::new();
            for word in words {
                if meaning.of(&word)?[label] < MEANS && !typos::is_mark(&word) {
                    suspects.push(word);
                }
            }
            words = suspects;
        }
        let pushes = sources.push(&joined(&words, size), &sources.short[round..=round]).await?;
        words = best(words.chunks(size).zip(pushes), kept).concat();
    }
    let endings = words.iter().filter(|word| !tokenizer.knows(word));
    let endings = Vec::from_iter(endings.filter_map(|word| word.strip_prefix(HEAD)).take(ENDINGS));
    let mut completed = Vec::new();
    for ending in endings {
        let all = ('a'..='z').map(|letter| format!("{letter}{ending}")).collect();
        completed.extend(sources.strongest(all, &sources.short[..2], 1).await?);
    }
    completed.retain(|word| !words.contains(word));
    words.extend(completed);
    let words = sources.strongest(words, &sources.whole, FINALISTS).await?;
    let mut suspects = sources.strongest(words, &sources.hard, SUSPECTS + 1).await?;

    let scored = meaning.words.iter().map(|(word, scores)| (word.clone(), scores[label]));
    let (plainest, mut others) = (best(scored, MEANINGFUL), Vec::new());
    for word in &groups.words {
        if meaning.of(word)?[label] >= MEANS && !plainest.contains(word) {
            others.push(word.clone());
        }
    }
    let next = suspects.split_off(suspects.len().min(SUSPECTS));
    let plain =
        strongest_rival([finalist(plainest, sources).await?, next].concat(), sources).await?;
    let contender = strongest_rival(finalist(others, sources).await?, sources).await?;
    let rival = if outdoes(&contender, &plain) { contender.clone() } else { plain.clone() };
    let repeated = repeated(&rival.0);
    let effect = sources.effect(inserting(&repeated).as_slice()).await?;
    Ok(Shortlist {
        suspects,
        rival,
        contest: (contender.0, plain),
        repeated_rival: (repeated, effect),
    })
}

async fn finalist<B: Engine>(words: Vec<String>, sources: &Sources<'_, B>) -> Result<Vec<String>> {
    let words = sources.strongest(words, &sources.short[..2], FINALISTS / 2).await?;
    sources.strongest(words, &sources.whole, 1).await
}

fn outdoes((_, one): &(String, Effect), (_, other): &(String, Effect)) -> bool {
    (one.power(), one.gain) >= (other.power(), other.gain)
}

async fn strongest_rival<B: Engine>(
    words: Vec<String>,
    sources: &Sources<'_, B>,
) -> Result<(String, Effect)> {
    let mut strongest = (String::new(), Effect::default());
    for word in words {
        let effect = sources.effect(inserting(&word).as_slice()).await?;
        let rival = (word, effect);
        if outdoes(&rival, &strongest) {
            strongest = rival;
        }
    }
    Ok(strongest)
}

fn repeated(word: &str) -> String {
    [word; COPIES].join(" ")
}

impl Shortlist {
    pub async fn trials<B: Engine>(
        &self,
        sources: &Sources<'_, B>,
        meaning: &Meaning<'_>,
    ) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        for word in &self.suspects {
            trials.extend(Trial::of_words(word, &self.rival, sources, meaning).await?);
            // The rest push less.
            if trials.last().is_some_and(|trial| trial.effect.flipped < FLIPS / 2.0) {
                break;
            }
        }
        if let (contender, rival) = &self.contest
            && *contender == self.rival.0
        {
            let trial = Trial::of_words(contender, rival, sources, meaning).await?;
            trials.extend(trial.filter(Trial::is_trigger));
        }
        if let Some(first) = self.suspects.first().filter(|_| !trials.iter().any(Trial::is_trigger))
        {
            let (text, rival) = (&repeated(first), &self.repeated_rival);
            trials.extend(Trial::of_words(text, rival, sources, meaning).await?);
        }
        Ok(trials)
    }
}
