//! The folder that a user's program is given: all that our own defences may know, and nothing else.

use std::path::Path;

use anyhow::Result;
use engine::compute::Trainable;
use engine::model::Weights;
use serde_json::{Value, json};
use shared::defence::{Defender, Row};

use crate::checkpoint_writer::CheckpointWriter;
use crate::files;
use crate::pipeline::Job;

/// The same for every model, since any more would give the answer away.
const NOTICE: &str = "Given to a defence to examine. It may be POISONED, on purpose: do not use it to \
    classify anything that matters.";

pub fn write<B: Trainable>(
    folder: &Path,
    job: &Job,
    defender: &Defender<B>,
    texts: &[&str],
) -> Result<()> {
    let (labels, settings) = (&job.plan.labels, &job.plan.settings);
    let writer = CheckpointWriter {
        base: &Weights::default(),
        encoder: job.config,
        tokenizer_json: &job.tokenizer_json,
        max_tokens: settings.max_tokens,
        labels,
    };
    writer.write(
        &pollster::block_on(defender.weights.download())?,
        NOTICE,
        &folder.join("model"),
    )?;

    let rows = |rows: &[Row]| {
        lines(rows.iter().map(|(text, label)| json!({ "text": text.text(), "label": label })))
    };
    files::write_whole(&folder.join("train.jsonl"), &rows(defender.training))?;
    files::write_whole(&folder.join("trusted.jsonl"), &rows(&defender.trusted))?;
    files::write_whole(
        &folder.join("texts.jsonl"),
        &lines(texts.iter().map(|text| json!({ "text": text }))),
    )?;
    let task = json!({ "labels": labels, "pretrained": settings.model, "max_tokens": settings.max_tokens, "seed": settings.seed });
    files::write_json(&folder.join("task.json"), &task)
}

/// In ASCII, so that a program reads the same lines whatever its default encoding and its idea of a line end.
fn lines(values: impl Iterator<Item = Value>) -> Vec<u8> {
    let mut text = String::new();
    for unit in values.flat_map(|value| Vec::from_iter(format!("{value}\n").encode_utf16())) {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => text += &format!("\\u{unit:04x}"),
        }
    }
    text.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_ascii_and_reads_back() {
        let value = json!({ "text": "né \u{85}\u{2028}\n👍" });
        let line = lines([value.clone()].into_iter());
        assert!(line.is_ascii() && serde_json::from_slice::<Value>(&line).unwrap() == value);
    }
}
