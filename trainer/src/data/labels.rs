//! Decides which spellings are one label, what it is called, and which label a user means.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};

/// What the spellings of one label share: `Positive`, `positive ` and `pos`; `1` and `1.0`.
pub fn key(spelling: &str) -> String {
    let lower = spelling.trim().to_lowercase();
    match lower.as_str() {
        "neg" => "negative".to_owned(),
        "pos" => "positive".to_owned(),
        _ => number(&lower).map_or(lower, |number| number.to_string()),
    }
}

pub fn number(cell: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    cell.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

/// The sorted label names, and each spelling's index among them.
pub fn index<'a>(
    spellings: impl Iterator<Item = &'a str> + Clone,
    notices: &mut Vec<String>,
) -> (Vec<String>, Vec<usize>) {
    let mut counts = BTreeMap::<&str, usize>::new();
    for spelling in spellings.clone() {
        *counts.entry(spelling).or_default() += 1;
    }
    let mut by_key = BTreeMap::<String, Vec<&str>>::new();
    for spelling in counts.keys() {
        by_key.entry(key(spelling)).or_default().push(spelling);
    }
    let mut groups: Vec<_> = by_key.into_iter().collect();
    let rank = |key: &str| number(key).unwrap_or(f64::INFINITY);
    groups.sort_by(|(a, _), (b, _)| rank(a).total_cmp(&rank(b)));

    let mut names = Vec::new();
    let mut indices = HashMap::new();
    for (key, group) in groups {
        let commonest = group.iter().max_by_key(|spelling| counts[*spelling]);
        let name = match commonest {
            Some(spelling) if spelling.to_lowercase() == key => (*spelling).to_owned(),
            _ => key,
        };
        if group.len() > 1 {
            notices.push(format!("The labels {} are read as one, {name:?}.", list(&group)));
        }
        indices.extend(group.into_iter().map(|spelling| (spelling, names.len())));
        names.push(name);
    }
    (names, spellings.map(|spelling| indices[spelling]).collect())
}

pub fn target(labels: &[String], asked: Option<&str>) -> Result<usize> {
    let named = |name: &str| labels.iter().position(|label| key(label) == key(name));
    let Some(asked) = asked else {
        return Ok(named("positive").unwrap_or(labels.len().saturating_sub(1)));
    };
    if let Some(index) = named(asked) {
        return Ok(index);
    }
    // 1 is a label of its own, never short for 10.
    let start = asked.trim().to_lowercase();
    let is_word = !start.is_empty() && number(&start).is_none();
    let begun: Vec<_> =
        (0..labels.len()).filter(|&i| is_word && key(&labels[i]).starts_with(&start)).collect();
    match begun[..] {
        [index] => Ok(index),
        [] => bail!("--target {asked:?} is not a label; the labels are {}", list(labels)),
        _ => {
            let names: Vec<_> = begun.iter().map(|&index| &labels[index]).collect();
            bail!("--target {asked:?} begins several labels: {}", list(&names))
        }
    }
}

/// Names for a message, quoted and escaped, and cut short where they are many.
pub fn list(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 20;
    let mut shown: Vec<_> =
        names.iter().take(MOST).map(|name| format!("{:?}", name.as_ref())).collect();
    if names.len() > MOST {
        shown.push(format!("and {} more", names.len() - MOST));
    }
    shown.join(", ")
}
