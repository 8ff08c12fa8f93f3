//! How long work tells of itself. Nothing is shown unless the program sets an [`Observer`].

use std::cell::RefCell;
use std::sync::OnceLock;

static OBSERVER: OnceLock<&dyn Observer> = OnceLock::new();

/// Work on any thread may call it.
pub trait Observer: Sync {
    /// A notice for the person watching. It may quote their data, control characters and all.
    fn say(&self, line: &str);

    /// A sweep's finished cell, with its main figures.
    fn cell_finished(&self, line: &str) {
        self.say(line);
    }

    /// Work that can be counted begins. It ends when the answer is dropped.
    fn begin(
        &self,
        _label: &str,
        _unit: Unit,
        _done: u64,
        _total: u64,
    ) -> Option<Box<dyn Counter>> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Steps,
    Bytes,
}

pub trait Counter {
    fn advance(&mut self, count: u64);
}

/// Sets the observer for the whole process. Only the first call counts.
pub fn observe(observer: &'static dyn Observer) {
    OBSERVER.get_or_init(|| observer);
}

pub(crate) fn say(line: impl AsRef<str>) {
    OBSERVER.get().inspect(|observer| observer.say(line.as_ref()));
}

pub(crate) fn cell_finished(line: &str) {
    OBSERVER.get().inspect(|observer| observer.cell_finished(line));
}

/// A count of finished work.
pub(crate) struct Steps(Option<Box<dyn Counter>>);

impl Steps {
    pub fn new(label: &str, done: usize, total: usize) -> Self {
        Self::of(Unit::Steps, label, done as u64, total as u64)
    }

    pub fn of(unit: Unit, label: &str, done: u64, total: u64) -> Self {
        Self(OBSERVER.get().and_then(|observer| observer.begin(label, unit, done, total)))
    }

    /// For work that tells, after each step, its steps done and its steps in all.
    pub fn watcher(label: &str) -> impl Fn(usize, usize) {
        let steps = RefCell::new(None);
        move |done, total| {
            let mut steps = steps.borrow_mut();
            steps.get_or_insert_with(|| Self::new(label, 0, total)).advance(1);
            steps.take_if(|_| done == total);
        }
    }

    pub fn advance(&mut self, count: usize) {
        if let Some(counter) = &mut self.0 {
            counter.advance(count as u64);
        }
    }
}
