//! The visitor's choices as a link: the part of an address after the `#`, which browsers send to no server.

use std::borrow::Cow;
use std::str::FromStr;

use records::analysis::Head;
use records::text::WordIndex;
use report::charts::AttentionStyle;

use crate::choices::{AttentionChoices, Choices, LessonPlace, Subject};
use crate::run::{DataSet, Run};

const SUBJECTS: [(&str, Subject); 3] = [
    ("both", Subject::SideBySide),
    ("difference", Subject::Difference),
    ("locator", Subject::Locator),
];
const STYLES: [(&str, AttentionStyle); 2] =
    [("heat-map", AttentionStyle::HeatMap), ("lines", AttentionStyle::Lines)];
const TEXTS: [(&str, bool); 2] = [("triggered", true), ("original", false)];
const UNITS: [(&str, bool); 2] = [("words", true), ("pieces", false)];

/// What follows the `#`, unless that is a bare [`place`], which makes no choices.
pub fn in_address(address: &str) -> Option<&str> {
    let (_, fragment) = address.split_once('#')?;
    fragment.contains('=').then(|| fragment.trim_start_matches('#'))
}

/// The name of a door or a section, which stands before any choices.
pub fn place(address: &str) -> Option<&str> {
    let (_, fragment) = address.split_once('#')?;
    fragment.split('&').next().filter(|first| !first.is_empty() && !first.contains('='))
}

/// A link that leads to `place`, if there is one.
pub fn at_place(place: Option<&str>, link: &str) -> String {
    place.map_or(link.into(), |place| format!("{place}&{link}"))
}

/// The name of the data set that a link is for. The first has none.
pub fn data_set_name(link: &str) -> Option<String> {
    Fields(link).parse("data").filter(|name: &String| !name.is_empty())
}

pub fn opens_lesson(link: &str) -> bool {
    Fields(link).get("lesson").is_some()
}

/// The address of these choices, for a page that is now at `here` and stays at its place.
pub fn address(run: &Run, choices: &Choices, here: &str) -> String {
    let page = here.split('#').next().unwrap_or_default();
    if let Some(step) = &choices.lesson {
        format!("{page}#{}", of_lesson(step))
    } else if *choices == Choices::opening(run) && run.shown == 0 {
        place(here).map_or(page.into(), |place| format!("{page}#{place}"))
    } else {
        format!("{page}#{}", at_place(place(here), &write(run, choices, run.shown)))
    }
}

/// A step makes its own choices, so its link holds no others.
pub fn of_lesson(place: &LessonPlace) -> String {
    let mut link = form_urlencoded::Serializer::new(String::new());
    link.append_pair("lesson", &place.step);
    if place.is_presenting {
        link.append_pair("presenter", "on");
    }
    link.finish()
}

/// The link to these choices on one of the site's data sets.
pub fn write(run: &Run, choices: &Choices, data_set: usize) -> String {
    fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
        names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
    }
    let (attack, attention) = (run.attack(choices.model), choices.attention);
    let mut link = form_urlencoded::Serializer::new(String::new());
    if let Some(name) = run.data_sets.get(data_set).and_then(DataSet::link) {
        link.append_pair("data", name);
    }
    // Each data set opens on an example of its own.
    if data_set == run.shown || choices.text != run.opening_text() || choices.by_hand.is_some() {
        link.append_pair("text", &choices.text);
    }
    link.append_pair("trigger", &attack.trigger.to_string())
        .append_pair("rate", &attack.poison_rate.to_string())
        .append_pair("positions", &choices.chooser.to_string())
        .append_pair("k", &choices.k.to_string())
        .append_pair("attention", name(&SUBJECTS, attention.subject))
        .append_pair("as", name(&STYLES, attention.style))
        .append_pair("on", name(&TEXTS, attention.triggered))
        .append_pair("by", name(&UNITS, attention.words));
    if let Some(Head { layer, number }) = attention.head {
        link.append_pair("layer", &(layer + 1).to_string());
        link.append_pair("head", &(number + 1).to_string());
    }
    if let Some(words) = &choices.by_hand {
        link.append_pair("hand", &Vec::from_iter(words.iter().map(|w| w.0.to_string())).join("-"));
    }
    if let Some(defence) = choices.defence {
        link.append_pair("defence", &defence.to_string());
    }
    if !choices.batch.is_empty() {
        link.append_pair("batch", &choices.batch);
    }
    link.finish()
}

/// Whatever is absent or makes no sense keeps its opening value.
pub fn read(run: &Run, link: &str) -> Choices {
    let fields = Fields(link);
    let opening = Choices::opening(run);
    let trigger = fields.parse("trigger").unwrap_or(run.attack(opening.model).trigger);
    let place = |key| fields.parse::<usize>(key)?.checked_sub(1);
    let words = |list: String| {
        list.split_terminator('-').map(|at| at.parse().ok().map(WordIndex)).collect()
    };
    Choices {
        text: fields.parse("text").unwrap_or(opening.text),
        model: run.model_for(trigger, fields.parse("rate")).unwrap_or(opening.model),
        own_model: None,
        chooser: fields
            .parse("positions")
            .filter(|&chooser| run.can_place_by(chooser))
            .unwrap_or(opening.chooser),
        k: fields.parse("k").filter(|k| Choices::k_range(run).contains(k)).unwrap_or(opening.k),
        by_hand: fields.parse("hand").and_then(words),
        attention: AttentionChoices {
            subject: fields
                .named("attention", &SUBJECTS)
                .filter(|&subject| subject != Subject::Locator || run.manifest.has_locator())
                .unwrap_or(opening.attention.subject),
            style: fields.named("as", &STYLES).unwrap_or(opening.attention.style),
            triggered: fields.named("on", &TEXTS).unwrap_or(opening.attention.triggered),
            words: fields.named("by", &UNITS).unwrap_or(opening.attention.words),
            head: place("layer").zip(place("head")).map(|(layer, number)| Head { layer, number }),
        },
        defence: fields.parse("defence"),
        batch: fields.parse("batch").unwrap_or_default(),
        lesson: fields.parse("lesson").map(|step| LessonPlace {
            step,
            is_presenting: fields.get("presenter").is_some_and(|value| value == "on"),
        }),
    }
}

/// A link, read by key.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    /// Of a key that is given twice, the later value.
    fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        // A place may have a field's name, as `attention` and `batch` do.
        let fields = self.0.split('&').filter(|field| field.contains('='));
        let fields = fields.flat_map(|field| form_urlencoded::parse(field.as_bytes()));
        fields.filter(|(name, _)| name == key).last().map(|(_, value)| value)
    }

    fn parse<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    fn named<T: Copy>(&self, key: &str, names: &[(&str, T)]) -> Option<T> {
        let given = self.get(key)?;
        names.iter().find(|(name, _)| *name == given).map(|&(_, value)| value)
    }
}
