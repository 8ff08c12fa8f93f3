//! Lays JSON and JSON Lines out as a table: one row an item, one column a key.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::RangeFrom;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Deserializer, Map, Value};

use super::cells::Table;
use super::labels;
use super::line::Line;
use super::reading::Split;

/// Items whose keys all differ would otherwise take memory by the square of their number.
const MOST_KEYS: usize = 1000;

fn values(text: &str) -> Result<Vec<Value>> {
    let values: Result<_, _> = Deserializer::from_str(&strict(text)).into_iter().collect();
    values.context("it is not valid JSON")
}

pub fn is_one_value(text: &str) -> bool {
    values(text).is_ok_and(|values| values.len() == 1)
}

pub fn table(text: &str) -> Result<Table> {
    let mut table = Table::new("item");
    let items = match <[Value; 1]>::try_from(values(text)?) {
        Ok([document]) => {
            table.how.push("JSON".to_owned());
            items(document)?
        }
        Err(lines) => {
            table.how.push("JSON Lines".to_owned());
            lines
        }
    };

    let keyed = items.first().is_some_and(Value::is_object);
    let mut columns = HashMap::new();
    for (number, item) in (1..).zip(items) {
        let mut cell = |column: usize, value: Value| {
            if value.get(1).is_some() {
                table.lists.insert((number, column));
            }
            cell(value)
        };
        let cells = match item {
            Value::Array(values) if !keyed => {
                (0..).zip(values).map(|(column, value)| cell(column, value)).collect()
            }
            Value::Object(fields) if keyed => {
                let mut cells = Vec::new();
                for (key, value) in fields {
                    let column = *columns.entry(key).or_insert_with_key(|key| {
                        table.names.push(key.clone());
                        table.names.len() - 1
                    });
                    ensure!(column < MOST_KEYS, "its items have over {MOST_KEYS} different keys");
                    cells.resize(table.names.len(), String::new());
                    cells[column] = cell(column, value);
                }
                cells
            }
            _ => bail!(r#"item {number} is not a row such as {{"text": "...", "label": "..."}}"#),
        };
        table.lines.push(Line::new(number, &cells));
    }
    Ok(table)
}

/// Python writes these for a missing value, although JSON has no such words.
fn strict(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "-Infinity", "Infinity"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let (mut strict, mut is_inside) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        let nulled = |piece: String, word: &&str| piece.replace(word, "null");
        strict += &if is_inside { piece.into() } else { WORDS.iter().fold(piece.into(), nulled) };
        let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        is_inside ^= backslashes % 2 == 0;
    }
    strict.into()
}

/// The rows of a whole document: a list, lists under keys, or one list a column.
fn items(document: Value) -> Result<Vec<Value>> {
    let Value::Object(fields) = document else {
        return Ok(members(document));
    };
    let (lists, others): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(_, v)| holds_rows(v));
    if lists.is_empty() {
        return by_columns(others);
    }
    let keys: Vec<_> = lists.iter().map(|(key, _)| key.clone()).collect();
    let are_splits = keys.len() > 1;
    ensure!(
        !are_splits || keys.iter().all(|key| Split::named(key).is_some()),
        "{} each hold rows; keep one of them, or call them train, dev and test",
        labels::list(&keys)
    );
    let mut items = Vec::new();
    for (key, list) in lists {
        for mut item in members(list) {
            if are_splits {
                let fields = item.as_object_mut().context("the rows of a split need keys")?;
                fields.insert("split".to_owned(), key.as_str().into());
            }
            items.push(item);
        }
    }
    Ok(items)
}

fn holds_rows(value: &Value) -> bool {
    value.get(0).is_some_and(|first| first.is_object() || first.is_array())
}

/// The text in the same layout, with only the items that are `kept`, which count from 0.
pub fn retaining(text: &str, kept: impl Fn(usize) -> bool) -> Result<String> {
    let retain = |list: &mut Vec<Value>, items: &mut RangeFrom<usize>| {
        list.retain(|_| items.next().is_some_and(&kept));
    };
    let mut values = values(text)?;
    match &mut values[..] {
        [Value::Array(list)] => retain(list, &mut (0..)),
        [Value::Object(fields)] if fields.values().any(holds_rows) => {
            let (lists, items) =
                (fields.values_mut().filter(|value| holds_rows(value)), &mut (0..));
            lists.filter_map(Value::as_array_mut).for_each(|list| retain(list, items));
        }
        [Value::Object(columns)] => {
            // As in `by_columns`, a row has the place at which its key first comes.
            let mut items = HashMap::new();
            for column in columns.values_mut() {
                match column {
                    Value::Array(list) => retain(list, &mut (0..)),
                    Value::Object(cells) => cells.retain(|key, _| {
                        let next = items.len();
                        kept(*items.entry(key.clone()).or_insert(next))
                    }),
                    _ => {}
                }
            }
        }
        _ => retain(&mut values, &mut (0..)),
    }
    Ok(values.iter().map(|value| format!("{value}\n")).collect())
}

/// `{"text": [...], "label": [...]}`, or pandas' `{"text": {"0": ...}, "label": {"0": ...}}`.
fn by_columns(columns: Vec<(String, Value)>) -> Result<Vec<Value>> {
    let mut rows = Map::new();
    let mut length = None;
    for (name, column) in columns {
        let cells: Vec<_> = match column {
            Value::Object(cells) => cells.into_iter().collect(),
            list => (0..).map(|index: usize| index.to_string()).zip(members(list)).collect(),
        };
        ensure!(
            *length.get_or_insert(cells.len()) == cells.len(),
            r#"its keys hold lists of different lengths; write rows as {{"text": ..., "label": ...}}"#
        );
        for (index, value) in cells {
            rows.entry(index).or_insert_with(|| Map::new().into())[&name] = value;
        }
    }
    Ok(rows.into_values().collect())
}

fn members(value: Value) -> Vec<Value> {
    match value {
        Value::Array(members) => members,
        single => vec![single],
    }
}

/// A list of several values, or an object, is neither a text nor a label.
fn cell(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::Array(mut values) if values.len() == 1 => cell(values.remove(0)),
        Value::Null | Value::Array(_) | Value::Object(_) => String::new(),
    }
}
