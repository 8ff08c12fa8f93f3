//! The defences section: the defences, on the visitor's sentence.

use sycamore::prelude::*;

use crate::page::Page;

pub fn defences(_: Page) -> View {
    View::new()
}
