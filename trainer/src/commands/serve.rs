//! `backdoor-lab serve`: the site, from memory, on this machine only.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use tiny_http::{Header, Request, Response, Server};

use crate::progress;
use crate::site::{self, Site};

const DEFAULT_PORT: u16 = 8080;

/// Show a run's models in the page, at an address on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  backdoor-lab serve runs/first")]
pub struct Serve {
    /// A run folder [default: the demo models]
    run: Option<PathBuf>,
    /// 0 takes any free port [default: 8080 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let site = site::assemble(self.run.as_deref())?;
        let listen = |port| {
            let server = Server::http((Ipv4Addr::LOCALHOST, port));
            server.map_err(|cause| anyhow!("cannot listen on port {port}: {cause}"))
        };
        let server =
            self.port.map_or_else(|| listen(DEFAULT_PORT).or_else(|_| listen(0)), listen)?;
        writeln!(std::io::stdout(), "http://{}/", server.server_addr())?;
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

fn respond(request: Request, site: &Site) -> std::io::Result<()> {
    // Another site can point its own name at this machine, and would then be able to read the models.
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    let name = host.and_then(|host| host.value.as_str().split(':').next());
    if !matches!(name, Some("127.0.0.1" | "localhost")) {
        return request.respond(Response::from_string("Use 127.0.0.1.").with_status_code(403));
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
