//! The language files, against one another and against the code that says their messages.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

use fluent_syntax::ast::Entry;
use page_state::say;
use page_state::words::{adopt, in_english, in_notation, of_json};

/// Each message's variables.
type Messages = BTreeMap<String, BTreeSet<String>>;

fn path(from_root: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(from_root)
}

fn name(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next().unwrap()
}

fn messages(file: &Path) -> Messages {
    let source = read_to_string(file).unwrap();
    let mut all = Messages::new();
    for entry in fluent_syntax::parser::parse_runtime(source.as_str()).unwrap().body {
        let Entry::Message(message) = entry else { continue };
        let tree = format!("{:?}", message.value);
        let variables = tree.split("VariableReference { id: Identifier { name: \"").skip(1);
        let old =
            all.insert(message.id.name.into(), variables.map(|rest| name(rest).into()).collect());
        assert!(old.is_none(), "{} is there twice", message.id.name);
    }
    all
}

fn english() -> Messages {
    messages(&path("static/words.ftl"))
}

fn translations() -> Vec<Messages> {
    let folders = read_dir(path("static/languages")).unwrap();
    folders.map(|folder| messages(&folder.unwrap().path().join("words.ftl"))).collect()
}

fn text_under(place: &Path) -> String {
    match read_dir(place) {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => read_to_string(place).unwrap(),
    }
}

fn code() -> String {
    let places = [
        "web/src",
        "web/first-screen/src",
        "web/state/src",
        "shared/report/src/charts",
        "shared/report/src/topics/answers",
        "shared/report/src/html.rs",
        "static/index.html",
    ];
    let all = places.map(|place| text_under(&path(place))).concat();
    let lines = all.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    Vec::from_iter(lines).join(" ").replace("( ", "(")
}

/// What follows, up to the bracket that closes the call or the object.
fn inside(rest: &str) -> &str {
    let mut depth = 1;
    let is_end = |c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        depth == 0
    };
    &rest[..rest.find(is_end).unwrap()]
}

#[test]
fn every_translation_has_the_english_messages_and_no_others() {
    let (english, translations) = (english(), translations());
    assert!(!translations.is_empty());
    for translation in translations {
        assert_eq!(Vec::from_iter(translation.keys()), Vec::from_iter(english.keys()));
    }
}

#[test]
fn every_message_is_used() {
    let (code, file) = (code(), text_under(&path("static/words.ftl")));
    let is_used =
        |id: &String| code.contains(&format!("\"{id}\"")) || file.contains(&format!("{{ {id} }}"));
    assert_eq!(Vec::from_iter(english().into_keys().filter(|id| !is_used(id))), [""; 0]);
}

#[test]
fn every_message_that_is_said_gets_its_variables() {
    let (code, mut calls) = (code(), 0);
    for language in translations().into_iter().chain([english()]) {
        for call in
            ["say!(\"", "say(\"", "\"id\": \""].iter().flat_map(|way| code.split(way).skip(1))
        {
            let (id, call) = (name(call), inside(call));
            let given = BTreeSet::from_iter(
                call.split(',').skip(1).map(|part| name(part.trim_start_matches([' ', '"']))),
            );
            let needed = language.get(id).unwrap_or_else(|| panic!("there is no message {id}"));
            assert!(
                needed.iter().all(|variable| given.contains(&**variable)),
                "{call}: {needed:?}"
            );
            calls += 1;
        }
    }
    assert!(calls > 800, "{calls}");
}

#[test]
fn the_first_paint_has_the_english_messages() {
    let page =
        Vec::from_iter(text_under(&path("static/index.html")).split_whitespace().map(String::from))
            .join(" ");
    let markers = [
        ("data-say=\"", ">", '<'),
        ("data-label=\"", "aria-label=\"", '"'),
        ("data-content=\"", "content=\"", '"'),
    ];
    for (marker, start, end) in markers {
        assert!(page.contains(marker));
        for rest in page.split(marker).skip(1) {
            let written = rest.split_once(start).unwrap().1.split(end).next().unwrap();
            assert_eq!(written.trim(), in_english(name(rest)));
        }
    }
}

#[test]
fn german_has_its_own_plurals_and_numbers() {
    adopt("de", text_under(&path("static/languages/de/words.ftl")));
    let picks = [1_usize, 12_345].map(|words| say!("picks-locator", words));
    assert_eq!(picks, ["Der Locator wählt 1 Wort", "Der Locator wählt 12.345 Wörter"]);
    assert_eq!(in_notation("0.3%"), "0,3\u{a0}%");
}

#[test]
fn english_stands_in_for_a_message_that_is_broken_blank_or_missing() {
    adopt("de", "stop = {\npause = {\"\"}\npicks-locator = { $typo }\nresume = Weiter\r\n".into());
    assert_eq!(
        [say!("stop"), say!("pause"), say!("text"), say!("resume")],
        ["Stop", "Pause", "Text", "Weiter"]
    );
    assert_eq!(say!("picks-locator", words = 1_000_usize), "The Locator picks 1,000 words");
}

#[test]
fn a_reports_message_may_hold_lists_and_other_messages() {
    let defence =
        |name| format!(r#"{{"id": "defence-title", "kind": "own", "english": "{name}"}}"#);
    let names = ["A", "B", "C"].map(defence).join(",");
    let message = format!(
        r#"{{"id": "answer-best", "names": [{names}], "count": 3, "stopped": 1, "attacks": 1}}"#
    );
    assert_eq!(of_json(&message), "A, B and C each stop 1 of 1 attack.");
}
