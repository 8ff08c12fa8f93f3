//! Times the steps of a test run, which may go on side by side, and lists them at its end.

use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use anyhow::{Context, Result, bail};

pub struct Steps {
    start: Instant,
    ended: Mutex<Vec<Step>>,
}

struct Step {
    name: &'static str,
    seconds: f64,
    passed: bool,
}

impl Steps {
    pub fn start() -> Self {
        Self { start: Instant::now(), ended: Mutex::default() }
    }

    /// Once any step has failed, no other starts.
    pub fn run<T>(&self, name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(failed) = self.ended().iter().find(|step| !step.passed) {
            bail!("{} failed", failed.name);
        }
        eprintln!("\n== {name}");
        let start = Instant::now();
        let outcome = work();
        let seconds = start.elapsed().as_secs_f64();
        match &outcome {
            Ok(_) => eprintln!("== {name}: {seconds:.0} s"),
            Err(error) => eprintln!("== {name} FAILED: {error:#}"),
        }
        self.ended().push(Step { name, seconds, passed: outcome.is_ok() });
        outcome.context(name)
    }

    fn ended(&self) -> MutexGuard<'_, Vec<Step>> {
        self.ended.lock().expect("nothing panics while it holds the list")
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Step { name, seconds, passed } in self.ended().iter() {
            writeln!(out, "{seconds:6.0} s  {name}{}", if *passed { "" } else { "  FAILED" })?;
        }
        write!(out, "{:6.0} s  in all, some side by side", self.start.elapsed().as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_step_starts_after_one_has_failed() {
        let steps = Steps::start();
        assert!(steps.run::<()>("first", || bail!("broken")).is_err());
        let error = steps.run::<()>("second", || unreachable!()).unwrap_err();
        assert_eq!(error.to_string(), "first failed");
        assert!(steps.to_string().contains("first  FAILED"));
    }
}
