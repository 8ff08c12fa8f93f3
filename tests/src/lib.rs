//! What the tests of every package need: the research data, which may not be committed.

use std::io::Write;
use std::path::{Path, PathBuf};

/// A path under `../shared/data`, beside the checkout. Where it is absent the test is skipped,
/// loudly; in CI it fails.
pub fn research_data(name: &str) -> Option<PathBuf> {
    // Cargo runs tests in their package's folder.
    let path = Path::new("../../shared/data").join(name).canonicalize().ok();
    if path.is_none() {
        let absent = format!("../shared/data/{name} is absent");
        assert!(std::env::var_os("CI").is_none(), "{absent}, and CI may skip nothing");
        // Written directly, because the test runner hides what a passing test prints.
        writeln!(std::io::stderr(), "\n!!! NOT TESTED: {absent} !!!").ok();
    }
    path
}
