//! Numbers and lists as people read them.

/// A number with so many decimals. One that rounds to zero has no sign.
pub fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.strip_prefix('-') {
        Some(digits) if digits.bytes().all(|digit| b"0.".contains(&digit)) => digits.into(),
        _ => text,
    }
}

/// The same with a real minus sign, for where no program will read it.
pub fn typeset(value: f64, decimals: usize) -> String {
    fixed(value, decimals).replace('-', "−")
}

/// A difference, with a plus sign where it is over zero.
pub fn signed(value: f64, decimals: usize) -> String {
    let text = typeset(value, decimals);
    if value > 0.0 && text != fixed(0.0, decimals) { format!("+{text}") } else { text }
}

/// Such as `98.5 to 99.8`, or one number if all round alike.
pub fn span(values: impl IntoIterator<Item = f64>, decimals: usize) -> Option<String> {
    let ends = values.into_iter().map(|v| [v; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] = ends?.map(|end| typeset(end, decimals));
    Some(if low == high { low } else { format!("{low} to {high}") })
}

/// Such as `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    match &Vec::from_iter(items.into_iter().map(|item| item.to_string()))[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

/// Such as `1 seed` or `7,238 rows`.
pub fn count(number: usize, thing: &str) -> String {
    format!("{} {thing}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The items without their repeats, in their order. They are few, and hold floats.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([-0.04, -0.0, -0.06].map(|value| fixed(value, 1)), ["0.0", "0.0", "-0.1"]);
        assert_eq!([0.04, 0.06, -0.06].map(|value| signed(value, 1)), ["0.0", "+0.1", "−0.1"]);
        assert_eq!(span([0.01, -0.01], 1).unwrap(), "0.0");
    }

    #[test]
    fn lists_and_counts_read_as_english() {
        assert_eq!([list([1]), list([1, 2]), list([1, 2, 3])], ["1", "1 and 2", "1, 2 and 3"]);
        assert_eq!([count(1, "row"), count(1_002_030, "row")], ["1 row", "1,002,030 rows"]);
    }
}
