//! HTTP downloads, with time limits and a progress bar.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::progress;

/// The response to a GET, or `None` where the server has no such file for us.
pub fn request(url: &str) -> Result<Option<ureq::Response>> {
    let agent = ureq::builder()
        .timeout_connect(Duration::from_secs(20))
        .timeout_read(Duration::from_secs(300))
        .build();
    match agent.get(url).call() {
        Ok(response) => Ok(Some(response)),
        Err(ureq::Error::Status(401..=404, _)) => Ok(None),
        // The error's own text holds its causes already.
        Err(cause) => bail!("{cause}"),
    }
}

pub fn body(response: ureq::Response, name: &str) -> Result<Vec<u8>> {
    let size = response.header("Content-Length").and_then(|size| size.parse().ok());
    let bar = progress::bytes(&format!("Downloading {name}"), size.unwrap_or(0));
    let mut bytes = Vec::new();
    let read = bar.wrap_read(response.into_reader()).read_to_end(&mut bytes);
    read.with_context(|| format!("the download of {name} broke off"))?;
    Ok(bytes)
}
