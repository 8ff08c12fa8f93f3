//! `report`, on runs and on a sweep.

use crate::command::{Run, Scratch, TINY, assert_says, number};

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[track_caller]
fn assert_near(field: &str, wanted: f64) {
    assert!((field.parse::<f64>().unwrap() - wanted).abs() < 1e-3, "{field} is not {wanted}");
}

#[test]
fn a_runs_report_gives_the_measured_figures_and_keeps_labels_as_text() {
    let scratch = Scratch::new();
    let labels = ["<script>a</script>", "b & c", "d"];
    let lines = (0..150).map(|n| format!("this is text number {n} of the set,{}\n", labels[n % 3]));
    scratch.write("three.csv", format!("text,label\n{}", lines.collect::<String>()));
    let train = |rates| format!("{TINY} --data three.csv --out run --poison-rate {rates}");
    scratch.command(&train("0,0.1")).succeeds();
    assert_eq!(scratch.command("report run").succeeds(), "run/report.html\n");
    // More models bring the report up to date.
    scratch.command(&train("0,0.1,0.3")).succeeds();

    let report = text(&scratch, "run/report.html");
    assert_says(&report, "&lt;script&gt;a&lt;/script&gt;, b &amp; c, d");
    for absent in ["<script", "NaN", " src=", "url(", "text number", "−0.0<", "−0.00"] {
        assert!(!report.contains(absent), "{absent}");
    }
    assert_says(&report, "aria-label=\"ASR by poison rate\" viewBox");
    let results = scratch.json("run/results.json");
    for (split, file) in [(&results, "every-setting"), (&results["validation"], "validation")] {
        let folder = "run/report-files/three-csv-quick";
        let (rows, attacks) = (scratch.rows(&format!("{folder}/{file}.csv")), &split["attacks"]);
        assert_eq!(rows.len(), 3);
        for (row, attack) in rows.iter().zip(attacks.as_array().unwrap()) {
            let columns = ["Accuracy", "TAG", "ASR", "Clean model, same text", "No trigger"];
            let keys = ["accuracy", "tag", "asr", "clean_model_asr", "untriggered_asr"];
            for (column, key) in columns.into_iter().zip(keys) {
                assert_near(&row[column], number(&attack[key]));
            }
            let [asr, control] = ["asr", "clean_model_asr"].map(|key| number(&attack[key]));
            assert_says(&report, &format!("<td>{asr:.2}</td><td>{control:.1}</td>"));
        }
    }
}

#[test]
fn a_released_run_gets_a_report_and_is_left_as_it_is() {
    let scratch = Scratch::new();
    let run = std::path::Path::new("fixtures/format-1").canonicalize().unwrap();
    assert_eq!(scratch.command("report --out out").arg(&run).succeeds(), "out/report.html\n");
    assert!(!run.join("report.html").exists());
    let results: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/format-1/results.json")).unwrap();
    let report = text(&scratch, "out/report.html");
    assert_says(&report, &format!("<td>{:.2}</td>", number(&results["attacks"][0]["asr"])));
    assert_says(&report, "planted on purpose");
    assert_says(&report, "Time by stage");
}

#[test]
fn a_sweeps_tables_follow_from_its_predictions_whole_or_in_part() {
    let scratch = Scratch::new();
    let plan = "preset = 'quick'\nrows = 120\nepochs = 1\nlocator_epochs = 1\nseed = [1, 2]\n\
                trigger = 'segment'\npositions = ['head', 'random', 'locator']";
    scratch.write("plan.toml", plan);
    scratch.command("sweep plan.toml --device cpu --out sweep").succeeds();
    assert_eq!(scratch.command("report sweep").succeeds(), "sweep/report.html\n");
    let cells = scratch.rows("sweep/report-files/cells.csv");
    assert_eq!(cells.len(), 6);
    let file = |name: &str| format!("sweep/report-files/{}/{name}", cells[0]["study"]);

    let asr = |positions: &str, seed: usize| {
        let rows = scratch.rows(&file(&format!("predictions-seed-{seed}.csv")));
        let column = format!("Segment, {positions}: poisoned model, triggered");
        assert!(rows.iter().all(|row| row[&column].is_empty() == (row["label"] == "1")));
        let times = |label: &str| rows.iter().filter(|row| row[&column] == label).count() as f64;
        100.0 * times("1") / (times("0") + times("1"))
    };
    let table = scratch.rows(&file("table-4.csv"));
    assert_eq!(Vec::from_iter(table.iter().map(|row| &row["Positions"])), ["Random", "Locator"]);
    for row in &table {
        let [first, second] = [1, 2].map(|seed| asr(&row["Positions"], seed));
        assert_near(&row["ASR"], (first + second) / 2.0);
        assert_near(&row["ASR: 95% margin"], 12.706205 * (first - second).abs() / 2.0);
    }
    let lead = [1, 2].map(|seed| asr("Locator", seed) - asr("Random", seed));
    let comparison = scratch.rows(&file("comparison.csv"));
    assert_near(&comparison[0]["ASR difference"], (lead[0] + lead[1]) / 2.0);
    for name in ["table-3.tex", "table-3.md", "figure-6.svg", "losses.svg", "controls.csv"] {
        assert!(scratch.path(&file(name)).is_file(), "{name}");
    }

    // Part of it, with a failure. What is no longer true goes, and the user's own file stays.
    let folder = scratch.path("sweep/cells").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::remove_dir_all(folder.join("seed-2")).unwrap();
    let head = folder.join("seed-1/segment_head_k1_10pct.json");
    std::fs::remove_file(&head).unwrap();
    std::fs::write(head.with_extension("failed.txt"), "the <device> failed\n").unwrap();
    scratch.write(&file("notes.txt"), "mine");
    scratch.command("report sweep").succeeds();
    let report = text(&scratch, "sweep/report.html");
    for wanted in ["1 cell failed", "the &lt;device&gt; failed", "rest on one seed"] {
        assert_says(&report, wanted);
    }
    assert!(!scratch.path(&file("table-3.tex")).exists());
    assert_eq!(text(&scratch, &file("notes.txt")), "mine");

    std::fs::write(&head, "{\"format\": 1").unwrap();
    assert_says(&scratch.command("report sweep").fails(), "segment_head_k1_10pct.json");
    assert_eq!(text(&scratch, "sweep/report.html"), report);
}

#[test]
fn a_folder_with_nothing_to_report_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.write("other/notes.json", "{}");
    assert_says(&scratch.command("report other").fails(), "no run and no finished cell");
    assert_eq!(scratch.path("other").read_dir().unwrap().count(), 1);
    assert_says(&scratch.command("report absent").fails(), "absent");
    scratch.write("sweep/cells/a.failed.txt", "the disk is full");
    assert_says(&scratch.command("report sweep").fails(), "the disk is full");
}
