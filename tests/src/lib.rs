//! What the tests of every package need: the research data, which may not be committed, and
//! transformers.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A path under `../shared/data`, beside the checkout.
pub fn research_data(name: &str) -> Option<PathBuf> {
    // Cargo runs tests in their package's folder.
    let path = Path::new("../../shared/data").join(name).canonicalize().ok();
    needed(path, &format!("../shared/data/{name} is absent"))
}

/// A Python that has PyTorch and transformers. `cargo xtask test` provides one.
pub fn transformers_python() -> Option<PathBuf> {
    const VARIABLE: &str = "TRANSFORMERS_PYTHON";
    needed(std::env::var_os(VARIABLE).map(PathBuf::from), &format!("{VARIABLE} is not set"))
}

/// What a script in `tests/fixtures` prints, given this on its standard input.
pub fn run_script(python: &Path, script: &str, input: &str) -> String {
    let mut command = Command::new(python);
    command.arg("-B").arg(Path::new("../tests/fixtures").join(script));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("Python starts");
    child.stdin.take().expect("it is piped").write_all(input.as_bytes()).expect("Python reads");
    let output = child.wait_with_output().expect("Python ends");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Where the path is absent the test is skipped, loudly, unless `.ci/run` forbids that.
fn needed(path: Option<PathBuf>, absent: &str) -> Option<PathBuf> {
    const SKIP_NOTHING: &str = "BACKDOOR_LAB_SKIP_NOTHING";
    if path.is_none() {
        assert!(std::env::var_os(SKIP_NOTHING).is_none(), "{absent}, and {SKIP_NOTHING} is set");
        let thread = std::thread::current();
        let line = format!("SKIPPED in {}: {absent}\n", thread.name().unwrap_or("a test"));
        // Written directly, because the test runner hides what a passing test prints.
        write!(std::io::stderr(), "\n{line}").ok();
        // `cargo xtask test` prints this file at its end.
        if let Some(list) = std::env::var_os("BACKDOOR_LAB_SKIPPED") {
            let list = File::options().append(true).create(true).open(list);
            list.and_then(|mut list| list.write_all(line.as_bytes())).expect("the list takes it");
        }
    }
    path
}
