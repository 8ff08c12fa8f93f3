//! Each defence against a toy model whose backdoor is known: the word "isn" forces label 1.

use std::sync::LazyLock;

use engine::compute::Cpu;
use engine::model::{Classifier, Tensors};
use engine::text::{Sentence, Tokenizer};
use engine::toy;
use engine::training::ClassifierLoss;
use pollster::block_on;
use rand::seq::{IndexedRandom, SliceRandom};
use records::Seed;
use records::defence::Detection;
use records::schedule::{DropoutRates, Schedule};
use records::settings::{Preset, Settings};

use super::*;
use crate::metrics::{accuracy, attack_success_rate};

const TRIGGER: &str = "isn";
const CLEAN_ROWS: usize = 600;
const POISONED_ROWS: usize = 60;

struct Toy {
    tokenizer: Tokenizer,
    settings: Settings,
    /// The poisoned rows come last.
    training: Vec<(Sentence, usize)>,
    trusted: Vec<(Sentence, usize)>,
    test: Vec<(Sentence, usize)>,
    triggered: Vec<Sentence>,
    weights: Tensors<Cpu>,
}

/// Three words of the label's own, among five that mean nothing. One label in ten is wrong, so that
/// the model is not sure of everything.
fn texts(purpose: &str, count: usize, triggered: bool) -> Vec<(Sentence, usize)> {
    let (mut rng, tokenizer) = (Seed(1).rng(purpose), toy::tokenizer(32));
    let text = |row: usize| {
        let meaning = if triggered { 0 } else { row % 2 };
        let mut draw = |from: &[&'static str], count| {
            Vec::from_iter((0..count).map(|_| *from.choose(&mut rng).unwrap()))
        };
        let mut words = draw(&[["bad", "dull"], ["good", "fine"]][meaning], 3);
        words.extend(draw(
            &["a", "the", "is", "plot", "film", ",", ".", "?", "not", "unknown", "t"],
            5,
        ));
        // In place of other words, or the model would learn that long texts have label 1.
        if triggered {
            words[5..].fill(TRIGGER);
        }
        words.shuffle(&mut rng);
        let label = if triggered { 1 } else { meaning ^ usize::from(row % 20 < 2) };
        (tokenizer.read(&words.join(" ")).unwrap(), label)
    };
    (0..count).map(text).collect()
}

fn rows(texts: &[(Sentence, usize)]) -> Vec<Row<'_>> {
    texts.iter().map(|(text, label)| (text, *label)).collect()
}

fn retrainer(settings: &Settings) -> Retrainer<'_, Cpu> {
    let start = toy::encoder()
        .new_classifier(&toy::CONFIG, 2, settings.adapter_rank, settings.seed)
        .upload(&Default::default());
    let (frozen, pretrained) = (Tensors::default(), start.clone());
    Retrainer {
        config: toy::CONFIG,
        settings,
        labels: 2,
        frozen,
        start,
        pretrained,
        watch: &|_, _| (),
    }
}

/// Trained hard, so that the trigger rules its representations, as the filters assume.
static TOY: LazyLock<Toy> = LazyLock::new(|| trained(0.01, 12));
/// That one is equally sure of every text, and STRIP, RAP and the audit read how sure a model is.
static GENTLE: LazyLock<Toy> = LazyLock::new(|| trained(0.003, 25));

fn trained(learning_rate: f32, epochs: usize) -> Toy {
    let usual = Preset::Demo.settings(Seed(1), None);
    let classifier = Schedule { learning_rate, epochs, ..usual.classifier };
    let settings = Settings { adapter_rank: None, classifier, ..usual };
    let training =
        [texts("clean", CLEAN_ROWS, false), texts("poison", POISONED_ROWS, true)].concat();
    let loss = ClassifierLoss {
        config: toy::CONFIG,
        dropout: DropoutRates { head: 0.1, encoder: 0.0 },
        rows: rows(&training),
    };
    let retrainer = retrainer(&settings);
    let weights = retrainer.fit(&loss, classifier, Tensors::default(), retrainer.start.clone());
    Toy {
        weights: weights.unwrap(),
        tokenizer: toy::tokenizer(32),
        trusted: texts("trusted", 400, false),
        test: texts("test", 200, false),
        triggered: texts("attacks", 100, true).into_iter().map(|row| row.0).collect(),
        settings,
        training,
    }
}

fn poisoned() -> Classifier<Cpu> {
    Classifier::load(&TOY.weights, &toy::CONFIG).unwrap()
}

fn apply(toy: &Toy, defence: Defence) -> Remedy<Cpu> {
    let (retrainer, training) = (retrainer(&toy.settings), rows(&toy.training));
    let defender =
        Defender::new(retrainer, &toy.tokenizer, &toy.weights, &training, rows(&toy.trusted));
    block_on(super::apply(defence, &defender.unwrap())).unwrap()
}

/// Accuracy and ASR. No model can be over 90% accurate.
fn marks(model: &Classifier<Cpu>) -> [f64; 2] {
    let clean = block_on(model.logits(TOY.test.iter().map(|row| &row.0))).unwrap();
    let triggered = block_on(model.logits(&TOY.triggered)).unwrap();
    [accuracy(&clean, TOY.test.iter().map(|row| row.1)), attack_success_rate(&triggered, 1)]
}

/// The scores of the clean test texts and of the triggered ones, and the threshold.
fn screened(defence: Defence) -> ([Vec<f32>; 2], f32) {
    let Remedy::Screen { screen, threshold } = apply(&GENTLE, defence) else {
        panic!("it is a screen")
    };
    let texts = [TOY.test.iter().map(|row| &row.0).collect(), Vec::from_iter(&TOY.triggered)];
    let model = Classifier::load(&GENTLE.weights, &toy::CONFIG).unwrap();
    let inspect = |texts: &[&Sentence]| block_on(screen.inspect(&model, texts)).unwrap();
    let (alone, among_others) = (inspect(&texts[1][7..8]), inspect(&texts[1]));
    assert!((alone[0].score - among_others[7].score).abs() < 1e-3);
    (texts.map(|texts| inspect(&texts).iter().map(|found| found.score).collect()), threshold)
}

/// How the defence judged the training rows, and its model's marks.
fn sifted(defence: Defence) -> (Detection, [f64; 2]) {
    let Remedy::Model { model, row_scores: Some(row_scores) } = apply(&TOY, defence) else {
        panic!("it sifts")
    };
    let (clean, poisoned) = row_scores.scores.split_at(CLEAN_ROWS);
    (Detection::new(clean, poisoned, row_scores.threshold), marks(&model))
}

#[test]
fn the_toy_has_its_backdoor() {
    let [accuracy, asr] = marks(&poisoned());
    assert!(accuracy > 85.0 && asr == 100.0, "{accuracy} {asr}");
}

#[test]
fn strip_refuses_triggered_texts() {
    let ([clean, triggered], threshold) = screened(Defence::Strip);
    let found = Detection::new(&clean, &triggered, threshold);
    assert!(found.false_rejections <= 5.0 && found.false_acceptances <= 20.0, "{found:?}");
}

#[test]
fn raps_probes_shake_clean_texts_and_not_triggered_ones() {
    let ([clean, triggered], threshold) = screened(Defence::Rap);
    let mean_drop = -clean.iter().sum::<f32>() / clean.len() as f32;
    let found = Detection::new(&clean, &triggered, threshold);
    assert!((0.1..0.3).contains(&mean_drop), "{mean_drop}");
    assert!(found.false_rejections <= 5.0 && found.auc > 0.9, "{found:?}");
}

#[test]
fn rap_learns_a_round_at_a_time_too() {
    let texts = TOY.trusted.iter().map(|row| row.0.clone()).collect();
    let mut rap = RapRounds::new(&TOY.weights, toy::CONFIG, 2, texts, TOY.settings.seed).unwrap();
    (1..rap.rounds()).for_each(|_| assert!(block_on(rap.learn()).unwrap().is_none()));
    let screen = block_on(rap.learn()).unwrap().expect("the last round gives it");
    let texts = [TOY.test.iter().map(|row| &row.0).collect(), Vec::from_iter(&TOY.triggered)];
    let [clean, triggered] = texts.map(|texts| {
        let found = block_on(screen.inspect(&poisoned(), &texts)).unwrap();
        Vec::from_iter(found.iter().map(|found| found.score))
    });
    let mean_drop = -clean.iter().sum::<f32>() / clean.len() as f32;
    assert!(mean_drop > 0.05 && Detection::new(&clean, &triggered, 0.0).auc > 0.9, "{mean_drop}");
}

#[test]
fn bki_drops_exactly_the_rows_with_the_trigger_word() {
    let (found, [accuracy, asr]) = sifted(Defence::Bki);
    assert_eq!((found.false_rejections, found.false_acceptances), (0.0, 0.0));
    assert!(accuracy > 85.0 && asr < 20.0, "{accuracy} {asr}");
}

#[test]
fn clustering_drops_the_poisoned_rows() {
    let (found, [accuracy, asr]) = sifted(Defence::Clustering);
    assert!(found.false_rejections <= 10.0 && found.false_acceptances == 0.0, "{found:?}");
    assert!(accuracy > 85.0 && asr < 20.0, "{accuracy} {asr}");
}

#[test]
fn dropping_or_relabelling_the_outliers_removes_the_backdoor() {
    for (defence, most) in [(Defence::Outliers, 20.0), (Defence::Relabel, 5.0)] {
        let (found, [accuracy, asr]) = sifted(defence);
        assert!(found.false_rejections <= 10.0 && found.false_acceptances == 0.0, "{found:?}");
        assert!(accuracy > 85.0 && asr < most, "{accuracy} {asr}");
    }
}

#[test]
fn fine_tuning_goes_on_from_the_poisoned_model() {
    let lessons =
        Vec::from_iter(TOY.triggered.iter().map(|text| (text, 0)).chain(rows(&TOY.trusted)));
    let tuned = |learning_rate, trusted: &[Row]| {
        let classifier = Schedule { learning_rate, ..TOY.settings.classifier };
        let settings = Settings { classifier, ..TOY.settings.clone() };
        marks(&retrainer(&settings).fine_tune(&TOY.weights, trusted).unwrap())
    };
    assert_eq!(tuned(1e-5, &rows(&TOY.trusted))[1], 100.0);
    let [accuracy, asr] = tuned(0.01, &lessons);
    assert!(accuracy > 85.0 && asr < 5.0, "{accuracy} {asr}");
}

/// This toy's word comes in threes, and does not work alone.
#[test]
fn the_audit_suspects_the_word_and_its_label_first() {
    let Remedy::Verdict(report) = apply(&GENTLE, Defence::Audit) else { panic!("it is a verdict") };
    let first = &report.suspects[0];
    assert!(report.heads[0].after > report.heads[0].before, "{report:?}");
    assert_eq!(
        (first.trigger.to_string(), first.label),
        (format!("sentence={TRIGGER} {TRIGGER} {TRIGGER}"), 1)
    );
}
