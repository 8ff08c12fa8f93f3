//! A training run takes many jobs. The visitor can pause, cancel or replace it in the middle of one.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Idle,
    Running,
    Paused,
    /// Its model is being stored.
    Ending,
}

/// Where a run stands. `R` is a request to the worker.
pub struct Training<R> {
    pub state: State,
    /// What the worker must be told before it may continue.
    untold: Option<R>,
}

impl<R> Default for Training<R> {
    fn default() -> Self {
        Self { state: State::Idle, untold: None }
    }
}

impl<R: Clone + PartialEq> Training<R> {
    pub fn start(&mut self, train: R) {
        *self = Self { state: State::Running, untold: Some(train) };
    }

    pub fn cancel(&mut self, cancel: R) {
        *self = Self { state: State::Idle, untold: Some(cancel) };
    }

    /// The worker's next request, where `go_on` takes a run further. It stays the same until it is
    /// answered, so a job that dies with its worker goes to the next worker.
    pub fn next(&self, go_on: R) -> Option<R> {
        self.untold.clone().or((self.state == State::Running).then_some(go_on))
    }

    pub fn note_answer_to(&mut self, request: &R) {
        self.untold.take_if(|untold| untold == request);
    }

    /// Whether the answer just noted is for a run that was cancelled while the worker had the job.
    pub fn answer_is_stale(&self) -> bool {
        self.untold.is_some() || self.state == State::Idle
    }
}
