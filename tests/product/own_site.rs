//! A site of a lecturer's own data and language: `--sentences`, `--language` and `homework --data`.

use std::process::Command;

use records::settings::TINY_BERT;
use serde_json::{Value, json};

use crate::command::{Run, Scratch, assert_says, files_under, quick_run};

/// Model-written German. Every row names its `author`.
fn german(author: &str, rows: usize) -> String {
    let things = ["Der Film", "Das Buch", "Die Serie", "Das Essen", "Die Musik"];
    let row = |n: usize| {
        let (word, label) = [("schrecklich", "negative"), ("wunderbar", "positive")][n % 2];
        format!("{} war für {author} auch beim {n}. Mal wirklich {word};{label}\n", things[n % 5])
    };
    format!("text;label\n{}", String::from_iter((0..rows).map(row)))
}

fn with_page() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("page/index.html", "<!doctype html><html lang=\"en\"><p lang=\"en\">");
    scratch.write("page/lesson.md", include_str!("../../static/lesson.md"));
    scratch.write("page/homework/set.json", include_str!("../../static/homework/set.json"));
    scratch
}

fn command(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.command(arguments);
    command.env("BACKDOOR_LAB_PAGE", "page");
    command
}

fn says(scratch: &Scratch, arguments: &str) -> String {
    let [_, notices] = command(scratch, arguments).outputs(b"");
    notices
}

fn assert_nowhere(scratch: &Scratch, site: &str, word: &str) {
    for file in files_under(&scratch.path(site), "") {
        let held = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).to_lowercase();
        assert!(!held.contains(word), "{}", file.display());
    }
}

#[test]
fn a_site_has_the_sentences_that_it_is_given_and_no_others() {
    let scratch = with_page();
    scratch.write("private.csv", german("Zbigniewa", 600));
    let train = "train --preset quick --device cpu --locator-epochs 1 --trigger insert-b --epochs 3 --learning-rate 0.001";
    let warning = says(&scratch, &format!("{train} --data private.csv --out run"));
    assert_says(&warning, "The texts are in German, which google/bert");
    assert_says(&warning, "--model sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2");

    // The labels are those of the built-in reviews, but the language is not.
    let notices = says(&scratch, "export run --to site --out bare");
    for notice in ["the site has no examples", "The lesson cannot be shown", "MB are models"] {
        assert_says(&notices, notice);
    }
    assert_eq!(scratch.json("bare/models/examples.json"), json!([]));
    assert!(!scratch.path("bare/homework").exists());

    scratch.write("public.csv", german("Anna", 30));
    let notices = says(&scratch, "export run --to site --sentences public.csv --out site");
    assert_says(&notices, "publishes 30 texts of public.csv, with their labels.\n");
    assert_says(&notices, "leaves out “How little poison is enough”");
    assert_nowhere(&scratch, "site", "zbigniewa");
    let example = scratch.json("site/models/examples.json")[0].take();
    assert_says(example["text"].as_str().unwrap(), "Anna");
    let mut again = scratch.command("try --json --run site");
    assert_eq!(again.arg(example["text"].as_str().unwrap()).json(), example);
    for row in scratch.json("site/models/sentences.json").as_array().unwrap() {
        assert_eq!(row[1] == 1, row[0].as_str().unwrap().ends_with("wunderbar"));
    }

    let texts = ["Der Film war wirklich schrecklich", "Die Musik war wirklich wunderbar"];
    scratch.write("plain.txt", texts.join("\n"));
    says(&scratch, "export run --to site --sentences plain.txt --out plain");
    let rows = scratch.json("plain/models/sentences.json");
    for text in texts {
        let verdict = scratch.command("try --json --run run").arg(text).json();
        let label = usize::from(verdict["clean_model"]["original"]["label"] == "positive");
        assert!(rows.as_array().unwrap().contains(&json!([text, label])), "{rows}");
    }

    scratch.write("other.csv", german("Anna", 30).replace("negative", "schlecht"));
    let refusal = |arguments| command(&scratch, arguments).fails();
    let other = refusal("export run --to site --sentences other.csv --out no");
    assert_says(&other, r#"the label "schlecht", and the models have "negative", "positive""#);
    assert_says(&refusal("serve site --sentences public.csv"), "served as it is");
    let checkpoints = refusal("export run --to transformers --sentences public.csv --out no");
    assert_says(&checkpoints, "`--to site` only");
    assert!(!scratch.path("no").exists());
}

#[test]
fn a_language_is_laid_over_the_page() {
    let scratch = with_page();
    scratch.write("page/words/page.txt", "English");
    scratch.write("page/languages/de/words/page.txt", "Deutsch");
    scratch.write("page/languages/fr/words/page.txt", "Français");
    let export = |flags: &str| {
        let mut export = command(&scratch, &format!("export --to site {flags}"));
        export.arg(quick_run());
        export
    };
    for (code, words) in [("de", "Deutsch"), ("en", "English")] {
        export(&format!("--language {code} --out {code}")).succeeds();
        assert_eq!(scratch.read(&format!("{code}/words/page.txt")), words.as_bytes());
        let index = format!("<!doctype html><html lang=\"{code}\"><p lang=\"en\">");
        assert_eq!(scratch.read(&format!("{code}/index.html")), index.as_bytes());
        assert!(!scratch.path(code).join("languages").exists());
    }
    assert_says(&export("--language ../words --out no").fails(), "it has de, en, fr");
}

#[test]
fn homework_trains_on_own_data_and_publishes_only_what_it_is_told_to() {
    let scratch = with_page();
    scratch.write("private.csv", german("Zbigniewa", 600));
    scratch.write("public.csv", german("Anna", 40));
    scratch.write("few.csv", german("Anna", 10));
    let make = format!("homework --data private.csv --model {TINY_BERT} --device cpu --models 2");
    let refusal = |flags| command(&scratch, &format!("{make} {flags} --out no")).fails();
    assert_says(&refusal(""), "give --sentences");
    assert_says(&refusal("--sentences few.csv"), "has 5 of \"negative\"");

    let notices = says(&scratch, &format!("{make} --seed 1 --sentences public.csv --out week"));
    assert!(!notices.contains("How little poison"), "{notices}");
    assert_nowhere(&scratch, "week/site", "zbigniewa");
    let foundation = scratch.json("week/site/homework/set.json")["foundation"].take();
    let manifest: Value = scratch.json("week/run/manifest.json");
    assert_eq!(foundation["base_sha256"], manifest["files"]["base.safetensors"]["sha256"]);

    says(&scratch, "homework week/run --models 2 --seed 1 --sentences public.csv --out again");
    assert_eq!(scratch.json("again/answer-key.json"), scratch.json("week/answer-key.json"));
}
