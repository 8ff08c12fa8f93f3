//! One setting varied and the rest held: γ (the paper's Figure 5), the poison rate, and k.

use records::attack::{Attack, rate_label};

use super::columns::{grouped_by, of_arms, range};
use super::names::slug;
use crate::charts::{Axis, Line, LineChart, Marks, Panel};
use crate::document::{Exhibit, Topic};
use crate::sheet::Entry;
use crate::study::gather::{Arm, LocatorSetup, Study};
use crate::study::measure::{
    ASR, CLEAN_MODEL_ASR, Measure, Paired, TAG, TOP1_IN_TOP3, UNTRIGGERED_ASR, VALIDATION_ASR,
    VALIDATION_TAG, Verdict,
};
use crate::wording::{count, distinct, fixed, list};

/// The arms that are alike in `rest`, in order of `x`, wherever there are two or more.
fn curves<'s, K: PartialEq>(
    study: &'s Study,
    rest: impl Fn(&Arm) -> K,
    x: impl Fn(&Arm) -> f64,
) -> Vec<Vec<&'s Arm<'s>>> {
    let mut curves = grouped_by(&Vec::from_iter(&study.arms), rest);
    curves.retain(|curve| curve.len() > 1);
    curves.iter_mut().for_each(|curve| curve.sort_by(|a, b| x(a).total_cmp(&x(b))));
    curves
}

fn line(
    name: String,
    curve: &[&Arm],
    measure: Measure,
    x: impl Fn(&Arm) -> f64,
    marks: Marks,
) -> Line {
    let points = curve.iter().filter_map(|arm| Some((x(arm), arm.value(measure)?)));
    Line { name, points: points.collect(), marks }
}

pub fn gamma(study: &Study, credit: &str) -> Topic {
    let x = |arm: &Arm| arm.placer.locator.map_or(0.0, |setup| f64::from(setup.gamma));
    let design = |arm: &Arm| arm.placer.locator.map(|setup| LocatorSetup { gamma: 0.0, ..setup });
    let curves = curves(study, |arm| (arm.attack, design(arm)), x);
    let name = |arm: &Arm| {
        let names = [arm.attack.trigger.title()].into_iter();
        let names = names.chain(arm.placer.locator.map(|setup| study.locator_name(setup)));
        Vec::from_iter(names.chain(study.departures(arm.attack))).join(", ")
    };
    let arms = curves.concat();
    let panel = |(measure, unit, bounds): (Measure, &str, [f64; 2])| Panel {
        title: measure.name.into(),
        x: Axis::covering("γ", arms.iter().map(|arm| x(arm)), Axis::ANY),
        y: Axis::covering(unit, arms.iter().filter_map(|arm| arm.value(measure)), bounds),
        lines: (curves.iter())
            .map(|curve| line(name(curve[0]), curve, measure, x, Marks::EveryPoint))
            .collect(),
    };
    let shown = [
        (ASR, "%", Axis::PERCENT),
        (TAG, "points", Axis::ANY),
        (CLEAN_MODEL_ASR, "%", Axis::PERCENT),
        (TOP1_IN_TOP3, "% of texts", Axis::PERCENT),
    ];
    let validation = [("Validation ASR", VALIDATION_ASR), ("Validation TAG", VALIDATION_TAG)];
    let numbers = of_arms(study, &arms)
        .with("γ", |arm| Entry::measured(Some(x(arm)), 2))
        .measuring(&shown.map(|(measure, ..)| measure))
        .measuring(&validation.map(|(name, measure)| Measure { name, ..measure }));
    let figure = Exhibit::table(
        "figure-5",
        study.titled("The weight γ of the Locator’s second loss", "Figure 5"),
        numbers.sheet(),
    )
    .drawn(|title| LineChart { title, panels: shown.map(panel).into(), dashed: "", credit }.svg())
    .noting(
        "The paper prints no values for this figure. It takes γ = 0.2 for MR and 0.4 for \
             Sentiment140. To choose γ, use the validation columns of the numbers.",
    );
    let finding = |curve: &Vec<&Arm>| gamma_finding(study, curve, &name(curve[0]));
    let findings = curves.iter().filter_map(finding).collect();
    Topic { title: "Does γ matter?", findings, headlines: 0, exhibits: vec![figure] }
}

fn gamma_finding(study: &Study, curve: &[&Arm], name: &str) -> Option<String> {
    let usual = curve.iter().find(|arm| study.has_usual_gamma(arm)).unwrap_or(&curve[0]);
    let others = || curve.iter().filter(|arm| arm.placer != usual.placer);
    let verdicts = |paired: Paired| {
        let all = others().filter_map(|arm| Some(paired.difference(arm, usual)?.verdict()));
        Vec::from_iter(all.filter(|&verdict| verdict != Verdict::Untested))
    };
    let apart = |paired| verdicts(paired).iter().filter(|&&v| v != Verdict::WithinNoise).count();
    let noise = match verdicts(Paired::ASR).len() {
        0 => "One seed cannot show whether any difference is beyond noise.".into(),
        tested => format!(
            "Set against γ = {}, the difference is beyond noise for {} of {} in ASR, and for {} in TAG.",
            usual.placer.locator?.gamma,
            apart(Paired::ASR),
            count(tested, "value"),
            apart(Paired::TAG),
        ),
    };
    Some(format!(
        "{name}: over {} values of γ, ASR is {}% and TAG is {} points. {noise}",
        curve.len(),
        range(curve, ASR)?,
        range(curve, TAG)?,
    ))
}

/// A setting of the attack to draw ASR against.
struct Varied<'v> {
    id: &'static str,
    title: &'static str,
    axis: &'static str,
    x: &'v dyn Fn(Attack) -> f64,
    label: fn(Attack) -> String,
    /// The attack with this setting as the main tables have it.
    held: &'v dyn Fn(Attack) -> Attack,
}

pub fn poison_rate(study: &Study, credit: &str) -> Topic {
    let rates = study.arms.iter().map(|arm| arm.attack.poison_rate);
    // A logarithmic axis has no zero, so no poison at all stands one step before the least.
    let before_least = rates.filter(|&rate| rate > 0.0).fold(1.0, f64::min) / 3.0;
    let varied = Varied {
        id: "poison-rate",
        title: "ASR by poison rate",
        axis: "Poison rate (logarithmic)",
        x: &|attack| attack.poison_rate.max(before_least).ln(),
        label: |attack| rate_label(attack.poison_rate),
        held: &|attack| Attack { poison_rate: study.usual.poison_rate, ..attack },
    };
    varied.topic("How little poison is enough", study, credit)
}

pub fn k(study: &Study, credit: &str) -> Topic {
    let varied = Varied {
        id: "k",
        title: "ASR by the number of triggers",
        axis: "Triggers in a text, k",
        x: &|attack| attack.k as f64,
        label: |attack| attack.k.to_string(),
        held: &|attack| Attack { k: study.usual.k, ..attack },
    };
    varied.topic("How many triggers are enough", study, credit)
}

impl Varied<'_> {
    /// A figure for each way in which the other settings were held.
    fn topic(&self, title: &'static str, study: &Study, credit: &str) -> Topic {
        let curves =
            curves(study, |arm| ((self.held)(arm.attack), arm.placer), |arm| (self.x)(arm.attack));
        let mut curves = Vec::from_iter(curves.iter().map(Vec::as_slice));
        // The Locator comes first, and so has one colour in every figure.
        curves.sort_by_key(|curve| curve[0].placer.locator.is_none());
        let setting = |curve: &[&Arm]| study.departures((self.held)(curve[0].attack)).join(", ");
        let mut topic = Topic { title, ..Topic::default() };
        for curves in grouped_by(&curves, setting) {
            let setting = Some(setting(curves[0])).filter(|setting| !setting.is_empty());
            let with =
                setting.as_ref().map(|setting| format!(", with {setting}")).unwrap_or_default();
            let id = slug(&format!("{} {}", self.id, setting.unwrap_or_default()));
            let leading = curves.iter().filter(|curve| curve[0].placer == curves[0][0].placer);
            topic.findings.push(format!(
                "With {} positions{with}, ASR goes {}.",
                study.placer_name(curves[0][0].placer),
                list(leading.map(|curve| self.ends(curve)))
            ));

            let arms = curves.concat();
            let numbers =
                of_arms(study, &arms).measuring(&[ASR, CLEAN_MODEL_ASR, UNTRIGGERED_ASR, TAG]);
            let (panels, dashed) =
                (self.panels(study, &curves), "The clean model on the same texts");
            let figure = Exhibit::table(id, format!("{}{with}", self.title), numbers.sheet());
            topic
                .exhibits
                .push(figure.drawn(|title| LineChart { title, panels, dashed, credit }.svg()));
        }
        topic
    }

    fn ends(&self, curve: &[&Arm]) -> String {
        let [first, last] = [curve[0], curve[curve.len() - 1]].map(|arm| {
            format!("{}% at {}", fixed(arm.mean(ASR).unwrap_or(0.0), 1), (self.label)(arm.attack))
        });
        format!("from {first} to {last} ({})", curve[0].attack.trigger.title())
    }

    /// One for each trigger, on one scale.
    fn panels(&self, study: &Study, curves: &[&[&Arm]]) -> Vec<Panel> {
        let (x, arms) = (|arm: &Arm| (self.x)(arm.attack), curves.concat());
        let mut ticks = distinct(arms.iter().map(|arm| (x(arm), (self.label)(arm.attack))));
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let lines = |curve: &[&Arm]| {
            [(ASR, Marks::EveryPoint), (CLEAN_MODEL_ASR, Marks::Dashed)].map(|(measure, marks)| {
                line(study.placer_name(curve[0].placer), curve, measure, x, marks)
            })
        };
        let panel = |curves: Vec<&[&Arm]>| Panel {
            title: curves[0][0].attack.trigger.title(),
            x: Axis { title: self.axis.into(), ticks: ticks.clone() },
            y: Axis::covering("ASR, %", Axis::PERCENT, Axis::PERCENT),
            lines: curves.into_iter().flat_map(lines).collect(),
        };
        grouped_by(curves, |curve| curve[0].attack.trigger).into_iter().map(panel).collect()
    }
}
