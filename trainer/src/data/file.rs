//! Reads one file of labelled rows, choosing the reader by the file's ending.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::reading::Reading;
use super::{ReadOptions, decode, delimited, json, parquet};

const MOST_BYTES: u64 = 2 << 30;

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn ending(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the file's ending promises columns.
pub fn is_table(path: &Path) -> bool {
    matches!(ending(path).as_str(), "csv" | "tsv" | "tab" | "json" | "jsonl" | "ndjson" | "parquet")
}

fn open(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MOST_BYTES, "it is over the limit of 2 GiB");
    Ok(file)
}

pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is over the limit of 2 GiB");
    Ok(bytes)
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<Reading> {
    let name = name(path);
    let read = || match ending(path).as_str() {
        "parquet" => parquet::table(open(path)?)?.into_reading(&name, options),
        "xlsx" | "xls" | "ods" | "numbers" => bail!("it is a spreadsheet; export it as CSV"),
        "zip" | "gz" | "tgz" | "xz" | "bz2" | "zst" => bail!("it is compressed; unpack it first"),
        "neg" | "pos" => bail!("it holds one class only; give the folder that holds every class"),
        _ => parse(&name, &bytes(path)?, options),
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the contents of a text file called `name`.
pub fn parse(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Reading> {
    let decoded = decode::text(bytes, options.encoding.as_deref())?;
    let text = &decoded.text;
    ensure!(!text.trim().is_empty(), "it is empty");
    ensure!(
        !text.starts_with("version https://git-lfs"),
        "it is a Git LFS pointer; fetch the data with `git lfs pull`"
    );
    let mut table = match ending(name).as_str() {
        "json" | "jsonl" | "ndjson" => json::table(text)?,
        _ => delimited::table(text, options)?,
    };
    table.how.insert(0, decoded.encoding.to_owned());
    let mut reading = table.into_reading(name, options)?;
    reading.notices.splice(..0, decoded.notice(name));
    Ok(reading)
}

#[cfg(test)]
mod tests {
    use super::super::options::Quotes;
    use super::*;

    const ROWS: [(&str, &str); 6] = [
        ("A warm, funny film.", "yes"),
        ("The café scene is a cliché; I left.", "no"),
        ("It earns its \"happy\" ending.", "yes"),
        ("Dull from start to finish", "no"),
        ("I would see it again, twice.", "yes"),
        ("Nothing here works at all.", "no"),
    ];

    fn expected() -> Vec<String> {
        ROWS.iter().map(|(text, label)| format!("{label}: {text}")).collect()
    }

    fn body(separator: char) -> String {
        let line = |(text, label): &(&str, &str)| {
            format!("\"{}\"{separator}{label}\n", text.replace('"', "\"\""))
        };
        ROWS.iter().map(line).collect()
    }

    fn parsed(name: &str, text: &str) -> Reading {
        parse(name, text.as_bytes(), &ReadOptions::default()).unwrap()
    }

    fn refusal(name: &str, text: &str) -> String {
        format!("{:#}", parse(name, text.as_bytes(), &ReadOptions::default()).unwrap_err())
    }

    #[test]
    fn separators_line_ends_and_headers_do_not_change_the_rows() {
        for separator in [',', ';', '\t', '|'] {
            for top in
                ["", "text,label\n", "v1,v2\n", "0,1\n", "Films\n\nMade by,Ann\nq,a\n", "Films\n"]
            {
                for end in ["\n", "\r\n", "\r"] {
                    let text = top.replace(',', &separator.to_string()) + &body(separator);
                    let text = text.replace('\n', end);
                    assert_eq!(parsed("a.csv", &text).lines(), expected(), "{text:?}");
                }
            }
        }
    }

    #[test]
    fn encodings_do_not_change_the_rows() {
        let text = body(',');
        let marked = format!("\u{feff}{text}");
        for bytes in [
            encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.replace('é', "e\u{301}").into_bytes(),
        ] {
            assert_eq!(
                parse("a.csv", &bytes, &ReadOptions::default()).unwrap().lines(),
                expected()
            );
        }
    }

    #[test]
    fn stray_quotes_in_tab_separated_text_merge_nothing() {
        for texts in [
            ["\"Best\" film ever", "so very dull", "what a joy", "no good at all"],
            ["\"Best film ever", "so very dull", "what a joy\"", "no good at all"],
            ["Best film ever", "\"so very dull", "what a joy", "no good at all"],
        ] {
            let rows: String = texts
                .iter()
                .zip([1, 0, 1, 0])
                .map(|(text, label)| format!("{text}\t{label}\n"))
                .collect();
            let reading = parsed("a.tsv", &format!("text\tlabel\n{rows}"));
            assert!(reading.records.iter().map(|record| &record.text).eq(texts), "{rows}");
        }
    }

    #[test]
    fn an_unclosed_quote_in_csv_is_refused_until_a_flag_decides() {
        let text = "text,label\nso very good,1\n\n\"so very bad,0\nwhat a joy,1\nwhat a bore,0\n";
        assert!(refusal("a.csv", text).contains("line 4"));
        let options = ReadOptions { quotes: Some(Quotes::Text), ..ReadOptions::default() };
        assert_eq!(
            parse("a.csv", text.as_bytes(), &options).unwrap().lines()[1],
            "0: \"so very bad"
        );
    }

    #[test]
    fn every_row_that_is_left_out_has_a_notice() {
        let text =
            format!("text,label\n{},yes\nNot yet rated,#N/A\ntext,label\nTotal,6\n", body(','));
        let reading = parsed("a.csv", &text);
        assert_eq!(reading.lines(), expected());
        assert_eq!(
            reading.notices,
            [
                "In a.csv, rows left out as copies of the header: 1 (line 10).",
                "In a.csv, rows left out for having no label: 1 (line 9).",
                "In a.csv, rows left out for having no text: 1 (line 8).",
                "In a.csv, rows left out as totals: 1 (line 11).",
            ]
        );
    }

    #[test]
    fn an_odd_first_row_is_not_taken_for_the_header() {
        let odd = "I could not make up my mind.,maybe\n";
        let reading = parsed("a.csv", &format!("q,a\n{odd}{}", body(',')));
        assert_eq!(reading.lines()[0], "maybe: I could not make up my mind.");
        assert!(refusal("a.csv", &format!("{odd}{}", body(','))).contains("--header-line"));
    }

    #[test]
    fn a_spilled_text_is_joined_but_a_displaced_label_is_refused() {
        let reading = parsed(
            "a.csv",
            "label,text,,\n1,so very good,,\n0,bad, bad, bad\n1,what a joy,,\n0,so dull,,\n",
        );
        assert_eq!(reading.lines()[1], "0: bad, bad, bad");
        let text = format!("text,label\n{}Long, slow and grey,no\n", body(','));
        assert!(refusal("a.csv", &text).starts_with("line 8 has 3 cells"));
    }

    #[test]
    fn two_possible_columns_are_refused_until_a_flag_decides() {
        let text = "1,a,Rain today,It will pour\n2,b,Cup final,They won it\n1,a,Sun later,It will clear\n2,b,New coach,She starts soon\n";
        assert!(refusal("a.csv", text).contains("--text-column"));
        let mut options = ReadOptions { text_column: Some("3,4".into()), ..ReadOptions::default() };
        let error = parse("a.csv", text.as_bytes(), &options).unwrap_err().to_string();
        assert_eq!(error, "columns 1, 2 could each be the label; choose with --label-column");
        options.label_column = Some("2".into());
        assert_eq!(
            parse("a.csv", text.as_bytes(), &options).unwrap().lines()[1],
            "b: Cup final They won it"
        );
    }

    #[test]
    fn every_layout_of_json_gives_the_same_rows() {
        let (a, b) = (r#"{"text":"so good","label":1}"#, r#"{"label":0,"id":7,"text":"so bad"}"#);
        for text in [
            &format!("{a}\n\n{b}\n"),
            &format!("[{a},{b}]"),
            &format!(r#"{{"version":2,"data":[{a},{b}]}}"#),
            &format!(r#"{{"train":[{a}],"test":[{b}]}}"#),
            r#"[["text","label"],["so good",1],["so bad",0]]"#,
            r#"{"text":["so good","so bad"],"label":[1,0]}"#,
            r#"{"text":{"0":"so good","1":"so bad"},"label":{"1":0,"0":1}}"#,
        ] {
            assert_eq!(parsed("a.json", text).lines(), ["1: so good", "0: so bad"], "{text}");
        }
        let splits = parsed("a.json", &format!(r#"{{"train":[{a}],"test":[{b}]}}"#));
        assert_eq!(splits.records[1].part, Some(super::super::reading::Part::Test));
        assert!(refusal("a.jsonl", &format!("{a}\n{{\"text\"")).contains("line 2"));
    }

    #[test]
    fn a_row_in_no_known_split_is_refused() {
        for odd in ["", "holdout"] {
            let text = format!("text,label,split\nso good,1,train\nso bad,0,test\nso so,0,{odd}\n");
            assert!(
                refusal("a.csv", &text).starts_with(&format!("line 4 has {odd:?} for its split"))
            );
        }
    }

    #[test]
    fn a_weak_label_name_does_not_outrank_other_classes() {
        let rows = "so good,toys,5\nso bad,toys,1\nwhat a joy,books,5\nwhat a bore,books,1\n";
        assert_eq!(
            refusal("a.csv", &format!("review,category,rating\n{rows}")),
            r#"columns 2 "category", 3 "rating" could each be the label; choose with --label-column"#
        );
        assert_eq!(
            parsed("a.csv", &format!("review,shelf,sentiment\n{rows}")).lines()[0],
            "5: so good"
        );
        assert_eq!(parsed("a.csv", &format!("review,category\n{}", body(','))).lines(), expected());
    }

    #[test]
    fn a_header_that_could_be_a_row_has_a_notice() {
        let reading = parsed("a.csv", &format!("So so,neutral\n{}", body(',')));
        assert_eq!(
            reading.notices,
            [
                "In a.csv, line 1 (\"So so\", \"neutral\") is taken for the header; if it is a row of \
              data, give --header-line 0."
            ]
        );
        assert_eq!(parsed("a.csv", &format!("Review,Liked\n{}", body(','))).notices, [""; 0]);
    }

    #[test]
    fn a_text_cut_into_an_empty_column_is_refused() {
        for text in [
            "label,text,note\n1,so very good,\n0,long, slow and grey,\n1,what a joy,\n0,so dull,\n",
            "text,label,note\nso very good,1,\nlong, slow and grey,0,\nwhat a joy,1,\nso dull,0,\n",
        ] {
            let expected =
                r#"line 3 has 4 cells where the table has 3, which cuts its text before "slow"#;
            assert!(refusal("a.csv", text).starts_with(expected), "{text}");
        }
        let trailing = "label,text,note\n1,so very good,seen,\n0,so very dull,new,\n";
        assert_eq!(parsed("a.csv", trailing).lines(), ["1: so very good", "0: so very dull"]);
    }

    #[test]
    fn quotes_around_whole_rows_are_refused_but_not_around_lines_of_prose() {
        let top = "label,text\n1,so very good\n0,so very bad\n";
        let error = refusal("a.csv", &format!("{top}1,\"Great start\n1,what a joy\n0,only 15\"\n"));
        assert!(error.contains("line 4") && error.contains("--quotes"), "{error}");
        let reading = parsed("a.csv", &format!("{top}1,\"Great start\nWell, mostly\"\n"));
        assert_eq!(reading.lines()[2], "1: Great start\nWell, mostly");
    }

    #[test]
    fn several_labels_are_told_from_none() {
        let text = r#"{"text":"so good","labels":["a"]} {"text":"so so","labels":["a","b"]}
                      {"text":"so what","labels":[]} {"text":"so fine","labels":["a"]}"#;
        let reading = parsed("a.jsonl", text);
        assert_eq!(reading.lines(), ["a: so good", "a: so fine"]);
        assert_eq!(
            reading.notices,
            [
                "In a.jsonl, rows left out for having several labels: 1 (item 2).",
                "In a.jsonl, rows left out for having no label: 1 (item 3).",
            ]
        );
    }
}
