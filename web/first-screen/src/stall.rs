//! A time limit on the download of one of the page's own programs.

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use network::STALL_SECONDS;

/// Raises its alarm when nothing has come for as long as any other download may stall.
pub struct StallWatch {
    alarm: Rc<dyn Fn()>,
    timer: Cell<Option<Timeout>>,
}

impl StallWatch {
    pub fn start(alarm: impl Fn() + 'static) -> Self {
        let watch = Self { alarm: Rc::new(alarm), timer: Cell::default() };
        watch.wind();
        watch
    }

    /// Some more of the program has come. Word of that may be overtaken by the program itself.
    pub fn note_progress(&self) {
        if self.timer.take().is_some() {
            self.wind();
        }
    }

    pub fn stop(&self) {
        self.timer.take();
    }

    fn wind(&self) {
        let alarm = self.alarm.clone();
        self.timer.set(Some(Timeout::new(1000 * STALL_SECONDS, move || alarm())));
    }
}
