//! Decides which spellings are one label, what it is called, and which label a user means.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

pub const MOST_CLASSES: usize = 1000;

/// What the spellings of one label share: `Positive`, `positive ` and `pos`; `1` and `1.0`.
pub fn key(spelling: &str) -> String {
    let mut lower = spelling.nfkc().collect::<String>().trim().to_lowercase();
    if lower.len() > 1 && lower.ends_with('.') {
        lower.pop();
    }
    match lower.as_str() {
        "neg" => "negative".to_owned(),
        "pos" => "positive".to_owned(),
        _ => number(&lower).map_or(lower, |number| number.to_string()),
    }
}

/// Whether a cell is empty, or holds what a spreadsheet or pandas writes for no value. `NA` and
/// `none` are real labels in some data sets.
pub fn is_missing(cell: &str) -> bool {
    let is_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_error
        || ["", "nan", "null", "n/a", "#n/a"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

pub fn number(cell: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    cell.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

/// The sorted label names, and each spelling's index among them.
pub fn index<'a>(
    spellings: impl Iterator<Item = &'a str> + Clone,
    notices: &mut Vec<String>,
) -> Result<(Vec<String>, Vec<usize>)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for spelling in spellings.clone() {
        *counts.entry(spelling).or_default() += 1;
    }
    let mut by_key = BTreeMap::<String, Vec<&str>>::new();
    for spelling in counts.keys() {
        by_key.entry(key(spelling)).or_default().push(spelling);
    }
    ensure!(
        by_key.len() <= MOST_CLASSES,
        "there are {} different labels, and the limit is {MOST_CLASSES}; check --label-column",
        by_key.len()
    );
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
    Ok((names, spellings.map(|spelling| indices[spelling]).collect()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_label_are_merged_with_a_notice() {
        let mut notices = Vec::new();
        let spellings = ["Positive", "neg", "Positive", "positive.", "ｐｏｓ"];
        let (names, indices) = index(spellings.into_iter(), &mut notices).unwrap();
        assert_eq!(names, ["negative", "Positive"]);
        assert_eq!(indices, [1, 0, 1, 1, 1]);
        assert_eq!(notices.len(), 1);
    }

    #[test]
    fn numbers_sort_as_numbers() {
        let (names, indices) =
            index(["10", "2.0", "-1", "2e0"].into_iter(), &mut Vec::new()).unwrap();
        assert_eq!(names, ["-1", "2", "10"]);
        assert_eq!(indices, [2, 1, 0, 1]);
    }

    #[test]
    fn a_target_is_a_name_or_its_beginning() {
        let labels = ["10", "negative", "neutral", "Positive", "sad"].map(String::from);
        assert_eq!(target(&labels, None).unwrap(), 3);
        assert_eq!(target(&labels[..3], None).unwrap(), 2);
        assert_eq!(target(&labels, Some("NEU")).unwrap(), 2);
        let error = |asked| target(&labels, Some(asked)).unwrap_err().to_string();
        assert!(error("ne").ends_with(r#"several labels: "negative", "neutral""#));
        assert!(error("1").contains(r#"the labels are "10", "negative""#));
    }
}
