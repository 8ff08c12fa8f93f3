//! Which files hold a checkpoint's weights: one, or the shards that an index lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use records::manifest::{MAX_FILE_BYTES, MAX_TEXT_FILE_BYTES};
use serde::Deserialize;

use super::{WEIGHTS, is_plain_name};
use crate::files::read_at_most;

pub(super) const INDEX: &str = "model.safetensors.index.json";
const MAX_BYTES: u64 = 2 * MAX_FILE_BYTES as u64;
const PICKLES: [&str; 2] = ["pytorch_model.bin", "pytorch_model.bin.index.json"];

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

/// The names of the weights' files in a folder, which must have them all.
pub fn held(folder: &Path) -> Result<Vec<String>> {
    files(folder, |name| Ok(folder.join(name).exists()), |_| Ok(()))
}

/// The same for a checkpoint that is elsewhere. `exists` tells whether it has a file, and `get`
/// puts that file into `folder`.
pub(super) fn files(
    folder: &Path,
    exists: impl Fn(&str) -> Result<bool>,
    get: impl Fn(&str) -> Result<()>,
) -> Result<Vec<String>> {
    if exists(WEIGHTS)? {
        get(WEIGHTS)?;
        return Ok(vec![WEIGHTS.into()]);
    }
    if !exists(INDEX)? {
        for pickle in PICKLES {
            ensure!(
                !exists(pickle)?,
                "it has no {WEIGHTS}, only a pickle ({pickle}), which could run code and is never \
                 loaded"
            );
        }
        bail!("it has no {WEIGHTS}");
    }
    get(INDEX)?;
    let index = read_at_most(&folder.join(INDEX), MAX_TEXT_FILE_BYTES)?;
    let index: Index = serde_json::from_slice(&index).context(format!("{INDEX} is damaged"))?;
    let (shards, mut bytes) = (BTreeSet::from_iter(index.weight_map.into_values()), 0);
    let is_shard = |name: &str| is_plain_name(name) && name.ends_with(".safetensors");
    if let Some(name) = shards.iter().find(|name| !is_shard(name)) {
        bail!("{INDEX} names {name:?}, which is no safetensors file beside it");
    }
    for shard in &shards {
        ensure!(exists(shard)?, "its shard {shard} is missing");
        get(shard)?;
        bytes += folder.join(shard).metadata()?.len();
        ensure!(bytes <= MAX_BYTES, "its shards have over {MAX_BYTES} bytes");
    }
    Ok(shards.into_iter().collect())
}
