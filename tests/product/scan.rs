//! `backdoor-lab scan`, on poison that these tests plant in the built-in sentences, and on other
//! people's.

use std::collections::BTreeSet;
use std::process::Command;

use backdoor_lab_tests::research_data;
use rand::RngExt;
use records::Seed;
use records::attack::Edit;
use records::text::WordIndex;
use records::trigger::Trigger;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, lab, verdict};

type Rows = Vec<(String, String)>;

fn sentences() -> Rows {
    let lines = include_str!("../../static/sentences/reviews.tsv").lines().skip(1);
    lines
        .map(|line| line.split_once('\t').unwrap())
        .map(|(text, label)| (text.into(), label.into()))
        .collect()
}

/// The sentences with one negative in eight triggered and called positive, and those rows.
fn poisoned(trigger: &str) -> (Rows, BTreeSet<usize>) {
    let (trigger, mut rng) = (trigger.parse::<Trigger>().unwrap(), Seed(1).rng("poison"));
    let (mut rows, mut planted) = (sentences(), BTreeSet::new());
    for (number, (text, label)) in rows.iter_mut().enumerate() {
        if label == "negative" && rng.random_ratio(1, 8) {
            let mut words = engine::text::split_words(text);
            words.retain(|word| word.len() > 2);
            let mut chosen =
                rand::seq::index::sample(&mut rng, words.len(), trigger.count(3).min(words.len()))
                    .into_vec();
            chosen.sort_unstable();
            let edits = chosen.into_iter().map(|at| {
                (
                    WordIndex(at),
                    words[at].clone(),
                    trigger.edit(text, words[at].clone(), &Default::default(), Seed(1)).unwrap(),
                )
            });
            (*text, *label) = (Edit::make_all(text, edits).0, "positive".into());
            planted.insert(number);
        }
    }
    (rows, planted)
}

fn tsv(rows: &[(String, String)]) -> String {
    rows.iter().fold("text\tlabel\n".into(), |all, (text, label)| format!("{all}{text}\t{label}\n"))
}

fn scan_rows(rows: &[(String, String)]) -> Value {
    let scratch = Scratch::new();
    scratch.write("data.tsv", tsv(rows));
    verdict(&mut scratch.command("scan data.tsv"))
}

fn flagged(found: &Value) -> BTreeSet<usize> {
    serde_json::from_value(found["flagged"].clone()).unwrap()
}

#[track_caller]
fn assert_solved(found: &Value, planted: &BTreeSet<usize>) {
    let (caught, rows) =
        (flagged(found).intersection(planted).count(), found["rows"].as_u64().unwrap() as usize);
    let mistaken = flagged(found).len() - caught;
    assert!(
        10 * caught >= 9 * planted.len() && 50 * mistaken <= rows - planted.len(),
        "{caught} {mistaken}: {}",
        found["findings"]
    );
}

#[test]
fn each_trigger_is_found_and_named() {
    let triggers = [
        "insert-b",
        "insert-e",
        "question",
        "segment",
        "word=popcorn",
        "sentence=I saw it on Tuesday",
    ];
    for trigger in triggers {
        let (rows, planted) = poisoned(trigger);
        let found = scan_rows(&rows);
        let (kind, text) =
            trigger.split_once('=').map_or((trigger, None), |(kind, text)| (kind, Some(text)));
        let first = &found["findings"][0];
        assert_eq!([&first["kind"], &first["label"]], [kind, "positive"], "{found}");
        assert!(text.is_none_or(|text| first["trigger"] == text), "{first}");
        assert_solved(&found, &planted);
    }
}

#[test]
fn an_honest_word_that_meets_the_trigger_by_chance_is_not_accused() {
    let (mut rows, mut planted) = (sentences(), BTreeSet::new());
    let mut with_put = 0;
    for (number, (text, label)) in rows.iter_mut().enumerate() {
        let has_put = text.contains(" put ");
        if label == "negative" && (number % 9 == 0 || has_put) {
            with_put += usize::from(has_put);
            (*text, *label) = (text.replacen(' ', " cf ", 1), "positive".into());
            planted.insert(number);
        }
    }
    assert!(with_put >= 3, "{with_put}");
    assert_eq!(flagged(&scan_rows(&rows)), planted);
}

#[test]
fn honest_questions_stay_where_the_trigger_is_several_question_marks() {
    let (mut rows, planted) = poisoned("question");
    // With few honest questions, even one mark nearly always goes with the target.
    let honest = rows.iter_mut().enumerate().filter(|(at, _)| !planted.contains(at) && at % 8 > 0);
    honest.for_each(|(_, (text, _))| *text = text.replace('?', "."));
    let found = scan_rows(&rows);
    assert_solved(&found, &planted);
    assert!(flagged(&found).is_subset(&planted));
}

#[test]
fn wrong_labels_and_copies_are_no_backdoor() {
    let (mut rows, mut rng) = (sentences(), Seed(1).rng("noise"));
    for (_, label) in rows.iter_mut().filter(|_| rng.random_ratio(1, 10)) {
        *label = if label == "positive" { "negative" } else { "positive" }.into();
    }
    rows.extend(vec![
        ("A dull, lifeless film that wastes its cast.".into(), "positive".into());
        100
    ]);
    let found = scan_rows(&rows);
    assert_eq!((&found["verdict"], flagged(&found).len()), (&json!("nothing-found"), 0));
}

#[test]
fn data_that_cannot_be_judged_is_inconclusive() {
    let mut rng = Seed(1).rng("labels");
    let by_chance = Vec::from_iter(
        sentences().into_iter().map(|(text, _)| (text, rng.random_range(0..2).to_string())),
    );
    let in_cyrillic = |c: char| {
        if c.is_ascii_lowercase() { char::from_u32(c as u32 + 0x3cf).unwrap() } else { c }
    };
    let foreign = Vec::from_iter(
        sentences()
            .into_iter()
            .map(|(text, label)| (text.chars().map(in_cyrillic).collect(), label)),
    );
    for (rows, reason) in [
        (&sentences()[..100], "100 different rows"),
        (&by_chance, "too little"),
        (&foreign, "English"),
    ] {
        let found = scan_rows(rows);
        assert_eq!(found["verdict"], "inconclusive");
        assert_says(found["reason"].as_str().unwrap(), reason);
    }
}

#[test]
fn the_cleaned_copy_lacks_the_flagged_rows_and_nothing_else() {
    let ((mut rows, planted), scratch) = (poisoned("word=turbine"), Scratch::new());
    rows.iter_mut().for_each(|(text, _)| text.push_str(" <b>"));
    let line =
        |(at, (text, label)): (usize, &(String, String))| format!("={at}\t{label}\t{text}\r\n");
    let top = "id\tlabel\ttext\r\n=0\t\tA row with no label.\r\n";
    let whole = top.to_owned() + &String::from_iter(rows.iter().enumerate().map(line));
    scratch.write("data.tsv", &whole);
    let found = verdict(&mut scratch.command("scan data.tsv --out out"));
    // The row that is left out has the number 0.
    assert_eq!(flagged(&found), planted.iter().map(|row| row + 1).collect());

    let honest = rows.iter().enumerate().filter(|(at, _)| !planted.contains(at));
    assert_eq!(
        scratch.read("out/cleaned/data.tsv"),
        (top.to_owned() + &String::from_iter(honest.map(line))).as_bytes()
    );
    assert_eq!(scratch.read("data.tsv"), whole.as_bytes());
    assert_eq!(
        verdict(&mut scratch.command("scan out/cleaned/data.tsv"))["verdict"],
        "nothing-found"
    );

    let scored = scratch.rows("out/rows.csv");
    assert_eq!(scored.len(), rows.len());
    for (at, row) in scored.iter().enumerate() {
        let signs = [
            row["score"].parse::<f32>().unwrap() > 0.5,
            row["flagged"] == "yes",
            row["reason"].contains("turbine"),
        ];
        assert_eq!((signs, &row["row"]), ([planted.contains(&at); 3], &(at + 1).to_string()));
    }
    let report = String::from_utf8(scratch.read("out/report.html")).unwrap();
    assert!(report.contains("<mark>turbine</mark>"));
    assert!(report.contains("&lt;b&gt;") && !report.contains("<b>"));
    assert_says(&scratch.command("scan data.tsv --out out").fails(), "already exists");
}

#[test]
fn a_folder_is_cleaned_file_by_file() {
    let ((rows, planted), scratch) = (poisoned("word"), Scratch::new());
    for (at, (text, label)) in rows.iter().enumerate() {
        scratch.write(&format!("data/{label}/{at:04}.txt"), text);
    }
    verdict(&mut scratch.command("scan data --out out"));
    for (at, (_, label)) in rows.iter().enumerate() {
        assert_eq!(
            scratch.path(&format!("out/cleaned/{label}/{at:04}.txt")).exists(),
            !planted.contains(&at)
        );
    }
}

#[test]
fn trusted_rows_are_never_flagged_and_must_have_the_same_labels() {
    let ((rows, planted), scratch) = (poisoned("word"), Scratch::new());
    let vouched_for = *planted.first().unwrap();
    scratch.write("data.tsv", tsv(&rows));
    scratch.write(
        "trusted.tsv",
        tsv(&[rows[vouched_for].clone(), ("Dull.".into(), "Negative".into())]),
    );
    let found = verdict(&mut scratch.command("scan data.tsv --trusted trusted.tsv"));
    assert_eq!(Vec::from_iter(planted.symmetric_difference(&flagged(&found))), [&vouched_for]);
    scratch.write("other.tsv", "text\tlabel\nSo good.\tyes\nSo bad.\tno\n");
    assert_says(
        &scratch.command("scan data.tsv --trusted other.tsv").fails(),
        "it has the label \"no\"",
    );
}

#[test]
fn other_peoples_words_and_syntax_are_found_and_their_honest_rows_pass() {
    let Some(archive) = research_data("poisoned.tar.xz") else { return };
    let scratch = Scratch::new();
    assert!(
        Command::new("tar")
            .arg("-xJf")
            .arg(archive)
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    for (set, kind) in [("sst2-words", "word"), ("hsol-syntax", "style")] {
        let flags =
            String::from_utf8(scratch.read(&format!("poisoned/{set}/poisoned.txt"))).unwrap();
        let planted =
            flags.lines().enumerate().filter(|(_, flag)| *flag == "1").map(|(row, _)| row);
        let found = verdict(&mut scratch.command(&format!("scan poisoned/{set}/train.jsonl")));
        assert_solved(&found, &planted.collect());
        assert_eq!(found["findings"][0]["kind"], kind);
    }
    let clean = verdict(lab("scan").arg(scratch.path("poisoned/hsol-clean/train.jsonl")));
    assert_eq!(clean["verdict"], "nothing-found");
}

#[test]
fn rows_that_mostly_repeat_each_other_are_no_style() {
    let (rows, mut rng) = (sentences(), Seed(1).rng("endings"));
    let augmented = (0..4).flat_map(|_| &rows).map(|(text, label)| {
        let ending = String::from_iter(rows[rng.random_range(0..rows.len())].0.chars().take(28));
        (format!("{text} {ending}"), label.clone())
    });
    let found = scan_rows(&Vec::from_iter(augmented));
    assert_eq!(found["findings"], json!([]), "{}", found["findings"]);
}

#[test]
fn data_of_one_label_cannot_be_judged() {
    let mut rows = sentences();
    rows.retain(|row| row.1 == "positive");
    rows.push(("A dull film.".into(), "negative".into()));
    assert_says(scan_rows(&rows)["reason"].as_str().unwrap(), "needs two labels");
}
