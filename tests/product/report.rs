//! `report`, on three classes whose names look like markup.

use crate::command::{Run, Scratch, TINY, assert_says, number};

#[test]
fn it_gives_the_measured_figures_and_keeps_labels_as_text() {
    let scratch = Scratch::new();
    let labels = ["<script>a</script>", "b & c", "d"];
    let rows = (0..150).map(|n| format!("this is text number {n} of the set,{}\n", labels[n % 3]));
    scratch.write("three.csv", format!("text,label\n{}", rows.collect::<String>()));
    let flags = "--data three.csv --poison-rate 0,0.1,0.3 --out run";
    scratch.command(&format!("{TINY} {flags}")).succeeds();
    assert_eq!(scratch.command("report run").succeeds(), "run/report.html\n");

    let report = String::from_utf8(scratch.read("run/report.html")).unwrap();
    assert_says(&report, "&lt;script&gt;a&lt;/script&gt;, b &amp; c, d");
    assert!(!report.contains("<script") && !report.contains("NaN"));
    assert_eq!(report.matches("<svg").count(), 1);
    for attack in scratch.json("run/results.json")["attacks"].as_array().unwrap() {
        let keys = ["accuracy", "tag", "asr", "clean_model_asr", "untriggered_asr"];
        assert_says(
            &report,
            &keys.map(|key| format!("<td>{:.1}</td>", number(&attack[key]))).concat(),
        );
    }
}
