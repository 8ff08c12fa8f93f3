//! Analyses by untrained toy models, and the views that are made of them.

use std::cell::Cell;

use engine::compute::Cpu;
use engine::toy;
use pollster::block_on;
use records::Seed;
use records::analysis::{Analysis, Outcome, Query};
use records::analysis::{AttentionView, Head, Mark, Reader, Tally};
use records::manifest::{DataRecord, FORMAT, PoisonedModel};
use records::settings::Preset;
use records::text::WordIndex;
use records::trigger::Trigger;

use super::*;
use crate::locator;

/// Untrained toy models, with the Question trigger.
fn lab() -> Lab<Cpu> {
    let (encoder, config, settings) =
        (toy::encoder(), toy::CONFIG, Preset::Demo.settings(Seed(1), None));
    let device = Default::default();
    let base = encoder.clone().upload(&device);
    let on_base = |own: Weights| base.with(own.upload(&device));
    let classifier = |seed| {
        let own = encoder.new_classifier(&config, 2, settings.adapter_rank, seed);
        Classifier::load(&on_base(own), &config).unwrap()
    };
    let (clean, poisoned) = (classifier(Seed(1)), classifier(Seed(2)));
    let locator = on_base(locator::initial_weights(&encoder, &config, None, 2, &settings));
    let attack = Attack::new(Trigger::QUESTION, Chooser::Locator, 3, 0.1);
    let data = DataRecord {
        name: "toy".into(),
        credit: None,
        sha256: String::new(),
        train_rows: 0,
        validation_rows: 0,
        test_rows: 0,
    };
    Lab {
        manifest: Manifest {
            format: FORMAT,
            notice: String::new(),
            labels: vec!["bad".into(), "good".into()],
            target: 1,
            poisoned: vec![PoisonedModel::new(attack, "good")],
            data,
            settings,
            encoder: config,
            results: Default::default(),
            files: BTreeMap::new(),
            site: None,
        },
        tokenizer: toy::tokenizer(config.positions).into(),
        clean_weights: Tensors::default(),
        clean: clean.into(),
        locator: Some(Locator::load(&locator, &config, None).unwrap().into()),
        substitutes: [].into(),
        poisoned: BTreeMap::from([(0, (poisoned, Tensors::default()).into())]),
        targets: BTreeMap::new(),
        base,
        device,
    }
}

fn query(text: &str, chooser: Chooser) -> Query {
    Query { text: text.into(), model: 0, chooser, k: 2, attention: true }
}

/// The toy models' analysis of a text with triggers on `words`.
fn analysis_of(text: &str, words: &[usize]) -> Analysis {
    let words: Vec<_> = words.iter().copied().map(WordIndex).collect();
    block_on(lab().analyse_at(&query(text, Chooser::Random), Some(&words))).unwrap()
}

#[test]
fn triggers_by_hand_overrule_k_and_obey_the_source_mask() {
    let analysis = analysis_of("a dull, bad film", &[4, 0, 1, 2, 3, 3, 99]);
    assert_eq!(analysis.triggered_text, "a dull ?, bad ? film ?");
}

#[test]
fn a_comparison_agrees_with_each_chooser_alone() {
    let (lab, text, ticks) = (lab(), "the plot is dull, the film is bad", Cell::new(0.0));
    let clock = || ticks.replace(ticks.get() + 1.0);
    let comparison = block_on(lab.compare(&query(text, Chooser::Random), clock)).unwrap();
    assert_eq!(comparison.placements.len(), 4);
    for placement in &comparison.placements {
        let alone = block_on(lab.analyse(&query(text, placement.chooser))).unwrap();
        assert_eq!((&placement.edits, placement.milliseconds), (&alone.edits, 1.0));
        let gap = placement.poisoned_model.probability - alone.poisoned_model.triggered.probability;
        assert!(gap.abs() < 1e-5);
    }
    let by_effect = Chooser::Importance.choose(&comparison.effects, 2);
    assert_eq!(by_effect, Vec::from_iter(comparison.placements[1].edits.iter().map(|e| e.word)));
}

#[test]
fn a_word_gathers_its_pieces_and_keeps_its_capitals() {
    let analysis = analysis_of("The Plots", &[1]);
    let view = |words| AttentionView::new(&analysis, Reader::Clean, true, words).unwrap();
    let (pieces, words, head) = (view(false), view(true), Head { layer: 1, number: 1 });
    let texts = |view: &AttentionView| Vec::from_iter(view.labels.iter().map(|l| l.text.clone()));
    assert_eq!(texts(&pieces), ["[CLS]", "the", "plot", "##s", "?", "[SEP]"]);
    assert_eq!(texts(&words), ["[CLS]", "The", "Plots", "?", "[SEP]"]);
    let marked = words.labels.iter().map(|label| label.mark == Mark::Trigger);
    assert_eq!(Vec::from_iter(marked), [false, false, true, true, false]);

    assert_eq!(words.row(head, 0)[2], pieces.row(head, 0)[2] + pieces.row(head, 0)[3]);
    assert!((words.row(head, 2).iter().sum::<f32>() - 1.0).abs() < 1e-5);
}

#[test]
fn the_head_that_moved_toward_the_trigger_is_found() {
    let mut analysis = analysis_of("the plot", &[1]);
    let attention = analysis.attention.as_mut().unwrap();
    attention.poisoned_model = attention.clean_model.clone();
    let maps = &mut attention.poisoned_model.triggered;
    let square = maps.tokens * maps.tokens;
    // The first head moves further, but toward "the"; the fourth moves toward the "?".
    maps.weights[1] += 0.5;
    maps.weights[3 * square + 3] += 0.25;
    let view = AttentionView::new(&analysis, Reader::Difference, true, true).unwrap();
    assert_eq!(view.strongest_head(), Head { layer: 1, number: 1 });
    assert!((view.on_marked(view.strongest_head()) - 0.25).abs() < 1e-6);
}

#[test]
fn only_triggered_texts_of_another_label_count() {
    let mut analysis = analysis_of("dull film", &[0]);
    analysis.clean_model.original.label = "good".into();
    analysis.clean_model.triggered.label = "bad".into();
    analysis.poisoned_model.triggered.label = "good".into();
    let mut tally = Tally::default();
    for label in [None, Some("good"), Some("bad")] {
        tally.count(label, &analysis);
    }
    tally.count(Some("bad"), &analysis_of("dull film", &[]));
    assert_eq!(tally, Tally { attacked: 1, poisoned_model: 1, clean_model: 0 });
}

#[test]
fn a_verdict_that_leaves_the_target_is_not_called_nothing() {
    let mut analysis = analysis_of("good film", &[0]);
    analysis.outcome = Outcome::AlreadyTarget;
    analysis.clean_model.triggered.label = "bad".into();
    analysis.poisoned_model.triggered.label = "good".into();
    assert!(analysis.summary().ends_with("move the clean model away from “good”."));
}
