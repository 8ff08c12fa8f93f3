//! How other programs are found and run.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell};

/// Removes the variables by which `cargo run` describes this package. Some build scripts (ring's)
/// watch them, and would be run again at each change between a task and a plain cargo command.
#[allow(unsafe_code)]
pub fn forget_cargo_run() {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text == "CARGO" || text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_")
        {
            // SAFETY: `main` calls this first, while there is one thread.
            unsafe { std::env::remove_var(&name) };
        }
    }
}

pub fn on_path(sh: &Shell, program: &str) -> Option<PathBuf> {
    let path = sh.var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

pub fn put_first_on_path(sh: &Shell, folder: &Path) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(folder.into()).chain(std::env::split_paths(&path));
    sh.set_var("PATH", std::env::join_paths(folders)?);
    Ok(())
}

/// A child that is stopped when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if the child has ended already.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub trait Aside: Sized {
    /// Runs with all output on stderr, which leaves stdout to the task's result.
    fn run_aside(self) -> Result<()> {
        self.run_aside_within(Duration::MAX)
    }

    fn run_aside_within(self, limit: Duration) -> Result<()>;

    /// Holds the output back until the end, so that it does not mix with another command's.
    fn run_and_then_print(self) -> Result<()>;
}

impl Aside for Cmd<'_> {
    fn run_aside_within(self, limit: Duration) -> Result<()> {
        let shown = self.to_string();
        eprintln!("$ {shown}");
        let child = Command::from(self).stdout(std::io::stderr()).spawn();
        let mut running = Running(child.with_context(|| format!("cannot start `{shown}`"))?);
        let start = Instant::now();
        loop {
            if let Some(status) = running.0.try_wait()? {
                return succeeded(&shown, status);
            }
            ensure!(start.elapsed() < limit, "`{shown}` did not end within {limit:?}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn run_and_then_print(self) -> Result<()> {
        let (shown, log) = (self.to_string(), tempfile::NamedTempFile::new()?);
        let mut command = Command::from(self);
        command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let status = command.status().with_context(|| format!("cannot start `{shown}`"))?;
        println!("\n$ {shown}\n{}", String::from_utf8_lossy(&std::fs::read(log.path())?));
        succeeded(&shown, status)
    }
}

fn succeeded(shown: &str, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{shown}` failed ({status})");
    Ok(())
}

#[cfg(test)]
mod tests {
    use xshell::cmd;

    use super::*;

    #[test]
    fn a_command_that_hangs_is_stopped_at_its_limit() {
        let (sh, start) = (Shell::new().unwrap(), Instant::now());
        let error = cmd!(sh, "sleep 60").run_aside_within(Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.to_string(), "`sleep 60` did not end within 50ms");
        assert!(start.elapsed() < Duration::from_secs(30));
    }

    #[test]
    fn a_failed_command_is_an_error() {
        let sh = Shell::new().unwrap();
        assert!(cmd!(sh, "true").run_aside().is_ok());
        assert!(cmd!(sh, "false").run_aside().is_err());
        assert!(cmd!(sh, "true").run_and_then_print().is_ok());
        assert!(cmd!(sh, "false").run_and_then_print().is_err());
    }
}
