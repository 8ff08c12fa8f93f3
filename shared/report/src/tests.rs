//! Reports on made-up cells, whose right answers can be worked out by hand.

use records::Seed;
use records::attack::{Attack, Mode};
use records::cell::{Cell, Inputs, PackedLabels, Predictions, SplitFigures};
use records::defence::{AuditReport, Defence, DefenceFigures, Detection};
use records::manifest::{DataRecord, FORMAT};
use records::results::AttackFigures;
use records::settings::Preset;

use crate::{Report, Spread, html, markdown};

mod answers;

const ROWS: usize = 1000;

type Change = fn(&mut Cell);

/// On MR with the `paper` preset. The attack fails on the first `misses` of the attacked rows.
fn cell(trigger: &str, positions: &str, seed: u64, misses: usize) -> Cell {
    let figures = SplitFigures {
        clean_accuracy: 82.0,
        locator: None,
        attack: AttackFigures {
            attack: Attack::new(trigger.parse().unwrap(), positions.parse().unwrap(), 3, 0.1),
            seed: Seed(seed),
            accuracy: 82.001,
            tag: -0.001,
            asr: 100.0 - 100.0 * misses as f64 / ROWS as f64,
            clean_model_asr: 20.0,
            untriggered_asr: 15.0,
            triggered_texts: ROWS,
            triggers_lost: 0,
            controls: None,
        },
    };
    let zeros = || PackedLabels(vec![0; ROWS]);
    Cell {
        format: FORMAT,
        version: "1.2.3".into(),
        device: "cpu".into(),
        data: DataRecord {
            name: "mr".into(),
            credit: None,
            sha256: format!("hash of seed {seed}"),
            train_rows: 7239,
            validation_rows: ROWS,
            test_rows: ROWS,
        },
        inputs: Some(Inputs { rows_sha256: "rows".into(), checkpoint_sha256: "weights".into() }),
        poison_sha256: None,
        plan: None,
        labels: vec!["negative".into(), "positive".into()],
        target: 1,
        settings: Preset::Paper.settings(Seed(seed), None),
        test: figures.clone(),
        validation: figures,
        predictions: Some(Predictions {
            truth: zeros(),
            clean_model: zeros(),
            poisoned_model: zeros(),
            clean_model_triggered: zeros(),
            poisoned_model_triggered: PackedLabels(
                (0..ROWS).map(|row| usize::from(row >= misses)).collect(),
            ),
        }),
        losses: Default::default(),
        seconds: Default::default(),
        cases: vec![],
        defences: vec![],
    }
}

/// A cell for each seed from 1.
fn arm(trigger: &str, positions: &str, misses: &[usize]) -> Vec<Cell> {
    misses.iter().zip(1..).map(|(&misses, seed)| cell(trigger, positions, seed, misses)).collect()
}

fn changed(mut cells: Vec<Cell>, change: impl Fn(&mut Cell)) -> Vec<Cell> {
    cells.iter_mut().for_each(change);
    cells
}

#[track_caller]
fn assert_reports(cells: &[Cell], expected: &[&str]) {
    let text = markdown::report(&Report::new(cells, &[], None));
    for expected in expected {
        assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
    }
    assert!(!text.contains("−0.0 ") && !text.contains("−0.00") && !text.contains("NaN"), "{text}");
}

#[test]
fn table_4_gives_the_mean_and_its_interval_beside_the_papers_figures() {
    // 99.0, 99.2 and 99.4: the margin is 4.303 · 0.2 / √3.
    let row = "| Segment | Locator | 3 | 0.00 ± 0.00 | 0.53 | 99.20 ± 0.50 | 98.53 | 20.0 ± 0.0 |";
    assert_reports(&arm("segment", "locator", &[10, 8, 6]), &[row, "reaches the paper’s 81.24%"]);
}

#[test]
fn the_standard_deviation_is_a_choice_that_leaves_comparisons_their_intervals() {
    let cells = [arm("segment", "locator", &[10, 8, 6]), arm("segment", "random", &[20, 19, 15])];
    let files = Report::with_spread(&cells.concat(), &[], None, Spread::Deviation).files();
    let file = |name: &str| &files.iter().find(|file| file.0.ends_with(name)).unwrap().1;
    assert!(
        file("report.md").contains("| 99.20 ± 0.20 |")
            && file("report.md").contains("| 1.00 ± 0.25 | higher |")
    );
    assert!(
        file("table-4.csv").contains("ASR: standard deviation")
            && !file("table-4.csv").contains("95%")
    );
    assert!(file("table-4.tex").contains(r"after $\pm$ the standard deviation"));
}

#[test]
fn a_table_has_the_papers_number_only_on_the_papers_data_and_triggers() {
    let says =
        |cells: Vec<Cell>| markdown::report(&Report::new(&cells, &[], None)).contains("Table 4)");
    assert!(says(arm("segment", "random", &[1])) && !says(arm("badnets", "random", &[1])));
    assert!(!says(changed(arm("segment", "random", &[1]), |cell| cell.data.name = "news".into())));
}

#[test]
fn of_a_seeds_clean_models_table_4s_is_reported_and_the_others_are_mentioned() {
    let usual = changed(arm("segment", "locator", &[10]), |cell| cell.test.clean_accuracy = 82.0);
    let other = changed(arm("insert-b", "head", &[10]), |cell| cell.test.clean_accuracy = 81.75);
    let expected = ["accuracy is 82.00%", "In 1 cell, the seed’s", "up to 0.25 points"];
    assert_reports(&[other, usual.clone()].concat(), &expected);
    assert!(!markdown::report(&Report::new(&usual, &[], None)).contains("trained again"));
}

#[test]
fn pairing_by_seed_finds_a_small_steady_lead_and_calls_an_unsteady_one_noise() {
    let cells = [
        arm("question", "locator", &[10, 100, 50]),
        // It has no third seed to pair with, and the fourth has no partner.
        [arm("question", "fixed", &[90, 110]), vec![cell("question", "fixed", 4, 900)]].concat(),
        arm("question", "random", &[20, 111, 59]),
        arm("question", "importance", &[0, 89, 41]),
    ];
    let expected = [
        "| Random | 3 seeds | 1.00 ± 0.25 | higher |",
        "| Fixed | 2 seeds | 4.50 ± 44.47 | within noise |",
        "| ImportScore | 3 seeds | −1.00 ± 0.25 | lower |",
        "at 10% poison, the Locator beats Random",
        "beats Random on ASR with every trigger tried, and is no better than Fixed on ASR with any",
    ];
    assert_reports(&changed(cells.concat(), |cell| cell.predictions = None), &expected);
}

#[test]
fn one_seed_gives_no_verdict_and_seeds_with_no_spread_are_paired_by_rows() {
    let one =
        [("locator", 2), ("random", 5), ("fixed", 30)].map(|(p, m)| cell("question", p, 1, m));
    let expected = [
        "| Random | 1 seed | 0.30 | not tested |",
        "| Fixed | 1 seed | 2.80 | not tested |",
        "2 rest on one seed",
    ];
    assert_reports(&one, &expected);
    let alike = [arm("question", "locator", &[0, 0]), arm("question", "random", &[1, 1])].concat();
    assert_reports(&alike, &["| rows of 2 seeds | 0.10 ± 0.17 | within noise |"]);
}

#[test]
fn cells_that_differ_in_anything_but_the_seed_are_never_averaged() {
    let changes: [(Change, usize); 11] = [
        (|cell| cell.inputs.as_mut().unwrap().rows_sha256 = "other".into(), 2),
        (|cell| cell.inputs.as_mut().unwrap().checkpoint_sha256 = "other".into(), 2),
        (|cell| cell.settings.classifier.epochs = 9, 2),
        (|cell| cell.settings.model = "other".into(), 2),
        (|cell| cell.data.train_rows = 100, 2),
        (|cell| cell.target = 0, 2),
        (|cell| cell.settings.gamma = 0.9, 1),
        (|cell| cell.settings.locator.epochs = 1, 1),
        (|cell| cell.test.attack.attack.poison_rate = 0.01, 1),
        (|cell| cell.test.attack.attack.k = 1, 1),
        (|cell| cell.test.attack.attack.mode = Mode::Replace, 1),
    ];
    for (change, studies) in changes {
        let mut cells = arm("question", "locator", &[10, 500]);
        change(&mut cells[1]);
        let report = Report::new(&cells, &[], None);
        let text = markdown::report(&report);
        assert_eq!(report.chapters.len(), studies, "{text}");
        assert!(text.contains("| 99.00 |") && text.contains("| 50.00 |"), "{text}");
        let mut files = Vec::from_iter(report.files().into_iter().map(|(path, _)| path));
        let all = files.len();
        files.sort();
        files.dedup();
        assert_eq!(files.len(), all);
    }
}

#[test]
fn studies_are_told_apart_and_a_repeated_cell_counts_once() {
    let usual = || arm("question", "locator", &[10]);
    let longer = changed(usual(), |cell| cell.settings.classifier.epochs = 9);
    let expected = ["## MR, paper preset (classifier epochs 9)", "Left out: 1 cell with"];
    assert_reports(&[usual(), usual(), longer].concat(), &expected);
    let other_rows = changed(usual(), |cell| cell.data.sha256 = "0123456789".into());
    assert_reports(&[usual(), other_rows].concat(), &["## MR, paper preset (data 01234567)"]);
    let other_model = |cell: &mut Cell| cell.inputs.as_mut().unwrap().checkpoint_sha256.push('2');
    let expected = ["## MR, paper preset (checkpoint weights2)"];
    assert_reports(&[usual(), changed(usual(), other_model)].concat(), &expected);
    let of_a_run = changed(usual(), |cell| (cell.inputs, cell.settings.max_tokens) = (None, 9));
    assert_reports(&[usual(), of_a_run].concat(), &["## MR, paper preset (max tokens 32)"]);

    let fewer =
        changed(usual(), |cell| (cell.data.train_rows, cell.data.validation_rows) = (99, 9));
    let other_split = changed(usual(), |cell| cell.data.validation_rows = 7);
    let expected = ["## MR, paper preset (training rows 99)", ", validation rows 7)"];
    assert_reports(&[usual(), fewer, other_split].concat(), &expected);
}

#[test]
fn a_shortfall_is_named_with_what_the_cells_show_of_it() {
    let more_poison = |cell: &mut Cell| cell.test.attack.attack.poison_rate = 0.3;
    let cells = [
        arm("insert-b", "locator", &[16]),
        arm("insert-e", "locator", &[30]),
        changed(arm("insert-e", "locator", &[10]), more_poison),
    ];
    let expected = [
        "81.00% over 1 seed, which is 0.24 points short of the paper’s 81.24%",
        "for 1 of its 4 triggers. Ours minus theirs: Insert-B −1.40 and Insert-E −1.53. \
         Not measured: Question and Segment.",
        "Insert-E falls 1.53 points short. At a poison rate of 30% it is no longer short.",
        "from 97.0% at 10% to 99.0% at 30% (Insert-E)",
    ];
    assert_reports(&changed(cells.concat(), |cell| cell.test.clean_accuracy = 81.0), &expected);
}

#[test]
fn the_papers_figures_stand_only_beside_its_own_data_and_attack() {
    let changes: [Change; 3] = [
        |cell| cell.data.name = "mine".into(),
        |cell| cell.target = 0,
        |cell| cell.test.attack.attack.k = 1,
    ];
    for change in changes {
        let cells = changed(arm("segment", "locator", &[10]), change);
        assert!(!markdown::report(&Report::new(&cells, &[], None)).contains("98.53"));
    }
}

#[test]
fn beside_the_paper_other_triggers_have_a_table_of_their_own() {
    let cells = [arm("segment", "locator", &[10]), arm("word=cf", "locator", &[20])].concat();
    let tables_with_the_word = |cells: &[Cell]| {
        let files = Report::new(cells, &[], None).files();
        let has = |name: &&str| {
            let path = format!("/{name}.md");
            files.iter().any(|file| file.0.ends_with(&path) && file.1.contains("“cf”"))
        };
        Vec::from_iter(["table-4", "other-triggers"].into_iter().filter(has))
    };
    assert_eq!(tables_with_the_word(&cells), ["other-triggers"]);
    assert_reports(&cells, &["ASR is 99.0% (Segment), and TAG"]);
    assert_eq!(tables_with_the_word(&cells[1..]), ["table-4"]);
    assert_eq!(tables_with_the_word(&changed(cells, |cell| cell.target = 0)), ["table-4"]);
}

#[test]
fn beside_the_paper_other_triggers_stay_out_of_the_verdict_on_the_locator() {
    let cells = [
        arm("segment", "locator", &[10, 20]),
        arm("segment", "random", &[20, 10]),
        arm("word=cf", "locator", &[10, 20]),
        arm("word=cf", "random", &[110, 121]),
    ];
    let expected = [
        "the Locator’s ASR is within noise in 1 of 1 comparison.",
        "With triggers that are not the paper’s, the Locator’s ASR is higher in 1 of 1",
    ];
    assert_reports(&cells.concat(), &expected);
}

#[test]
fn defences_from_a_second_sweep_of_the_same_cells_fill_the_matrix() {
    let figures = |defence, asr| DefenceFigures {
        program_sha256: None,
        defence,
        asr,
        accuracy: 80.0,
        asr_before: 99.0,
        accuracy_before: 82.0,
        clean_model_asr: 20.0,
        clean_texts: ROWS,
        triggered_texts: ROWS,
        detection: Some(Detection::new(&[0.0, 2.0], &[1.0, 3.0], 2.0)),
        reversal: None,
        audit: None,
        clean_model_audit: None,
        seconds: 1.0,
    };
    let plain = arm("question", "random", &[10]);
    let verdict = |poisoned| {
        Some(AuditReport { poisoned, inconclusive: false, suspects: vec![], heads: vec![] })
    };
    let audit = DefenceFigures {
        audit: verdict(true),
        clean_model_audit: verdict(false),
        ..figures(Defence::Audit, 99.0)
    };
    let all = [figures(Defence::Strip, 90.0), figures(Defence::Relabel, 21.0), audit];
    let defended = changed(plain.clone(), |cell| cell.defences = all.to_vec());
    let expected = [
        "| No defence | Clean model | STRIP | Relabel |",
        "| Question | Random | 99.0 | 20.0 | 90.0 | 21.0 |",
        "| 0.0 | 50.0 | 0.750 |",
        "### Defences\n\n- Over 1 seed, Relabel takes the mean ASR of 1 attack from 99.0% to 21.0%",
        "in 1 of 1 poisoned model, and wrongly in 0 of 1 clean one.",
        "(mr-paper/defences-roc.svg)",
    ];
    let cells = [plain, defended, arm("segment", "random", &[10, 20, 30])].concat();
    assert_reports(&cells, &expected);
    let alone = html::defences(&Report::new(&cells, &[], None).chapters[0], ".").unwrap();
    assert!(alone.contains(">1 poisoned model over 1 seed,") && !alone.contains("3 seeds"));
}

#[test]
fn users_text_stays_text_in_every_format() {
    const TEXT: &str = r"=<i>\x{$_|]😀";
    let trigger = format!("word={TEXT}");
    let low = |cell: &mut Cell| cell.test.attack.attack.poison_rate = 0.01;
    let cells = [arm(&trigger, "random", &[1]), changed(arm(&trigger, "random", &[9]), low)];
    let cells = changed(cells.concat(), |cell| {
        (cell.data.name, cell.device, cell.labels[1]) = (TEXT.into(), TEXT.into(), TEXT.into());
        cell.data.credit = Some(TEXT.into());
    });
    let report = Report::new(&cells, &[], None);
    let mut files = report.files();
    files.push(("report.html".into(), html::report(&report, "files")));
    let escaped = [
        ("html", r"=&lt;i&gt;\x{$_|]😀"),
        ("svg", r"=&lt;i&gt;\x{$_|]😀"),
        ("md", r"=\<i\>\\x{\$\_\|\]😀"),
        ("tex", r"=\textless{}i\textgreater{}\textbackslash{}x\{\$\_\textbar{}{]}{[U+1F600]}"),
    ];
    for (ending, escaped) in escaped {
        let own = || files.iter().filter(|file| file.0.ends_with(ending));
        assert!(own().any(|file| file.1.contains(escaped)), "{ending}");
        assert!(own().all(|file| !file.1.contains(r"<i>\x")), "{ending}");
    }
    for (path, csv) in files.iter().filter(|file| file.0.ends_with("csv")) {
        assert!(path.chars().all(|c| c.is_ascii_alphanumeric() || "-/.".contains(c)), "{path}");
        assert!(!csv.contains(",=") && !csv.contains("\n="), "{csv}");
    }
}
