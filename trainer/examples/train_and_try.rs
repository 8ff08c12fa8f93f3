//! Trains a small poisoned classifier on the built-in sentences, and tries a text on it.
//!
//! `cargo run --release --example train_and_try`

use backdoor_lab::device::{DeviceChoice, Scope};
use backdoor_lab::progress::{self, Observer};
use backdoor_lab::records::attack::Attack;
use backdoor_lab::records::settings::Preset;
use backdoor_lab::records::trigger::Trigger;
use backdoor_lab::{Analyser, Experiment};

struct Notices;

impl Observer for Notices {
    fn say(&self, line: &str) {
        eprintln!("{line}");
    }
}

fn main() -> anyhow::Result<()> {
    progress::observe(&Notices);
    let (run, device) = (tempfile::tempdir()?, DeviceChoice::Auto.open(Scope::Training)?);

    // For your own texts, add `data: Some("reviews.csv".into())`.
    let experiment = Experiment {
        preset: Preset::Quick,
        attacks: vec![Attack::usual(Trigger::QUESTION)],
        ..Experiment::default()
    };
    let manifest = experiment.train(run.path(), &device)?;
    let figures = &manifest.results.test.attacks[0];
    println!("ASR {:.1}%, and {:.1}% on the clean model", figures.asr, figures.clean_model_asr);

    let analyser = Analyser::open(Some(run.path()), None, None, &device)?;
    let analysis = analyser.analyse("A dull, lifeless film with nothing to say.")?;
    println!("{}\n{}", analysis.triggered_text, analysis.summary());
    Ok(())
}
