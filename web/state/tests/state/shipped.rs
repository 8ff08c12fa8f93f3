//! The run that the site opens with, and stand-ins for its models' answers.

use page_state::files::ModelFolder;
use page_state::run::{DataSet, Run};
use records::analysis::{Analysis, Outcome, Pair, Verdict, Word};
use records::attack::Chooser;
use records::manifest::Manifest;
use records::trigger::Trigger;

const MANIFEST: &str = include_str!("../../../../static/models/manifest.json");

/// The first of a site's two data sets.
pub fn run() -> Run {
    let folder = ModelFolder {
        manifest_json: MANIFEST.into(),
        addresses: Default::default(),
        cache: Some("site".into()),
    };
    let mut run = Run::new(Manifest::parse(MANIFEST.as_bytes()).unwrap(), folder, None);
    run.data_sets = [("models/", "mr"), ("models/sentiment140/", "sentiment140")]
        .map(|(folder, name)| DataSet { folder: folder.into(), name: name.into() })
        .into();
    run
}

/// Every word is usable, and none is triggered.
pub fn analysis(text: &str) -> Analysis {
    let word = |text: &str| Word {
        is_unscored: false,
        text: text.into(),
        span: Default::default(),
        score: Some(0.5),
    };
    let verdict =
        Verdict { label: "negative".into(), probability: 1.0, probabilities: vec![1.0, 0.0] };
    let verdicts = Pair { original: verdict.clone(), triggered: verdict };
    Analysis {
        text: text.into(),
        triggered_text: text.into(),
        trigger: Trigger::INSERT_B,
        chooser: Chooser::Locator,
        positions: Vec::new(),
        words: text.split_whitespace().map(word).collect(),
        edits: Vec::new(),
        cut: None,
        triggered_cut: None,
        target: "positive".into(),
        clean_model: verdicts.clone(),
        poisoned_model: verdicts,
        outcome: Outcome::NoUsableWord,
        attention: None,
    }
}
