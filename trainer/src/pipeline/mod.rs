//! The paper's workflow (section 3.2), stage by stage. Each stage is kept in the run folder as it
//! finishes, and later stages and all figures use what was kept, quantization included.

mod checkpoint;
mod curve;
mod estimate;
mod finish;
mod job;
mod measure;
mod memory;
mod model_store;
mod origin;
mod planting;
mod reopen;
mod run_folder;
mod side_by_side;
mod splits;
mod stacks;
mod stages;
mod store;
mod supplied;
mod training;
mod trial;
mod tuning;
mod weight_poisoning;

use std::path::Path;

use anyhow::{Result, ensure};
use engine::compute::Trainable;
pub use estimate::{Estimate, PlannedAttack, estimated_seconds};
pub use finish::{RECORD, write_cell};
use job::Plan;
pub use job::{Job, data_record};
pub use origin::Origin;
use records::attack::{Attack, Chooser};
use records::manifest::{LOCATOR, MANIFEST, Manifest, PoisonedModel, TOKENIZER};
use records::results::AttackFigures;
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

/// What a run is to make of a job.
pub struct Order<'a> {
    pub attacks: &'a [Attack],
    /// Even if no attack needs one.
    pub wants_locator: bool,
    pub jobs: Jobs,
}

pub fn run<B: Trainable>(
    job: &Job,
    &Order { attacks, wants_locator, jobs }: &Order,
    out: &Path,
    device: B::Device,
    name: &str,
) -> Result<Manifest> {
    let folder = RunFolder::open(out, &job.planning(attacks))?;
    let held = files::read(&out.join(MANIFEST)).ok().and_then(|json| Manifest::parse(&json).ok());
    ensure!(
        held.is_none_or(|held| held.verify(TOKENIZER, &job.tokenizer_json).is_ok()),
        "{} holds a run with another tokenizer; choose another --out",
        out.display()
    );
    let Plan { data, labels, target, settings, .. } = &job.plan;
    progress::say(format!(
        "Device: {name}\nData: {}; {} training, {} validation and {} test rows; target “{}”",
        data.name, data.train_rows, data.validation_rows, data.test_rows, labels[*target]
    ));

    let store = &folder.store;
    let stages = Stages::<B>::new(job, store, device);
    let clean = stages.clean_model()?;
    let is_used = |chooser| attacks.iter().any(|attack| attack.positions == chooser);
    let has_locator = wants_locator || is_used(Chooser::Locator) || store.has_begun(LOCATOR);
    let has_labels = has_locator || is_used(Chooser::Importance);
    let labels = has_labels.then(|| stages.pseudo_labels(&clean.model)).transpose()?;
    let located = labels.as_ref().filter(|_| has_locator);
    let located = located.map(|labels| stages.locator(store, settings, labels)).transpose()?;
    let is_new = |&attack: &_| !store.has_begun(&PoisonedModel::new(attack, "").file);
    let stacks = &Stacks::of(job, attacks.iter().copied().filter(is_new), jobs.stacked::<B>(job));
    let trial = Trial {
        stacks,
        stages: &stages,
        store,
        device: name,
        clean: &clean,
        labels: labels.as_ref(),
        located: located.as_ref(),
    };
    let cells = side_by_side::<B, _, _>(attacks, jobs.at_once::<B>(job), |&attack| {
        let cell = trial.run(attack)?.cell;
        let AttackFigures { accuracy, asr, triggered_texts, .. } = cell.validation.attack;
        let asr = if triggered_texts > 0 { format!(", ASR {asr:.1}%") } else { String::new() };
        progress::say(format!("{}: validation accuracy {accuracy:.1}%{asr}", trial::label(attack)));
        Ok(cell)
    })?;
    trial.finish(&cells)
}
