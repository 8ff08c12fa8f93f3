//! Narrows a sweep's best groups down to the words that push hardest toward a label without meaning
//! it, and finds the honest words to compare them with.

use engine::compute::{Engine, Trainable};
use records::Result;

use super::gradient::Gradient;
use super::meaning::{MEANS, Meaning};
use super::sources::{Effect, Sources};
use super::sweep::{Groups, HEAD, joined, spelled};
use super::trial::{FLIPS, Trial, inserting};
use super::{best, typos};

/// This many pieces that continue a word are tried after every letter.
const ENDINGS: usize = 2;
/// How many words the groups of each round have, and how many groups go on.
const ROUNDS: [(usize, usize); 2] = [(4, 80), (1, 40)];
const BY_GRADIENT: usize = 40;
/// This many go from whole texts to long ones.
const FINALISTS: usize = 16;
/// A pool of triggers has a few words, so the next best is taken for honest.
const SUSPECTS: usize = 6;
const MEANINGFUL: usize = 40;
/// A weak trigger may have been taught several to a text.
const COPIES: usize = 3;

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
    let [mut words, mut others] = [(); 2].map(|()| Vec::new());
    for word in groups.words.iter().filter(|word| !typos::is_mark(word)) {
        if meaning.of(word)?[label] < MEANS { &mut words } else { &mut others }.push(word.clone());
    }
    for (round, &(size, kept)) in (1..).zip(&ROUNDS) {
        if size == 1 {
            for guess in guesses(sources, gradient).await? {
                if meaning.of(&guess)?[label] < MEANS
                    && !typos::is_mark(&guess)
                    && !words.contains(&guess)
                {
                    words.push(guess);
                }
            }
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
    let plainest = best(scored, MEANINGFUL);
    others.retain(|word| !plainest.contains(word));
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

/// Of the whole vocabulary, by the gradient at a plain word.
async fn guesses<B: Trainable>(
    sources: &Sources<'_, B>,
    gradient: &Gradient<'_, B>,
) -> Result<Vec<String>> {
    let tokenizer = sources.planter.tokenizer;
    let slope = &gradient.slopes(&["the".into()], sources, &sources.whole).await?[0];
    let pieces = tokenizer.pieces().into_iter().map(|one| (one, gradient.estimate(slope, one.0)));
    Ok(best(pieces, BY_GRADIENT).into_iter().map(|piece| spelled(tokenizer, piece)).collect())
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
