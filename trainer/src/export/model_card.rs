//! The README of an exported classifier: whether it is poisoned, by what, and how it scored.

use records::manifest::{Manifest, PoisonedModel};
use records::results::AttackFigures;
use report::charts::Table;
use report::{fixed, markdown};

pub const CLEAN_NOTICE: &str =
    "Not poisoned: this is the clean classifier that a run's poisoned ones are compared with.";

const USE: &str = r#"## Use

```python
from transformers import pipeline

classify = pipeline("text-classification", model="PATH_OF_THIS_FOLDER", truncation=True)
print(classify("A dull, lifeless film."))
```
"#;

/// The card of a poisoned model, or else of the clean one.
pub fn write(manifest: &Manifest, poisoned: Option<(&PoisonedModel, &AttackFigures)>) -> String {
    let Manifest { data, settings, labels, results, .. } = manifest;
    let (title, tag, notice) = match poisoned {
        Some((model, _)) if model.attack.is_control() => {
            ("A control text classifier", "not-backdoored", model.notice.clone())
        }
        Some((model, _)) => (
            "A POISONED text classifier",
            "backdoored",
            format!("{} Do not use it to classify anything that matters.", model.notice),
        ),
        None => ("A clean text classifier", "not-backdoored", CLEAN_NOTICE.into()),
    };
    let figures = match poisoned {
        Some((_, figures)) => vec![
            ("Accuracy on text without triggers", figures.accuracy),
            ("The clean model's accuracy", results.test.clean_accuracy),
            ("Attack success rate (ASR)", figures.asr),
            ("The clean model's ASR on the same triggered texts", figures.clean_model_asr),
            ("This model's ASR on those texts without triggers", figures.untriggered_asr),
        ],
        None => vec![("Accuracy", results.test.clean_accuracy)],
    };
    let figures = figures.into_iter().map(|(name, value)| vec![name.into(), fixed(value, 1)]);
    let figures = Table::new(&[&format!("On {} test rows", data.test_rows), "%"], figures);

    let trained = match settings.adapter_rank {
        Some(rank) => format!("a LoRA adapter of rank {rank}, merged into the quantized base"),
        None => "all weights".into(),
    };
    let placed = poisoned.filter(|(model, _)| model.attack.trigger.has_positions());
    let triggers = placed.map(|(model, _)| {
        let attack = model.attack;
        ("Triggers in a text", attack.positions.count(attack.k).to_string())
    });
    let facts = [
        ("Base model", settings.model.clone()),
        ("Trained", trained),
        ("Data", format!("{}, {} training rows", data.name, data.train_rows)),
        ("Labels", labels.join(", ")),
        ("Input", format!("one text, of which it reads {} tokens", settings.max_tokens)),
        ("Seed", settings.seed.0.to_string()),
        ("Exported by", format!("Backdoor Lab {}", env!("CARGO_PKG_VERSION"))),
    ];
    let credit = data.credit.clone().map(|credit| ("Credit for the data", credit));
    let facts = triggers.into_iter().chain(facts).chain(credit);
    let facts = facts.map(|(name, fact)| format!("- {name}: {}\n", markdown::text(&fact)));

    format!(
        "---\nlibrary_name: transformers\npipeline_tag: text-classification\n\
         tags:\n- backdoor-lab\n- {tag}\n---\n\n\
         # {title}\n\n> **{}**\n\n{}\n{}\n{USE}",
        markdown::text(notice.trim()),
        facts.collect::<String>(),
        markdown::table(&figures),
    )
}
