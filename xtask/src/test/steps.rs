//! Times the steps of a test run, and lists them at its end.

use std::fmt;
use std::time::Instant;

use anyhow::{Context, Result};

#[derive(Default)]
pub struct Steps(Vec<Step>);

struct Step {
    name: &'static str,
    seconds: f64,
    passed: bool,
}

impl Steps {
    pub fn run<T>(&mut self, name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        eprintln!("\n== {name}");
        let start = Instant::now();
        let outcome = work();
        let seconds = start.elapsed().as_secs_f64();
        eprintln!("== {name}: {seconds:.0} s");
        self.0.push(Step { name, seconds, passed: outcome.is_ok() });
        outcome.context(name)
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Step { name, seconds, passed } in &self.0 {
            writeln!(out, "{seconds:6.0} s  {name}{}", if *passed { "" } else { "  FAILED" })?;
        }
        write!(out, "{:6.0} s  in all", self.0.iter().map(|step| step.seconds).sum::<f64>())
    }
}
