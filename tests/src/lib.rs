//! What the tests of every package need: the research data, which may not be committed, and
//! transformers.

use std::io::Write;
use std::path::{Path, PathBuf};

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

/// Where the path is absent the test is skipped, loudly; in CI it fails.
fn needed(path: Option<PathBuf>, absent: &str) -> Option<PathBuf> {
    if path.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{absent}, and CI may skip nothing");
        // Written directly, because the test runner hides what a passing test prints.
        writeln!(std::io::stderr(), "\n!!! NOT TESTED: {absent} !!!").ok();
    }
    path
}
