//! Files as people save them, and the rows that they must give.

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
    labelled(name, text.as_bytes(), &ReadOptions::default()).unwrap()
}

fn refusal(name: &str, text: &str) -> String {
    format!("{:#}", labelled(name, text.as_bytes(), &ReadOptions::default()).unwrap_err())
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
        assert_eq!(labelled("a.csv", &bytes, &ReadOptions::default()).unwrap().lines(), expected());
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
        labelled("a.csv", text.as_bytes(), &options).unwrap().lines()[1],
        "0: \"so very bad"
    );
}

#[test]
fn every_row_that_is_left_out_has_a_notice() {
    let text = format!("text,label\n{},yes\nNot yet rated,#N/A\ntext,label\nTotal,6\n", body(','));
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
    let error = labelled("a.csv", text.as_bytes(), &options).unwrap_err().to_string();
    assert_eq!(error, "columns 1, 2 could each be the label; choose with --label-column");
    options.label_column = Some("2".into());
    assert_eq!(
        labelled("a.csv", text.as_bytes(), &options).unwrap().lines()[1],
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
    assert_eq!(splits.records[1].part, Some(Split::Test));
    assert!(refusal("a.jsonl", &format!("{a}\n{{\"text\"")).contains("line 2"));
}

#[test]
fn a_row_in_no_known_split_is_refused() {
    for odd in ["", "holdout"] {
        let text = format!("text,label,split\nso good,1,train\nso bad,0,test\nso so,0,{odd}\n");
        assert!(refusal("a.csv", &text).starts_with(&format!("line 4 has {odd:?} for its split")));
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
        ["In a.csv, line 1 (\"So so\", \"neutral\") is taken for the header; if it is a row of \
          data, give --header-line 0."]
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

macro_rules! case {
    ($name:literal) => {
        ($name, &include_bytes!(concat!("../../../../tests/fixtures/tables/", $name))[..])
    };
}

/// Each label with its number of rows.
fn counts(reading: &Reading) -> String {
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    reading.records.iter().for_each(|record| *counts.entry(&record.label).or_default() += 1);
    Vec::from_iter(counts.iter().map(|(label, rows)| format!("{label} {rows}"))).join(", ")
}

#[test]
fn untidy_files_give_their_rows_with_labels_demanded_or_not() {
    for ((name, bytes), expected, notice) in [
        (case!("title-line.tsv"), "negative 15, positive 15", "titles above the table: 1"),
        (case!("spaces-only-line.tsv"), "negative 15, positive 15", ""),
        (case!("fasttext.txt"), "negative 15, positive 15", ""),
        (case!("nan-label.jsonl"), "0 14, 1 15", "having no label: 1 (item 1)"),
        (case!("openbackdoor-train-poison.csv"), "0 105, 1 126", "flags as poisoned: 21"),
    ] {
        for read in [labelled, texts] {
            let reading = read(name, bytes, &ReadOptions::default()).unwrap();
            assert_eq!(counts(&reading), expected, "{name}");
            assert!(reading.records[0].text.contains(", and the "), "{name}");
            assert!(reading.notices.concat().contains(notice), "{:?}", reading.notices);
        }
    }
}

#[test]
fn an_encoding_in_doubt_is_refused_with_its_cure() {
    for ((name, bytes), word, encoding, expected) in [
        (case!("polish-1250.csv"), "Świetny", "windows-1250", "pozytywna 15, zła 15"),
        (case!("turkish-1254.csv"), "sınıf", "windows-1254", "olumlu 15, olumsuz 15"),
    ] {
        let error = labelled(name, bytes, &ReadOptions::default()).unwrap_err().to_string();
        assert!(error.contains(&format!("{word:?} in {encoding}")), "{error}");
        assert!(error.contains("--encoding"), "{error}");
        let told = ReadOptions { encoding: Some(encoding.into()), ..ReadOptions::default() };
        assert_eq!(counts(&labelled(name, bytes, &told).unwrap()), expected);
    }
    let (name, bytes) = case!("utf8-with-one-1252-byte.csv");
    let error = labelled(name, bytes, &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.starts_with("line 32 has bytes that are not UTF-8"), "{error}");
}

#[test]
fn pythons_nan_is_no_value_except_inside_a_text() {
    let rows = r#"{"text": "NaN \" NaN \\", "label": 1, "weight": -Infinity}
                  {"text": "To Infinity", "label": 0, "weight": NaN}"#;
    assert_eq!(parsed("a.jsonl", rows).lines(), [r#"1: NaN " NaN \"#, "0: To Infinity"]);
}

#[test]
fn a_gzipped_file_is_unpacked_within_the_limit() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, &[b'a'; 5000]).unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(unpacked("a.CSV.GZ", &packed[..], 5000).unwrap(), [b'a'; 5000]);
    assert!(unpacked("a.csv.gz", &packed[..], 4999).unwrap_err().to_string().contains("limit"));
    assert!(unpacked("a.csv.gz", &packed[..packed.len() - 9], 5000).is_err());
    assert_eq!([ending("a.JSONL.gz"), ending("a.gz")], ["jsonl", ""]);
}

#[test]
fn prose_is_one_text_a_line_whatever_its_commas_and_words() {
    for prose in [
        "The plot, text, and acting are dull.\nFine, I suppose, but slow.",
        "Bad plot, text, and acting\nDull, slow, grey\nA joy",
        "Dull, slow\n\"Fine\" they said",
    ] {
        let reading = texts("pasted", prose.as_bytes(), &ReadOptions::default()).unwrap();
        let expected = Vec::from_iter(prose.lines().map(|line| format!(": {line}")));
        assert_eq!(reading.lines(), expected);
    }
}

#[test]
fn a_pasted_table_keeps_its_labels_and_may_have_none() {
    let read = |name, text: &str| texts(name, text.as_bytes(), &ReadOptions::default());
    for top in ["", "text,label\n", "review,sentiment\n", "Text, Label\n", "Films\nq,a\n"] {
        assert_eq!(read("pasted", &(top.to_owned() + &body(','))).unwrap().lines(), expected());
    }
    for (name, table) in [
        ("pasted", "id,text\n1,\"Dull, slow\"\n2,What a joy\n"),
        ("a.csv", "text\n\"Dull, slow\"\nWhat a joy\n"),
        ("a.csv", "Dull, slow\nWhat a joy\n"),
        ("a.jsonl", "{\"text\":\"Dull, slow\"}\n{\"text\":\"What a joy\"}"),
    ] {
        assert_eq!(read(name, table).unwrap().lines(), [": Dull, slow", ": What a joy"], "{table}");
    }
    assert!(read("pasted", "text,label\n\"so good,1\nso bad,0\nso so,0\n").is_err());
}
