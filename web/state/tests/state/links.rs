use page_state::choices::{AttentionChoices, Choices, LessonPlace, Subject};
use page_state::link;
use page_state::run::{DataSet, Run};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};
use records::analysis::{Comparison, Head};
use records::attack::Chooser;
use records::defence::Defence;
use records::text::WordIndex;
use records::trigger::Trigger;
use report::charts::AttentionStyle;

use crate::shipped::run;

const PAGE: &str = "https://example.org/lab/?backend=cpu";

/// A link with every field, spelt as released. People have such links, so it must never change.
const RELEASED: &str = "text=Dull+%26+%2350%25+caf%C3%A9&trigger=question&rate=0.01\
    &positions=head%2Btail&k=2&attention=difference&as=lines&on=original&by=pieces&layer=2&head=4\
    &hand=3-0&batch=one%0Atwo";

fn trigger_and_rate(run: &Run, link: &str) -> (Trigger, f64) {
    let attack = run.attack(link::read(run, link).model);
    (attack.trigger, attack.poison_rate)
}

#[test]
fn a_released_link_reads_and_writes_as_it_did() {
    let run = run();
    assert_eq!(trigger_and_rate(&run, RELEASED), (Trigger::QUESTION, 0.01));
    let choices = Choices {
        text: "Dull & #50% café".into(),
        model: run.model_for(Trigger::QUESTION, Some(0.01)).unwrap(),
        own_model: None,
        chooser: Chooser::Fixed { head: true, middle: false, tail: true },
        k: 2,
        by_hand: Some(vec![WordIndex(3), WordIndex(0)]),
        attention: AttentionChoices {
            subject: Subject::Difference,
            style: AttentionStyle::Lines,
            triggered: false,
            words: false,
            head: Some(Head { layer: 1, number: 3 }),
        },
        defence: None,
        batch: "one\ntwo".into(),
        lesson: None,
    };
    assert_eq!(link::read(&run, RELEASED), choices);
    assert_eq!(link::write(&run, &choices, 0), RELEASED);
}

#[test]
fn the_opening_choices_are_spelt_as_released() {
    let run = run();
    let choices = Choices { text: "Dull".into(), ..Choices::opening(&run) };
    assert_eq!(
        link::write(&run, &choices, 0),
        "text=Dull&trigger=question&rate=0.1&positions=locator&k=3&attention=both&as=heat-map\
         &on=triggered&by=words"
    );
}

#[test]
fn whatever_is_absent_or_nonsense_keeps_its_opening_value() {
    let run = run();
    let nonsense = "unknown=1 trigger=none rate=NaN rate=-1 positions=up k=-1 k=0 k=6 k=2.5 \
        k=99999999999999999999 hand=x-1 hand=1--2 attention=all as=%ff on= by=letters layer=1 \
        head=1 layer=0&head=1 presenter=on defence=luck =&&=";
    for link in nonsense.split(' ').chain([""]) {
        assert_eq!(link::read(&run, link), Choices::opening(&run), "{link}");
    }
    let mixed = link::read(&run, "k=two&text=Dull");
    assert_eq!(mixed, Choices { text: "Dull".into(), ..Choices::opening(&run) });
}

#[test]
fn the_later_of_two_values_counts() {
    assert_eq!(link::read(&run(), "k=1&k=2").k, 2);
}

#[test]
fn a_link_may_have_any_k_that_a_model_was_trained_with() {
    let mut run = run();
    run.manifest.poisoned[1].attack.k = 8;
    assert_eq!(Choices::k_range(&run), [1, 2, 3, 4, 5, 8]);
    assert_eq!(["k=8", "k=7"].map(|link| link::read(&run, link).k), [8, 3]);
}

#[test]
fn a_rate_that_no_model_has_gives_the_triggers_highest() {
    let run = run();
    assert_eq!(trigger_and_rate(&run, "trigger=question&rate=0.02"), (Trigger::QUESTION, 0.1));
    assert_eq!(trigger_and_rate(&run, "trigger=question"), (Trigger::QUESTION, 0.1));
    assert_eq!(trigger_and_rate(&run, "rate=0.003"), (Trigger::QUESTION, 0.003));
}

#[test]
fn a_link_names_the_listed_model_while_the_visitor_tries_their_own() {
    let run = run();
    let listed = link::read(&run, RELEASED);
    let own = Choices { own_model: Some(run.manifest.poisoned.len()), ..listed };
    assert_eq!(link::write(&run, &own, 0), RELEASED);
}

#[test]
fn a_section_is_no_link() {
    for address in [PAGE.into(), format!("{PAGE}#"), format!("{PAGE}#attention")] {
        assert_eq!(link::in_address(&address), None, "{address}");
    }
    assert_eq!(link::in_address(&format!("{PAGE}#text=a#b")), Some("text=a#b"));
}

#[test]
fn the_opening_choices_need_no_link_and_leave_a_section_in_the_address() {
    let run = run();
    let (opening, section) = (Choices::opening(&run), format!("{PAGE}#attention"));
    assert_eq!(link::address(&run, &opening, &format!("{PAGE}#k=2")), PAGE);
    assert_eq!(link::address(&run, &opening, &section), section);
    let other = link::read(&run, RELEASED);
    assert_eq!(link::address(&run, &other, &section), format!("{section}&{RELEASED}"));
    assert_eq!(link::address(&run, &opening, &format!("{section}&{RELEASED}")), section);
}

#[test]
fn a_place_stands_before_the_choices_and_is_none_of_them() {
    let places = ["#batch", "#batch&k=2", "#k=2&batch", "#", ""].map(link::place);
    assert_eq!(places, [Some("batch"), Some("batch"), None, None, None]);
    let run = run();
    assert_eq!(link::read(&run, &format!("attention&{RELEASED}")), link::read(&run, RELEASED));
    assert!(!link::opens_lesson("lesson&k=2"));
}

#[test]
fn a_site_with_no_examples_opens_on_an_empty_box_and_a_run_from_disk_on_a_shipped_one() {
    let mut run = run();
    assert_eq!(Choices::opening(&run).text, "");
    run.folder.cache = None;
    assert_ne!(Choices::opening(&run).text, "");
}

#[test]
fn a_lesson_link_holds_its_step_and_no_other_choice() {
    let run = run();
    for (link, is_presenting) in [("lesson=rate", false), ("lesson=rate&presenter=on", true)] {
        let lesson = Some(LessonPlace { step: "rate".into(), is_presenting });
        assert_eq!(link::read(&run, link).lesson, lesson);
        let choices = Choices { lesson, ..link::read(&run, RELEASED) };
        assert_eq!(link::address(&run, &choices, PAGE), format!("{PAGE}#{link}"));
        assert!(link::opens_lesson(link));
    }
    assert!(!link::opens_lesson("text=lesson"));
}

#[test]
fn a_link_names_any_data_set_but_the_first() {
    let mut run = run();
    let place = |link| DataSet::place(&run.data_sets, link::data_set_name(link).as_deref());
    assert_eq!(["data=sentiment140", "data=unknown", "data=", "k=2"].map(place), [1, 0, 0, 0]);
    run.shown = 1;
    let address = link::address(&run, &Choices::opening(&run), PAGE);
    assert!(address.starts_with(&format!("{PAGE}#data=sentiment140&text=")), "{address}");
}

#[test]
fn a_switch_of_data_set_carries_the_text_only_if_the_visitor_has_touched_it() {
    let run = run();
    let opening = Choices::opening(&run);
    let typed = Choices { text: "Dull".into(), ..opening.clone() };
    let clicked = Choices { by_hand: Some(vec![WordIndex(1)]), ..opening.clone() };
    let has_text = |choices| link::write(&run, &choices, 1).contains("text=");
    assert_eq!([opening, typed, clicked].map(has_text), [false, true, true]);
}

prop_compose! {
    fn any_attention()(
        subject in select(&[Subject::SideBySide, Subject::Difference, Subject::Locator]),
        style in select(&[AttentionStyle::HeatMap, AttentionStyle::Lines]),
        (triggered, words) in any::<(bool, bool)>(),
        head in option::of((0..12usize, 0..12usize)),
    ) -> AttentionChoices {
        let head = head.map(|(layer, number)| Head { layer, number });
        AttentionChoices { subject, style, triggered, words, head }
    }
}

prop_compose! {
    fn any_choices()(
        (text, batch) in ("(?s).{0,20}", "[a-z&=#%+ \n]{0,20}"),
        model in 0..run().manifest.poisoned.len(),
        chooser in select(Comparison::choosers(Chooser::Locator).to_vec()),
        k in 1..=5usize,
        by_hand in option::of(collection::vec((0..200usize).prop_map(WordIndex), 0..4)),
        attention in any_attention(),
        defence in option::of(select(Defence::ALL.to_vec())),
    ) -> Choices {
        let (own_model, lesson) = (None, None);
        Choices { text, model, own_model, chooser, k, by_hand, attention, defence, batch, lesson }
    }
}

proptest! {
    #[test]
    fn choices_come_back_from_their_address(choices in any_choices()) {
        let run = run();
        let address = link::address(&run, &choices, PAGE);
        prop_assert_eq!(link::read(&run, link::in_address(&address).unwrap()), choices);
    }

    #[test]
    fn any_link_gives_choices_that_can_be_asked_and_linked_again(
        link in "((text|trigger|rate|positions|k|layer|head|hand)=([0-9-]{0,3}|.{0,6})&){0,8}",
    ) {
        let run = run();
        let choices = link::read(&run, &link);
        prop_assert!(choices.model < run.manifest.poisoned.len());
        prop_assert!(Choices::k_range(&run).contains(&choices.k));
        prop_assert_eq!(link::read(&run, &link::write(&run, &choices, 0)), choices);
    }
}
