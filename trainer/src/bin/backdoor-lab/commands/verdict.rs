//! How `scan` and `audit` end.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use records::findings::{Outline, Verdict};
use serde::Serialize;

use crate::terminal;

/// Prints the JSON if there is any, and else the outline.
pub fn print(outline: &Outline, json: Option<&impl Serialize>) -> Result<()> {
    let stdout = &mut std::io::stdout().lock();
    let printed = match json {
        Some(value) => writeln!(stdout, "{}", serde_json::to_string(value)?),
        None => terminal::findings(stdout, outline),
    };
    match printed {
        // `main` would exit with 0, but the verdict must reach a script that has stopped reading.
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        printed => Ok(printed?),
    }
}

pub fn status(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::NothingFound => 0,
        Verdict::Poisoned => 3,
        Verdict::Inconclusive => 4,
    })
}
