//! Work that sections have done for themselves, when the first screen needs nothing.
//!
//! A section says which job it needs as things now stand, and sections that need one take turns.

#[derive(Clone)]
pub struct Errands<E> {
    /// In order of whose turn it is.
    all: Vec<E>,
    /// Whose job the worker has.
    under_way: Option<E>,
}

/// An errand's place in the order, until the next job begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn(usize);

impl<E> Default for Errands<E> {
    fn default() -> Self {
        Self { all: Vec::new(), under_way: None }
    }
}

impl<E: Clone> Errands<E> {
    pub fn add(&mut self, errand: E) {
        self.all.push(errand);
    }

    /// The job of the first errand that has one.
    pub fn next<J>(&self, job_of: impl Fn(&E) -> Option<J>) -> Option<(Turn, J)> {
        self.all.iter().enumerate().find_map(|(at, errand)| Some((Turn(at), job_of(errand)?)))
    }

    /// Notes whose job the worker is given, if any errand's. That errand's turn then comes last.
    pub fn begin(&mut self, turn: Option<Turn>) {
        self.under_way = turn.map(|Turn(at)| self.all.remove(at));
        self.all.extend(self.under_way.clone());
    }

    /// Whom the worker's next answer is for.
    pub fn under_way(&self) -> Option<&E> {
        self.under_way.as_ref()
    }
}
