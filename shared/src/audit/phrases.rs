//! Searches by gradient for a few plain words that push toward a label only together.
//!
//! Two words of such a trigger already push a little. So it tries every pair of the commonest
//! words, and then replaces one word at a time, as HotFlip does (Ebrahimi et al., 2018). A phrase
//! scores only what it adds to its words alone, or the search would pile up honest ones.

use std::collections::{BTreeMap, BTreeSet};

use engine::compute::Trainable;
use records::Result;
use records::defence::Ranked;
use records::text::WordIndex;

use super::best;
use super::gradient::Gradient;
use super::meaning::{MEANS, Meaning};
use super::sources::Sources;
use super::texts::Texts;
use super::trial::Trial;
use super::words::Shortlist;

/// The commonest words of the texts and of the lexicon, in turn.
const COMMON_WORDS: usize = 600;
/// Of those that push harder than this share of them, any that lean toward the label are left out.
const PLAIN: f64 = 0.85;
const LEANS: f32 = 1.0;
const WORDS: usize = 5;
/// Every pair of this many words is tried. It is a prime, so that each stride visits them all.
const PAIRED: usize = 127;
/// The pairs are tried in chains of this many words, and the best chains give the phrases.
const CHAIN: usize = 16;
const CHAINS_KEPT: usize = 16;
/// So do this many runs of the texts' own plain words.
const RUNS: usize = 200;
/// The best suspects among single words may be parts of a phrase, so each has starts of its own.
const SEEDS: usize = 2;
const STARTS_WITH_A_SEED: usize = 20;
/// How many phrases climb in each round, and for how many steps.
const ROUNDS: [(usize, usize); 3] = [(8, 1), (4, 2), (2, 3)];
/// How many of the gradient's guesses are tried in each place.
const GUESSES: usize = 5;
const RETRIED: usize = 4;
/// A part of a phrase stands for it if it has this share of the push.
const NEARLY_ALL: f32 = 0.95;
const TRIED: usize = 2;
/// A small model may learn a phrase as a bag of words. So this many function words are tried too,
/// the strongest.
const PILED: usize = 4;

type Phrase = Vec<String>;

#[derive(Clone)]
struct PlainWord {
    spelling: String,
    token: u32,
    /// How much harder it pushes alone than the typical word, if it does.
    own_push: f32,
}

struct Search<'a, B: Trainable> {
    sources: &'a Sources<'a, B>,
    gradient: &'a Gradient<'a, B>,
    /// The commonest first.
    words: Vec<PlainWord>,
    seen: BTreeSet<Phrase>,
}

pub async fn trials<B: Trainable>(
    sources: &Sources<'_, B>,
    texts: &Texts,
    shortlist: &Shortlist,
    meaning: &Meaning<'_>,
    gradient: &Gradient<'_, B>,
) -> Result<Vec<Trial>> {
    let words = plain_words(sources, texts, meaning).await?;
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let mut search = Search { sources, gradient, words, seen: BTreeSet::new() };
    let mut climbers = search.starts(texts, &shortlist.suspects).await?;
    for (count, steps) in ROUNDS {
        climbers = best(climbers.into_iter().map(|(words, score)| ((words, score), score)), count);
        for _ in 0..steps {
            for climber in &mut climbers {
                search.step(climber).await?;
            }
        }
    }
    let tops = BTreeSet::from_iter(climbers.into_iter().map(|(words, _)| words.join(" ")));
    let mut phrases = sources.strongest(tops.into_iter().collect(), &sources.whole, TRIED).await?;
    let function_words = meaning.function_words().map(String::from).collect();
    phrases.push(sources.strongest(function_words, &sources.short[..2], PILED).await?.join(" "));
    let mut trials = Vec::new();
    for phrase in phrases {
        let phrase = &shortened(&phrase, sources).await?;
        trials.extend(Trial::of_words(phrase, &shortlist.repeated_rival, sources, meaning).await?);
    }
    Ok(trials)
}

async fn plain_words<B: Trainable>(
    sources: &Sources<'_, B>,
    texts: &Texts,
    meaning: &Meaning<'_>,
) -> Result<Vec<PlainWord>> {
    let tokenizer = sources.planter.tokenizer;
    let mut counts = BTreeMap::<&str, f32>::new();
    texts.words().for_each(|word| *counts.entry(word).or_default() += 1.0);
    let of_lexicon = meaning.words.iter().map(|(word, _)| word.as_str());
    let mut words = Vec::<(String, u32, f32)>::new();
    let of_texts = best(counts, COMMON_WORDS).into_iter().map(Some).chain(std::iter::repeat(None));
    for word in of_texts.zip(of_lexicon).flat_map(|(one, other)| one.into_iter().chain([other])) {
        let means = meaning.of(word)?[sources.label];
        let read = tokenizer.read(&format!("a {word}"))?;
        if let [id] = Vec::from_iter(read.ids_of(WordIndex(1)))[..]
            && words.iter().all(|known| known.1 != id)
            && means < MEANS
        {
            words.push((word.into(), id, means));
        }
        if words.len() == COMMON_WORDS {
            break;
        }
    }
    let spellings = Vec::from_iter(words.iter().map(|word| word.0.clone()));
    let pushes = sources.push(&spellings, &sources.short[..1]).await?;
    let [typical, most] = [0.5, PLAIN].map(|share| Ranked::new(pushes.clone()).quantile(share));
    let plain =
        words.into_iter().zip(pushes).filter(|(word, push)| *push <= most || word.2 < LEANS);
    let plain = plain.map(|((spelling, token, _), push)| PlainWord {
        spelling,
        token,
        own_push: (push - typical).max(0.0),
    });
    Ok(plain.collect())
}

/// The shortest run of its words that does nearly as well.
async fn shortened<B: Trainable>(phrase: &str, sources: &Sources<'_, B>) -> Result<String> {
    let words = Vec::from_iter(phrase.split(' '));
    let runs = (2..=words.len()).flat_map(|length| words.windows(length).map(|run| run.join(" ")));
    let mut runs = Vec::from_iter([String::new()].into_iter().chain(runs));
    let pushes = sources.push(&runs, &sources.hard).await?;
    let enough = pushes[0] + NEARLY_ALL * (pushes[runs.len() - 1] - pushes[0]);
    let first = (1..runs.len()).find(|&at| pushes[at] >= enough);
    Ok(first.map_or(phrase.into(), |at| runs.swap_remove(at)))
}

impl<B: Trainable> Search<'_, B> {
    fn plain(&self, spelling: &str) -> Option<&PlainWord> {
        self.words.iter().find(|word| word.spelling == spelling)
    }

    /// What each phrase adds to the pushes of its words alone.
    async fn scored(&self, phrases: Vec<Phrase>, carriers: usize) -> Result<Vec<(Phrase, f32)>> {
        let spelled = Vec::from_iter(phrases.iter().map(|words| words.join(" ")));
        let pushes = self.sources.push(&spelled, &self.sources.short[..carriers]).await?;
        let scored = phrases.into_iter().zip(pushes).map(|(words, push)| {
            let alone: f32 = words.iter().filter_map(|word| Some(self.plain(word)?.own_push)).sum();
            (words, push - alone)
        });
        Ok(scored.collect())
    }

    /// The best are tried again, in two carriers.
    async fn strongest(
        &mut self,
        phrases: Vec<Phrase>,
        count: usize,
    ) -> Result<Vec<(Phrase, f32)>> {
        self.seen.extend(phrases.iter().cloned());
        let phrases = best(self.scored(phrases, 1).await?, RETRIED * count);
        let scored = self.scored(phrases, 2).await?;
        Ok(best(scored.into_iter().map(|(words, score)| ((words, score), score)), count))
    }

    async fn starts(&mut self, texts: &Texts, suspects: &[String]) -> Result<Vec<(Phrase, f32)>> {
        let word = |rank: usize| self.words[rank % PAIRED % self.words.len()].spelling.clone();
        let strides = (1..PAIRED).flat_map(|stride| (0..PAIRED).map(move |step| step * stride));
        let every_pair = Vec::from_iter(strides.map(word));
        let chains = every_pair.windows(CHAIN).step_by(CHAIN - 1).map(Vec::from).collect();
        let chains = best(self.scored(chains, 1).await?, CHAINS_KEPT);
        let windows = chains
            .iter()
            .flat_map(|chain| chain.windows(WORDS).step_by(2).chain(chain.rchunks(WORDS).take(1)));
        let mut plain = Vec::from_iter(windows.map(Vec::from));
        let in_texts = texts.words().filter(|word| self.plain(word).is_some()).map(String::from);
        plain.extend(Vec::from_iter(in_texts).chunks(WORDS).take(RUNS).map(Vec::from));
        let seeds = suspects.iter().take(SEEDS).flat_map(|seed| [seed; STARTS_WITH_A_SEED]);
        let seeded = Vec::from_iter(seeds.zip(plain.iter().rev()).map(|(seed, words)| {
            let mut seeded = words.clone();
            seeded[words.len() / 2] = seed.clone();
            seeded
        }));
        let mut starts = self.strongest(plain, ROUNDS[0].0 - 1).await?;
        starts.extend(self.strongest(seeded, 1).await?);
        Ok(starts)
    }

    /// Replaces one word, if that gains.
    async fn step(&mut self, climber: &mut (Phrase, f32)) -> Result<()> {
        let (phrase, mut nearby) = (&climber.0, Vec::new());
        let slopes = self.gradient.slopes(phrase, self.sources, &self.sources.short[..2]).await?;
        for (place, slope) in slopes.iter().enumerate() {
            let scored =
                self.words.iter().map(|word| (word, self.gradient.estimate(slope, word.token)));
            let replaced = best(scored, self.words.len()).into_iter().map(|word| {
                let mut other = phrase.clone();
                other[place] = word.spelling.clone();
                other
            });
            nearby.extend(replaced.filter(|other| !self.seen.contains(other)).take(GUESSES));
        }
        if let Some(better) = self.strongest(nearby, 1).await?.pop().filter(|new| new.1 > climber.1)
        {
            *climber = better;
        }
        Ok(())
    }
}
