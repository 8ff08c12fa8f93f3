//! A scan's report, and its table of rows.

use records::scan::{RowScore, Scan};

use crate::charts::Table;
use crate::findings;

/// One file, with nothing to fetch. `name` and `credit` are the data's.
pub fn html(scan: &Scan, name: &str, credit: Option<&str>) -> String {
    findings::html(&scan.outline(), &format!("Scan of {name}"), credit)
}

/// Every row with its score and its reason, given each row's number, label and text.
pub fn rows<'a>(scan: &Scan, rows: impl Iterator<Item = (usize, &'a str, &'a str)>) -> Table {
    let reasons = Vec::from_iter(scan.findings.iter().map(|finding| finding.title()));
    let rows =
        rows.zip(&scan.scores).map(|((number, label, text), &RowScore { score, finding })| {
            let (flagged, reason) =
                finding.map_or(("no", ""), |finding| ("yes", &reasons[finding]));
            vec![
                number.to_string(),
                flagged.into(),
                format!("{score:.3}"),
                reason.into(),
                label.into(),
                text.into(),
            ]
        });
    Table::new(&["row", "flagged", "score", "reason", "label", "text"], rows)
}
