//! Adds a defence that drops texts which repeat an unseen word, and measures it as ours are.
//!
//! `cargo run --release --example new_defence`
//!
//! To build it in, put `apply` into a file in `shared/src/defence`, and give it a line in the list
//! in `shared/records/src/defence/catalogue.rs`. Flags, plans and reports then know it.

use std::collections::HashSet;

use backdoor_lab::defend::Defending;
use backdoor_lab::engine::compute::{Cpu, Trainable};
use backdoor_lab::records::attack::Attack;
use backdoor_lab::records::settings::Preset;
use backdoor_lab::records::trigger::Trigger;
use backdoor_lab::shared::defence::{Defender, Remedy, Row, RowScores};
use backdoor_lab::{Device, Experiment, Run, records};

/// The defender has the training rows and some trusted ones, and is not told the trigger.
pub async fn apply<B: Trainable>(defender: &Defender<'_, B>) -> records::Result<Remedy<B>> {
    let words =
        |(text, _): &Row| Vec::from_iter(text.words_read().map(|at| text.word(at).to_lowercase()));
    let trusted: HashSet<String> = defender.trusted.iter().flat_map(words).collect();
    let repeats = |row| {
        let unseen = Vec::from_iter(words(row).into_iter().filter(|word| !trusted.contains(word)));
        (unseen.len() - HashSet::<&String>::from_iter(&unseen).len()) as f32
    };
    let scores = defender.training.iter().map(repeats).collect();
    defender.retrain_without(RowScores { scores, threshold: 0.0 })
}

fn main() -> anyhow::Result<()> {
    let (folder, attacks) = (tempfile::tempdir()?, vec![Attack::usual(Trigger::WORD)]);
    let experiment = Experiment { preset: Preset::Quick, attacks, ..Experiment::default() };
    experiment.train(folder.path(), &Device::cpu())?;

    let run = Run::open(folder.path())?;
    let measured =
        Defending::all_of(&run).measure_own::<Cpu>("Repeats", apply, Default::default())?;
    let figures = &measured[0].figures;
    println!("ASR {:.1}% before, and {:.1}% after", figures.asr_before, figures.asr);
    println!("Accuracy {:.1}% before, and {:.1}% after", figures.accuracy_before, figures.accuracy);
    assert!(figures.asr < figures.asr_before);
    Ok(())
}
