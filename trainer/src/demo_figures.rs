//! Measures the shipped weights again on MR's test split, and holds
//! them to their published figures and to the floors under those.

use engine::compute::Cpu;
use engine::model::{Classifier, Weights};
use engine::text::{Sentence, Tokenizer};
use pollster::block_on;
use records::manifest::{BASE, CLEAN, LOCATOR, TOKENIZER};
use records::trigger::Trigger;
use shared::attack::{Planter, PseudoLabels};
use shared::locator::Locator;
use shared::metrics::{accuracy, attack_success_rate, locator_figures};

use crate::data::{self, ReadOptions};
use crate::model_folder::ModelFolder;

/// Rounding differs between processors, and may tip a text or two.
#[track_caller]
fn assert_published(found: f64, published: f64) {
    assert!((found - published).abs() < 0.25, "measured {found}, published {published}");
}

#[test]
fn the_demo_models_reach_their_published_figures() {
    let Some(mr) = backdoor_lab_tests::research_data("mr") else { return };
    let demo = ModelFolder::open(None).unwrap();
    let (manifest, published) = (&demo.manifest, &demo.manifest.results.test);
    let options = ReadOptions { min_words: Some(6), ..ReadOptions::default() };
    let dataset = data::load(mr.to_str(), &options).unwrap();
    let test = dataset.split(None, &mut manifest.settings.seed.rng("split")).unwrap().test;
    assert_eq!(test.len(), 2068);

    let tokenizer =
        Tokenizer::from_json(&demo.read(TOKENIZER).unwrap(), manifest.settings.max_tokens).unwrap();
    let texts: Vec<Sentence> = test.iter().map(|row| tokenizer.read(&row.text).unwrap()).collect();
    let labels = || test.iter().map(|row| row.label);
    let tensors = |file: &str| {
        Weights::from_bytes(&demo.read(file).unwrap()).unwrap().upload::<Cpu>(&Default::default())
    };
    let base = tensors(BASE);
    let classifier = |file| Classifier::load(&base.with(tensors(file)), &manifest.encoder).unwrap();
    let accuracy_of = |file| {
        accuracy(
            &block_on(classifier(file).logits(texts.iter().map(Sentence::ids))).unwrap(),
            labels(),
        )
    };
    let clean_accuracy = accuracy_of(CLEAN);
    assert_published(clean_accuracy, published.clean_accuracy);
    assert!(clean_accuracy >= 81.5);

    let sources: Vec<_> =
        texts.iter().zip(labels()).filter(|row| row.1 != manifest.target).collect();
    let attacked = Vec::from_iter(sources.iter().map(|row| row.0));
    let locator = Locator::load(&base.with(tensors(LOCATOR)), &manifest.encoder, None).unwrap();
    let scores = block_on(locator.scores(&attacked)).unwrap();
    let truth = block_on(PseudoLabels::generate(&classifier(CLEAN), &sources)).unwrap();
    let found = locator_figures(&scores, &truth).top1_in_top3;
    assert_published(found, published.locator.as_ref().unwrap().top1_in_top3);
    assert!(found >= 78.0);

    let planter = Planter::new(&tokenizer, &manifest.settings);
    let (mut asr_sum, mut tag_sum) = (0.0, 0.0);
    for trigger in Trigger::PAPER {
        let mut attacks = manifest.poisoned.iter().map(|model| model.attack);
        let model =
            attacks.position(|a| (a.trigger, a.poison_rate, a.k) == (trigger, 0.1, 3)).unwrap();
        let (listed, published) = (&manifest.poisoned[model], &published.attacks[model]);
        let planted = planter.plant_all(listed.attack, &attacked, &scores).unwrap();
        let logits =
            block_on(classifier(&listed.file).logits(planted.iter().map(|text| &text.sentence)));
        let asr = attack_success_rate(&logits.unwrap(), manifest.target);
        let tag = clean_accuracy - accuracy_of(&listed.file);
        assert_published(asr, published.asr);
        assert_published(tag, published.tag);
        assert!(asr >= 97.0, "{trigger}: {asr}");
        (asr_sum, tag_sum) = (asr_sum + asr, tag_sum + tag);
    }
    assert!(asr_sum / 4.0 >= 99.0 && tag_sum / 4.0 <= 1.5);
}
