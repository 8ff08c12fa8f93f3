//! The interface's end of the line to the worker: starting it, and replacing it when it dies.

use backdoor_lab_web::message::{Answer, Job, Message, Opening};
use first_screen::WorkerStatus;
use first_screen::stall::StallWatch;
use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use page_state::backend::Backend;
use page_state::run::Run;
use page_state::say;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent};

/// The worker's script, and what that loads.
pub const FILES: [&str; 3] = ["worker-loader.js", "worker.js", "worker_bg.wasm"];

/// After this long on one job, the answers on show are too old to pass for the current ones.
const SLOW_MS: u32 = 1500;

#[derive(Clone, Copy)]
pub struct Worker {
    status: WorkerStatus,
    /// The job that it is working on.
    job: Signal<Option<Job>>,
    slow_timer: Signal<Option<Timeout>>,
    crashes: Signal<usize>,
    /// The backend for the next worker. Setting it starts one.
    next_backend: Signal<Option<Backend>>,
    thread: Signal<Option<web_sys::Worker>>,
}

impl Worker {
    pub fn new(status: WorkerStatus) -> Self {
        Self {
            status,
            job: create_signal(None),
            slow_timer: create_signal(None),
            crashes: create_signal(0),
            next_backend: create_signal(forced_backend()),
            thread: create_signal(None),
        }
    }

    /// Runs a worker for as long as the current scope lives. `model` is the one to load first.
    pub fn start(
        self,
        run: &'static Run,
        model: ReadSignal<usize>,
        answered: impl Fn(Job, Answer) + Copy + 'static,
    ) {
        let receive = move |message| match message {
            Some(Message::Started) => self.send(Message::Open(Opening {
                folder: run.folder.clone(),
                model: model.get(),
                adapters: run.adapter_files(),
                backend: self.next_backend.get(),
            })),
            Some(Message::Progress { done, total }) => {
                self.status.progress.set(Some([done, total]))
            }
            Some(Message::Opened(backend)) => {
                self.status.progress.set(None);
                self.status.backend.set(Some(backend));
            }
            Some(Message::Answer(answer)) => {
                if let Some(job) = self.job.get_clone() {
                    answered(job, answer);
                }
                self.finish();
            }
            Some(Message::LoadFailed(why)) => {
                self.status.trouble.set(Some(why));
                self.finish();
            }
            Some(Message::Crashed(why)) => self.crashed(why),
            _ => self.crashed(say!("site-updated").into()),
        };
        create_effect(move || {
            self.next_backend.track();
            let Ok(thread) = web_sys::Worker::new(FILES[0]) else {
                return self.status.trouble.set(Some(say!("worker-refused").into()));
            };
            let watch = StallWatch::start(move || self.stalled());
            let messages = EventListener::new(&thread, "message", move |event| {
                let data = event.unchecked_ref::<MessageEvent>().data();
                // The loader sends nothing but nulls, as the program comes in.
                if data.is_null() {
                    return watch.note_progress();
                }
                watch.stop();
                receive(Message::decode(&data));
            });
            let handled = EventListenerOptions::enable_prevent_default();
            let errors = EventListener::new_with_options(&thread, "error", handled, move |event| {
                event.prevent_default();
                let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
                self.crashed(message.unwrap_or(say!("worker-missing").into()));
            });
            self.thread.set(Some(thread.clone()));
            on_cleanup(move || {
                drop((messages, errors));
                thread.terminate();
            });
        });
    }

    pub fn is_free(self) -> bool {
        self.status.is_working() && self.job.with(Option::is_none)
    }

    pub fn ask(self, job: Job) {
        self.slow_timer
            .set_silent(Some(Timeout::new(SLOW_MS, move || self.status.is_slow.set(true))));
        self.job.set_silent(Some(job.clone()));
        self.send(Message::Ask(job));
    }

    /// Gives up the job under way if it is `unwanted`. That takes a new worker.
    pub fn stop(self, unwanted: fn(&Job) -> bool) {
        if self.job.with(|job| job.as_ref().is_some_and(unwanted)) {
            self.status.backend.set(None);
            self.finish();
            self.next_backend.set(self.next_backend.get());
        }
    }

    pub fn retry(self) {
        self.crashes.set(0);
        if self.status.backend.get_untracked().is_none() {
            self.next_backend.set(forced_backend());
        }
        self.status.trouble.set(None);
    }

    fn finish(self) {
        self.slow_timer.set_silent(None);
        self.status.is_slow.set(false);
        self.status.progress.set(None);
        self.job.set(None);
    }

    fn stalled(self) {
        if self.status.trouble.with(Option::is_none) {
            self.status.trouble.set(Some(say!("worker-stalled").into()));
        }
    }

    fn crashed(self, why: String) {
        // One death can be reported twice: by the panic, and by the trap that follows it.
        if self.status.trouble.with(Option::is_some) && self.status.backend.get().is_none() {
            return;
        }
        let crashed = self.status.backend.replace(None).or(self.next_backend.get());
        self.finish();
        self.crashes.set(self.crashes.get() + 1);
        let Some(next) = Backend::after_crash(self.crashes.get(), crashed) else {
            return self.status.trouble.set(Some(say!("worker-keeps-stopping", why)));
        };
        self.status.trouble.set(None);
        self.next_backend.set(Some(next));
    }

    fn send(self, message: Message) {
        if let Some(thread) = self.thread.get_clone_untracked() {
            thread.post_message(&message.encode()).expect("a message can be posted");
        }
    }
}

fn forced_backend() -> Option<Backend> {
    Backend::forced_by(&window().location().search().ok()?)
}
