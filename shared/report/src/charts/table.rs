//! A chart's numbers as rows of text, and as CSV that a spreadsheet will not run.

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub header: Vec<String>,
    /// Each row begins with its name.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(|&title| title.into()).collect();
        Self { header, rows: rows.into_iter().collect() }
    }

    /// Without the byte order mark, Excel takes UTF-8 for the system's code page.
    pub fn csv_file(&self) -> String {
        format!("\u{feff}{}", self.csv())
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&self.header).chain(&self.rows) {
            writer
                .write_record(row.iter().map(|cell| inert(cell)))
                .expect("rows are of one length");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any write")).into()
    }
}

/// Spreadsheets take a cell that begins with one of these signs for a formula.
fn inert(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && cell.parse::<f64>().is_err() { format!("'{cell}") } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        let rows =
            [["=1+1", "-0.25"], ["a \"b\", c", " @sum"]].map(|row| row.map(String::from).into());
        let csv = Table::new(&["word", "effect"], rows).csv();
        assert_eq!(csv, "word,effect\n'=1+1,-0.25\n\"a \"\"b\"\", c\",' @sum\n");
    }
}
