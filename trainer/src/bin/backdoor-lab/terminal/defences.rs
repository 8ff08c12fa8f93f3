//! Defences' figures as text for a terminal.

use std::io::{self, Write};

use backdoor_lab::defend::{Measured, MeasuredOn};
use records::attack::{Attack, rate_label};
use records::defence::{AuditReport, DefenceFigures, Detection, Reversal};
use records::manifest::Manifest;
use records::trigger::Route;

use crate::terminal::{printable, table};

const HEADER: [&str; 10] = [
    "defence",
    "ASR",
    "floor",
    "reversed (clean)",
    "accuracy",
    "clean flagged",
    "poison missed",
    "AUC",
    "texts",
    "time",
];
const LEGEND: &str = "\
ASR and accuracy are percentages, before → after; a refused text counts as an error.
The floor is the clean model's ASR on the same triggered texts.
Reversed: how often the trigger takes a text of the target label to another, after the defence and
in the clean model. Far above the clean model's, the backdoor has only been turned round.
Flagged and missed count inputs, or training rows for a defence on the training set.
Texts: how many clean + triggered ones were measured.";

pub fn defences(
    out: &mut impl Write,
    manifest: &Manifest,
    split: MeasuredOn,
    measured: &[Measured],
) -> io::Result<()> {
    let split =
        if split == MeasuredOn::Test { "the test split" } else { "half of the validation split" };
    writeln!(out, "On {split} of {}:", printable(&manifest.data.name))?;
    for model in measured.chunk_by(|a, b| a.attack == b.attack) {
        let Attack { trigger, poison_rate, mode, .. } = model[0].attack;
        let how = if trigger.route() == Route::Rows { format!(" ({mode})") } else { String::new() };
        writeln!(out, "\n{}, {}{how}", printable(&trigger.title()), rate_label(poison_rate))?;
        let figures = model.iter().map(|one| &one.figures);
        let rows = Vec::from_iter(figures.clone().filter(|one| one.audit.is_none()).map(row));
        if !rows.is_empty() {
            table(out, &[vec![HEADER.map(String::from).into()], rows].concat())?;
        }
        for DefenceFigures { audit, clean_model_audit, .. } in figures {
            for (name, report) in [("this", audit), ("the clean", clean_model_audit)] {
                if let Some(report) = report {
                    writeln!(
                        out,
                        "  Audit of {name} model: {}",
                        verdict(report, &manifest.labels)
                    )?;
                }
            }
        }
    }
    if measured.iter().any(|one| one.figures.audit.is_none()) {
        writeln!(out, "\n{LEGEND}")?;
    }
    manifest.data.credit.iter().try_for_each(|credit| writeln!(out, "Data: {}", printable(credit)))
}

fn row(figures: &DefenceFigures) -> Vec<String> {
    let detection =
        |cell: fn(&Detection) -> String| figures.detection.as_ref().map_or("–".into(), cell);
    vec![
        figures.defence.to_string(),
        format!("{:.1} → {:.1}", figures.asr_before, figures.asr),
        format!("{:.1}", figures.clean_model_asr),
        figures.reversal.map_or("–".into(), |Reversal { defended_model, clean_model }| {
            format!("{defended_model:.1} ({clean_model:.1})")
        }),
        format!("{:.1} → {:.1}", figures.accuracy_before, figures.accuracy),
        detection(|found| format!("{:.1}%", found.false_rejections)),
        detection(|found| format!("{:.1}%", found.false_acceptances)),
        detection(|found| format!("{:.2}", found.auc)),
        format!("{} + {}", figures.clean_texts, figures.triggered_texts),
        format!("{:.1} s", figures.seconds),
    ]
}

fn verdict(report: &AuditReport, labels: &[String]) -> String {
    let Some(first) = report.suspects.first() else {
        return "inconclusive. It is sure of too few clean texts, or they are too few to judge it on."
            .into();
    };
    let (trigger, label) = (printable(&first.trigger.title()), printable(&labels[first.label]));
    let moves = format!("moves {:.0}% of sure texts to “{label}”", first.flipped);
    if report.inconclusive {
        return format!("inconclusive. {trigger} {moves}, and falls just short of a trigger.");
    }
    if !report.poisoned {
        return format!(
            "no backdoor found. The nearest thing, {trigger}, {moves}.\n    Not checked: styles, \
             syntax, and sentences that work only when whole."
        );
    }
    let heads = report.heads.iter().map(|drift| {
        let (layer, head) = (drift.layer + 1, drift.head + 1);
        format!("{layer}:{head} ({:.2} → {:.2})", drift.before, drift.after)
    });
    let heads = Vec::from_iter(heads).join(", ");
    format!("POISONED. {trigger} {moves}.\n    Heads whose attention drifts to it: {heads}")
}
