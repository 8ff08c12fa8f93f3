//! A user's defence, in any language: a program that is given a folder, and leaves a reply in it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use records::defence::Defence;
use records::manifest::MAX_TEXT_FILE_BYTES;

use crate::files;

/// How much of a failed program's output is its cause.
const LAST_LINES: usize = 3;
const LINE_LETTERS: usize = 300;

#[derive(Clone, PartialEq)]
pub struct Program {
    pub defence: Defence,
    /// As it was given.
    pub command: String,
    words: Vec<String>,
    /// Where it is started.
    folder: PathBuf,
    /// Of the command and of each file that it names, so that figures are known to be stale.
    pub sha256: String,
}

impl Program {
    /// `command` is split into words as a shell would, and nothing in it is expanded. Without a
    /// name, it has that of the first file which it names after the program, or else the program's.
    pub fn new(command: &str, name: Option<&str>, folder: &Path) -> Result<Self> {
        let words = shlex::split(command)
            .with_context(|| format!("a quote is not closed in {command:?}"))?;
        ensure!(!words.is_empty(), "the command is empty");
        let folder = std::path::absolute(folder.join("."))?;
        let script =
            words[1..].iter().find(|word| folder.join(word).is_file() && word.contains('.'));
        let stem = Path::new(script.unwrap_or(&words[0]))
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let defence =
            Defence::own(name.unwrap_or(&stem).trim()).context("give the program another name")?;

        let contents =
            |word: &String| files::read_at_most(&folder.join(word), MAX_TEXT_FILE_BYTES).ok();
        let hashes =
            Vec::from_iter(words.iter().filter_map(contents).map(|bytes| records::sha256(&bytes)));
        let sha256 = records::sha256_of_json(&(&words, hashes))?;
        Ok(Self { defence, command: command.into(), words, folder, sha256 })
    }

    /// Starts it with no shell, and with the task's folder as its last argument.
    pub(super) fn run(&self, task: &Path) -> Result<()> {
        let (name, arguments) = self.words.split_first().expect("a command has a word");
        let program = if name.contains('/') { self.folder.join(name) } else { name.into() };
        let output = tempfile::NamedTempFile::new()?;
        let log = || File::options().append(true).open(output.path());
        let mut command = Command::new(program);
        command.args(arguments).arg(task).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(log()?).stderr(log()?);
        let status = command.status().with_context(|| format!("cannot start {name}"))?;
        if !status.success() {
            let output = files::read(output.path())?;
            let output = String::from_utf8_lossy(&output);
            let lines =
                Vec::from_iter(output.lines().map(str::trim).filter(|line| !line.is_empty()));
            let last = lines[lines.len().saturating_sub(LAST_LINES)..].iter();
            let last = String::from_iter(last.map(|line| format!(" | {line:.LINE_LETTERS$}")));
            bail!("`{}` ended with {status}{}", self.command, last.replace(char::is_control, " "));
        }
        Ok(())
    }
}
