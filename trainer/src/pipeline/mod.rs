//! The paper's workflow (section 3.2), stage by stage. Each stage is kept in the run folder as it
//! finishes, and later stages and all figures use what was kept, quantization included.

mod epochs;
mod estimate;
mod job;
mod run_folder;
mod stages;

use std::path::Path;

use anyhow::Result;
use shared::compute::Trainable;
use shared::format::manifest::{
    BASE, CLEAN, FORMAT, FileRecord, LOCATOR, LOCATOR_WORDS, MANIFEST, Manifest, PoisonedModel,
    TOKENIZER,
};
use shared::format::results::{Figures, Results};
use shared::settings::LocatorKind;

pub use estimate::Estimate;
pub use job::Job;
use job::Plan;
use run_folder::RunFolder;
pub use run_folder::holds_run;
use stages::Stages;

use crate::{files, progress};

const NOTICE: &str = "Made by Backdoor Lab for teaching and research. Every model under \"poisoned\" \
    has a backdoor, planted on purpose: do not use it to classify anything that matters.";

pub fn run<B: Trainable>(job: Job, out: &Path, device: B::Device, name: &str) -> Result<Manifest> {
    let folder = RunFolder::open(out, &job.plan)?;
    let Plan { data, labels, target, attacks, .. } = &job.plan;
    progress::say(format!(
        "Device: {name}\nData: {}; {} training, {} validation and {} test rows; target “{}”",
        data.name, data.train_rows, data.validation_rows, data.test_rows, labels[*target]
    ));

    let stages = Stages::<B>::new(&job, &folder, device);
    let (clean, accuracy) = stages.clean_model()?;
    let pseudo_labels = stages.pseudo_labels(&clean)?;
    let (located, locator) = stages.locator(&pseudo_labels)?;
    let mut figures = [0, 1].map(|at| Figures {
        clean_accuracy: accuracy[at],
        locator: locator[at].clone(),
        attacks: vec![],
    });
    let poisoned: Vec<_> =
        attacks.iter().map(|&a| PoisonedModel::new(a, &labels[*target])).collect();
    for model in &poisoned {
        let planted = stages.plant(model.attack, &pseudo_labels, &located)?;
        let measured = stages.poisoned_model(model, &planted, &clean, accuracy)?;
        figures.iter_mut().zip(measured).for_each(|(split, attack)| split.attacks.push(attack));
    }

    files::write_whole(&folder.path(TOKENIZER), &job.tokenizer_json)?;
    if let Some(base) = &job.quantized_base {
        files::write_whole(&folder.path(BASE), base)?;
    }
    let [validation, test] = figures;
    let results = Results { test, validation, device: name.into(), seconds: folder.seconds() };
    let manifest = manifest(&job, &folder, poisoned, results)?;
    files::write_json(&folder.path("results.json"), &manifest.results)?;
    files::write_json(&folder.path(MANIFEST), &manifest)?;
    Ok(manifest)
}

fn manifest(
    job: &Job,
    folder: &RunFolder,
    poisoned: Vec<PoisonedModel>,
    results: Results,
) -> Result<Manifest> {
    let has_words = job.plan.settings.locator_kind == LocatorKind::Paper;
    let optional = [job.quantized_base.as_ref().map(|_| BASE), has_words.then_some(LOCATOR_WORDS)];
    let names = [TOKENIZER, CLEAN, LOCATOR].into_iter().chain(optional.into_iter().flatten());
    let names = names.chain(poisoned.iter().map(|model| model.file.as_str()));
    let files =
        names.map(|name| Ok((name.into(), FileRecord::of(&files::read(&folder.path(name))?))));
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
    })
}
