//! Progress on stderr: bars on a terminal, and an occasional line in a log.

use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::printable;

const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Models that train side by side have a line each.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Lets `print` write to the terminal, above the bars.
pub fn above_bars<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// One line for the person watching. Work goes on if nobody is.
pub fn say(line: impl AsRef<str>) {
    let lines: Vec<String> = line.as_ref().lines().map(printable).collect();
    let _ = above_bars(|| writeln!(std::io::stderr(), "{}", lines.join("\n")));
}

fn bar(label: &str, total: u64, count: &str) -> ProgressBar {
    let template = format!("{{msg}} {{wide_bar}} {count}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
    BARS.add(bar.with_message(label.to_owned()))
}

pub fn bytes(label: &str, total: u64) -> ProgressBar {
    bar(label, total, "{bytes}/{total_bytes}")
}

/// A count of finished steps, with the time left.
pub struct Steps {
    bar: ProgressBar,
    logged: Instant,
}

impl Steps {
    pub fn new(label: &str, done: usize, total: usize) -> Self {
        let bar = bar(label, total as u64, "{percent}%").with_position(done as u64);
        bar.reset_eta();
        Self { bar, logged: Instant::now() }
    }

    pub fn advance(&mut self, steps: usize) {
        self.bar.inc(steps as u64);
        if self.bar.is_hidden() && self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1);
            let left = HumanDuration(self.bar.eta());
            say(format!("{}: {percent}%, {left} left", self.bar.message()));
        }
    }
}
