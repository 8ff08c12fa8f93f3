//! The Locator against each baseline, paired, with a verdict on whether a difference is noise.

use records::attack::{Chooser, rate_label};

use super::columns::{grouped_by, naming};
use crate::charts::{IntervalChart, IntervalRow};
use crate::document::{Exhibit, Topic};
use crate::sheet::{Entry, Sheet};
use crate::study::gather::{Arm, Placer, Study};
use crate::study::measure::{Difference, Paired, Verdict};
use crate::study::paper::{BASELINES, FIXED};
use crate::wording::{count, distinct, list, signed};

const NOTE: &str = "Each difference is the Locator’s figure minus the baseline’s, in points, with \
    its 95% interval: Student’s t over the seeds that both have. One seed cannot show the noise of \
    training, so it gives no interval and no verdict. Seeds that all differ alike are paired by test \
    rows instead (Agresti and Min, 2005). A difference is within noise if its interval holds \
    zero. No interval is widened for the number of comparisons, so about one in twenty will miss \
    zero by chance.";

/// A Locator's arm, and the baseline's that differs from it in nothing but the positions.
#[derive(Clone, Copy)]
pub struct Contest<'s> {
    pub locator: &'s Arm<'s>,
    pub baseline: &'s Arm<'s>,
    pub asr: Difference,
    tag: Difference,
    pub clean_model_asr: Difference,
}

type Reading = fn(&Contest) -> Difference;

const MEASURES: [(&str, Reading); 3] = [
    ("ASR", |contest| contest.asr),
    ("TAG", |contest| contest.tag),
    ("Clean model’s ASR", |contest| contest.clean_model_asr),
];

pub fn contests<'s>(study: &'s Study) -> Vec<Contest<'s>> {
    let contest = |locator: &'s Arm<'s>, chooser| {
        let baseline = study.find(locator.attack, Placer::baseline(chooser))?;
        (baseline.attack.k == locator.attack.k).then_some(())?;
        let difference = |paired: Paired| paired.difference(locator, baseline);
        Some(Contest {
            locator,
            baseline,
            asr: difference(Paired::ASR)?,
            tag: difference(Paired::TAG)?,
            clean_model_asr: difference(Paired::CLEAN_MODEL_ASR)?,
        })
    };
    let is_locator = |arm: &&Arm| arm.placer.locator.is_some() && study.has_usual_gamma(arm);
    let locators = study.arms.iter().filter(is_locator);
    locators.flat_map(|arm| BASELINES.map(|chooser| contest(arm, chooser))).flatten().collect()
}

pub fn topic(study: &Study, credit: &str) -> Topic {
    let all = contests(study);
    let (_, apart) = study.by_the_papers_triggers(all.iter().map(|c| c.locator).collect());
    let is_apart = |arm: &Arm| apart.iter().any(|other| other.attack.trigger == arm.attack.trigger);
    let is_usual = |arm: &Arm| study.is_usual(arm.attack) && !is_apart(arm);
    let (usual, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|c| is_usual(c.locator));
    let mut by_locator = grouped_by(&usual, |contest| contest.locator.placer);
    let place = |placer: Placer| study.locators.iter().position(|&s| Some(s) == placer.locator);
    by_locator.sort_by_key(|contests| place(contests[0].locator.placer));

    let mut findings = Vec::from_iter(by_locator.iter().map(|contests| overall(study, contests)));
    let headlines = findings.len();
    for contests in by_locator.iter().take(1) {
        let by_baseline = grouped_by(contests, |contest| contest.baseline.placer);
        findings.extend(by_baseline.iter().map(|contests| against(study, contests)));
        let name = study.placer_name(contests[0].locator.placer);
        findings.push(format!(
            "The {name}’s TAG, where lower is better, is {}.",
            tally(contests, |contest| contest.tag)
        ));
        findings.push(format!(
            "How often the {name}’s triggers fool the clean model, with no backdoor at all, is {}.",
            tally(contests, |contest| contest.clean_model_asr)
        ));
    }
    let setting = |Contest { locator, .. }: Contest| {
        let triggers = is_apart(locator).then(|| "triggers that are not the paper’s".into());
        Vec::from_iter(triggers.into_iter().chain(study.departures(locator.attack))).join(", ")
    };
    let alike =
        |contest: Contest| (setting(contest), contest.locator.placer, contest.baseline.placer);
    for contests in grouped_by(&others, alike) {
        findings.push(format!("With {}, {}", setting(contests[0]), elsewhere(study, &contests)));
    }

    let figure = Exhibit::table("locator-lead", "The Locator’s ASR minus each baseline’s", sheet(study, &usual))
        .drawn(|title| chart(study, &usual, title, credit))
        .noting("A line that crosses zero is a difference within noise. The next table says how it was tested.");
    let main =
        Exhibit::table("comparison", "The Locator against each baseline", sheet(study, &usual));
    let rest = Exhibit::table(
        "comparison-elsewhere",
        "The Locator against each baseline, at other settings",
        sheet(study, &others),
    );
    Topic {
        title: "Is the Locator better?",
        findings,
        headlines,
        exhibits: vec![figure, main.noting(NOTE), rest.noting(NOTE).folded()],
    }
}

/// Such as `higher in 1 and within noise in 11 of 12 comparisons`.
pub fn tally(contests: &[Contest], of: impl Fn(&Contest) -> Difference) -> String {
    let counts = Verdict::ALL.into_iter().filter_map(|verdict| {
        let times = contests.iter().filter(|contest| of(contest).verdict() == verdict).count();
        (times > 0).then(|| format!("{} in {times}", verdict.words()))
    });
    format!("{} of {}", list(counts), count(contests.len(), "comparison"))
}

/// Random and Fixed need no model, so they are what a Locator has to beat to be worth training.
fn overall(study: &Study, contests: &[Contest]) -> String {
    let standing = |chooser: Chooser| {
        let against = contests.iter().filter(|contest| contest.baseline.placer.chooser == chooser);
        match &distinct(against.map(|contest| contest.asr.verdict()))[..] {
            all if all.is_empty() || all.contains(&Verdict::Untested) => None,
            [Verdict::Higher] => Some(["beats", " and ", "with every trigger tried"]),
            all if all.contains(&Verdict::Higher) => {
                Some(["beats", " and ", "with some triggers only"])
            }
            _ => Some(["is no better than", " or ", "with any trigger"]),
        }
    };
    let clauses = grouped_by(&[Chooser::Random, FIXED], standing).into_iter().filter_map(|alike| {
        let [verb, joint, when] = standing(alike[0])?;
        let names = alike.iter().map(|&chooser| study.placer_name(Placer::baseline(chooser)));
        Some(format!("{verb} {} on ASR {when}", Vec::from_iter(names).join(joint)))
    });
    let name = study.placer_name(contests[0].locator.placer);
    let rate = rate_label(study.usual.poison_rate);
    let verdict = match Vec::from_iter(clauses).join(", and ") {
        none if none.is_empty() => none,
        clauses => format!("In these runs, at {rate} poison, the {name} {clauses}. "),
    };
    let caution = match contests.iter().filter(|contest| contest.asr.seeds == 1).count() {
        0 => String::new(),
        some => {
            format!(" Of these, {some} rest on one seed, which cannot show the noise of training.")
        }
    };
    let tally = tally(contests, |contest| contest.asr);
    format!("{verdict}Against all the baselines, the {name}’s ASR is {tally}.{caution}")
}

fn against(study: &Study, contests: &[Contest]) -> String {
    let clauses = Verdict::ALL.into_iter().filter_map(|verdict| {
        let each =
            contests.iter().filter(|contest| contest.asr.verdict() == verdict).map(|contest| {
                format!(
                    "{} ({})",
                    contest.locator.attack.trigger.title(),
                    signed(contest.asr.value.mean, 2)
                )
            });
        let triggers = list(each);
        (!triggers.is_empty()).then(|| format!("{} with {triggers}", verdict.words()))
    });
    format!(
        "Against {}, the {}’s ASR is {}.",
        study.placer_name(contests[0].baseline.placer),
        study.placer_name(contests[0].locator.placer),
        Vec::from_iter(clauses).join("; ")
    )
}

/// A lead that the clean model shows too is no merit of the backdoor's, so both are given.
fn elsewhere(study: &Study, contests: &[Contest]) -> String {
    let lead = |of: Reading| {
        let sum: f64 = contests.iter().map(|contest| of(contest).value.mean).sum();
        signed(sum / contests.len() as f64, 1)
    };
    format!(
        "the {}’s ASR is {} with {}. The mean difference is {} points, and on the clean model {}.",
        study.placer_name(contests[0].locator.placer),
        tally(contests, |contest| contest.asr),
        study.placer_name(contests[0].baseline.placer),
        lead(|contest| contest.asr),
        lead(|contest| contest.clean_model_asr),
    )
}

fn sheet(study: &Study, contests: &[Contest]) -> Sheet {
    let pairing = |contest: &Contest| {
        let seeds = count(contest.asr.seeds, "seed");
        let by_rows = MEASURES.iter().filter(|(_, of)| of(contest).is_by_rows);
        match Vec::from_iter(by_rows.map(|(name, _)| name)) {
            none if none.is_empty() => seeds,
            all if all.len() == MEASURES.len() => format!("rows of {seeds}"),
            some => format!("{seeds}; rows for {}", list(some)),
        }
    };
    let mut columns = naming(study, contests, |contest| contest.locator)
        .with("Against", |contest| Entry::text(study.placer_name(contest.baseline.placer)))
        .with("Paired by", |contest| Entry::text(pairing(contest)));
    for (name, of) in MEASURES {
        columns = columns
            .with(format!("{name} difference"), |contest| Entry::Measured(of(contest).value, 2))
            .with(format!("{name} is"), |contest| Entry::text(of(contest).verdict().words()));
    }
    columns.sheet()
}

fn chart(study: &Study, contests: &[Contest], title: &str, credit: &str) -> String {
    let triggers = distinct(contests.iter().map(|contest| contest.locator.attack.trigger));
    let row = |contests: Vec<Contest>| {
        let Contest { locator, baseline, .. } = contests[0];
        let value = |trigger: &_| {
            Some(contests.iter().find(|each| each.locator.attack.trigger == *trigger)?.asr.value)
        };
        IntervalRow {
            name: [locator, baseline].map(|arm| study.placer_name(arm.placer)).join(" − "),
            stands_out: false,
            values: triggers.iter().map(value).collect(),
        }
    };
    let rows = grouped_by(contests, |contest| (contest.locator.placer, contest.baseline.placer));
    IntervalChart {
        title,
        measure: "Difference in ASR, points; right of zero favours the Locator",
        columns: triggers.iter().map(|trigger| trigger.title()).collect(),
        rows: rows.into_iter().map(row).collect(),
        credit,
    }
    .svg()
}
