//! Where downloads and the demo's quantized encoder are kept between runs.

use std::path::PathBuf;

use anyhow::{Context, Result};

/// The cache folder, which may not exist yet.
pub fn folder() -> Result<PathBuf> {
    std::env::var_os("BACKDOOR_LAB_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("backdoor-lab")))
        .context("there is no home folder to keep a cache in: set BACKDOOR_LAB_CACHE")
}
