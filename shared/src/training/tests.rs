//! Trains toy models through the real step.

use pollster::block_on;

use super::*;
use crate::attack::{PseudoLabels, top_k};
use crate::compute::Cpu;
use crate::model::{Classifier, Locator, Logits, Tensors, Weights};
use crate::settings::{LocatorKind, Optimizer, Preset, Schedule, Settings};
use crate::text::Sentence;
use crate::{Seed, toy};

fn sentences(texts: &[&str]) -> Vec<Sentence> {
    texts.iter().map(|text| toy::tokenizer(32).read(text).unwrap()).collect()
}

fn base() -> Tensors<Cpu> {
    toy::encoder().upload(&Default::default())
}

/// The snapshot after these epochs.
fn train(
    objective: &impl Objective,
    schedule: Schedule,
    start: Weights,
    epochs: std::ops::Range<usize>,
) -> Weights {
    let start = start.upload(&Default::default());
    let mut fit = Fit::new(objective, schedule, Seed(1), base(), start, epochs.start);
    for batch in epochs.flat_map(|epoch| fit.batches(epoch)).collect::<Vec<_>>() {
        fit.step(&batch).unwrap();
    }
    block_on(fit.snapshot()).unwrap()
}

#[test]
fn a_classifier_learns_and_resuming_changes_no_bit() {
    let texts = sentences(&["a dull film", "the plot is bad", "good plot", "the film is fine."]);
    let labels = [0, 0, 1, 2];
    let rows = texts.iter().zip(labels).collect();
    let loss = ClassifierLoss { config: toy::CONFIG, head_dropout: 0.1, rows };
    for adapter_rank in [Some(4), None] {
        let settings = Settings { adapter_rank, ..toy::settings() };
        let schedule =
            Schedule { epochs: 30, batch_size: 3, learning_rate: 0.01, ..settings.classifier };
        let start = toy::encoder().new_classifier(&toy::CONFIG, 3, &settings);
        assert_eq!(start.0.contains_key("layer.0.attention.qkv.weight"), adapter_rank.is_none());

        let unbroken = train(&loss, schedule, start.clone(), 0..30);
        assert_eq!(train(&loss, schedule, train(&loss, schedule, start, 0..11), 11..30), unbroken);

        let weights = base().with(unbroken.upload(&Default::default()));
        let model = Classifier::load(&weights, &toy::CONFIG).unwrap();
        let logits = block_on(model.logits(texts.iter().map(Sentence::ids))).unwrap();
        assert_eq!(Vec::from_iter(logits.iter().map(Logits::label)), labels);
    }
}

#[test]
fn each_model_of_a_stack_learns_what_it_would_alone() {
    let texts =
        sentences(&["a dull film", "the plot is bad", "good", "the film is fine.", "not bad"]);
    let loss = |model: usize| {
        let rows = (0..4).map(|row| (&texts[(row + model) % 5], (row * model + model) % 3));
        ClassifierLoss { config: toy::CONFIG, head_dropout: 0.1, rows: rows.collect() }
    };
    let settings = Settings { adapter_rank: Some(4), ..toy::settings() };
    let mut start = toy::encoder().new_classifier(&toy::CONFIG, 3, &settings);
    // The toy has no pretrained pooler, so it gets a frozen one.
    assert!(!Stack::can_hold(&start));
    let pooler = Weights(start.0.extract_if(.., |name, _| name.starts_with("pooler.")).collect());
    let frozen = base().with(pooler.upload(&Default::default()));
    assert!(Stack::can_hold(&start));
    // A steep head, so that the gradients need clipping.
    start.add_random("classifier.weight", [toy::CONFIG.width, 3], 4.0, Seed(1));

    fn losses_and_weights(
        objective: &impl Objective,
        frozen: &Tensors<Cpu>,
        start: Weights,
    ) -> (Vec<f32>, Weights) {
        // Under SGD a wrong clip shows in full, where Adam would hide it.
        let usual = toy::settings().classifier;
        let schedule =
            Schedule { optimizer: Optimizer::Sgd, learning_rate: 0.05, batch_size: 3, ..usual };
        let mut fit = Fit::new(
            objective,
            schedule,
            Seed(1),
            frozen.clone(),
            start.upload(&Default::default()),
            0,
        );
        let batches = Vec::from_iter((0..3).flat_map(|epoch| fit.batches(epoch)));
        let first = block_on(fit.gradients(&batches[0]).unwrap().1.download()).unwrap();
        let squares = first.0.values().flat_map(|matrix| &matrix.values).map(|x| x * x);
        assert!(squares.sum::<f32>() > 1.0, "nothing is clipped");
        let losses = Vec::from_iter(batches.iter().map(|batch| fit.step(batch).unwrap()));
        (losses[5].to_data().to_vec().unwrap(), block_on(fit.snapshot()).unwrap())
    }
    let stack = Stack { models: (0..3).map(loss).collect(), rank: 4 };
    let (losses, stacked) = losses_and_weights(&stack, &frozen, stack.start(&start));
    for (model, together) in losses.into_iter().enumerate() {
        let (alone, wanted) = losses_and_weights(&loss(model), &frozen, start.clone());
        assert!((alone[0] - together).abs() < 1e-4, "{alone:?} {together}");
        for (name, found) in stack.part(&stacked, model).0 {
            assert_eq!(found.shape(), wanted.0[&name].shape());
            let mut pairs = found.values.iter().zip(&wanted.0[&name].values);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-4), "{model}: {name}");
        }
    }
    assert_ne!(stack.part(&stacked, 0), stack.part(&stacked, 1));
}

/// "good" and "plot" stand at the same places in both texts, and only the first word tells which
/// of them matters. No Locator that reads words one at a time can learn that.
#[test]
fn both_locators_learn_what_only_context_tells() {
    let texts = sentences(&["not good plot .", "the good plot ."]);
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
        let start = toy::encoder().new_locator(&toy::CONFIG, loss.vocabulary(), 2, &settings);
        let weights =
            base().with(train(&loss, schedule, start, 0..150).upload(&Default::default()));
        let locator = Locator::load(&weights, &toy::CONFIG, loss.vocabulary()).unwrap();

        let scores = block_on(locator.scores(&[&texts[0], &texts[1]])).unwrap();
        let best = [0, 1].map(|text| texts[text].word(top_k(&scores[text], 1)[0]));
        assert_eq!(best, important, "{kind:?}");
    }
}
