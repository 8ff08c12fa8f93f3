//! A run's folder: who may write it, and which plan it may be given.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use records::attack::Attack;
use records::manifest::{CLEAN, FORMAT, LOCATOR, PoisonedModel};
use records::settings::Settings;
use serde_json::Value;

use super::Plan;
use super::store::{STAGES, Store};
use crate::files::{self, PARTIAL};
use crate::model_folder::{PLAN, holds_run};

const LOCK: &str = ".lock";

pub struct RunFolder {
    pub store: Store,
    /// The system releases it when this process ends, however it ends.
    _lock: File,
}

impl RunFolder {
    /// Takes a new or empty folder, or one that holds this same plan, with perhaps fewer attacks.
    pub fn open(folder: &Path, plan: &Plan) -> Result<Self> {
        let shown = folder.display();
        fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {shown}"))?;
        let is_ours = |name: &str| name == LOCK || name.starts_with(PARTIAL);
        let check = || match holds_run(folder) {
            true => same_run(folder, plan),
            false if names(folder)?.iter().all(|name| is_ours(name)) => Ok(()),
            false => bail!("it holds other files"),
        };
        let refusal = || format!("{shown} is left as it is; choose another --out");

        // Once before the lock, to leave no lock file in someone else's folder, and once under it.
        check().with_context(refusal)?;
        let lock =
            File::create(folder.join(LOCK)).with_context(|| format!("cannot write in {shown}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another process is training in {shown}"),
            locked => locked.with_context(|| format!("cannot lock {shown}"))?,
        }
        check().with_context(refusal)?;

        files::write_json(&folder.join(PLAN), plan)?;
        fs::create_dir_all(folder.join(STAGES))?;
        for place in [folder.into(), folder.join(STAGES)] {
            let mut left_over = names(&place)?.into_iter().filter(|name| name.starts_with(PARTIAL));
            left_over.try_for_each(|name| fs::remove_file(place.join(name)))?;
        }
        Ok(Self { store: Store::own(folder), _lock: lock })
    }
}

fn names(folder: &Path) -> Result<Vec<String>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    entries.map(|entry| Ok(entry?.file_name().display().to_string())).collect()
}

/// Refuses a plan that would change, or leave out, anything that the folder holds. What was only
/// asked for, and never saved, does not count: a failed command can be corrected.
fn same_run(folder: &Path, plan: &Plan) -> Result<()> {
    let held: Value = files::read_json(&folder.join(PLAN)).context("it holds other files")?;
    if let Some(found) = held["format"].as_u64().filter(|&found| found > FORMAT.into()) {
        bail!(records::Error::NewerFormat { found: found as u32, known: FORMAT });
    }
    let mut held: Plan = serde_json::from_value(held).context("it holds other files")?;
    let is_begun =
        |file: &str| folder.join(file).exists() || folder.join(STAGES).join(file).exists();
    if !is_begun(CLEAN) {
        return Ok(());
    }
    if !is_begun(LOCATOR) {
        let Settings { locator_kind, locator, gamma, .. } = plan.settings;
        held.settings = Settings { locator_kind, locator, gamma, ..held.settings };
    }
    // The data is known by its hash, whatever its file and its labels are called.
    held.labels.clone_from(&plan.labels);
    held.data.name.clone_from(&plan.data.name);
    held.data.credit.clone_from(&plan.data.credit);
    let attacks = std::mem::replace(&mut held.attacks, plan.attacks.clone());

    let has_model = |trigger: &str| {
        let mut own = attacks.iter().filter(|attack| attack.trigger.to_string() == trigger);
        own.any(|&attack| is_begun(&PoisonedModel::new(attack, "").file))
    };
    for (trigger, hash) in std::mem::take(&mut held.poison_sha256) {
        let is_other = plan.poison_sha256.get(&trigger).is_some_and(|planned| *planned != hash);
        ensure!(
            !(is_other && has_model(&trigger)),
            "it holds another run, with other texts for {trigger}"
        );
    }

    // Through text, so that an f32 reads as it was typed.
    let value = |plan| serde_json::from_str::<Value>(&serde_json::to_string(plan)?);
    if let Some(difference) = first_difference("", &value(&held)?, &value(plan)?) {
        bail!("it holds another run, whose {difference}");
    }
    let mut left_out = attacks.into_iter().filter(|attack| !plan.attacks.contains(attack));
    match left_out.find(|&attack| is_begun(&PoisonedModel::new(attack, "").file)) {
        Some(Attack { trigger, poison_rate, positions, k, mode, labels }) => bail!(
            "it holds another run, with --trigger {trigger} --poison-rate {poison_rate} \
             --positions {positions} --k {k} --mode {mode} --labels {labels}"
        ),
        None => Ok(()),
    }
}

fn first_difference(path: &str, held: &Value, planned: &Value) -> Option<String> {
    match held.as_object() {
        Some(fields) => fields.iter().find_map(|(key, held)| {
            first_difference(&format!("{path}{key} "), held, &planned[key])
        }),
        None => (held != planned).then(|| format!("{path}is {held}, not {planned}")),
    }
}
