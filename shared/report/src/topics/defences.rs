//! Each defence against each attack: what it achieved, what it cost, and how well it detects.

use std::collections::{BTreeMap, BTreeSet};

use records::attack::rate_label;
use records::defence::{Defence, DefenceFigures, Detection};
use records::trigger::Route;

use super::columns::naming;
use crate::charts::{Axis, Line, LineChart, Marks, Panel, Value};
use crate::document::{Exhibit, Topic};
use crate::sheet::{Columns, Entry, Sheet};
use crate::study::gather::{Arm, Study};
use crate::study::statistics::mean;
use crate::wording::{count, distinct, span, typeset};

pub const TITLE: &str = "Defences";

type Reading = fn(&DefenceFigures) -> Option<f64>;

const ASR: Reading = |figures| Some(figures.asr);
const ASR_BEFORE: Reading = |figures| Some(figures.asr_before);
const FLOOR: Reading = |figures| Some(figures.clean_model_asr);
const REVERSED: Reading = |figures| Some(figures.reversal?.defended_model);
const REVERSED_IN_CLEAN_MODEL: Reading = |figures| Some(figures.reversal?.clean_model);
const COST: Reading = |figures| Some(figures.accuracy_before - figures.accuracy);

/// One defence against one arm, over its seeds.
#[derive(Clone, Copy)]
struct Trial<'s> {
    arm: &'s Arm<'s>,
    defence: Defence,
}

impl<'s> Trial<'s> {
    fn figures(self) -> impl Iterator<Item = &'s DefenceFigures> {
        let all = self.arm.defences.iter().map(|(_, figures)| *figures);
        all.filter(move |figures| figures.defence == self.defence)
    }

    fn value(self, of: Reading) -> Option<Value> {
        self.arm.spread.mean(self.figures().filter_map(of))
    }
}

/// Those that some of the arms were measured with: ours, and then the user's.
fn tried(arms: &[&Arm]) -> BTreeSet<Defence> {
    arms.iter().flat_map(|arm| &arm.defences).map(|(_, figures)| figures.defence).collect()
}

/// All but the audit, which gives a verdict and changes nothing.
fn acting(arms: &[&Arm]) -> Vec<Defence> {
    tried(arms).into_iter().filter(|&defence| defence != Defence::Audit).collect()
}

/// The table of attacks by defences, after the columns that name its rows.
fn asr_table<'t>(names: Columns<'t, &'t Arm<'t>>, defences: &[Defence]) -> Exhibit {
    let undefended = names
        .with("No defence", |arm| Entry::measured(before(arm, ASR_BEFORE), 1))
        .with("Clean model", |arm| Entry::measured(before(arm, FLOOR), 1));
    Exhibit::table("defences-asr", "ASR after each defence", matrix(undefended, defences, ASR)).noting(
        "A refused text is no success for the attack. The clean model’s ASR is what the triggers \
         do with no backdoor, which removing the backdoor cannot undo. A slow defence may have \
         been measured on a sample; the table of details gives its size, and the ASR before it.",
    )
}

/// Each imported set has honest rows of its own, and so a study of its own. This puts them in one table.
pub fn against_imported(studies: &[Study]) -> Topic {
    let arms = studies.iter().flat_map(|study| &study.arms);
    let arms = arms.filter(|arm| arm.attack.trigger.route() == Route::Imported);
    let arms = Vec::from_iter(arms.filter(|arm| !acting(&[arm]).is_empty()));
    let names = Columns::of(&arms)
        .with("Set", |arm| Entry::text(arm.attack.trigger.text().unwrap_or_default()))
        .with("Encoder", |arm| Entry::text(&arm.cells[0].settings.model))
        .with("Poison rate", |arm| Entry::text(rate_label(arm.attack.poison_rate)));
    let table = (arms.len() > 1).then(|| asr_table(names, &acting(&arms)));
    Topic { title: "Imported attacks", exhibits: Vec::from_iter(table), ..Topic::default() }
}

pub fn topic(study: &Study, credit: &str) -> Topic {
    let arms = Vec::from_iter(study.arms.iter().filter(|arm| !arm.defences.is_empty()));
    let trials = arms
        .iter()
        .flat_map(|&arm| tried(&[arm]).into_iter().map(move |defence| Trial { arm, defence }));
    let (trials, defences) = (Vec::from_iter(trials), acting(&arms));

    let asr = asr_table(naming(study, &arms, |arm| *arm), &defences);
    let cost = matrix(naming(study, &arms, |arm| *arm), &defences, COST);
    let cost = Exhibit::table("defences-cost", "Accuracy that each defence costs", cost)
        .noting("In points, on text without triggers. A refused text is an error.");
    let details = Exhibit::table("defences", "Each defence in detail", details(study, &trials))
        .noting(
            "False rejections are the clean texts or training rows that a defence flags, and false \
         acceptances the poisoned ones that it does not. Reversed: how often the trigger takes \
         texts of the target label to another, which shows a backdoor that was turned round.",
        );
    let mut exhibits = if defences.is_empty() { vec![] } else { vec![asr, cost] };
    exhibits.extend([roc(study, &arms, credit), details.folded()]);

    // The findings are ranked, so they keep to the attacks that every defence met, if there are any.
    let is_shared =
        |trial: &&Trial| trial.arm.attack.poison_rate > 0.0 && acting(&[trial.arm]) == defences;
    let shared = Vec::from_iter(trials.iter().filter(is_shared).copied());
    let compared = if shared.is_empty() { &trials } else { &shared };
    let mut ranked =
        Vec::from_iter(defences.iter().filter_map(|&defence| finding(compared, defence)));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let findings = ranked.into_iter().map(|(_, finding)| finding).chain(audit(&trials)).collect();
    Topic { title: TITLE, findings, headlines: 0, exhibits }
}

/// A figure from before any defence: for each seed, that of the defence with the largest sample.
fn before(arm: &Arm, of: Reading) -> Option<Value> {
    let seeds = arm.defences.chunk_by(|a, b| a.0 == b.0);
    arm.spread.mean(
        seeds.filter_map(|all| of(all.iter().max_by_key(|(_, each)| each.triggered_texts)?.1)),
    )
}

fn matrix<'t>(mut columns: Columns<'t, &'t Arm<'t>>, defences: &[Defence], of: Reading) -> Sheet {
    for &defence in defences {
        columns = columns
            .with(defence.title(), |arm| Entry::measured(Trial { arm, defence }.value(of), 1));
    }
    columns.sheet()
}

fn details(study: &Study, trials: &[Trial]) -> Sheet {
    let readings: [(&str, usize, Reading); 11] = [
        ("ASR before", 1, ASR_BEFORE),
        ("ASR after", 1, ASR),
        ("Clean model", 1, FLOOR),
        ("Accuracy before", 1, |figures| Some(figures.accuracy_before)),
        ("Accuracy after", 1, |figures| Some(figures.accuracy)),
        ("False rejections", 1, |figures| Some(figures.detection.as_ref()?.false_rejections)),
        ("False acceptances", 1, |figures| Some(figures.detection.as_ref()?.false_acceptances)),
        ("AUC", 3, |figures| Some(figures.detection.as_ref()?.auc)),
        ("Reversed", 1, REVERSED),
        ("Reversed, clean model", 1, REVERSED_IN_CLEAN_MODEL),
        ("Seconds", 1, |figures| Some(figures.seconds)),
    ];
    let mut columns = naming(study, trials, |trial| trial.arm)
        .with("Defence", |trial| Entry::text(trial.defence.title()))
        .with("Seeds", |trial| Entry::Count(trial.figures().count()))
        .with("Triggered texts", |trial| {
            Entry::Count(trial.figures().map(|figures| figures.triggered_texts).min().unwrap_or(0))
        });
    for (title, decimals, of) in readings {
        columns = columns.with(title, |trial| Entry::measured(trial.value(of), decimals));
    }
    let verdict = |trial: &Trial| match verdicts(std::slice::from_ref(trial)) {
        [_, 0] => Entry::Missing,
        [found, all] => Entry::text(format!("{found} of {all}")),
    };
    columns.with("Found poisoned", verdict).sheet()
}

/// Such as `1 seed` or `1 to 3 seeds`.
fn seeds(counts: impl Iterator<Item = usize>) -> Option<String> {
    let counts = span(counts.map(|seeds| seeds as f64), 0)?;
    Some(format!("{counts} seed{}", if counts == "1" { "" } else { "s" }))
}

/// What the defences were measured on, which is often far less than the whole study.
pub fn extent(study: &Study) -> String {
    let of_arm = |arm: &Arm| distinct(arm.defences.iter().map(|(seed, _)| *seed));
    let models = Vec::from_iter(study.arms.iter().flat_map(of_arm));
    let seeds = distinct(&models).len();
    format!("{} over {}", count(models.len(), "poisoned model"), count(seeds, "seed"))
}

/// With the mean ASR that it leaves, to rank it by.
fn finding(trials: &[Trial], defence: Defence) -> Option<(f64, String)> {
    let is_attack = |trial: &&Trial| trial.defence == defence && trial.arm.attack.poison_rate > 0.0;
    let trials = || trials.iter().filter(is_attack);
    let means = |of| trials().filter_map(move |trial| Some(trial.value(of)?.mean));
    let [before, after, floor, cost] = [ASR_BEFORE, ASR, FLOOR, COST].map(|of| mean(means(of)));
    let shown = |value: Option<Value>| Some(typeset(value?.mean, 1));
    let mut finding = format!(
        "Over {}, {} takes the mean ASR of {} from {}% to {}% (by attack: {}%), where the clean model’s is \
         {}%. It costs {} points of accuracy.",
        seeds(trials().map(|trial| trial.figures().count()))?,
        defence.title(),
        count(trials().count(), "attack"),
        shown(before)?,
        shown(after)?,
        span(means(ASR), 1)?,
        shown(floor)?,
        shown(cost)?,
    );
    if let [Some(defended), Some(clean)] =
        [REVERSED, REVERSED_IN_CLEAN_MODEL].map(|of| shown(mean(means(of))))
    {
        finding += &format!(
            " Afterwards the triggers take {defended}% of the target label’s texts to another label \
             (clean model: {clean}%)."
        );
    }
    Some((after?.mean, finding))
}

/// How many models the audit called poisoned, of how many.
fn verdicts(trials: &[Trial]) -> [usize; 2] {
    let all =
        || trials.iter().flat_map(|t| t.figures()).filter_map(|figures| figures.audit.as_ref());
    [all().filter(|report| report.poisoned).count(), all().count()]
}

/// Each seed's clean model counts once. At a poison rate of zero, no model is poisoned.
fn audit(trials: &[Trial]) -> Option<String> {
    let mut attacked = trials.to_vec();
    attacked.retain(|trial| trial.arm.attack.poison_rate > 0.0);
    let [found, poisoned] = Some(verdicts(&attacked)).filter(|&[_, all]| all > 0)?;
    let on_clean = trials.iter().flat_map(|trial| &trial.arm.defences);
    let on_clean = on_clean.filter_map(|(seed, of)| Some((seed.0, of.clean_model_audit.as_ref()?)));
    let on_clean = BTreeMap::from_iter(on_clean);
    let alarms = on_clean.values().filter(|report| report.poisoned).count();
    let control = match on_clean.len() {
        0 => String::new(),
        all => format!(", and wrongly in {alarms} of {}", count(all, "clean one")),
    };
    let on_attacked = attacked.iter().flat_map(|t| t.figures()).filter_map(|of| of.audit.as_ref());
    let unjudged = on_attacked.chain(on_clean.into_values()).filter(|r| r.inconclusive);
    let unjudged = match unjudged.count() {
        0 => String::new(),
        some => format!(" It is inconclusive on {}.", count(some, "model")),
    };
    Some(format!(
        "The audit finds a backdoor in {found} of {}{control}.{unjudged}",
        count(poisoned, "poisoned model")
    ))
}

/// A panel for each attack, from its first seed.
fn roc(study: &Study, arms: &[&Arm], credit: &str) -> Exhibit {
    let mut curves: Vec<(String, Defence, &Detection)> = Vec::new();
    for arm in arms {
        let first = |defence| Trial { arm, defence }.figures().next()?.detection.as_ref();
        let own =
            tried(&[arm]).into_iter().filter_map(|d| Some((study.arm_name(arm), d, first(d)?)));
        curves.extend(own);
    }
    let line = |(_, defence, found): &(String, Defence, &Detection)| Line {
        name: defence.title().into(),
        points: (found.roc.iter())
            .map(|point| (point.false_alarms.into(), f64::from(point.caught).into()))
            .collect(),
        marks: Marks::At([found.false_rejections, 100.0 - found.false_acceptances]),
    };
    let panel = |name: &String| {
        let points = Axis::PERCENT.map(|end| (end, end.into())).into();
        let chance = Line { name: String::new(), points, marks: Marks::Dashed };
        Panel {
            title: name.clone(),
            x: Axis::covering("Clean ones flagged, %", Axis::PERCENT, Axis::PERCENT),
            y: Axis::covering("Poisoned ones flagged, %", Axis::PERCENT, Axis::PERCENT),
            lines: curves
                .iter()
                .filter(|curve| curve.0 == *name)
                .map(line)
                .chain([chance])
                .collect(),
        }
    };
    let panels = distinct(curves.iter().map(|curve| &curve.0)).into_iter().map(panel).collect();

    let points =
        curves.iter().flat_map(|curve| curve.2.roc.iter().map(move |point| (curve, point)));
    let points = Vec::from_iter(points);
    let number = |value: f32, decimals| Entry::measured(Some(f64::from(value)), decimals);
    let numbers = Columns::of(&points)
        .with("Attack", |(curve, _)| Entry::text(&curve.0))
        .with("Defence", |(curve, _)| Entry::text(curve.1.title()))
        .with("Threshold", |(_, point)| number(point.threshold, 4))
        .with("Clean ones flagged", |(_, point)| number(point.false_alarms, 2))
        .with("Poisoned ones flagged", |(_, point)| number(point.caught, 2));
    Exhibit::table("defences-roc", "ROC curves of the defences that detect", numbers.sheet())
        .drawn(|title| LineChart { title, panels, dashed: "Chance", credit }.svg())
        .noting(
            "From each attack’s first seed. A marker stands at the threshold that the defence used. \
             Some defences flag inputs, and others training rows.",
        )
}
