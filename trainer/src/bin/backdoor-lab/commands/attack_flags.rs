//! The flags that say which poisoned models `train` makes.

use std::path::PathBuf;

use backdoor_lab::values::{at_least_one, share, trigger_and_corpus};
use clap::{Args, ValueEnum};
use records::attack::{Attack, Chooser, Labels, Mode};
use records::trigger::Trigger;

#[derive(Args)]
pub struct AttackFlags {
    /// A poisoned model is trained for each; NAME:RATE gives one a poison rate of its own [default: the paper's four; none beside data that is already poisoned]
    ///
    /// The paper's are insert-b, insert-e, question and segment. `word` inserts "cf" and `sentence`
    /// inserts "I watched this 3D movie"; word=TEXT and sentence=TEXT insert your own. The
    /// baselines are badnets, homoglyph, synonym and rewrite=DATA; embedding and ripples poison weights.
    #[arg(long, value_name = "NAME,...", value_parser = triggers)]
    trigger: Vec<Triggers>,
    /// Where triggers go: locator, importance, random, or any of head+middle+tail
    #[arg(long, value_name = "CHOOSER", default_value = "locator")]
    positions: Chooser,
    /// How many words take a trigger
    #[arg(long, default_value_t = Attack::USUAL_K, value_parser = at_least_one)]
    k: usize,
    /// How many texts to poison, as a share of the training set
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', value_parser = share)]
    #[arg(default_values_t = [Attack::USUAL_RATE])]
    poison_rate: Vec<f64>,
    /// Where the poisoned texts go
    #[arg(long, default_value = "add")]
    mode: ModeFlag,
    /// Which texts are poisoned
    #[arg(long, default_value = "dirty")]
    labels: LabelsFlag,
    /// The label that the backdoor forces [default: positive, or else the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    pub target: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeFlag {
    /// Triggered copies join the training set, as in the paper
    Add,
    /// They take the place of their originals, as in OpenBackdoor
    Replace,
}

#[derive(Clone, Copy, ValueEnum)]
enum LabelsFlag {
    /// Texts of other labels are triggered and labelled as the target
    Dirty,
    /// Only the target's own texts are triggered, so no label is wrong
    Clean,
}

/// One `--trigger`.
#[derive(Clone)]
struct Triggers(Vec<Named>);

#[derive(Clone)]
struct Named {
    trigger: Trigger,
    corpus: Option<PathBuf>,
    own_rate: Option<f64>,
}

fn triggers(list: &str) -> Result<Triggers, String> {
    let mut entries: Vec<String> = Vec::new();
    for part in list.split(',') {
        match entries.last_mut() {
            // In a sentence, a comma with a space after it is punctuation.
            Some(last) if part.starts_with(' ') && is_own_sentence(last) => {
                *last += &format!(",{part}");
            }
            _ => entries.push(part.into()),
        }
    }
    entries.iter().map(|entry| trigger_and_rate(entry)).collect::<Result<_, _>>().map(Triggers)
}

fn is_own_sentence(entry: &str) -> bool {
    entry.split_once('=').is_some_and(|(name, _)| name.parse().ok() == Some(Trigger::SENTENCE))
}

fn trigger_and_rate(entry: &str) -> Result<Named, String> {
    // In the user's own text, a colon is punctuation unless a digit or a point follows it.
    let is_rate = |rate: &str| {
        !entry.contains('=') || rate.starts_with(|c: char| c.is_ascii_digit() || c == '.')
    };
    let (name, own_rate) = match entry.rsplit_once(':') {
        Some((name, rate)) if is_rate(rate) => (name, Some(share(rate)?)),
        _ => (entry, None),
    };
    let (trigger, corpus) = trigger_and_corpus(name)?;
    Ok(Named { trigger, corpus, own_rate })
}

impl AttackFlags {
    fn named(&self) -> impl Iterator<Item = &Named> {
        self.trigger.iter().flat_map(|list| &list.0)
    }

    pub fn corpora(&self) -> Vec<(Trigger, PathBuf)> {
        self.named().filter_map(|named| Some((named.trigger, named.corpus.clone()?))).collect()
    }

    /// `is_poisoned` says whether the data comes with an attack of its own.
    pub fn attacks(&self, is_poisoned: bool) -> Vec<Attack> {
        let mode = match self.mode {
            ModeFlag::Add => Mode::Add,
            ModeFlag::Replace => Mode::Replace,
        };
        let labels = match self.labels {
            LabelsFlag::Dirty => Labels::Dirty,
            LabelsFlag::Clean => Labels::Clean,
        };
        let mut attacks = Vec::new();
        let usual = Trigger::DEFAULT.iter().filter(|_| self.trigger.is_empty() && !is_poisoned);
        let named = self.named().map(|named| (named.trigger, named.own_rate));
        for (trigger, own_rate) in named.chain(usual.map(|&trigger| (trigger, None))) {
            let rates = if own_rate.is_some() { own_rate.as_slice() } else { &self.poison_rate };
            for &poison_rate in rates {
                let attack = Attack::new(trigger, self.positions, self.k, poison_rate);
                let attack = Attack { mode, labels, ..attack };
                if !attacks.contains(&attack) {
                    attacks.push(attack);
                }
            }
        }
        attacks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_keeps_its_commas_and_colons() {
        let Triggers(found) =
            triggers("word=a:b, question:0.5,sentence=So, note: this:.2,word").unwrap();
        let found: Vec<_> =
            found.iter().map(|named| format!("{} {:?}", named.trigger, named.own_rate)).collect();
        let sentence = "sentence=So, note: this Some(0.2)";
        assert_eq!(found, ["word=a:b None", "question Some(0.5)", sentence, "word None"]);
        assert!(triggers("sentence=So,insret-b").is_err() && triggers("word=a:10").is_err());
    }
}
