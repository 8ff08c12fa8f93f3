//! `backdoor-lab serve`: the site, from memory, to this machine or to a room.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result};
use backdoor_lab::site;
use clap::Args;

use super::site_flags::SiteFlags;
use crate::bars::say;
use crate::server;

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
    #[command(flatten)]
    site: SiteFlags,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let site = site::open(self.run.as_deref(), &self.site.options()?)?;
        let listen = |port| {
            TcpListener::bind((self.host, port))
                .with_context(|| format!("cannot listen on port {port} of {}", self.host))
        };
        let listener =
            self.port.map_or_else(|| listen(DEFAULT_PORT).or_else(|_| listen(0)), listen)?;
        writeln!(std::io::stdout(), "http://{}/", listener.local_addr()?)?;
        if self.host.is_unspecified() {
            say("Others reach it at any of this machine's addresses, in place of 0.0.0.0.");
        }
        say("Open that address in a browser. Ctrl-C stops the server.");
        server::run(listener, site)
    }
}
