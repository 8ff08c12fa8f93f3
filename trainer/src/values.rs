//! The numbers that flags and plans may give, each with its refusal.

/// Parses a count.
pub fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("it must be a whole number, 1 or more")
}

/// Parses a poison rate.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (0.0..=1.0).contains(rate));
    rate.ok_or("a poison rate is a share from 0 to 1, such as 0.1 for 10%")
}

/// Parses a learning rate or a weight.
pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|n: &f32| n.is_finite() && *n >= 0.0).ok_or("it must be 0 or more")
}
