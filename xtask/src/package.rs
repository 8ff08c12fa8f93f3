//! Puts the binary and the page where they work without the checkout: an archive, or a prefix.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::build::{BINARY, PAGE, Product};
use crate::workspace::Workspace;

/// Writes `NAME.tar.gz` into `out`. It unpacks to one folder, `NAME`.
pub fn archive(workspace: &Workspace, product: &Product, out: &Path) -> Result<PathBuf> {
    let Workspace { sh, version, .. } = workspace;
    let name = format!("{BINARY}-{version}-{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let staging = tempfile::tempdir_in(sh.create_dir(out)?)?;
    let (staging, file) = (staging.path(), format!("{name}.tar.gz"));
    lay_out(sh, product, &staging.join(&name))?;
    cmd!(sh, "cp -R README.md LICENSE docs plans {staging}/{name}").run()?;
    cmd!(sh, "tar -czf {staging}/{file} -C {staging} {name}").run()?;
    std::fs::rename(staging.join(&file), out.join(&file))?;
    Ok(out.join(file))
}

/// Returns the command, a link in `root/bin`. The binary follows the link to find its page, so
/// nothing with as common a name as `page` lands among the user's programs.
pub fn install(sh: &Shell, product: &Product, root: &Path) -> Result<PathBuf> {
    let lib = sh.create_dir(root.join("lib"))?;
    let staging = tempfile::tempdir_in(&lib)?;
    let (new, installed) = (staging.path().join(BINARY), lib.join(BINARY));
    lay_out(sh, product, &new)?;
    sh.remove_path(&installed)?;
    std::fs::rename(new, installed)?;
    let command = sh.create_dir(root.join("bin"))?.join(BINARY);
    cmd!(sh, "ln -sf ../lib/{BINARY}/{BINARY} {command}").run()?;
    Ok(command)
}

/// Where `cargo install` puts its `bin`.
pub fn cargo_root() -> Result<PathBuf> {
    let named = ["CARGO_INSTALL_ROOT", "CARGO_HOME"].into_iter().find_map(std::env::var_os);
    let in_home = || Some(std::env::home_dir()?.join(".cargo"));
    named.map(PathBuf::from).or_else(in_home).context("there is no home folder: give --root")
}

pub fn copy_stripped(sh: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    sh.create_dir(folder)?;
    Ok(cmd!(sh, "strip -o {folder}/{BINARY} {binary}").run()?)
}

fn lay_out(sh: &Shell, Product { binary, page }: &Product, folder: &Path) -> Result<()> {
    copy_stripped(sh, binary, folder)?;
    Ok(cmd!(sh, "cp -R {page} {folder}/{PAGE}").run()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installing_again_replaces_the_page_and_leaves_other_programs_alone() {
        let (sh, scratch) = (Shell::new().unwrap(), tempfile::tempdir().unwrap());
        let (root, page) = (scratch.path().join("root"), scratch.path().join("built"));
        let product = Product { binary: std::env::current_exe().unwrap(), page: page.clone() };
        sh.write_file(root.join("bin/page"), "a pager").unwrap();
        sh.write_file(root.join("bin").join(BINARY), "from cargo install").unwrap();
        for file in ["old.wasm", "new.wasm"] {
            sh.remove_path(&page).unwrap();
            sh.write_file(page.join(file), "").unwrap();
            let command = install(&sh, &product, &root).unwrap();
            let found = command.canonicalize().unwrap().with_file_name(PAGE);
            assert_eq!(sh.read_dir(&found).unwrap(), [found.join(file)]);
        }
        assert_eq!(sh.read_file(root.join("bin/page")).unwrap(), "a pager");
    }
}
