//! Audits a classifier on disk or on the hub, and writes what it found.

mod subject;

use std::path::Path;

use anyhow::{Context, Result};
use engine::compute::Trainable;
use engine::model::Classifier;
use engine::text::Tokenizer;
use pollster::block_on;
use records::Seed;
use records::audit::Audit;
use shared::audit::{Auditor, Inquiry, account};
use shared::word_vectors::Lexicon;

pub use self::subject::Choice;
use self::subject::Subject;
use crate::data::{self, ReadOptions, Row};
use crate::device::{Device, on_device};
use crate::export::NewFolder;
use crate::model_folder::ModelFolder;
use crate::progress::{self, Steps};

pub const REPORT: &str = "report.html";
pub const JSON: &str = "audit.json";

/// The built-in sentences suit a model whose labels tell this share of theirs. Chance gives half.
const AGREEMENT: f64 = 0.68;
const EVERY_NTH_SENTENCE: usize = 9;

/// What `backdoor-lab audit` is told.
#[derive(Clone, Default)]
pub struct Auditing {
    /// A hub id, a checkpoint's folder, a run, `demo`, `demo:NAME`, or a model saved from the page.
    pub model: String,
    pub choice: Choice,
    /// Clean text of the model's domain, as for [`data::texts`]. Without it, the built-in sentences.
    pub texts: Option<String>,
    pub read: ReadOptions,
}

impl Auditing {
    /// With `out`, which must be a new or empty folder, writes [`REPORT`] and [`JSON`] there.
    pub fn run(&self, out: Option<&Path>, device: &Device) -> Result<Audit> {
        let texts = data::texts(self.texts.as_deref(), &self.read)?;
        texts.notices.iter().for_each(progress::say);
        let out = out.map(NewFolder::begin).transpose()?;
        let subject = Subject::open(&self.model, &self.choice)
            .with_context(|| format!("cannot audit {}", self.model))?;
        let (name, labels) = (subject.name.clone(), subject.labels.clone());

        let clean = Vec::from_iter(texts.rows.iter().map(|(row, text)| (*row, text.as_str())));
        let inquiry = on_device!(device, |B, handle| self.inquire::<B>(subject, &clean, &handle))?;
        let audit = account(&inquiry, name, &labels);
        if let Some(out) = out {
            let (title, credit) = (format!("Audit of {}", audit.model), texts.credit.as_deref());
            out.write(REPORT, report::findings::html(&audit.outline(), &title, credit))?;
            out.write(JSON, serde_json::to_vec_pretty(&audit)?)?;
            out.finish()?;
        }
        Ok(audit)
    }

    fn inquire<B: Trainable>(
        &self,
        Subject { config, weights, tokenizer, labels, .. }: Subject,
        clean: &[(usize, &str)],
        device: &B::Device,
    ) -> Result<Inquiry> {
        let model = &Classifier::<B>::load(&weights.upload(device), &config)
            .and_then(|model| model.fitting(&tokenizer, labels.len()))
            .with_context(|| format!("cannot audit {}", self.model))?;
        if self.texts.is_none() && !suits(model, &tokenizer, labels.len())? {
            let obstacle = "its labels do not follow the sentiment of the built-in reviews; give \
                            clean texts of its own kind with --texts";
            return Ok(Inquiry::obstructed(obstacle.into(), 0));
        }
        let (english, word_vectors) = ModelFolder::lexicon()?;
        let auditor = Auditor {
            model,
            tokenizer: &tokenizer,
            lexicon: Lexicon { tokenizer: &english, word_vectors: &word_vectors },
            seed: Seed(0),
            watch: &Steps::watcher("Audit"),
        };
        Ok(block_on(auditor.inquire(clean))?)
    }
}

/// Whether the model tells the built-in sentences' two labels apart, under whatever names.
fn suits<B: Trainable>(
    model: &Classifier<B>,
    tokenizer: &Tokenizer,
    labels: usize,
) -> Result<bool> {
    let built_in = data::load(None, &ReadOptions::default())?;
    let rows = Vec::from_iter(built_in.rows.iter().step_by(EVERY_NTH_SENTENCE));
    let texts = rows.iter().map(|row| tokenizer.read(&row.text)).collect::<Result<Vec<_>, _>>()?;
    let mut counts = vec![vec![0; built_in.labels.len()]; labels];
    for (Row { label, .. }, logits) in rows.iter().zip(block_on(model.logits(&texts))?) {
        counts[logits.label()][*label] += 1;
    }
    let agreeing: usize = counts.iter().filter_map(|counts| counts.iter().max()).sum();
    Ok(agreeing as f64 >= AGREEMENT * rows.len() as f64)
}
