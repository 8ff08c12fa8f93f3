//! The plan that makes a run or a cell again. No manifest holds it, so no site has its paths.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use records::attack::Attack;
use records::cell::PlanKeys;
use records::settings::Settings;
use records::trigger::{Route, Trigger};
use serde_json::{Value, json};

use super::job::Job;
use crate::data::{self, PoisonFiles, ReadOptions};

/// Where a job's rows came from, and how they were read.
#[derive(Default)]
pub struct Origin {
    pub data: Option<String>,
    pub data_name: Option<String>,
    pub data_credit: Option<String>,
    pub read: ReadOptions,
    pub rows: Option<usize>,
    pub poison: PoisonFiles,
    pub corpora: Vec<(Trigger, PathBuf)>,
}

impl Job {
    /// With every setting spelled out, and with paths from `folder`, which must exist.
    pub fn plan_keys(
        &self,
        settings: &Settings,
        attacks: &[Attack],
        has_locator: bool,
        folder: &Path,
    ) -> Result<PlanKeys> {
        let Origin { data, data_name, data_credit, read, rows, poison, corpora } = &self.origin;
        let folder = folder.canonicalize()?;
        let from_here = |path: &Path| -> Result<String> {
            // Not through a last link, whose name may be the data's.
            let path = match path.parent().zip(path.file_name()) {
                Some((above, name)) => Path::new(".").join(above).canonicalize()?.join(name),
                None => path.canonicalize()?,
            };
            let way = pathdiff::diff_paths(path, &folder).context("no path leads to it")?;
            Ok(way.display().to_string())
        };
        let optional = |path: &Option<PathBuf>| path.as_deref().map(from_here).transpose();
        let data = data.as_deref().map(|source| data::moved(source, from_here)).transpose()?;

        let Settings { classifier, locator, .. } = settings;
        let mut keys = vec![
            json!({ "data": data, "data_name": data_name, "data_credit": data_credit, "rows": rows }),
            json!(read),
            json!({
                "separator": read.separator.map(char::from),
                "poison_flags": optional(&poison.poison_flags)?,
                "triggered": optional(&poison.triggered)?,
                "target": self.plan.labels[self.plan.target],
                "preset": settings.preset,
                "model": optional(&self.checkpoint_folder)?.unwrap_or(settings.model.clone()),
                // TOML has no larger numbers.
                "seed": i64::try_from(settings.seed.0).map_or(json!(settings.seed.0.to_string()), Value::from),
                "max_tokens": settings.max_tokens,
                "epochs": classifier.epochs,
                "learning_rate": as_typed(classifier.learning_rate),
                "batch_size": classifier.batch_size,
                "dropout": as_typed(settings.encoder_dropout),
                "precision": settings.precision,
            }),
            json!(self.inputs),
        ];
        keys.extend(has_locator.then(|| {
            json!({
                "locator": settings.locator_kind,
                "locator_epochs": locator.epochs,
                "locator_learning_rate": as_typed(locator.learning_rate),
                "gamma": as_typed(settings.gamma),
            })
        }));

        let grid = |&Attack { trigger, positions, k, poison_rate, mode, labels }: &Attack| {
            let trigger = match corpora.iter().find(|corpus| corpus.0 == trigger) {
                Some((_, path)) => format!("rewrite={}", from_here(path)?),
                None => trigger.to_string(),
            };
            Ok(json!({
                "trigger": trigger, "positions": positions, "k": k,
                "poison_rate": poison_rate, "mode": mode, "labels": labels,
            }))
        };
        // The data brings its own attack again.
        let ours = attacks.iter().filter(|attack| attack.trigger.route() != Route::Imported);
        let grids = ours.map(grid).collect::<Result<Vec<_>>>()?;
        keys.extend((!grids.is_empty()).then(|| json!({ "grid": grids })));

        let all = keys.iter().filter_map(Value::as_object).flatten();
        let mut all = PlanKeys::from_iter(all.map(|(key, value)| (key.clone(), value.clone())));
        all.retain(|_, value| !value.is_null());
        Ok(all)
    }
}

/// Through text, so that 0.1 does not become 0.10000000149.
fn as_typed(number: f32) -> Option<f64> {
    number.to_string().parse().ok()
}
