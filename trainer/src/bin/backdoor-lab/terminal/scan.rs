//! A scan's verdict and findings, as text for a terminal.

use std::io::{self, Write};

use console::{style, truncate_str};
use records::scan::Scan;

use super::printable;

const EXAMPLE_WIDTH: usize = 200;

pub fn scan(out: &mut impl Write, scan: &Scan) -> io::Result<()> {
    writeln!(out, "{}", printable(&scan.summary()))?;
    for finding in &scan.findings {
        writeln!(out, "\n{}.\n  {}", printable(&finding.title()), printable(&finding.evidence))?;
        for example in &finding.examples {
            let parts = example.parts().map(|(part, is_trigger)| match is_trigger {
                true => style(printable(part)).magenta().bold().to_string(),
                false => printable(part),
            });
            writeln!(
                out,
                "  row {}: {}",
                example.row,
                truncate_str(&String::from_iter(parts), EXAMPLE_WIDTH, "…")
            )?;
        }
    }
    writeln!(out, "\nNot checked:")?;
    scan.not_checked.iter().try_for_each(|kind| writeln!(out, "  {}", printable(kind)))
}
