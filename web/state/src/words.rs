//! Every word that the page shows, from the site's `words.ftl`, which is in Fluent.
//!
//! The English file is also built in. It stands in for any message that the site's file lacks,
//! breaks or leaves blank. A message is plain text, and never markup.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use serde_json::Value;

const ENGLISH: &str = include_str!("../../../static/words.ftl");

type Bundle = FluentBundle<FluentResource>;

thread_local! {
    static BUILT_IN: Bundle = bundle("en", ENGLISH.into());
    static OF_SITE: OnceCell<Bundle> = const { OnceCell::new() };
    static PLAIN: RefCell<BTreeMap<&'static str, &'static str>> = RefCell::default();
}

/// The message of that id, with its arguments if it has any: `say!("id", rows, name = file.name)`.
#[macro_export]
macro_rules! say {
    ($id:literal) => { $crate::words::plain($id) };
    ($id:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {
        $crate::words::filled($id, &[$((stringify!($name), $crate::say!(@ $name $(= $value)?))),+])
    };
    (@ $name:ident) => { $crate::words::Argument::from(&$name) };
    (@ $name:ident = $value:expr) => { $crate::words::Argument::from(&$value) };
}

/// A count picks a plural, and has its digits grouped.
#[derive(Clone)]
pub enum Argument {
    Count(usize),
    Text(String),
}

impl From<&usize> for Argument {
    fn from(count: &usize) -> Self {
        Self::Count(*count)
    }
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl From<&$text> for Argument {
            fn from(text: &$text) -> Self {
                Self::Text(text.to_string())
            }
        }
    )*};
}
texts!(String, &String, &str, char, bool);

/// Takes the site's file, whose plurals are those of `language`. It must come before any message.
pub fn adopt(language: &str, file: String) {
    OF_SITE.with(|of_site| drop(of_site.set(bundle(language, file))));
}

fn bundle(language: &str, file: String) -> Bundle {
    let mut bundle = Bundle::new(vec![language.parse().unwrap_or_default()]);
    // A file with a broken message keeps its others.
    let resource = FluentResource::try_new(file).unwrap_or_else(|(rest, _)| rest);
    bundle.add_resource_overriding(resource);
    bundle.set_use_isolating(false);
    bundle.set_formatter(Some(|value, _| match value {
        FluentValue::Number(number) => Some(grouped(number.value as usize)),
        _ => None,
    }));
    bundle
}

/// A message with no arguments. Each is worked out once, and kept.
pub fn plain(id: &'static str) -> &'static str {
    PLAIN.with_borrow(|known| known.get(id).copied()).unwrap_or_else(|| {
        let message = &*filled(id, &[]).leak();
        PLAIN.with_borrow_mut(|known| known.insert(id, message));
        message
    })
}

pub fn filled(id: &str, arguments: &[(&str, Argument)]) -> String {
    let of_site = OF_SITE.with(|of_site| format(of_site.get()?, id, arguments));
    // A study that another deployment drew may name a message that this one lacks.
    of_site.or_else(|| BUILT_IN.with(|english| format(english, id, arguments))).unwrap_or(id.into())
}

pub fn in_english(id: &str) -> String {
    BUILT_IN.with(|english| format(english, id, &[])).unwrap_or_default()
}

fn format(bundle: &Bundle, id: &str, arguments: &[(&str, Argument)]) -> Option<String> {
    let value = |argument: &Argument| match argument {
        Argument::Count(count) => FluentValue::from(*count),
        Argument::Text(text) => text.clone().into(),
    };
    let arguments =
        FluentArgs::from_iter(arguments.iter().map(|(name, given)| (*name, value(given))));
    let (pattern, mut faults) = (bundle.get_message(id)?.value()?, Vec::new());
    let message = bundle.format_pattern(pattern, Some(&arguments), &mut faults);
    // A long message may go on over several lines.
    (faults.is_empty() && !message.is_empty()).then(|| message.replace('\n', " "))
}

/// A message as `report` writes one: an object of its `id` and its arguments.
pub fn of_json(message: &str) -> String {
    of_value(&serde_json::from_slice(message.as_bytes()).unwrap_or_default())
}

fn of_value(message: &Value) -> String {
    let argument = |value: &Value| match value.as_u64() {
        Some(count) => Argument::Count(count as usize),
        None => Argument::Text(of_value(value)),
    };
    match (message, message["id"].as_str(), message["figure"].as_str()) {
        (Value::Array(items), ..) => list(items.iter().map(of_value)),
        (Value::Object(fields), Some(id), _) => {
            let arguments = fields.iter().map(|(name, value)| (name.as_str(), argument(value)));
            filled(id, &Vec::from_iter(arguments))
        }
        (.., Some(figure)) => in_notation(figure),
        (text, ..) => text.as_str().unwrap_or_default().into(),
    }
}

/// A visitor's word, kept from reordering the sentence around it if it runs from right to left.
pub fn isolated(word: &str) -> String {
    format!("\u{2068}{word}\u{2069}")
}

/// Such as `a, b and c`.
fn list(items: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [first @ .., last] if !first.is_empty() => say!("list-and", first = first.join(", "), last),
        few => few.concat(),
    }
}

/// A number as English writes it, such as `-0.5` or `12.5%`, in the language's notation.
pub fn in_notation(english: &str) -> String {
    let number = english.trim_end_matches('%').replace('.', say!("decimal-mark"));
    if english.ends_with('%') { say!("percent", number) } else { number }
}

fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{}{}{:03}", grouped(count / 1000), say!("thousands-mark"), count % 1000),
    }
}
