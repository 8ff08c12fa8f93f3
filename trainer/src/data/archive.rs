//! Fetches an archive once, and hands it out only when its size and hash are the published ones.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::http::Resource;

pub const MIRROR_VARIABLE: &str = "BACKDOOR_LAB_DATA_MIRROR";

pub struct Archive<'a> {
    /// The official address, without the file's name.
    pub home: &'a str,
    pub name: &'a str,
    pub bytes: u64,
    pub sha256: &'a str,
}

impl Archive<'_> {
    /// The archive's contents: from `cache` if they are there and sound, else from the mirror or
    /// the official address.
    pub fn fetch(&self, cache: &Path, mirror: Option<&str>) -> Result<Vec<u8>> {
        let path = cache.join(self.name);
        let cached = std::fs::read(&path).ok().map(|bytes| self.verified(bytes));
        if let Some(Ok(bytes)) = cached {
            return Ok(bytes);
        }
        let address =
            format!("{}/{}", mirror.unwrap_or(self.home).trim_end_matches('/'), self.name);
        let bytes = self.download(&address, &path).with_context(|| {
            format!(
                "{}cannot download {address} (to do it by hand, save {}/{} as {}; or set \
                 {MIRROR_VARIABLE} to the address of a folder that holds it)",
                if cached.is_some() { "the cached copy is damaged, and " } else { "" },
                self.home,
                self.name,
                path.display()
            )
        })?;
        crate::files::write_whole(&path, &bytes)?;
        Ok(bytes)
    }

    fn download(&self, address: &str, path: &Path) -> Result<Vec<u8>> {
        let partial = path.with_added_extension("incomplete");
        self.verified(Resource::new(address, None)?.download(&partial, self.name, self.bytes)?)
    }

    fn verified(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let size = bytes.len() as u64;
        ensure!(size <= self.bytes, "it has more than the expected {} bytes", self.bytes);
        ensure!(size == self.bytes, "it has {size} of the expected {} bytes", self.bytes);
        let sha256 = records::sha256(&bytes);
        ensure!(sha256 == self.sha256, "its sha256 is {sha256}, not {}", self.sha256);
        Ok(bytes)
    }
}
