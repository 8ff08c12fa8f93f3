//! A trigger as flags, plans and stored files spell it.

use std::fmt;
use std::str::FromStr;

use super::{Kind, Trigger};
use crate::Error;

/// Lists the names that there are.
pub(super) fn unknown() -> Error {
    let spelled = |kind: &Kind| match (kind.name(), kind.text.usual()) {
        (name, Some(_)) => format!("{name} or {name}=TEXT"),
        (name, None) => name,
    };
    let mut names = Vec::from_iter(Kind::all().into_iter().map(spelled));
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
        let kind =
            Kind::all().into_iter().find(|kind| kind.title.eq_ignore_ascii_case(name.trim()));
        let trigger = Self::of(kind.ok_or_else(unknown)?);
        text.map_or(Ok(trigger), |text| trigger.with_text(text))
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
