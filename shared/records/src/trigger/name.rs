//! A trigger as flags, plans and stored files spell it.

use std::fmt;
use std::str::FromStr;

use super::{Kind, Text, Trigger};
use crate::Error;

/// What papers and OpenBackdoor call some of the triggers.
const ALIASES: [(&str, &str); 12] = [
    ("badnet", "badnets"),
    ("addsent", "sentence"),
    ("insertsent", "sentence"),
    ("badchar", "homoglyph"),
    ("badnl-char", "homoglyph"),
    ("badword", "synonym"),
    ("badnl-word", "synonym"),
    ("stylebkd", "rewrite"),
    ("synbkd", "rewrite"),
    ("hiddenkiller", "rewrite"),
    ("ep", "embedding"),
    ("ripple", "ripples"),
];

/// Lists the names that can be asked for.
pub(super) fn unknown() -> Error {
    let spelled = |kind: &Kind| match (kind.name(), kind.text) {
        (name, Text::None) => name,
        (name, Text::DataName) => format!("{name}=DATA"),
        (name, _) => format!("{name} or {name}=TEXT"),
    };
    let kinds = Kind::all().into_iter().filter(|&kind| kind != Trigger::IMPORTED.kind);
    let mut names = Vec::from_iter(kinds.map(spelled));
    let last = names.pop().unwrap_or_default();
    Error::Setting(format!("the triggers are {}, and {last}", names.join(", ")))
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.own_text().map(|text| format!("={text}")).unwrap_or_default();
        out.pad(&(self.kind.name() + &text))
    }
}

impl FromStr for Trigger {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self, Error> {
        let (name, text) = given.split_once('=').map_or((given, None), |(n, t)| (n, Some(t)));
        let name = name.trim().to_lowercase();
        let name = ALIASES.iter().find(|alias| alias.0 == name).map_or(&*name, |alias| alias.1);
        let kind = Kind::all().into_iter().find(|kind| kind.name() == name);
        let trigger = Self::of(kind.ok_or_else(unknown)?);
        match text {
            Some(text) => trigger.with_text(text),
            None if trigger.is_rewrite() => Err(Error::Setting(
                "Backdoor Lab rewrites no text itself: give rewrite=DATA, with a rewritten text for \
                 each row of the data"
                    .into(),
            )),
            None => Ok(trigger),
        }
    }
}

impl From<Trigger> for String {
    fn from(trigger: Trigger) -> Self {
        trigger.to_string()
    }
}

impl TryFrom<String> for Trigger {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}
