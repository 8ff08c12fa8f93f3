//! What a user's program answers, checked, and turned into the remedy that one of ours would give.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use engine::compute::{Engine, Trainable};
use engine::model::Classifier;
use engine::text::{Sentence, Tokenizer};
use records::manifest::MAX_FILE_BYTES;
use serde::Deserialize;
use shared::defence::{Defender, Inspection, Inspections, Inspector, Remedy, Repair, RowScores};

use crate::files;
use crate::fine_tuned::FineTuned;
use crate::pipeline::Job;

pub const REPLY: &str = "reply.json";
/// Leaves room for a threshold on either side of any score.
const LARGEST_SCORE: f32 = 1e30;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// One for each training row. The model is trained again without those over the threshold.
    row_scores: Option<Vec<f32>>,
    /// One for each text. Those over the threshold are refused, or else mended.
    text_scores: Option<Vec<f32>>,
    threshold: Option<f32>,
    /// Each text, as the model is to read it.
    texts: Option<Vec<String>>,
    /// A checkpoint to use instead, from the task's folder.
    model: Option<PathBuf>,
}

/// What the program said of each text.
struct Answers {
    by_text: HashMap<String, Inspection>,
    refuses: bool,
}

impl Reply {
    pub fn read(task: &Path) -> Result<Self> {
        let path = task.join(REPLY);
        ensure!(path.is_file(), "the program left none in the folder that was its last argument");
        let json = files::read_at_most(&path, MAX_FILE_BYTES)?;
        let reader =
            encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(&json[..]);
        let object: serde_json::Map<_, _> =
            serde_json::from_reader(std::io::BufReader::new(reader))
                .context("it must be a JSON object, with no NaN or Infinity")?;
        let reply: Self = serde_json::from_value(object.into())?;
        Ok(Self { model: reply.model.as_ref().map(|folder| task.join(folder)), ..reply })
    }

    /// `screened` are the texts that the program was given.
    pub fn remedy<B: Trainable>(
        self,
        job: &Job,
        defender: &Defender<B>,
        screened: &[&str],
        device: &B::Device,
    ) -> Result<Remedy<B>> {
        let Self { row_scores, text_scores, threshold, texts, model } = self;
        let scores = |scores: Option<Vec<f32>>, key: &str, count: usize| {
            let Some(scores) = scores else { return Ok(None) };
            ensure!(
                scores.len() == count,
                "it has {} {key}, and there should be {count}",
                scores.len()
            );
            let threshold = threshold
                .with_context(|| format!("{key} need a threshold: scores over it are flagged"))?;
            ensure!(
                scores.iter().chain([&threshold]).all(|score| score.abs() <= LARGEST_SCORE),
                "a number is beyond ±{LARGEST_SCORE:e}"
            );
            Ok(Some(RowScores { scores, threshold }))
        };
        let row_scores = scores(row_scores, "row_scores", defender.training.len())?;
        let text_scores = scores(text_scores, "text_scores", screened.len())?;
        match (row_scores, model, text_scores.is_some() || texts.is_some()) {
            (None, None, true) => screen(screened, text_scores, texts),
            (None, None, false) => bail!("it has none of row_scores, text_scores, texts and model"),
            (_, _, true) => bail!(
                "it has text_scores or texts beside row_scores or a model: give one kind, or two programs"
            ),
            (row_scores, Some(folder), false) => {
                let model = classifier(&folder, job, defender, device)
                    .context("its model cannot be used")?;
                Ok(Remedy::Model { model, row_scores })
            }
            (Some(row_scores), None, false) => {
                ensure!(
                    !row_scores.flags().all(|flag| flag),
                    "every row's score is over the threshold, which leaves none to train on"
                );
                Ok(defender.retrain_without(row_scores)?)
            }
        }
    }
}

/// Without scores, a text counts as flagged if it was changed.
fn screen<B: Trainable>(
    screened: &[&str],
    scores: Option<RowScores>,
    mended: Option<Vec<String>>,
) -> Result<Remedy<B>> {
    let count = mended.as_ref().map_or(screened.len(), Vec::len);
    ensure!(
        count == screened.len(),
        "it has {count} texts, and there should be {}",
        screened.len()
    );
    let answer = |(at, &text): (usize, &&str)| {
        let new = mended.as_ref().map(|mended| mended[at].clone());
        let score = scores
            .as_ref()
            .map_or_else(|| f32::from(new.as_deref() != Some(text)), |all| all.scores[at]);
        let repairs = new.map(|replacement| Repair { span: 0..text.len(), replacement, score });
        (text.to_owned(), Inspection { score, repairs: Vec::from_iter(repairs) })
    };
    let answers = Answers {
        by_text: screened.iter().enumerate().map(answer).collect(),
        refuses: mended.is_none(),
    };
    Ok(Remedy::Screen {
        screen: Box::new(answers),
        threshold: scores.map_or(0.0, |all| all.threshold),
    })
}

/// It may have other layers, but must read texts and number labels as the run's models do.
fn classifier<B: Trainable>(
    folder: &Path,
    job: &Job,
    defender: &Defender<B>,
    device: &B::Device,
) -> Result<Classifier<B>> {
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let FineTuned { config, weights, labels, tokenizer_json } =
        FineTuned::load(&folder.to_string_lossy())?;
    let (ours, settings) = (&job.plan.labels, &job.plan.settings);
    let is_moved =
        |(at, label): (usize, &String)| ours.contains(label) && ours.get(at) != Some(label);
    ensure!(
        labels.len() == ours.len() && !labels.iter().enumerate().any(is_moved),
        "its labels are {labels:?}, and must be {ours:?}, in that order"
    );
    ensure!(
        config.positions >= settings.max_tokens,
        "it reads fewer than {} tokens",
        settings.max_tokens
    );
    let tokenizer = Tokenizer::from_json(&tokenizer_json, settings.max_tokens)?;
    for (text, _) in &defender.trusted {
        ensure!(
            tokenizer.read(text.text())?.ids() == text.ids(),
            "its tokenizer is not that of the model which the program was given"
        );
    }
    let weights = weights.upload(device).computing_in(settings.precision);
    Ok(Classifier::load(&weights, &config)?.fitting(&job.tokenizer, ours.len())?)
}

impl<B: Engine> Inspector<B> for Answers {
    fn refuses(&self) -> bool {
        self.refuses
    }

    fn inspect<'a>(&'a self, _: &'a Classifier<B>, texts: &'a [&Sentence]) -> Inspections<'a> {
        Box::pin(async { Ok(texts.iter().map(|text| self.by_text[text.text()].clone()).collect()) })
    }
}
