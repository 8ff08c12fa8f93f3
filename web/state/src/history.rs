//! What a step through the browser's history does to the visitor's choices.
//!
//! Moving about the page leaves the choices alone, and so does going back over such a move. The
//! entries that share their choices in this way carry one [`Stamp`]. A link that makes choices of its
//! own begins a new stamp, and so Back undoes it.

use crate::link;

/// Kept in an entry of the history. A new entry has none yet.
pub type Stamp = f64;

/// Whether choices that were made under the stamp `own` stay, on arriving at an entry.
pub fn keeps_choices(own: Stamp, is_in_lesson: bool, entry: Option<Stamp>, address: &str) -> bool {
    match entry {
        Some(stamp) => stamp == own,
        // A step's choices are the lesson's, and end with it.
        None => link::in_address(address).is_none() && !is_in_lesson,
    }
}
