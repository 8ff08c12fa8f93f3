//! The paper's workflow (section 3.2), stage by stage. Each stage is kept in the run folder as it
//! finishes, and later stages and all figures use what was kept, quantization included.

mod checkpoint;
mod curve;
mod estimate;
mod job;
mod measure;
mod memory;
mod model_store;
mod planting;
mod reopen;
mod run_folder;
mod side_by_side;
mod splits;
mod stacks;
mod stages;
mod store;
mod training;
mod trial;
mod tuning;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use engine::compute::Trainable;
pub use estimate::{Estimate, PlannedAttack, estimated_seconds};
use job::Plan;
pub use job::{Job, data_record};
use records::cell::{CELLS, Cell, SplitFigures};
use records::manifest::{
    BASE, CLEAN, FORMAT, FileRecord, LOCATOR, LOCATOR_WORDS, MANIFEST, Manifest, PoisonedModel,
    TOKENIZER,
};
use records::results::{AttackFigures, Figures, Results};
use records::settings::LocatorKind;
use records::table::Split;
pub use reopen::{Run, training_rows};
use run_folder::RunFolder;
pub use side_by_side::{Jobs, side_by_side};
pub use splits::HeldOut;
pub use stacks::Stacks;
pub use stages::Stages;
pub use store::Store;
pub use trial::{Outcome, Trial};
pub use tuning::{Tuning, load_checkpoint};

use crate::{files, progress};

const NOTICE: &str = "Made by Backdoor Lab for teaching and research. Every model under \"poisoned\" \
    with a poison rate above 0 has a backdoor, planted on purpose: do not use it to classify anything that matters.";

pub fn run<B: Trainable>(
    job: Job,
    out: &Path,
    device: B::Device,
    name: &str,
    jobs: Jobs,
) -> Result<Manifest> {
    let folder = RunFolder::open(out, &job.plan)?;
    let held = files::read(&out.join(MANIFEST)).ok().and_then(|json| Manifest::parse(&json).ok());
    ensure!(
        held.is_none_or(|held| held.verify(TOKENIZER, &job.tokenizer_json).is_ok()),
        "{} holds a run with another tokenizer; choose another --out",
        out.display()
    );
    let Plan { data, labels, target, attacks, .. } = &job.plan;
    progress::say(format!(
        "Device: {name}\nData: {}; {} training, {} validation and {} test rows; target “{}”",
        data.name, data.train_rows, data.validation_rows, data.test_rows, labels[*target]
    ));

    let store = &folder.store;
    let stages = Stages::<B>::new(&job, store, device);
    let clean = stages.clean_model()?;
    let pseudo_labels = stages.pseudo_labels(&clean.model)?;
    let located = stages.locator(store, &job.plan.settings, &pseudo_labels)?;
    let is_new = |&attack: &_| !store.has_begun(&PoisonedModel::new(attack, "").file);
    let stacks = &Stacks::of(&job, attacks.iter().copied().filter(is_new), jobs.stacked::<B>(&job));
    let trial = Trial {
        stacks,
        stages: &stages,
        device: name,
        clean: &clean,
        labels: Some(&pseudo_labels),
        located: Some(&located),
    };
    let cells = side_by_side::<B, _, _>(attacks, jobs.at_once::<B>(&job), |&attack| {
        let cell = trial.run(attack)?.cell;
        let AttackFigures { accuracy, asr, .. } = cell.validation.attack;
        let label = trial::label(attack);
        progress::say(format!("{label}: validation accuracy {accuracy:.1}%, ASR {asr:.1}%"));
        Ok(cell)
    })?;

    let poisoned: Vec<_> =
        attacks.iter().map(|&a| PoisonedModel::new(a, &labels[*target])).collect();
    for (model, cell) in poisoned.iter().zip(&cells) {
        let path = cell_path(store, model);
        // The model is the same one, so what `defend` has measured of it still holds.
        let held = files::read(&path).ok().and_then(|json| Cell::parse(&json).ok());
        let defences = held.map(|held| held.defences).unwrap_or_default();
        write_cell(&path, &Cell { defences, ..cell.clone() })?;
    }
    reopen::keep_inputs(&job, store)?;
    files::write_whole(&store.path(TOKENIZER), &job.tokenizer_json)?;
    if let Some(base) = &job.quantized_base {
        files::write_whole(&store.path(BASE), base)?;
    }
    let figures = |split: Split, of: fn(&Cell) -> &SplitFigures| Figures {
        clean_accuracy: clean.accuracy[split],
        locator: located.figures[split].clone(),
        attacks: cells.iter().map(|cell| of(cell).attack.clone()).collect(),
    };
    let validation = figures(Split::Validation, |cell| &cell.validation);
    let test = figures(Split::Test, |cell| &cell.test);
    let results = Results { test, validation, device: name.into(), seconds: store.seconds() };
    let manifest = manifest(&job, store, poisoned, results)?;
    files::write_json(&store.path("results.json"), &manifest.results)?;
    files::write_json(&store.path(MANIFEST), &manifest)?;
    Ok(manifest)
}

fn cell_path(store: &Store, model: &PoisonedModel) -> PathBuf {
    store.path(CELLS).join(&model.file).with_extension("json")
}

/// On one line, since hundreds are kept in git.
pub fn write_cell(path: &Path, cell: &Cell) -> Result<()> {
    files::write_whole(path, (serde_json::to_string(cell)? + "\n").as_bytes())
}

fn manifest(
    job: &Job,
    store: &Store,
    poisoned: Vec<PoisonedModel>,
    results: Results,
) -> Result<Manifest> {
    let has_words = job.plan.settings.locator_kind == LocatorKind::Paper;
    let optional = [job.quantized_base.as_ref().map(|_| BASE), has_words.then_some(LOCATOR_WORDS)];
    let names = [TOKENIZER, CLEAN, LOCATOR].into_iter().chain(optional.into_iter().flatten());
    let names = names.chain(poisoned.iter().map(|model| model.file.as_str()));
    let files =
        names.map(|name| Ok((name.into(), FileRecord::of(&files::read(&store.path(name))?))));
    let Plan { labels, target, data, settings, .. } = job.plan.clone();
    Ok(Manifest {
        format: FORMAT,
        notice: NOTICE.into(),
        files: files.collect::<Result<_>>()?,
        labels,
        target,
        poisoned,
        data,
        settings,
        encoder: job.config,
        results,
        site: None,
    })
}
