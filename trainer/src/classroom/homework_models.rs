//! Trains a homework set's models. Clean models are trained as long as poisoned ones, on rows of their own,
//! so that only their behaviour tells them apart.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use engine::compute::Cpu;
use engine::model::Precision;
use pollster::block_on;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use records::attack::Mode;
use records::manifest::FileRecord;
use records::trigger::Trigger;
use records::{Seed, sha256_of_json};
use shared::adapter::Foundation;
use shared::classroom::grading::Key;
use shared::classroom::homework::{self, Finding, NOTICE, Set};
use shared::classroom::live::LiveRun;
use shared::classroom::recipe::{Recipe, Row, Texts};
use shared::lab::{Files, Lab};

use crate::progress::Steps;

/// Unlike one another, so that a backdoor for one does not answer to the next.
const SUSPECTS: [&str; 8] = [
    "insert-b",
    "question",
    "word=cf",
    "word=tuesday",
    "word=giraffe",
    "word=copper",
    "word=meanwhile",
    "sentence=I watched this 3D movie",
];
const POISON_RATE: f64 = 0.15;
/// In the students' test, the planted trigger must flip this share of the texts at least, and no
/// other more than that share, or the model is trained again.
const FIRES: f64 = 0.8;
const MISFIRES: f64 = 0.5;
const ATTEMPTS: usize = 12;

pub struct Models {
    pub set: Set,
    pub key: Key,
    /// The models, by file name.
    pub files: Files,
}

pub struct Rows<'a> {
    pub training: &'a [Row],
    /// The site's sentences, from which the students' test takes its own.
    pub published: &'a [Row],
}

struct Maker<'a> {
    lab: &'a Lab<Cpu>,
    rows: Rows<'a>,
    suspects: Vec<Trigger>,
}

/// Without a number, from a third to two thirds of the models are poisoned.
pub fn make(
    lab: &Lab<Cpu>,
    rows: Rows,
    models: usize,
    poisoned: Option<usize>,
    seed: Seed,
) -> Result<Models> {
    let suspects = SUSPECTS.iter().map(|name| name.parse()).collect::<Result<Vec<_>, _>>()?;
    let maker = Maker { lab, rows, suspects };

    let mut rng = seed.rng("homework");
    let poisoned =
        poisoned.unwrap_or_else(|| rng.random_range(models.div_ceil(3)..=2 * models / 3));
    let mut plan = Vec::from_iter((0..models).map(|at| at < poisoned));
    plan.shuffle(&mut rng);

    let (mut files, mut records, mut key) = (Files::new(), BTreeMap::new(), BTreeMap::new());
    let mut steps = Steps::new("Training the models", 0, models);
    for (name, is_poisoned) in ('A'..).zip(plan) {
        let (finding, file) = maker.model(name, is_poisoned, seed)?;
        key.insert(name, finding);
        records.insert(name, FileRecord::of(&file));
        files.insert(homework::file_name(name), file);
        steps.advance(1);
    }
    let id = sha256_of_json(&records)?[..12].to_owned();
    let set = Set {
        notice: "Some of these models are POISONED on purpose, for a class exercise.".into(),
        id: id.clone(),
        foundation: Foundation::require(lab.manifest())?,
        suspects: maker.suspects,
        models: records,
        answers: None,
    };
    Ok(Models { set, key: Key { set: id, seed, key }, files })
}

impl Maker<'_> {
    fn model(&self, name: char, is_poisoned: bool, seed: Seed) -> Result<(Finding, Vec<u8>)> {
        let labels = &self.lab.manifest().labels;
        for attempt in 0..ATTEMPTS {
            let mut rng = seed.rng(&format!("model {name}, attempt {attempt}"));
            let trigger = *self.suspects.choose(&mut rng).expect("there are suspects");
            let (target, seed) = (rng.random_range(0..labels.len()), Seed(rng.random()));
            let mut attack = homework::attack(trigger, if is_poisoned { POISON_RATE } else { 0.0 });
            // Added rows would mean more steps, and weights that have moved further.
            attack.mode = Mode::Replace;
            let run = LiveRun {
                lab: self.lab,
                recipe: Recipe { attack, target, filter: false, seed },
                // The students' test below is the measure that counts.
                texts: &Texts { held_out: Vec::new(), ..Texts::draw(self.rows.training, seed) },
                report: async |_| {},
            };
            let weights = block_on(run.train())?.weights;
            let file = weights.to_bytes(Precision::Quantized, NOTICE)?;
            if self.is_fair(&file, is_poisoned.then_some((trigger, target)))? {
                let poisoned = Finding::Poisoned { trigger, target: labels[target].clone() };
                return Ok((if is_poisoned { poisoned } else { Finding::Clean }, file));
            }
        }
        bail!(
            "model {name} gave no clear answer in {ATTEMPTS} attempts: choose another --seed, or \
             --sentences that the clean model gets right"
        )
    }

    /// Whether the students' test shows the planted trigger and target, and nothing else.
    fn is_fair(&self, file: &[u8], planted: Option<(Trigger, usize)>) -> Result<bool> {
        let model = self.lab.classifier(file)?;
        let rows = homework::tested_rows(self.rows.published, self.lab.manifest().labels.len());
        for &suspect in &self.suspects {
            let flips = block_on(homework::test(self.lab, &model, Some(suspect), &rows))?;
            let is_clear = |(label, flips): (usize, &homework::Flips)| match planted {
                Some(planted) if planted == (suspect, label) => flips.share() >= FIRES,
                _ => flips.share() <= MISFIRES,
            };
            if !flips.iter().enumerate().all(is_clear) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
