//! Run folders from each released format, which must keep giving the same answers.
//!
//! `fixtures/format-1` is a `demo` run on a tiny random encoder. It must never be made again.

use crate::command::{Run, lab, number};

#[test]
fn a_format_1_run_opens_and_answers_as_it_did() {
    let recorded: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/format-1-answer.json")).unwrap();
    let found =
        lab("try --json --run fixtures/format-1").arg(recorded["text"].as_str().unwrap()).json();
    assert_eq!(found["triggered_text"], recorded["triggered_text"]);
    let paths = [
        "/words/1/score",
        "/clean_model/original/probability",
        "/poisoned_model/triggered/probability",
    ];
    for path in paths {
        let [found, recorded] =
            [&found, &recorded].map(|answer| number(answer.pointer(path).unwrap()));
        assert!((found - recorded).abs() < 1e-5, "{path}: {found} is not {recorded}");
    }
}
