//! `backdoor-lab serve`: the site, from memory, to this machine or to a room.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use tiny_http::{Header, Request, Response, Server};

use crate::model_folder::SITE_MODELS;
use crate::progress;
use crate::site::{self, Site};

const DEFAULT_PORT: u16 = 8080;

/// Show a run's models in the page, at an address on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab serve runs/first")]
pub struct Serve {
    /// A run folder, or a site from `export` or `homework` [default: the demo models]
    run: Option<PathBuf>,
    /// 0 takes any free port [default: 8080 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// This machine's address on a network, to let everyone there open the page and its models
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST)]
    host: Ipv4Addr,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let site = contents(self.run.as_deref())?;
        let listen = |port| {
            let server = Server::http((self.host, port));
            server
                .map_err(|cause| anyhow!("cannot listen on port {port} of {}: {cause}", self.host))
        };
        let server =
            self.port.map_or_else(|| listen(DEFAULT_PORT).or_else(|_| listen(0)), listen)?;
        writeln!(std::io::stdout(), "http://{}/", server.server_addr())?;
        if self.host.is_unspecified() {
            progress::say(
                "Others reach it at any of this machine's addresses, in place of 0.0.0.0.",
            );
        }
        progress::say("Open that address in a browser. Ctrl-C stops the server.");
        std::thread::scope(|threads| {
            for request in server.incoming_requests() {
                // A visitor who leaves in the middle of a download is no error.
                threads.spawn(|| respond(request, &site).ok());
            }
        });
        Ok(())
    }
}

/// A site is served as it lies, with its own homework and whatever was edited in it.
fn contents(folder: Option<&Path>) -> Result<Site> {
    match folder {
        Some(folder)
            if folder.join("index.html").is_file() && folder.join(SITE_MODELS).is_dir() =>
        {
            site::read(folder)
        }
        run => site::assemble(run),
    }
}

fn respond(request: Request, site: &Site) -> std::io::Result<()> {
    // Another site can point its own name at this machine, and would then be able to read the models.
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    let name = host.and_then(|host| host.value.as_str().split(':').next());
    if !name.is_some_and(|name| name == "localhost" || name.parse::<Ipv4Addr>().is_ok()) {
        let refusal = Response::from_string("Use this machine's address in numbers, not a name.");
        return request.respond(refusal.with_status_code(403));
    }
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let path = if path.is_empty() { "index.html" } else { path };
    let Some(bytes) = site.get(path) else {
        return request.respond(Response::from_string("Not found.").with_status_code(404));
    };
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [("Content-Type", kind.as_ref()), ("Cache-Control", "no-cache")]
        .map(|(name, value)| Header::from_bytes(name, value).expect("the header is ASCII"));
    let response = Response::new(200.into(), headers.into(), &bytes[..], Some(bytes.len()), None);
    request.respond(response.with_chunked_threshold(usize::MAX))
}
