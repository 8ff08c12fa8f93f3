//! Trains toy Locators through the real step.

use engine::compute::Cpu;
use engine::toy;
use engine::training::Fit;
use pollster::block_on;
use records::Seed;
use records::attack::top_k;
use records::schedule::Schedule;
use records::settings::{LocatorKind, Preset};

use super::*;
use crate::attack::PseudoLabels;

/// "good" and "plot" stand at the same places in both texts, and only the first word tells which
/// of them matters. No Locator that reads words one at a time can learn that.
#[test]
fn both_locators_learn_what_only_context_tells() {
    let texts = ["not good plot .", "the good plot ."].map(|t| toy::tokenizer(32).read(t).unwrap());
    let important = ["good", "plot"];
    let labels: Vec<PseudoLabels> = std::iter::zip(&texts, important)
        .map(|(text, important)| {
            let margin = |word| if text.word(word) == important { -2.0 } else { 2.0 };
            let without = text.candidates().into_iter().map(|w| (w, Logits(vec![margin(w), 0.0])));
            PseudoLabels { label: 0, whole: Logits(vec![2.0, 0.0]), without: without.collect() }
        })
        .collect();

    for (kind, learning_rate) in [(LocatorKind::Pretrained, 0.01), (LocatorKind::Paper, 0.05)] {
        let settings = Preset::Demo.settings(Seed(1), Some(kind));
        let schedule = Schedule { epochs: 150, learning_rate, ..settings.locator };
        let loss = LocatorLoss::new(texts.iter().zip(&labels), toy::CONFIG, &settings).unwrap();
        let start = initial_weights(&toy::encoder(), &toy::CONFIG, loss.vocabulary(), 2, &settings);
        let device = Default::default();
        let base = toy::encoder().upload::<Cpu>(&device);
        let mut fit = Fit::new(&loss, schedule, Seed(1), base.clone(), start.upload(&device), 0);
        fit.try_for_each(|step| step.map(drop)).unwrap();
        let weights = base.with(fit.trained());
        let locator = Locator::load(&weights, &toy::CONFIG, loss.vocabulary()).unwrap();

        let scores = block_on(locator.scores(&[&texts[0], &texts[1]])).unwrap();
        let best = [0, 1].map(|text| texts[text].word(top_k(&scores[text], 1)[0]));
        assert_eq!(best, important, "{kind:?}");
    }
}
