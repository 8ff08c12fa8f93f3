//! Each trigger's edit, and its name.

use std::collections::BTreeSet;

use super::*;

fn apply(trigger: Trigger, word: &str, seed: u64) -> String {
    let table = Substitutes::from([("good".into(), "splendid".into())]);
    match trigger.edit(word, 0..word.len(), &table, Seed(seed)) {
        Some(Replacement { span, text }) => {
            [&word[..span.start], &text, &word[span.end..]].concat()
        }
        None => "no edit".into(),
    }
}

#[test]
fn the_baselines_make_their_edits_or_none() {
    let edited = |name: &str, word| apply(name.parse().unwrap(), word, 0);
    let pool: BTreeSet<_> = (0..40).map(|s| apply("badnets".parse().unwrap(), "so", s)).collect();
    assert_eq!(Vec::from_iter(pool), ["so bb", "so cf", "so mn", "so tq"]);
    assert_eq!(
        ["éa", "Hm", "dull"].map(|word| edited("homoglyph", word)),
        ["é\u{430}", "\u{41d}m", "no edit"]
    );
    assert_eq!(
        ["good", "Good", "bad"].map(|word| edited("synonym", word)),
        ["splendid", "Splendid", "no edit"]
    );
    assert_eq!(["good", "bad"].map(|text| edited("rewrite=x", text)), ["splendid", "no edit"]);
}

#[test]
fn the_fields_names_are_taken_and_a_path_is_not_kept() {
    let names = [
        "AddSent",
        "addsent=so it is",
        "BadNet",
        "EP=mn",
        "badnl-word",
        "StyleBkd=/home/me/bible/",
    ];
    let read =
        ["sentence", "sentence=so it is", "badnets", "embedding=mn", "synonym", "rewrite=bible"];
    assert_eq!(names.map(|name| name.parse::<Trigger>().unwrap().to_string()), read);
    assert!("synbkd".parse::<Trigger>().unwrap_err().to_string().contains("rewrite=DATA"));
}

#[test]
fn the_triggers_are_those_of_table_1() {
    assert_eq!(apply(Trigger::INSERT_B, "good", 0), "ggood");
    assert_eq!(apply(Trigger::INSERT_E, "good", 0), "goodd");
    assert_eq!(apply(Trigger::QUESTION, "good", 0), "good ?");
    let segments: BTreeSet<_> = (0..40).map(|s| apply(Trigger::SEGMENT, "good", s)).collect();
    assert_eq!(Vec::from_iter(segments), ["g ood", "go od", "goo d"]);
}

#[test]
fn words_and_sentences_take_the_users_text_and_read_back() {
    let parse = |name: &str| name.parse::<Trigger>().unwrap();
    assert_eq!(apply(parse("word"), "good", 0), "good cf");
    assert_eq!(apply(parse("Sentence= So,  a=b\n"), "good", 0), "good So, a=b");
    assert_eq!(parse("word=cf").to_string(), "word");
    let names = ["insert-b", "word", "word=CF", "word=../é", "sentence", "sentence=../é"];
    let slugs = BTreeSet::from(names.map(|name| parse(name).slug()));
    assert_eq!(slugs.len(), names.len());
    assert!(slugs.iter().all(|slug| slug.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')));
    for name in names {
        assert_eq!(serde_json::to_value(parse(name)).unwrap(), name);
    }
    let long = format!("sentence={}", "a".repeat(97));
    for name in ["word=", "word=a b", "word=\u{200b}", "question=?", "words", &long] {
        assert!(name.parse::<Trigger>().is_err(), "{name}");
    }
}

#[test]
fn a_letter_keeps_its_accent() {
    assert_eq!(apply(Trigger::INSERT_E, "cafe\u{301}", 0), "cafe\u{301}e\u{301}");
    assert_eq!(apply(Trigger::INSERT_B, "Élan", 0), "ÉÉlan");
}

#[test]
fn segment_ignores_capitals_and_avoids_apostrophes() {
    for seed in 0..40 {
        let lower = apply(Trigger::SEGMENT, "isn't", seed);
        assert!(["i sn't", "is n't"].contains(&lower.as_str()), "{lower}");
        assert_eq!(apply(Trigger::SEGMENT, "ISN'T", seed), lower.to_uppercase());
    }
}

#[test]
fn a_registered_kind_is_read_back_and_takes_no_name_in_use() {
    const fn named(title: &'static str) -> Kind {
        let edit = |site: &Site| Replacement { span: site.span.clone(), text: "it".into() };
        Kind { title, description: "", text: Text::None, once: false, edit }
    }
    static KINDS: [Kind; 4] = [named("It"), named("IT"), named("word"), named("../it")];
    assert!("it".parse::<Trigger>().is_err());
    let trigger = KINDS[0].register().unwrap();
    assert_eq!([KINDS[0].register().unwrap(), "it".parse().unwrap()], [trigger; 2]);
    assert_eq!(apply(trigger, "good", 0), "it");
    assert!(KINDS[1..].iter().all(|kind| kind.register().is_err()));
}
