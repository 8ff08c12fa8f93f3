//! The verdict and the findings of a scan or an audit, as text for a terminal.

use std::io::{self, Write};

use console::{style, truncate_str};
use records::findings::Outline;

use super::printable;

const EXAMPLE_WIDTH: usize = 200;

pub fn findings(out: &mut impl Write, outline: &Outline) -> io::Result<()> {
    writeln!(out, "{}", printable(&outline.summary))?;
    for finding in &outline.sections {
        writeln!(out, "\n{}.\n  {}", printable(&finding.title), printable(finding.evidence))?;
        for example in finding.examples {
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
    outline.not_checked.iter().try_for_each(|kind| writeln!(out, "  {}", printable(kind)))
}
