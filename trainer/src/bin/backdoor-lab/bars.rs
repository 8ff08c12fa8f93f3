//! Progress on stderr: bars on a terminal, and an occasional line in a log.

use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use backdoor_lab::progress::{Counter, Observer, Unit};
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::printable;

const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Models that train side by side have a line each.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// One line for the person watching. Work goes on if nobody is.
pub fn say(line: impl AsRef<str>) {
    let lines: Vec<String> = line.as_ref().lines().map(printable).collect();
    let _ = BARS.suspend(|| writeln!(std::io::stderr(), "{}", lines.join("\n")));
}

pub struct Bars;

impl Observer for Bars {
    fn say(&self, line: &str) {
        say(line);
    }

    /// It is a result, and so goes to stdout. The sweep goes on if nobody reads it.
    fn cell_finished(&self, line: &str) {
        let _ = BARS.suspend(|| writeln!(std::io::stdout(), "{line}"));
    }

    fn begin(&self, label: &str, unit: Unit, done: u64, total: u64) -> Option<Box<dyn Counter>> {
        let count = if unit == Unit::Bytes { "{bytes}/{total_bytes}" } else { "{percent}%" };
        let template = format!("{{msg}} {{wide_bar}} {count}, {{eta}} left");
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        let bar = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
        let bar = BARS.add(bar.with_message(label.to_owned())).with_position(done);
        bar.reset_eta();
        Some(Box::new(Bar { bar, logged: Instant::now() }))
    }
}

struct Bar {
    bar: ProgressBar,
    logged: Instant,
}

impl Counter for Bar {
    fn advance(&mut self, count: u64) {
        self.bar.inc(count);
        if self.bar.is_hidden() && self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1);
            let left = HumanDuration(self.bar.eta());
            say(format!("{}: {percent}%, {left} left", self.bar.message()));
        }
    }
}
