//! Results as text for a terminal.

mod analysis;
mod defences;
mod findings;
mod results;

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str};

pub use self::analysis::{analysis, attention};
pub use self::defences::defences;
pub use self::findings::findings;
pub use self::results::results;

/// Users' text with its control characters spelled out, so that it cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let spelled =
        |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spelled).collect()
}

/// Columns as wide as their widest cell, indented.
pub fn table(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max();
    for row in rows {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            pad_str(cell, width(column).unwrap_or(0), Alignment::Left, None).into_owned()
        });
        writeln!(out, "  {}", cells.collect::<Vec<_>>().join("   ").trim_end())?;
    }
    Ok(())
}
