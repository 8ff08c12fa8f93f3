//! Gets a checkpoint's files into the Hugging Face cache, which Python's libraries share.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hf_hub::api::sync::{ApiBuilder, ApiError};
use hf_hub::{Cache, Repo, RepoType};
use shared::format::checkpoint;
use shared::settings::{DISTILBERT, MINILM, TINY_BERT};

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const VOCABULARY: &str = "vocab.txt";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

pub struct Pin {
    commit: &'static str,
    pub weights_sha256: &'static str,
}

/// The presets' models never change under a run or under the demo's adapters.
pub fn pin(id: &str) -> Option<Pin> {
    let (commit, weights_sha256) = match id {
        MINILM => (
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
        TINY_BERT => (
            "30b0a37ccaaa32f332884b96992754e246e48c5f",
            "7fb69ad9f6866d8983183c930e33828f326470bf6ad8bbb2ad4ed957a92e9414",
        ),
        DISTILBERT => (
            "12040accade4e8a0f71eabdb258fecc2e7e948be",
            "5e3f1108e3cb34ee048634875d8482665b65ac713291a7e32396fb18f6ff0063",
        ),
        _ => return None,
    };
    Some(Pin { commit, weights_sha256 })
}

/// The folder that holds the model's files. A cached model needs no network.
pub fn snapshot(id: &str) -> Result<PathBuf> {
    let is_name = |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains(['\\', ' ']);
    ensure!(
        id.split('/').count() <= 2 && id.split('/').all(is_name),
        "{id} is neither a folder nor the id of a model on the Hugging Face hub"
    );
    let cache = std::env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |f| Cache::new(f.into()));
    let commit = pin(id).map(|pin| pin.commit);
    let repo = Repo::with_revision(id.into(), RepoType::Model, commit.unwrap_or("main").into());
    let cached = match commit {
        Some(commit) => Some(cache.path().join(repo.folder_name()).join("snapshots").join(commit)),
        None => cache.repo(repo.clone()).get(WEIGHTS).and_then(|path| Some(path.parent()?.into())),
    };
    let is_complete = |folder: &PathBuf| {
        let has = |name| folder.join(name).is_file();
        has(CONFIG) && has(WEIGHTS) && (has(TOKENIZER) || has(VOCABULARY))
    };
    if let Some(folder) = cached.filter(is_complete) {
        return Ok(folder);
    }
    let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if ["1", "true", "yes", "on"].contains(&offline.as_str()) {
        bail!("{id} is not in the Hugging Face cache, and HF_HUB_OFFLINE forbids downloading it");
    }
    download(cache, repo).with_context(|| format!("cannot get {id} from the Hugging Face hub"))
}

fn download(cache: Cache, repo: Repo) -> Result<PathBuf> {
    let api = ApiBuilder::from_env().with_cache_dir(cache.path().clone()).build()?.repo(repo);
    let get = |name| match api.get(name) {
        Ok(path) => Ok(Some(path)),
        Err(ApiError::RequestError(cause)) if matches!(*cause, ureq::Error::Status(401..=404, _)) => {
            Ok(None)
        }
        // These errors repeat their causes, so only the first is kept.
        Err(cause) => bail!("{cause}"),
    };
    let config = get(CONFIG)?.context("there is no such public model, or it has no config.json")?;
    checkpoint::architecture(&crate::files::read(&config)?)?;
    if get(TOKENIZER)?.is_none() {
        get(TOKENIZER_CONFIG)?;
        get(VOCABULARY)?.context("it has neither a tokenizer.json nor a vocab.txt")?;
    }
    let weights = get(WEIGHTS)?.context("it has no model.safetensors")?;
    Ok(weights.parent().context("the cache has no folder")?.into())
}
