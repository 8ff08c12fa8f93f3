//! HTTP downloads, with time limits and a progress bar.

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::progress;

/// The response to a GET, or `None` where the server has no such file for us.
pub fn request(url: &str) -> Result<Option<ureq::Response>> {
    let agent = ureq::builder()
        .timeout_connect(Duration::from_secs(20))
        .timeout_read(Duration::from_secs(300))
        .try_proxy_from_env(!is_loopback(url))
        .build();
    // Hashes are of files as they are published, so the transport must not unpack them.
    match agent.get(url).set("Accept-Encoding", "identity").call() {
        Ok(response) => Ok(Some(response)),
        Err(ureq::Error::Status(401..=404, _)) => Ok(None),
        // The error's own text holds its causes already.
        Err(cause) => bail!("{cause}"),
    }
}

/// At most `limit` bytes of the response.
pub fn body(response: ureq::Response, name: &str, limit: u64) -> Result<Vec<u8>> {
    let size = response.header("Content-Length").and_then(|size| size.parse().ok());
    let bar = progress::bytes(&format!("Downloading {name}"), size.unwrap_or(0));
    let mut bytes = Vec::new();
    let read = bar.wrap_read(response.into_reader()).take(limit).read_to_end(&mut bytes);
    read.with_context(|| format!("the download of {name} broke off"))?;
    Ok(bytes)
}

/// ureq does not read NO_PROXY, and no proxy can reach a mirror on this machine.
fn is_loopback(url: &str) -> bool {
    ureq::get(url).request_url().is_ok_and(|url| {
        let host = url.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
