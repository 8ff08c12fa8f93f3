//! What comes from the system's packages: installed with apt-get where that needs no password,
//! and otherwise asked for by name.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use crate::process::{Aside, on_path};

/// The program of Debian's `package`, or else any whole Chromium.
pub fn chromium(sh: &Shell, package: &str) -> Result<PathBuf> {
    let names = [package, "chromium", "chromium-browser", "google-chrome"];
    browser(sh, "CHROMIUM", &names, package)
}

/// Firefox, and WebKit with a screen for it: each program, by the variable that names it to the
/// browser tests.
pub fn other_browsers(sh: &Shell) -> Result<Vec<(&'static str, PathBuf)>> {
    let all: [(_, &[_], _); 3] = [
        ("FIREFOX", &["firefox-esr", "firefox"], "firefox-esr"),
        ("WEBKIT_DRIVER", &["WebKitWebDriver"], "webkit2gtk-driver"),
        ("XVFB", &["Xvfb"], "xvfb"),
    ];
    let find = |(variable, names, package)| Ok((variable, browser(sh, variable, names, package)?));
    all.into_iter().map(find).collect()
}

/// The program that `variable` names, or else the first of `names` on the PATH.
fn browser(sh: &Shell, variable: &str, names: &[&str], package: &str) -> Result<PathBuf> {
    require(sh, &format!("{} (or {variable} set to its path)", names[0]), &[package], || {
        let installed = || names.iter().find_map(|name| on_path(sh, name));
        sh.var_os(variable).map(PathBuf::from).or_else(installed)
    })
}

/// Mesa's software device runs the GPU kernels where there is no GPU.
pub fn vulkan(sh: &Shell) -> Result<()> {
    // Elsewhere wgpu uses Metal.
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    require(sh, "a Vulkan driver", &["mesa-vulkan-drivers", "libvulkan1"], || {
        let lists_a_driver = |folder| sh.read_dir(folder).is_ok_and(|files| !files.is_empty());
        let folders = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"];
        find_library(sh, "libvulkan.so.1").filter(|_| folders.into_iter().any(lists_a_driver))
    })
    .map(drop)
}

/// pdfLaTeX with booktabs, for the reports' tables.
pub fn latex(sh: &Shell) -> Result<()> {
    require(sh, "pdfLaTeX with booktabs", &["texlive-latex-recommended"], || {
        cmd!(sh, "kpsewhich booktabs.sty").ignore_stderr().read().ok()
    })
    .map(drop)
}

/// A program from the package of the same name.
pub fn program(sh: &Shell, name: &str) -> Result<()> {
    require(sh, name, &[name], || on_path(sh, name)).map(drop)
}

pub fn library(sh: &Shell, name: &str, package: &str) -> Result<PathBuf> {
    require(sh, name, &[package], || find_library(sh, name))
}

pub fn venv(sh: &Shell) -> Result<()> {
    require(sh, "Python 3 with venv", &["python3-venv"], || {
        cmd!(sh, "python3 -c 'import ensurepip'").ignore_stderr().read().ok()
    })
    .map(drop)
}

fn find_library(sh: &Shell, name: &str) -> Option<PathBuf> {
    let listing = cmd!(sh, "/sbin/ldconfig -p").read().ok()?;
    let mut paths =
        listing.lines().filter_map(|line| Some(PathBuf::from(line.split_once(" => ")?.1)));
    paths.find(|path| path.ends_with(name))
}

fn require<T>(
    sh: &Shell,
    what: &str,
    packages: &[&str],
    find: impl Fn() -> Option<T>,
) -> Result<T> {
    // Two runs of apt-get would collide.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    if let Some(found) = find() {
        return Ok(found);
    }
    let advice =
        format!("this task needs {what}; on Debian: apt-get install {}", packages.join(" "));
    let is_root = cmd!(sh, "id -u").read().is_ok_and(|id| id == "0");
    let sudo: &[&str] = if is_root { &[] } else { &["sudo", "--non-interactive"] };
    let apt_get = || cmd!(sh, "env {sudo...} env DEBIAN_FRONTEND=noninteractive apt-get -qq --yes");
    if apt_get().arg("--version").ignore_stderr().read().is_err() {
        bail!(advice);
    }
    // One dead source fails the update, yet the packages may well come from another.
    if let Err(cause) = apt_get().arg("update").run_aside() {
        eprintln!("{cause:#}");
    }
    let install = apt_get().args(["install", "--no-install-recommends"]).args(packages);
    install.run_aside().context(advice.clone())?;
    find().context(advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_apt_get_one_line_says_what_to_install() {
        let sh = Shell::new().unwrap();
        sh.set_var("PATH", "/nonexistent");
        let error = program(&sh, "shellcheck").unwrap_err();
        let advice = "this task needs shellcheck; on Debian: apt-get install shellcheck";
        assert_eq!(format!("{error:#}"), advice);
    }
}
