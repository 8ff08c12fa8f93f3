//! Takes checked values out of a plan's table, so that what is left over is a mistake.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use toml::{Table, Value};

pub struct Keys {
    table: Table,
    known: Vec<&'static str>,
}

impl Keys {
    /// Of several tables, a later one's keys win. A hyphen, as in the flags, counts as `_`.
    pub fn of(tables: [&Table; 2]) -> Self {
        let entries = tables.into_iter().flatten();
        let table = entries.map(|(key, value)| (key.replace('-', "_"), value.clone())).collect();
        Self { table, known: vec![] }
    }

    /// One value or a list of them, each parsed as a flag's text would be. Empty without the key.
    pub fn list<T, E: ToString>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>> {
        self.known.push(key);
        let values = match self.table.remove(key) {
            None => return Ok(vec![]),
            Some(Value::Array(values)) => values,
            Some(value) => vec![value],
        };
        // A grid may turn off the defences that its plan lists for all.
        ensure!(
            !values.is_empty() || ["defences", "command", "name"].contains(&key),
            "`{key}` is an empty list"
        );
        let parsed = values.into_iter().map(|value| {
            let text = match value {
                Value::String(text) => text,
                Value::Integer(number) => number.to_string(),
                // Adding zero makes -0.0 the 0 that it equals.
                Value::Float(number) => (number + 0.0).to_string(),
                other => bail!("`{key}` takes text or numbers, and no {}", other.type_str()),
            };
            let parsed = parse(&text).map_err(|cause| anyhow!(cause.to_string()));
            parsed.with_context(|| format!("`{key}` cannot be {text:?}"))
        });
        parsed.collect()
    }

    /// `list`, or else the usual values.
    pub fn list_or<T, E: ToString>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
        usual: impl Into<Vec<T>>,
    ) -> Result<Vec<T>> {
        let values = self.list(key, parse)?;
        Ok(if values.is_empty() { usual.into() } else { values })
    }

    /// `list`, or else one `None`.
    pub fn options<T, E: ToString>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<Option<T>>> {
        self.list_or(key, |text| parse(text).map(Some), [None])
    }

    pub fn one<T, E: ToString>(
        &mut self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let mut values = self.list(key, parse)?;
        ensure!(values.len() <= 1, "`{key}` takes one value: write a [[grid]] for each");
        Ok(values.pop())
    }

    pub fn finish(self) -> Result<()> {
        match self.table.keys().next() {
            Some(key) => {
                let mut known = self.known;
                known.sort_unstable();
                bail!("`{key}` is no key of a plan; they are {}", known.join(", "))
            }
            None => Ok(()),
        }
    }
}

/// Parses one of an enum's names.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    T::deserialize(StrDeserializer::<Error>::new(&text.trim().to_lowercase()))
        .map_err(|cause| cause.to_string().replace("variant", "name"))
}
