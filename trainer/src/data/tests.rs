//! Holds `load` to the known counts of the built-in sentences and of public data sets.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;

fn public(name: &str, options: &ReadOptions) -> Option<Result<Dataset>> {
    backdoor_lab_tests::research_data(name).map(|path| load(path.to_str(), options))
}

fn counts(data: &Dataset) -> String {
    let counts: Vec<_> =
        data.label_counts().map(|(name, count)| format!("{name} {count}")).collect();
    counts.join(", ")
}

#[test]
fn the_built_in_sentences_are_all_read() {
    let data = load(None, &ReadOptions::default()).unwrap();
    assert_eq!(data.rows.len(), BUILT_IN.lines().count() - 1);
    assert_eq!(data.labels, ["negative", "positive"]);
    assert_eq!(data.notices, [""; 0]);
}

#[test]
fn how_a_file_was_read_is_a_notice_that_the_summary_does_not_repeat() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    std::fs::write(&path, "text,label\nso good,1\nso bad,0\n").unwrap();
    let data = load(path.to_str(), &ReadOptions::default()).unwrap();
    assert_eq!(
        data.notices[0],
        "Read a.csv: 2 rows; UTF-8; separated by ','; header on line 1; text in column 1 \
         \"text\"; label in column 2 \"label\"."
    );
    assert_eq!(data.summary().notices, data.notices[1..]);
}

#[test]
fn public_files_give_their_known_counts() {
    for (name, expected) in [
        ("sentiment140/sample.csv", "negative 29415, positive 29426"),
        ("sentiment140/six-columns.csv", "0 177, 2 139, 4 182"),
        ("sst2", "0 4650, 1 4963"),
        ("as-saved/spam.csv", "ham 4825, spam 747"),
        ("as-saved/Restaurant_Reviews.tsv", "0 500, 1 500"),
        (
            "as-saved/emotion_test.jsonl",
            "anger 275, fear 224, joy 695, love 159, sadness 581, surprise 66",
        ),
    ] {
        let Some(data) = public(name, &ReadOptions::default()) else { continue };
        assert_eq!(counts(&data.unwrap()), expected, "{name}");
    }
}

#[test]
fn ag_news_asks_for_its_text_columns() {
    let Some(refused) = public("ag_news/test.csv", &ReadOptions::default()) else { return };
    assert!(format!("{:#}", refused.unwrap_err()).contains("--text-column"));
    let options = ReadOptions { text_column: Some("2,3".into()), ..ReadOptions::default() };
    let data = public("ag_news/test.csv", &options).unwrap().unwrap();
    assert_eq!(counts(&data), "1 1900, 2 1900, 3 1900, 4 1900");
}

/// The shipped models were trained on this split: if it moves, their test figures are void.
#[test]
fn the_split_of_mr_does_not_move() {
    let options = ReadOptions { min_words: Some(6), ..ReadOptions::default() };
    let Some(data) = public("mr", &options).map(Result::unwrap) else { return };
    assert_eq!(counts(&data), "negative 5331, positive 5331");
    assert_eq!(
        (data.name.as_str(), data.credit.as_deref()),
        ("mr", Some(records::manifest::MR_CREDIT))
    );

    let splits = data.split(None, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
    let parts = [splits.train, splits.validation, splits.test];
    assert_eq!(parts.each_ref().map(Vec::len), [7239, 1034, 2068]);
    let rows: String =
        parts.iter().flatten().map(|row| format!("{} {}\n", row.label, row.text)).collect();
    assert_eq!(&records::sha256(rows.as_bytes())[..16], "8c9301aa4a990582");
}
