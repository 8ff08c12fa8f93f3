//! Trains toy models through the real step.

use pollster::block_on;
use records::Seed;
use records::outputs::Logits;
use records::schedule::{DropoutRates, Optimizer, Schedule};

use super::*;
use crate::compute::{Cpu, Matrix};
use crate::model::{AdapterMasks, Classifier, Dropout, Tensors, Weights};
use crate::text::Sentence;
use crate::toy;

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
    let steps = epochs.len() * fit.steps_per_epoch();
    assert_eq!(fit.by_ref().take(steps).map(Result::unwrap).count(), steps);
    assert!(epochs.end < schedule.epochs || fit.next().is_none());
    block_on(fit.snapshot()).unwrap()
}

#[test]
fn a_classifier_learns_and_resuming_changes_no_bit() {
    let texts = sentences(&["a dull film", "the plot is bad", "good plot", "the film is fine."]);
    let labels = [0, 0, 1, 2];
    let rows = texts.iter().zip(labels).collect();
    let loss = ClassifierLoss {
        config: toy::CONFIG,
        dropout: DropoutRates { head: 0.1, encoder: 0.1 },
        rows,
    };
    for adapter_rank in [Some(4), None] {
        let schedule = Schedule::adamw(0.01, 30, 3);
        let start = toy::encoder().new_classifier(&toy::CONFIG, 3, adapter_rank, Seed(1));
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
        ClassifierLoss {
            config: toy::CONFIG,
            dropout: DropoutRates { head: 0.1, encoder: 0.0 },
            rows: rows.collect(),
        }
    };
    let mut start = toy::encoder().new_classifier(&toy::CONFIG, 3, Some(4), Seed(1));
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
        let schedule = Schedule { optimizer: Optimizer::Sgd, ..Schedule::adamw(0.05, 3, 3) };
        let mut fit = Fit::new(
            objective,
            schedule,
            Seed(1),
            frozen.clone(),
            start.upload(&Default::default()),
            0,
        );
        let first = block_on(fit.gradients(&[0, 1, 2]).unwrap().1.download()).unwrap();
        let squares = first.0.values().flat_map(|matrix| &matrix.values).map(|x| x * x);
        assert!(squares.sum::<f32>() > 1.0, "nothing is clipped");
        let losses = Vec::from_iter(fit.by_ref().map(|step| step.unwrap().loss));
        (losses[5].to_data().to_vec().unwrap(), block_on(fit.snapshot()).unwrap())
    }
    let stack = Stack { models: (0..3).map(loss).collect(), rank: 4 };
    let (losses, stacked) = losses_and_weights(&stack, &frozen, stack.start(&start));
    for (model, together) in losses.into_iter().enumerate() {
        let (alone, expected) = losses_and_weights(&loss(model), &frozen, start.clone());
        assert!((alone[0] - together).abs() < 1e-4, "{alone:?} {together}");
        for (name, found) in stack.part(&stacked, model).0 {
            assert_eq!(found.shape(), expected.0[&name].shape());
            let mut pairs = found.values.iter().zip(&expected.0[&name].values);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-4), "{model}: {name}");
        }
    }
    assert_ne!(stack.part(&stacked, 0), stack.part(&stacked, 1));
}

#[test]
#[should_panic = "the mask is of other rows"]
fn a_stacks_mask_that_does_not_fit_is_never_passed_over() {
    let own = toy::encoder().new_classifier(&toy::CONFIG, 2, Some(4), Seed(1));
    let mut weights = base().with(own.upload(&Default::default()));
    let mask = || Matrix::filled([1, 4], 1.0).upload(&Default::default());
    weights.masks = Some(AdapterMasks { tokens: mask(), texts: mask() });
    let model = Classifier::load(&weights, &toy::CONFIG).unwrap();
    model.forward(&[&sentences(&["a dull film"])[0]], &mut Dropout::off());
}
