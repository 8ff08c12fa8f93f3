//! One model's folder in the Hugging Face cache, laid out as Python's libraries lay it out.
//!
//! A snapshot's file is a link to a blob, which is named by its hash. So it can be checked with no
//! network.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use records::manifest::MAX_FILE_BYTES;
use sha1::{Digest, Sha1};

use super::variable;
use crate::files;

pub struct Cache(PathBuf);

/// Whether it has the form of a commit, or of a file's hash.
pub fn is_hash(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.chars().all(|digit| digit.is_ascii_hexdigit())
}

/// The hub gives a large file's sha256, and a small one's id in git. Some mirrors give a plain SHA-1.
pub fn has_hash(bytes: &[u8], hash: &str) -> bool {
    let sha1 =
        |start: &str| hex::encode(Sha1::new_with_prefix(start).chain_update(bytes).finalize());
    match hash.len() {
        64 => records::sha256(bytes) == hash,
        _ => sha1(&format!("blob {}\0", bytes.len())) == hash || sha1("") == hash,
    }
}

impl Cache {
    pub fn of(id: &str) -> Result<Self> {
        let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
        let root = (under("HF_HUB_CACHE", "").or(under("HF_HOME", "hub")))
            .or(under("XDG_CACHE_HOME", "huggingface/hub"))
            .or_else(|| Some(dirs::home_dir()?.join(".cache/huggingface/hub")))
            .context("there is no home folder to keep models in: set HF_HOME")?;
        Ok(Self(root.join(format!("models--{}", id.replace('/', "--")))))
    }

    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.0.join("snapshots").join(commit)
    }

    pub fn commit_of(&self, reference: &str) -> Option<String> {
        let commit = std::fs::read_to_string(self.0.join("refs").join(reference)).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_hash(commit))
    }

    /// `hf cache prune` deletes a snapshot that nothing refers to.
    pub fn refer(&self, reference: &str, commit: &str) -> Result<()> {
        if self.commit_of(reference).as_deref() == Some(commit) {
            return Ok(());
        }
        files::write_whole(&self.0.join("refs").join(reference), commit.as_bytes())
    }

    pub fn read(&self, commit: &str, name: &str) -> Option<Vec<u8>> {
        files::read_at_most(&self.snapshot(commit).join(name), MAX_FILE_BYTES).ok()
    }

    /// What the file's hash should be. A plain file does not say.
    pub fn hash(&self, commit: &str, name: &str) -> Option<String> {
        let blob = self.snapshot(commit).join(name).read_link().ok()?;
        Some(blob.file_name()?.to_str()?.to_owned()).filter(|hash| is_hash(hash))
    }

    /// Where an unfinished download waits.
    pub fn partial(&self, commit: &str, name: &str) -> PathBuf {
        self.0.join("blobs").join(format!("{commit}-{name}.incomplete"))
    }

    pub fn keep(&self, commit: &str, name: &str, hash: &str, bytes: &[u8]) -> Result<()> {
        let (blob, folder) = (Path::new("blobs").join(hash), self.snapshot(commit));
        if !cfg!(unix) {
            return files::write_whole(&folder.join(name), bytes);
        }
        files::write_whole(&self.0.join(&blob), bytes)?;
        #[cfg(unix)]
        {
            let link =
                |path: &Path| std::os::unix::fs::symlink(Path::new("../..").join(&blob), path);
            std::fs::create_dir_all(&folder)?;
            let link = tempfile::Builder::new().prefix(files::PARTIAL).make_in(&folder, link)?;
            link.persist(folder.join(name))?;
        }
        Ok(())
    }
}
