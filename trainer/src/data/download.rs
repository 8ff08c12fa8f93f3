//! Fetches an archive once, and hands it out only when its size and hash are the published ones.

use std::io::Read;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub const MIRROR_VARIABLE: &str = "BACKDOOR_LAB_DATA_MIRROR";
const PATIENCE: Duration = Duration::from_secs(30);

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
        let bytes = self.download(&address).with_context(|| {
            format!(
                "{}cannot download {address} (to do it by hand, save {}/{} as {}; or set \
                 {MIRROR_VARIABLE} to the address of a folder that holds it)",
                if cached.is_some() { "the cached copy is damaged, and " } else { "" },
                self.home,
                self.name,
                path.display()
            )
        })?;
        std::fs::create_dir_all(cache)
            .with_context(|| format!("cannot create {}", cache.display()))?;
        crate::files::write_whole(&path, &bytes)?;
        Ok(bytes)
    }

    fn download(&self, address: &str) -> Result<Vec<u8>> {
        let agent = ureq::AgentBuilder::new()
            .timeout_connect(PATIENCE)
            .timeout_read(PATIENCE)
            .try_proxy_from_env(!is_loopback(address))
            .build();
        // The hash is of the packed file, so the transport must not unpack it.
        let response = match agent.get(address).set("Accept-Encoding", "identity").call() {
            Ok(response) => response,
            Err(ureq::Error::Status(status, _)) => bail!("the server answered {status}"),
            // Its text already holds its causes.
            Err(ureq::Error::Transport(error)) => bail!("{error}"),
        };
        let bar = crate::progress::bytes(self.name, self.bytes);
        let mut bytes = Vec::new();
        let outcome =
            bar.wrap_read(response.into_reader()).take(self.bytes + 1).read_to_end(&mut bytes);
        bar.finish_and_clear();
        outcome.context("the download broke off")?;
        self.verified(bytes)
    }

    fn verified(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let size = bytes.len() as u64;
        ensure!(size <= self.bytes, "it has more than the expected {} bytes", self.bytes);
        ensure!(size == self.bytes, "it has {size} of the expected {} bytes", self.bytes);
        let sha256 = shared::sha256(&bytes);
        ensure!(sha256 == self.sha256, "its sha256 is {sha256}, not {}", self.sha256);
        Ok(bytes)
    }
}

/// ureq does not read NO_PROXY, and no proxy can reach a mirror on this machine.
fn is_loopback(address: &str) -> bool {
    ureq::get(address).request_url().is_ok_and(|url| {
        let host = url.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
