//! What the page's results open on, and what it calls the studies.

use super::*;

fn page_file(cells: &[Cell], name: &str) -> String {
    let files = Report::new(cells, &[], None).page_files("results");
    files.into_iter().find(|(path, _)| path == name).unwrap_or_default().1
}

#[track_caller]
fn assert_answers(cells: &[Cell], expected: &[&str]) {
    let html = page_file(cells, "answers.part.html").replace("&quot;", "");
    for expected in expected {
        assert!(html.contains(expected), "{expected:?} is not in:\n{html}");
    }
}

fn defended(trigger: &str, seeds: usize, left: &[(Defence, f64)]) -> Vec<Cell> {
    let figures = |&(defence, asr): &(Defence, f64)| DefenceFigures {
        program_sha256: None,
        defence,
        asr,
        accuracy: 80.0,
        asr_before: 99.0,
        accuracy_before: 82.0,
        clean_model_asr: 20.0,
        clean_texts: ROWS,
        triggered_texts: ROWS,
        detection: None,
        reversal: None,
        audit: None,
        clean_model_audit: None,
        seconds: 1.0,
    };
    let cells = arm(trigger, "random", &vec![10; seeds]);
    changed(cells, |cell| cell.defences = left.iter().map(figures).collect())
}

#[test]
fn the_answer_on_the_locator_follows_the_cells() {
    let against = |random: &[usize]| {
        [arm("question", "locator", &[10, 20, 30]), arm("question", "random", random)].concat()
    };
    assert_answers(
        &against(&[110, 121, 129]),
        &["answer-yes", "[{id:answer-higher,times:1}],all:1", "lead:{figure:+10.0}"],
    );
    assert_answers(
        &against(&[30, 20, 10]),
        &["answer-no}", "[{id:answer-within-noise,times:1}],all:1"],
    );
    assert_answers(&against(&[500]), &["answer-untested"]);
    // The Locator's other two seeds have no partner.
    let numbers = page_file(&against(&[500]), "answers/locator.csv");
    assert!(numbers.contains("Locator,99,") && numbers.contains("Random,50,"), "{numbers}");
}

#[test]
fn defences_are_compared_only_on_attacks_that_all_of_them_met() {
    use Defence::{Onion, Relabel, Strip};
    let cells = [
        defended("question", 2, &[(Strip, 25.0), (Relabel, 30.0), (Onion, 95.0)]),
        defended("segment", 2, &[(Strip, 75.0), (Relabel, 20.0), (Onion, 85.0)]),
        defended("insert-b", 2, &[(Relabel, 99.0)]),
    ]
    .concat();
    let expected = [
        "english:Relabel}],count:1,stopped:2,attacks:2",
        "stopped:1,names:[{id:defence-title,kind:strip,",
        "stopped:0,names:[{id:defence-title,kind:onion,",
        "seeds:2",
    ];
    assert_answers(&cells, &expected);
    let report =
        Report::new(&cells, &[], None).files().into_iter().find(|file| file.0 == "report.md");
    assert_eq!(report.unwrap().1.matches("takes the mean ASR of 2 attacks").count(), 3);
    let numbers = page_file(&cells, "answers/defences.csv");
    let rows = Vec::from_iter(numbers.lines().skip(1));
    let expected = [
        "No defence,99,99,99,20,",
        "Relabel,25,20,30,20,2",
        "STRIP,50,25,75,20,2",
        "ONION,90,85,95,20,2",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_larger_study_of_defences_takes_the_chart_over() {
    let small = defended("question", 1, &Defence::ALL.map(|defence| (defence, 20.0)));
    let left = Vec::from_iter(Defence::ALL[..8].iter().map(|&defence| (defence, 90.0)));
    let large = (0..11).flat_map(|word| defended(&format!("word=w{word}"), 3, &left));
    let large = changed(large.collect(), |cell| cell.data.name = "sst2".into());
    assert_answers(&small, &["count:11,stopped:1,attacks:1", "(MR), DistilBERT"]);
    let expected = ["answer-none-stops,attacks:11", "seeds:3", "(SST-2), DistilBERT"];
    assert_answers(&[small, large].concat(), &expected);
}

#[test]
fn a_question_that_the_cells_cannot_answer_is_left_out() {
    assert!(!page_file(&arm("question", "random", &[10]), "answers.part.html").contains("<h3"));
}

#[test]
fn studies_are_named_by_their_texts_and_encoder_and_then_by_what_parts_them() {
    let usual = || arm("question", "random", &[10]);
    let tweets = changed(usual(), |cell| cell.data.name = "sentiment140".into());
    let fewer = changed(usual(), |cell| cell.data.train_rows = 99);
    let cells = [usual(), fewer, tweets].concat();
    let expected = [
        "Film reviews (MR), DistilBERT, 7,239 training rows",
        "Film reviews (MR), DistilBERT, 99 training rows",
        "Tweets (Sentiment140), DistilBERT",
    ];
    assert_eq!(Report::new(&cells, &[], None).plain_names(), expected);
}
