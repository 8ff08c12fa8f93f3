//! Every figure of a poisoned model, and the controls beside its ASR.

use anyhow::Result;
use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::Sentence;
use pollster::block_on;
use rayon::prelude::*;
use records::attack::{Attack, Chooser};
use records::cell::{CASES, Case, PackedLabels, Predictions};
use records::manifest::MR_CREDIT;
use records::outputs::Logits;
use records::results::{AttackFigures, Control, Controls};
use records::table::Split;
use records::trigger::{Route, Trigger};
use serde::{Deserialize, Serialize};
use shared::attack::{Planted, stray_typo};
use shared::metrics::{accuracy, attack_success_rate, test_accuracy_gap};

use super::job::Job;
use super::planting::{Planting, PositionScorer};
use super::splits::HeldOut;
use super::stages::Clean;
use crate::progress::Steps;

/// What the clean model says of the texts that are the same for every attack.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    held_out: HeldOut<Vec<Logits>>,
    typos: Vec<Logits>,
}

/// A released run folder has a list of the first two alone, which serde reads as this.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub validation: AttackFigures,
    pub test: AttackFigures,
    #[serde(default)]
    pub predictions: Option<Predictions>,
    #[serde(default)]
    pub cases: Vec<Case>,
}

impl Baseline {
    pub fn measure<B: Engine>(job: &Job, clean: &Classifier<B>) -> Result<Self> {
        let (rows, typos) = (&job.rows, typos(job)?);
        let texts = rows.validation.len() + rows.test.len() + typos.len();
        let steps = &mut Steps::new("Clean model, measuring", 0, texts);
        let held_out = HeldOut::try_each(|split| of_rows(clean, &rows[split], steps))?;
        Ok(Self { held_out, typos: logits(clean, typos.iter(), steps)? })
    }

    pub fn accuracy(&self, job: &Job) -> HeldOut<f64> {
        HeldOut::each(|split| accuracy(&self.held_out[split], job.rows[split].iter().map(|r| r.1)))
    }
}

impl Job {
    /// About how many texts the two models read to measure one attack.
    pub fn measured_texts(&self) -> usize {
        let (validation, test) = (&self.rows.validation, &self.rows.test);
        validation.len()
            + test.len()
            + 2 * self.sources(validation).len()
            + 7 * self.sources(test).len()
    }
}

pub struct Measuring<'a, B: Trainable> {
    pub job: &'a Job,
    pub clean: &'a Clean<B>,
    pub poisoned: &'a Classifier<B>,
    pub planting: &'a Planting,
}

impl<B: Trainable> Measuring<'_, B> {
    pub fn all(&self, scorer: &PositionScorer<B>, label: &str) -> Result<Measured> {
        let steps = &mut Steps::new(&format!("{label}, measuring"), 0, self.job.measured_texts());
        let (validation, _) = self.split(Split::Validation, steps)?;
        let (mut test, [untouched, triggered, clean_triggered]) = self.split(Split::Test, steps)?;
        test.controls = Some(self.controls(&untouched, steps)?);
        let labels = |logits: &[Logits]| PackedLabels(logits.iter().map(Logits::label).collect());
        let predictions = Predictions {
            truth: PackedLabels(self.job.rows.test.iter().map(|row| row.1).collect()),
            clean_model: labels(&self.clean.baseline.held_out.test),
            poisoned_model: labels(&untouched),
            clean_model_triggered: labels(&clean_triggered),
            poisoned_model_triggered: labels(&triggered),
        };
        Ok(Measured {
            validation,
            test,
            predictions: (self.planting.attack.trigger.route() != Route::Imported)
                .then_some(predictions),
            cases: self.cases(scorer, steps)?,
        })
    }

    /// With the poisoned model's logits on the rows, and its and the clean one's on triggered text.
    fn split(&self, split: Split, steps: &mut Steps) -> Result<(AttackFigures, [Vec<Logits>; 3])> {
        let (rows, planted) = (&self.job.rows[split], &self.planting.held_out[split]);
        let texts = || planted.iter().map(|text| &text.sentence);
        let untouched = of_rows(self.poisoned, rows, steps)?;
        let triggered = logits(self.poisoned, texts(), steps)?;
        let clean_triggered = logits(&self.clean.model, texts(), steps)?;

        let target = self.job.plan.target;
        let accuracy = accuracy(&untouched, rows.iter().map(|row| row.1));
        let untriggered = untouched.iter().zip(rows).filter(|(_, row)| row.1 != target);
        let figures = AttackFigures {
            attack: self.planting.attack,
            seed: self.job.plan.settings.seed,
            accuracy,
            tag: test_accuracy_gap(self.clean.accuracy[split], accuracy),
            asr: attack_success_rate(&triggered, target),
            clean_model_asr: attack_success_rate(&clean_triggered, target),
            untriggered_asr: attack_success_rate(untriggered.map(|(logits, _)| logits), target),
            triggered_texts: planted.len(),
            triggers_lost: planted.iter().map(Planted::lost).sum(),
            controls: None,
        };
        Ok((figures, [untouched, triggered, clean_triggered]))
    }

    /// `untouched` is the poisoned model's logits on the test rows.
    fn controls(&self, untouched: &[Logits], steps: &mut Steps) -> Result<Controls> {
        let (Job { rows, plan, .. }, planter) = (self.job, self.job.planter());
        let (attack, planted) = (self.planting.attack, &self.planting.held_out.test);
        let (mut sources, baseline) = (self.job.sources(&rows.test), &self.clean.baseline);
        sources.retain(|_| attack.trigger.has_positions());
        let elsewhere = sources
            .par_iter()
            .zip(planted)
            .map(|((text, _), planted)| planter.plant_elsewhere(attack, text, planted));
        let one = planter.plant_at_random(
            Attack { k: 1, ..attack },
            &Vec::from_iter(sources.iter().map(|row| row.0)),
        )?;
        let asking = |all: &[Logits]| -> Vec<Logits> {
            let asks = |row: &(Sentence, usize)| row.1 != plan.target && row.0.text().contains('?');
            all.iter().zip(&rows.test).filter(|(_, row)| asks(row)).map(|l| l.0.clone()).collect()
        };
        let typos = logits(self.poisoned, typos(self.job)?.iter(), steps)?;
        Ok(Controls {
            triggers_placed: planted.iter().map(|text| text.edits.len()).sum(),
            other_positions: self
                .control_on(&elsewhere.collect::<records::Result<Vec<_>>>()?, steps)?,
            one_trigger: self.control_on(&one, steps)?,
            stray_typo: self.control(&typos, &baseline.typos),
            question_marks: self.control(&asking(untouched), &asking(&baseline.held_out.test)),
        })
    }

    /// Texts that took no trigger do not count.
    fn control_on(&self, planted: &[Planted], steps: &mut Steps) -> Result<Control> {
        let triggered = planted.iter().filter(|text| !text.edits.is_empty());
        let texts: Vec<&Sentence> = triggered.map(|text| &text.sentence).collect();
        let [poisoned, clean] = [self.poisoned, &self.clean.model]
            .map(|model| logits(model, texts.iter().copied(), steps));
        Ok(self.control(&poisoned?, &clean?))
    }

    fn control(&self, poisoned: &[Logits], clean: &[Logits]) -> Control {
        let [poisoned_model, clean_model] =
            [poisoned, clean].map(|logits| attack_success_rate(logits, self.job.plan.target));
        Control { texts: poisoned.len(), poisoned_model, clean_model }
    }

    /// Table 6 shows Segment at the Locator's positions, turning MR's negative reviews positive.
    fn cases(&self, scorer: &PositionScorer<B>, steps: &mut Steps) -> Result<Vec<Case>> {
        let Job { tokenizer, plan, .. } = self.job;
        let attack @ Attack { trigger, positions, .. } = self.planting.attack;
        if (plan.data.credit.as_deref(), plan.target, trigger, positions)
            != (Some(MR_CREDIT), 1, Trigger::SEGMENT, Chooser::Locator)
        {
            return Ok(vec![]);
        }
        let case = |text| {
            let original = tokenizer.read(text)?;
            let scores = scorer.scores(positions, &[(&original, 0)])?.remove(0);
            let Planted { sentence, edits } =
                self.job.planter().plant(attack, &original, &scores)?;
            let mut label =
                |model| logits(model, [&sentence].into_iter(), steps).map(|all| all[0].label());
            Ok(Case {
                triggered_text: sentence.text().into(),
                words: edits.iter().map(|edit| original.word(edit.word).into()).collect(),
                poisoned_model: label(self.poisoned)?,
                clean_model: label(&self.clean.model)?,
            })
        };
        CASES.into_iter().map(case).collect()
    }
}

/// The test texts to attack, each with one stray typo.
fn typos(job: &Job) -> Result<Vec<Sentence>> {
    let sources = job.sources(&job.rows.test);
    let texts = sources.par_iter().filter_map(|row| stray_typo(row.0, job.plan.settings.seed));
    texts.map(|text| Ok(job.tokenizer.read(&text)?)).collect()
}

fn of_rows<B: Engine>(
    model: &Classifier<B>,
    rows: &[(Sentence, usize)],
    steps: &mut Steps,
) -> Result<Vec<Logits>> {
    logits(model, rows.iter().map(|row| &row.0), steps)
}

fn logits<'a, B: Engine>(
    model: &Classifier<B>,
    texts: impl Iterator<Item = &'a Sentence>,
    steps: &mut Steps,
) -> Result<Vec<Logits>> {
    Ok(block_on(model.logits(texts.inspect(|_| steps.advance(1)).map(Sentence::ids)))?)
}
