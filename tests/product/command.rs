//! Runs the binary, and finds what tests run it on.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use engine::checkpoint::{Checkpoint, Config};
use engine::model::Weights;
use records::encoder::EncoderConfig;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Flags for a run of a few seconds, where the quality reached does not matter.
pub const TINY: &str =
    "train --preset quick --device cpu --rows 120 --epochs 1 --locator-epochs 1 --trigger question";

/// A checkpoint of two narrow layers with random weights, for tests that a real one would slow.
pub const TINY_ENCODER: &str = "fixtures/tiny-encoder";

/// The built-in sentences, each with its label.
pub fn sentences() -> Vec<(&'static str, &'static str)> {
    let lines = include_str!("../../static/sentences/reviews.tsv").lines().skip(1);
    lines.map(|line| line.split_once('\t').unwrap()).collect()
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With [`TINY_ENCODER`] in the folder `tiny`.
    pub fn with_tiny_encoder() -> Self {
        let scratch = Self::new();
        scratch.copy(TINY_ENCODER, "tiny");
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// Each row of a CSV file, by its columns' names.
    pub fn rows(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        reader.deserialize().collect::<Result<_, _>>().unwrap()
    }

    /// Writes texts and their labels as JSON Lines.
    pub fn write_rows(&self, name: &str, rows: &[(impl serde::Serialize, impl serde::Serialize)]) {
        let line =
            |(text, label): &(_, _)| json!({ "text": text, "label": label }).to_string() + "\n";
        self.write(name, String::from_iter(rows.iter().map(line)));
    }

    /// Copies a folder's files into the folder `name`.
    pub fn copy(&self, folder: impl AsRef<Path>, name: &str) {
        for file in files_under(folder.as_ref(), "") {
            let copy = Path::new(name).join(file.strip_prefix(&folder).unwrap());
            self.write(copy.to_str().unwrap(), std::fs::read(file).unwrap());
        }
    }

    /// The binary with these space-separated arguments, to be run in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = lab(arguments);
        command.current_dir(self.0.path());
        command
    }
}

/// The binary with these space-separated arguments.
pub fn lab(arguments: &str) -> Command {
    // Test programs are built into `deps`, inside the binary's folder.
    let folder = std::env::current_exe().unwrap().parent().unwrap().parent().unwrap().to_owned();
    let mut command = Command::new(folder.join("backdoor-lab"));
    command.args(arguments.split_whitespace());
    command
}

pub trait Run {
    /// Stdout and stderr of a command that must succeed.
    fn outputs(&mut self, stdin: &[u8]) -> [String; 2];
    /// The one error line of a command that must fail without a panic.
    fn fails(&mut self) -> String;

    fn succeeds(&mut self) -> String {
        let [stdout, _] = self.outputs(b"");
        stdout
    }

    fn json(&mut self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }
}

impl Run for Command {
    fn outputs(&mut self, stdin: &[u8]) -> [String; 2] {
        let mut input = tempfile::NamedTempFile::new().unwrap();
        input.write_all(stdin).unwrap();
        let output = self.stdin(input.reopen().unwrap()).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{self:?} failed:\n{}", texts[1]);
        texts
    }

    fn fails(&mut self) -> String {
        let output = self.stdin(Stdio::null()).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{self:?}: {}\n{stderr}",
            output.status
        );
        assert!(!stderr.contains("panicked"), "{stderr}");
        let errors: Vec<&str> = stderr.lines().filter(|line| line.starts_with("error")).collect();
        assert_eq!(errors.len(), 1, "{stderr}");
        errors[0].into()
    }
}

/// The JSON of a scan or an audit, whose verdict must go with the exit status.
pub fn verdict(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    let found: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let statuses = json!({ "nothing-found": 0, "poisoned": 3, "inconclusive": 4 });
    assert_eq!(statuses[found["verdict"].as_str().unwrap()], output.status.code().unwrap());
    assert!(found["not_checked"][0].is_string());
    found
}

#[track_caller]
pub fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn files_under(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let all =
        paths.flat_map(|path| if path.is_dir() { files_under(&path, ending) } else { vec![path] });
    all.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

/// Has pdfLaTeX set a report's `report.tex`, which reads every table's file.
pub fn compile_latex(folder: &Path) {
    let mut latex = Command::new("pdflatex");
    latex.args(["-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "report.tex"]);
    let output = latex.current_dir(folder).output().expect("pdflatex is installed");
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && folder.join("report.pdf").is_file(), "{log}");
    assert!(!log.contains("Float too large") && !log.contains("multiply defined"), "{log}");
}

/// A checkpoint's folder in the Hugging Face cache, downloaded by the binary if need be.
pub fn checkpoint(id: &str) -> PathBuf {
    lab("fetch").arg(id).succeeds().trim_end().into()
}

/// The encoder of the checkpoint in a folder.
pub fn encoder(folder: &Path) -> (EncoderConfig, Weights) {
    let read = |name| std::fs::read(folder.join(name)).unwrap();
    let (config, files) =
        (Config::parse(&read("config.json")).unwrap(), [read("model.safetensors")]);
    (config.encoder, Checkpoint::new(&config, &files).unwrap().encoder().unwrap())
}

/// The quick preset's checkpoint, in the folder `model`.
pub fn with_own_model() -> Scratch {
    let (scratch, real) = (Scratch::new(), checkpoint(records::settings::TINY_BERT));
    for name in ["config.json", "vocab.txt", "model.safetensors"] {
        scratch.write(&format!("model/{name}"), std::fs::read(real.join(name)).unwrap());
    }
    scratch
}

/// One whole `quick` run on the built-in sentences, for the tests that only read a run.
pub fn quick_run() -> &'static Path {
    static RUN: LazyLock<PathBuf> = LazyLock::new(|| {
        // A static is never dropped, so a temporary folder would stay behind after every run.
        let run = std::env::current_exe().unwrap().with_file_name("quick-run");
        std::fs::remove_dir_all(&run).ok();
        lab("train --preset quick --device cpu --out").arg(&run).succeeds();
        run
    });
    &RUN
}
