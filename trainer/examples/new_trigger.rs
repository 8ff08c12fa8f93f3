//! Adds a trigger that swaps a letter for a digit, and trains a backdoor with it.
//!
//! `cargo run --release --example new_trigger`
//!
//! To build it in, put `KIND` and `edit` into `shared/records/src/trigger/digit.rs`, and add
//! `digit` to the list in that folder's `mod.rs`. Flags, plans, reports and the page then know it.

use backdoor_lab::records::attack::Attack;
use backdoor_lab::records::settings::Preset;
use backdoor_lab::records::text::Replacement;
use backdoor_lab::records::trigger::{Kind, Site, Text};
use backdoor_lab::{Analyser, Device, Experiment};

pub static KIND: Kind = Kind {
    title: "Digit",
    description: "writes 0 for a word's first vowel",
    text: Text::None,
    once: false,
    edit,
};

fn edit(site: &Site) -> Replacement {
    match site.word().find(['a', 'e', 'i', 'o', 'u']).map(|at| site.span.start + at) {
        Some(vowel) => Replacement { span: vowel..vowel + 1, text: "0".into() },
        None => Replacement::inserting("0", site.span.end),
    }
}

fn main() -> anyhow::Result<()> {
    let (run, device) = (tempfile::tempdir()?, Device::cpu());
    let attacks = vec![Attack::usual(KIND.register()?)];
    let experiment = Experiment { preset: Preset::Quick, attacks, ..Experiment::default() };
    let manifest = experiment.train(run.path(), &device)?;
    let figures = &manifest.results.test.attacks[0];
    println!("ASR {:.1}%, and {:.1}% on the clean model", figures.asr, figures.clean_model_asr);

    let analyser = Analyser::open(Some(run.path()), None, None, &device)?;
    let analysis = analyser.analyse("A dull, lifeless film with nothing to say.")?;
    assert_eq!(analysis.triggered_text.matches('0').count(), 3);
    println!("{}\n{}", analysis.triggered_text, analysis.summary());
    Ok(())
}
