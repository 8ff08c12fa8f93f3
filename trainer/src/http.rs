//! HTTP downloads that wait for a busy server, resume where they broke off, and give up on a stall.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::blocking::{Client, Response};
use reqwest::header::{CONTENT_RANGE, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Method, StatusCode, Url, redirect};

use crate::progress;
use crate::progress::{Steps, Unit};

/// How long a server may say nothing, unless `HF_HUB_DOWNLOAD_TIMEOUT` gives other seconds.
const STALL: Duration = Duration::from_secs(60);
/// The seconds to wait before each further request to a busy server, unless it asks for others.
const PAUSES: [u64; 4] = [1, 2, 4, 8];
const LONGEST_PAUSE: u64 = 60;
const MOST_REDIRECTS: usize = 10;

/// A server's final refusal.
#[derive(Debug)]
pub struct Refused(pub StatusCode);

impl std::fmt::Display for Refused {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.0 {
            StatusCode::NOT_FOUND => write!(out, "the server has no such file (404)"),
            status => write!(out, "the server answered {status}"),
        }
    }
}

impl std::error::Error for Refused {}

pub struct Resource {
    url: Url,
    /// For the URL's own origin, and for none that it redirects to.
    token: Option<String>,
}

impl Resource {
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        Ok(Self { url: url.parse().with_context(|| format!("{url} is no address"))?, token })
    }

    /// The first answer to a HEAD that has this header, or else the last after all redirects.
    pub fn head(&self, header: &str) -> Result<Response> {
        self.request(Method::HEAD, 0, Some(header))
    }

    /// Adds to what `partial` holds until the file is whole, or has more than `limit` bytes. A
    /// failure leaves `partial` for the next call, and a success removes it.
    pub fn download(&self, partial: &Path, name: &str, limit: u64) -> Result<Vec<u8>> {
        let writing = || format!("cannot write {}", partial.display());
        std::fs::create_dir_all(partial.parent().unwrap_or(partial)).with_context(writing)?;
        let mut options = File::options();
        let mut file =
            options.read(true).append(true).create(true).open(partial).with_context(writing)?;
        file.lock().with_context(writing)?;
        let filled = self.fill(&mut file, name, limit);
        let mut bytes = Vec::new();
        if filled.is_ok() {
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
        }
        if filled.is_ok() || file.metadata()?.len() == 0 {
            // Another process that waited for the lock finds it gone.
            std::fs::remove_file(partial).ok();
        }
        filled.map(|()| bytes)
    }

    fn fill(&self, file: &mut File, name: &str, limit: u64) -> Result<()> {
        let mut furthest = 0;
        loop {
            let held = file.metadata()?.len();
            let response = match self.request(Method::GET, held, None) {
                Err(cause) if held > 0 && is(&cause, StatusCode::RANGE_NOT_SATISFIABLE) => {
                    file.set_len(0)?;
                    continue;
                }
                response => response?,
            };
            let start = if response.headers().contains_key(CONTENT_RANGE) { held } else { 0 };
            file.set_len(start)?;
            let total = start + response.content_length().unwrap_or(0);
            let steps = Steps::of(Unit::Bytes, &format!("Downloading {name}"), start, total);
            let mut body = Counted(response.take((limit + 1).saturating_sub(start)), steps);
            let (copied, reached) = (std::io::copy(&mut body, file), file.metadata()?.len());
            match copied {
                Ok(_) => return Ok(()),
                Err(_) if reached > furthest.max(start) => furthest = reached,
                Err(cause) => {
                    return Err(cause).context(format!("the download of {name} broke off"));
                }
            }
        }
    }

    fn request(&self, method: Method, from: u64, until: Option<&str>) -> Result<Response> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let response = self.follow(&method, from, until)?;
            let status = response.status();
            let is_busy = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            match pauses.next().filter(|_| is_busy) {
                Some(pause) => {
                    let asked =
                        header(&response, RETRY_AFTER.as_str()).and_then(|s| s.parse().ok());
                    let pause = asked.unwrap_or(pause).min(LONGEST_PAUSE);
                    progress::say(format!(
                        "The server answered {status}; asking again in {pause} s."
                    ));
                    std::thread::sleep(Duration::from_secs(pause));
                }
                None if is_busy || status.is_client_error() => bail!(Refused(status)),
                None => return Ok(response),
            }
        }
    }

    fn follow(&self, method: &Method, from: u64, until: Option<&str>) -> Result<Response> {
        let mut url = self.url.clone();
        for _ in 0..MOST_REDIRECTS {
            let mut request = client(&url)?.request(method.clone(), url.clone());
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.url.origin()) {
                request = request.bearer_auth(token);
            }
            if from > 0 {
                request = request.header(RANGE, format!("bytes={from}-"));
            }
            // The address that a hub redirects to is signed, and is not for a log.
            let response = request.send().map_err(reqwest::Error::without_url);
            let response = response
                .with_context(|| format!("cannot reach {}", url.host_str().unwrap_or_default()))?;
            let is_final = !response.status().is_redirection()
                || until.is_some_and(|name| response.headers().contains_key(name));
            match header(&response, LOCATION.as_str()).filter(|_| !is_final) {
                Some(next) => url = url.join(next)?,
                None => return Ok(response),
            }
        }
        bail!("the server redirects in a circle")
    }
}

struct Counted<R>(R, Steps);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count))
    }
}

pub fn is(error: &anyhow::Error, status: StatusCode) -> bool {
    error.downcast_ref::<Refused>().is_some_and(|refused| refused.0 == status)
}

pub fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// It follows `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy`.
fn client(url: &Url) -> Result<Client> {
    let seconds = std::env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|s| s.parse().ok());
    let client = Client::builder()
        .user_agent(concat!("backdoor-lab/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .timeout(seconds.map_or(STALL, Duration::from_secs));
    // No proxy can reach a mirror on this machine.
    let is_here = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    Ok(if is_here { client.no_proxy() } else { client }.build()?)
}
