//! Gets a checkpoint's files into the Hugging Face cache, which Python's libraries share.
//!
//! This takes plain requests. The hf-hub crate fails on mirrors that send no ETag with a range, and
//! from 1.0 on it brings an async runtime and a storage client with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use shared::format::checkpoint;
use shared::format::manifest::MAX_FILE_BYTES;
use shared::settings::{DISTILBERT, MINILM, TINY_BERT};

use crate::{files, http};

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const VOCABULARY: &str = "vocab.txt";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

pub const DISTILGPT2: &str = "distilbert/distilgpt2";

struct Pin {
    commit: &'static str,
    weights_sha256: &'static str,
}

/// The presets' models, and ONION's, never change under a run or under the demo's adapters.
fn pin(id: &str) -> Option<Pin> {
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
        DISTILGPT2 => (
            "2290a62682d06624634c1f46a6ad5be0f47f38aa",
            "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
        ),
        _ => return None,
    };
    Some(Pin { commit, weights_sha256 })
}

/// Refuses a pinned model's folder if its weights have another sha256 than the published ones.
pub fn check_pin(id: &str, folder: &Path, sha256: &str) -> Result<()> {
    ensure!(
        pin(id).is_none_or(|pin| pin.weights_sha256 == sha256),
        "{} is not the published {id}: delete it, and it will be downloaded again",
        folder.join(WEIGHTS).display()
    );
    Ok(())
}

/// The folder that holds the model's files. A cached model needs no network.
pub fn snapshot(id: &str) -> Result<PathBuf> {
    let is_name = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    ensure!(
        id.split('/').count() <= 2 && id.split('/').all(is_name),
        "{id} is neither a folder nor the id of a model on the Hugging Face hub"
    );
    let home = cache_folder()?.join(format!("models--{}", id.replace('/', "--")));
    let pinned = pin(id).map(|pin| pin.commit.to_owned());
    let known = pinned.clone().or_else(|| std::fs::read_to_string(home.join("refs/main")).ok());
    let is_complete = |folder: &PathBuf| {
        let has = |name| folder.join(name).is_file();
        has(CONFIG) && has(WEIGHTS) && (has(TOKENIZER) || has(VOCABULARY))
    };
    if let Some(folder) = known.map(|at| home.join("snapshots").join(at.trim())).filter(is_complete)
    {
        return Ok(folder);
    }
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if ["1", "true", "yes", "on"].contains(&offline.as_str()) {
        bail!("{id} is not in the Hugging Face cache, and HF_HUB_OFFLINE forbids downloading it");
    }
    fetch(id, pinned, &home).with_context(|| format!("cannot get {id} from the Hugging Face hub"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache_folder() -> Result<PathBuf> {
    let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
    (under("HF_HUB_CACHE", "").or(under("HF_HOME", "hub")))
        .or(under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(dirs::home_dir()?.join(".cache/huggingface/hub")))
        .context("there is no home folder to keep models in: set HF_HOME")
}

fn fetch(id: &str, pinned: Option<String>, home: &Path) -> Result<PathBuf> {
    const ABSENT: &str = "there is no such public model, or it has no config.json";
    let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let url = |at: &str, name: &str| {
        format!("{}/{id}/resolve/{at}/{name}", endpoint.trim_end_matches('/'))
    };
    let commit = match &pinned {
        Some(commit) => commit.clone(),
        None => {
            let response = http::request(&url("main", CONFIG))?.context(ABSENT)?;
            let commit = response.header("x-repo-commit").filter(|commit| {
                commit.len() == 40 && commit.chars().all(|digit| digit.is_ascii_hexdigit())
            });
            commit.context("the server does not say which commit it serves")?.to_owned()
        }
    };
    let folder = home.join("snapshots").join(&commit);
    let get = |name| -> Result<Option<()>> {
        if folder.join(name).is_file() {
            return Ok(Some(()));
        }
        let Some(response) = http::request(&url(&commit, name))? else { return Ok(None) };
        files::write_whole(
            &folder.join(name),
            &http::body(response, name, MAX_FILE_BYTES as u64 + 1)?,
        )
        .map(Some)
    };
    get(CONFIG)?.context(ABSENT)?;
    if pinned.is_none() {
        checkpoint::architecture(&files::read(&folder.join(CONFIG))?)?;
    }
    if get(TOKENIZER)?.is_none() {
        get(TOKENIZER_CONFIG)?;
        get(VOCABULARY)?.context("it has neither a tokenizer.json nor a vocab.txt")?;
    }
    get(WEIGHTS)?.context("it has no model.safetensors")?;
    if pinned.is_none() {
        files::write_whole(&home.join("refs/main"), commit.as_bytes())?;
    }
    Ok(folder)
}
