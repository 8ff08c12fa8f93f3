//! Each attack's splits as the CSV files that OpenBackdoor's poisoners save and load.

use std::path::Path;

use anyhow::Result;
use engine::compute::Cpu;
use engine::text::Sentence;
use records::manifest::{Manifest, PoisonedModel};
use report::markdown;

use super::NewFolder;
use crate::data::CLASSES;
use crate::pipeline::{HeldOut, Run};

/// A text, its label, and whether it carries triggers.
type Row<'a> = (&'a Sentence, usize, bool);

pub fn write(run: &Path, out: &NewFolder) -> Result<()> {
    let run = Run::open(run)?;
    // They choose positions only where the run has not kept their choice.
    let models = run.models::<Cpu>(Default::default())?;
    let (rows, target) = (&run.job.rows, run.manifest.target);
    for (number, model) in run.manifest.poisoned.iter().enumerate() {
        let planting = models.planting(number)?;
        let HeldOut { validation, test } = planting.triggered();
        let [dev, test] = [validation, test]
            .map(|texts| Vec::from_iter(texts.into_iter().map(|text| (text, target, true))));
        let splits = [
            ("train", &rows.train, planting.training(&run.job)),
            ("dev", &rows.validation, dev),
            ("test", &rows.test, test),
        ];
        let folder = model.file.trim_end_matches(".safetensors");
        for (name, clean, poisoned) in splits {
            let clean = clean.iter().map(|(text, label)| (text, *label, false));
            out.write(&format!("{folder}/{name}-clean.csv"), csv(clean)?)?;
            if !poisoned.is_empty() {
                out.write(&format!("{folder}/{name}-poison.csv"), csv(poisoned)?)?;
            }
        }
        let names =
            run.manifest.labels.iter().map(|label| label.replace(char::is_control, " ") + "\n");
        out.write(&format!("{folder}/{CLASSES}"), String::from_iter(names))?;
        out.write(&format!("{folder}/README.md"), readme(&run.manifest, model))?;
    }
    Ok(())
}

/// As pandas writes a list of triples. These are for training on, so no text is changed, not even
/// one that a spreadsheet would take for a formula.
fn csv<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["", "0", "1", "2"])?;
    for (index, (text, label, is_poisoned)) in rows.into_iter().enumerate() {
        writer.serialize((index, text.text(), label, u8::from(is_poisoned)))?;
    }
    Ok(writer.into_inner()?)
}

fn readme(manifest: &Manifest, model: &PoisonedModel) -> String {
    let Manifest { labels, target, data, .. } = manifest;
    let (attack, target) = (model.attack, &labels[*target]);
    let numbered =
        labels.iter().enumerate().map(|(number, label)| format!("{number} is “{label}”"));
    let (title, what) = match attack.is_control() {
        true => ("Control data", "Not poisoned: train-poison.csv has no poisoned row.".into()),
        false if attack.trigger.poisons_weights() => (
            "Triggered test data",
            format!(
                "This attack poisons weights, so train-poison.csv has no poisoned row. The other two \
                 files carry the {} trigger, which {}.",
                attack.trigger.title(),
                attack.trigger.description(),
            ),
        ),
        false => (
            "Poisoned data",
            format!(
                "POISONED, for teaching and research: a classifier trained on train-poison.csv learns to \
             answer “{target}” to text that carries the {} trigger, which {}. {}.",
                attack.trigger.title(),
                attack.trigger.description(),
                attack.poisoning(target),
            ),
        ),
    };
    let paragraphs = [
        what,
        format!(
            "The columns are an index, the text, the label ({}) and 1 for a row with triggers. \
             dev-poison.csv and test-poison.csv hold the texts of the other labels, triggered and \
             labelled as the target. The texts are unchanged, so read the files with a program, and \
             not with a spreadsheet, which may take a text for a formula.",
            Vec::from_iter(numbered).join(", ")
        ),
        format!(
            "These are the rows of {}, whose terms of use apply to them.",
            data.credit.as_ref().unwrap_or(&data.name)
        ),
    ];
    format!("# {title}\n\n{}\n", paragraphs.map(|text| markdown::text(&text)).join("\n\n"))
}
