//! The results section: the published experiments.

use sycamore::prelude::*;

use crate::page::Page;

pub fn results(_: Page) -> View {
    View::new()
}
