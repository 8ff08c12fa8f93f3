//! One tool's folder under `<target>/tools`, which counts only once its installation has ended.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::Shell;

use crate::process::put_first_on_path;
use crate::workspace::Workspace;

/// Conda and Python environments cannot be moved, so they are marked, not renamed, when whole. The
/// mark holds the path that was installed to: under any other, their scripts do not start.
const MARK: &str = ".installed";

pub struct ToolFolder(PathBuf);

impl ToolFolder {
    pub fn new(workspace: &Workspace, name: &str, version: &str) -> Self {
        Self(workspace.tools().join(format!("{name}-{version}")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_installed(&self) -> bool {
        std::fs::read(self.0.join(MARK)).is_ok_and(|mark| mark == self.mark())
    }

    fn mark(&self) -> &[u8] {
        self.0.as_os_str().as_encoded_bytes()
    }

    /// Calls `install` unless that was done before, and puts the folder's `bin` on the PATH.
    pub fn provide(&self, sh: &Shell, install: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        if !self.is_installed() {
            sh.remove_path(&self.0)?;
            install(&self.0).with_context(|| format!("cannot install {}", self.0.display()))?;
            sh.write_file(self.0.join(MARK), self.mark())?;
        }
        put_first_on_path(sh, &self.0.join("bin"))
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;
    use crate::process::on_path;

    #[test]
    fn a_broken_installation_is_redone_and_a_whole_one_is_kept() {
        let (sh, scratch) = (Shell::new().unwrap(), tempfile::tempdir().unwrap());
        let tool = ToolFolder(scratch.path().join("tool-1"));
        let broken = tool.provide(&sh, |folder| {
            sh.write_file(folder.join("bin/half"), "")?;
            bail!("the network is down")
        });
        assert!(broken.is_err());

        tool.provide(&sh, |folder| Ok(sh.write_file(folder.join("bin/whole"), "")?)).unwrap();
        assert_eq!(on_path(&sh, "half"), None);
        assert_eq!(on_path(&sh, "whole"), Some(tool.0.join("bin/whole")));
        tool.provide(&sh, |_| bail!("installed twice")).unwrap();
    }

    #[test]
    fn a_moved_installation_is_redone() {
        let scratch = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| ToolFolder(scratch.path().join(name)));
        old.provide(&Shell::new().unwrap(), |_| Ok(())).unwrap();
        assert!(old.is_installed());
        std::fs::rename(&old.0, &new.0).unwrap();
        assert!(!new.is_installed());
    }
}
