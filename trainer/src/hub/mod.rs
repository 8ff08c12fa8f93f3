//! Gets a checkpoint's files into the Hugging Face cache, which Python's libraries share. A file is
//! checked before it is kept and whenever it is used, and a damaged one is fetched again.
//!
//! This takes plain requests. The hf-hub crate fails on mirrors that send no ETag with a range, and
//! from 1.0 on it brings a storage client with it.

mod cache;
mod pins;
pub(crate) mod weights;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use engine::checkpoint::Config;
use records::manifest::MAX_FILE_BYTES;
use reqwest::StatusCode;

use self::cache::{Cache, has_hash, is_hash};
use self::pins::Pin;
use crate::http::{self, Resource};
use crate::progress::say;

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const VOCABULARY: &str = "vocab.txt";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const ADDED_TOKENS: &str = "added_tokens.json";
const ALL_BUT_WEIGHTS: [&str; 6] =
    [CONFIG, TOKENIZER, VOCABULARY, TOKENIZER_CONFIG, ADDED_TOKENS, weights::INDEX];
pub(crate) const NO_TOKENIZER: &str = "it has neither a tokenizer.json nor a vocab.txt";

pub const DISTILGPT2: &str = "distilbert/distilgpt2";

const MAIN: &str = "main";
/// The reference to a pinned commit. `main` is left to whoever wants the newest.
const PINNED: &str = "backdoor-lab";
const COMMIT_HEADER: &str = "x-repo-commit";

/// Refuses a model by its `config.json`.
pub(crate) type Accepts = fn(&Config) -> records::Result<()>;

/// The folder that holds the model's files. A cached model needs no network.
pub fn snapshot(id: &str) -> Result<PathBuf> {
    snapshot_if(id, |_| Ok(()))
}

/// The same, but no more than the `config.json` is fetched of a model that `accepts` refuses.
pub(crate) fn snapshot_if(id: &str, accepts: Accepts) -> Result<PathBuf> {
    ensure!(
        id.split('/').count() <= 2 && id.split('/').all(is_plain_name),
        "{id} is neither a folder nor the id of a model on the Hugging Face hub"
    );
    let model = Model { id, cache: Cache::of(id)?, accepts };
    let commit = pins::of(id).map_or_else(|| model.newest(), |pin| model.pinned(pin));
    let commit = commit.map_err(|cause| {
        let advice = if http::is(&cause, StatusCode::FORBIDDEN) {
            "access to it is refused: accept its terms on the hub if it has any, and set HF_TOKEN"
        } else if http::is(&cause, StatusCode::UNAUTHORIZED) {
            "there is no such public model; for a private or gated one, set a valid HF_TOKEN"
        } else {
            return cause;
        };
        cause.context(advice)
    });
    let commit = commit.with_context(|| format!("cannot get {id} from the Hugging Face hub"))?;
    Ok(model.cache.snapshot(&commit))
}

/// Whether it can be one part of a path or an address, and lead nowhere else.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

struct Model<'a> {
    id: &'a str,
    cache: Cache,
    accepts: Accepts,
}

/// What the hub says of a file. A mirror may leave out any part.
struct Listing {
    commit: Option<String>,
    hash: Option<String>,
    bytes: Option<usize>,
}

impl Model<'_> {
    fn pinned(&self, Pin { commit, files }: Pin) -> Result<String> {
        for (name, hash) in files {
            let listing = Listing { commit: None, hash: Some(hash.into()), bytes: None };
            if !self.cache.read(commit, name).is_some_and(|held| has_hash(&held, hash)) {
                self.download(commit, name, &listing)?;
            }
        }
        // A cache that cannot be written cannot be pruned either.
        self.cache.refer(PINNED, commit).ok();
        Ok(commit.into())
    }

    /// The commit that is cached, or else the hub's newest.
    fn newest(&self) -> Result<String> {
        let Some(commit) = self.cache.commit_of(MAIN) else { return self.fetch(MAIN) };
        let has = |name: &str| self.cache.snapshot(&commit).join(name).is_file();
        let weights = weights::held(&self.cache.snapshot(&commit));
        let is_whole = has(CONFIG) && weights.is_ok() && (has(TOKENIZER) || has(VOCABULARY));
        let names = ALL_BUT_WEIGHTS.into_iter().chain(weights.iter().flatten().map(String::as_str));
        let checks = names.filter(|name| has(name)).map(|name| {
            let held = self.cache.read(&commit, name).unwrap_or_default();
            let by_hash = self.cache.hash(&commit, name).map(|hash| has_hash(&held, &hash));
            by_hash.or((!is_plausible(name, &held)).then_some(false))
        });
        let checks = Vec::from_iter(checks);
        if !is_whole || checks.contains(&Some(false)) {
            return self.fetch(&commit);
        }
        // Only the hub can vouch for a plain file. It is asked until it has, if it can be reached.
        if checks.contains(&None)
            && let Err(cause) = self.fetch(&commit)
        {
            ensure!(!cause.is::<Damaged>(), cause);
        }
        Ok(commit)
    }

    fn fetch(&self, revision: &str) -> Result<String> {
        let config = self.listing(revision, CONFIG)?;
        let config = config.context("there is no such public model, or it has no config.json")?;
        let commit = config.commit.context(
            "the server does not say which commit it serves; if this network has a sign-in page, \
             sign in first",
        )?;
        let get = |name: &str| -> Result<Option<()>> {
            let Some(listing) = self.listing(&commit, name)? else { return Ok(None) };
            match self.cache.read(&commit, name) {
                Some(held) if listing.fits(name, &held) => {
                    self.keep(&commit, name, &listing, &held)
                }
                Some(_) => self.download(&commit, name, &listing).context(Damaged(name.into())),
                None => self.download(&commit, name, &listing),
            }
            .map(Some)
        };
        get(CONFIG)?;
        (self.accepts)(&Config::parse(&self.cache.read(&commit, CONFIG).unwrap_or_default())?)?;
        let mut has_words = get(TOKENIZER)?.is_some();
        if !has_words || self.cache.snapshot(&commit).join(VOCABULARY).exists() {
            has_words |= get(VOCABULARY)?.is_some();
        }
        ensure!(has_words, NO_TOKENIZER);
        get(TOKENIZER_CONFIG)?;
        get(ADDED_TOKENS)?;
        let exists = |name: &str| Ok(self.listing(&commit, name)?.is_some());
        weights::files(&self.cache.snapshot(&commit), exists, |name| get(name).map(drop))?;
        self.cache.refer(MAIN, &commit)?;
        Ok(commit)
    }

    fn resource(&self, revision: &str, name: &str) -> Result<Resource> {
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        ensure!(
            !["1", "true", "yes", "on"].contains(&offline.as_str()),
            "the cache has no sound copy of it, and HF_HUB_OFFLINE forbids downloading one"
        );
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url =
            format!("{}/{}/resolve/{revision}/{name}", endpoint.trim_end_matches('/'), self.id);
        Resource::new(&url, variable("HF_TOKEN").map(|token| token.trim().into()))
    }

    /// `None` if there is no such file. Mirrors may give these headers to a HEAD alone.
    fn listing(&self, revision: &str, name: &str) -> Result<Option<Listing>> {
        let response = match self.resource(revision, name)?.head("x-linked-etag") {
            Err(cause) if http::is(&cause, StatusCode::NOT_FOUND) => return Ok(None),
            response => response?,
        };
        let header = |name| http::header(&response, name);
        let hash = |value: &str| {
            let hash = value.trim_start_matches("W/").trim_matches('"').to_lowercase();
            is_hash(&hash).then_some(hash)
        };
        let length = header("content-length").filter(|_| response.status().is_success());
        Ok(Some(Listing {
            commit: header(COMMIT_HEADER).and_then(hash),
            hash: header("x-linked-etag").or(header("etag")).and_then(hash),
            bytes: length.and_then(|length| length.parse().ok()).filter(|&bytes| bytes > 0),
        }))
    }

    fn download(&self, commit: &str, name: &str, listing: &Listing) -> Result<()> {
        let (resource, partial) = (self.resource(commit, name)?, self.cache.partial(commit, name));
        if self.cache.snapshot(commit).join(name).exists() {
            say(format!("The cached {name} of {} is damaged, and is fetched again.", self.id));
        }
        let download = || resource.download(&partial, name, MAX_FILE_BYTES as u64);
        let (is_resumed, mut bytes) = (partial.exists(), download()?);
        // What an earlier attempt left may not have been the file's beginning.
        if is_resumed && !listing.fits(name, &bytes) {
            bytes = download()?;
        }
        if !listing.fits(name, &bytes) {
            let is_page = bytes.trim_ascii_start().starts_with(b"<");
            ensure!(
                !is_page,
                "a web page came in place of {name}; if it is a sign-in page, sign in"
            );
            bail!("what came is not the published {}/{name}: it is cut off or altered", self.id);
        }
        self.keep(commit, name, listing, &bytes)
    }

    fn keep(&self, commit: &str, name: &str, listing: &Listing, bytes: &[u8]) -> Result<()> {
        let hash = listing.hash.clone().unwrap_or_else(|| records::sha256(bytes));
        self.cache.keep(commit, name, &hash, bytes)
    }
}

/// A cached file that the hub disowns, and that could not be replaced.
#[derive(Debug)]
struct Damaged(String);

impl std::fmt::Display for Damaged {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the cached {} is damaged", self.0)
    }
}

impl Listing {
    fn fits(&self, name: &str, bytes: &[u8]) -> bool {
        match &self.hash {
            Some(hash) => has_hash(bytes, hash),
            None => self.bytes.is_none_or(|size| size == bytes.len()) && is_plausible(name, bytes),
        }
    }
}

/// All that can be checked of a file with no hash.
fn is_plausible(name: &str, bytes: &[u8]) -> bool {
    match name {
        _ if name.ends_with(".safetensors") => safetensors::SafeTensors::deserialize(bytes).is_ok(),
        VOCABULARY => String::from_utf8_lossy(bytes).lines().any(|line| line == "[UNK]"),
        _ => serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok(),
    }
}
