//! Which defence works? From the study that sets most defences against the same poisoned models.

use records::Seed;
use records::defence::{Defence, DefenceFigures};
use serde_json::{Value, json};

use super::{Answer, average, credit, figure, figures, largest_full_block, size};
use crate::charts::{Bar, BarChart};
use crate::document::Exhibit;
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Study};
use crate::topics::columns::grouped_by;
use crate::wording::{distinct, typeset};

/// An attack is stopped if its ASR ends at most this far over the clean model's, in points.
const STOPPED_WITHIN: f64 = 10.0;

/// One poisoned model.
type Model<'s> = (&'s Arm<'s>, Seed);

/// A defence's figures: for each attack, those of each seed.
struct Record<'s> {
    defence: Defence,
    attacks: Vec<Vec<&'s DefenceFigures>>,
}

impl<'s> Record<'s> {
    fn new(defence: Defence, models: &[Model<'s>]) -> Self {
        let figures = |(arm, seed): Model<'s>| {
            let mut all = arm.defences.iter();
            all.find(|(own, of)| (*own, of.defence) == (seed, defence)).map(|(_, of)| *of)
        };
        let attacks = grouped_by(models, |(arm, _)| (arm.attack, arm.placer)).into_iter();
        let attacks = attacks.map(|seeds| seeds.into_iter().filter_map(figures).collect());
        Self { defence, attacks: attacks.collect() }
    }

    fn by_attack(&self, of: fn(&DefenceFigures) -> f64) -> Vec<f64> {
        self.attacks.iter().map(|seeds| average(seeds.iter().map(|each| of(each)))).collect()
    }

    fn mean(&self, of: fn(&DefenceFigures) -> f64) -> f64 {
        average(self.by_attack(of))
    }

    fn stopped(&self) -> usize {
        let left = self.by_attack(|figures| figures.asr - figures.clean_model_asr);
        left.into_iter().filter(|&left| left <= STOPPED_WITHIN).count()
    }

    fn cost(&self) -> f64 {
        self.mean(|figures| figures.accuracy_before - figures.accuracy)
    }

    fn bar(&self, name: &str, asr: fn(&DefenceFigures) -> f64) -> Bar {
        Bar {
            group: String::new(),
            name: name.into(),
            stands_out: false,
            mean: self.mean(asr),
            dots: self.by_attack(asr),
            clean_model: self.mean(|figures| figures.clean_model_asr),
            aside: None,
        }
    }
}

pub fn answer(studies: &[Study]) -> Option<Answer> {
    // From the last, so that the first wins a tie.
    let blocks = studies.iter().rev().map(|study| (study, largest_full_block(&defended(study))));
    let (study, (models, defences)) = blocks.max_by_key(|(_, block)| size(block))?;
    let mut records = Vec::from_iter(defences.iter().map(|&each| Record::new(each, &models)));
    records.sort_by(|a, b| a.mean(|of| of.asr).total_cmp(&b.mean(|of| of.asr)));
    let most = records.iter().map(Record::stopped).max()?;
    let is_best = |record: &Record| most > 0 && record.stopped() == most;

    // A slow defence may have been measured on a sample.
    let texts = |record: &Record| record.mean(|figures| figures.triggered_texts as f64);
    let fullest = records.iter().max_by(|a, b| texts(a).total_cmp(&texts(b)))?;
    let defended = records.iter().map(|record| Bar {
        stands_out: is_best(record),
        aside: Some(record.cost()),
        ..record.bar(record.defence.title(), |figures| figures.asr)
    });
    let undefended = fullest.bar("No defence", |figures| figures.asr_before);
    let bars = Vec::from_iter([undefended].into_iter().chain(defended));

    let attacks = fullest.attacks.len();
    let best = Vec::from_iter(records.iter().filter(|record| is_best(record)));
    let short = match best.len() {
        0 => json!({ "id": "answer-none-stops", "attacks": attacks }),
        count => json!({
            "id": "answer-best",
            "names": names(&best),
            "count": count,
            "stopped": most,
            "attacks": attacks,
        }),
    };
    let others = Vec::from_iter(records.iter().filter(|record| !is_best(record)));
    let mut reasons = Vec::from_iter(the_rest(others).filter(|_| most > 0));
    reasons.push(json!({ "id": "answer-stopped", "points": figure(STOPPED_WITHIN.to_string()) }));
    reasons.extend(best.iter().filter_map(|record| reversal(record)));

    let sheet = figures(Columns::of(&bars).with("Defence", |bar| Entry::text(&bar.name)))
        .with("Cost", |bar| Entry::measured(bar.aside, 1));
    let (credit, seeds) = (&credit(study), distinct(models.iter().map(|(_, seed)| seed)).len());
    let chart =
        Exhibit::table("defences", "ASR after each defence", sheet.sheet()).drawn(|title| {
            BarChart { title, dot: "One attack", aside: Some("Cost"), bars: &bars, credit }.svg()
        });
    Some(Answer {
        question: json!({ "id": "answer-defences-question" }),
        short,
        reasons,
        caption: json!({ "id": "answer-defences-caption" }),
        chart,
        note: json!({ "id": "answer-defences-note", "attacks": attacks, "seeds": seeds }),
    })
}

/// Each poisoned model with its defences. The audit gives a verdict, and changes nothing.
fn defended<'s>(study: &'s Study) -> Vec<(Model<'s>, Vec<Defence>)> {
    let arms = study.arms.iter().filter(|arm| arm.attack.poison_rate > 0.0);
    let models = arms.flat_map(|arm| {
        arm.defences.chunk_by(|a, b| a.0 == b.0).map(move |of_seed| {
            let mut defences = Vec::from_iter(of_seed.iter().map(|(_, figures)| figures.defence));
            defences.retain(|&defence| defence != Defence::Audit);
            defences.sort();
            ((arm, of_seed[0].0), defences)
        })
    });
    models.filter(|(_, defences)| !defences.is_empty()).collect()
}

fn name(Record { defence, .. }: &Record) -> Value {
    json!({ "id": "defence-title", "kind": defence.to_string(), "english": defence.title() })
}

fn names(records: &[&Record]) -> Value {
    records.iter().map(|record| name(record)).collect()
}

/// Such as `The others stop 9 (Scan) and 2 (BKI and Spelling).`
fn the_rest(mut records: Vec<&Record>) -> Option<Value> {
    records.sort_by_key(|record| std::cmp::Reverse(record.stopped()));
    let alike = grouped_by(&records, Record::stopped);
    let group = |all: &Vec<&Record>| {
        let stopped = all[0].stopped();
        json!({ "id": "answer-group", "stopped": stopped, "names": names(all) })
    };
    let groups = Vec::from_iter(alike.iter().map(group));
    (!groups.is_empty()).then(|| json!({ "id": "answer-others", "groups": groups }))
}

/// A defence can lower ASR by turning the backdoor round.
fn reversal(record: &Record) -> Option<Value> {
    let more = record.mean(|of| of.reversal.map_or(0.0, |it| it.defended_model - it.clean_model));
    (more > STOPPED_WITHIN / 2.0).then(|| {
        json!({ "id": "answer-reversal", "name": name(record), "points": figure(typeset(more, 1)) })
    })
}
