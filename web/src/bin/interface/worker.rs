//! The interface's end of the line to the worker: starting it, and replacing it when it dies.

use backdoor_lab_web::message::{Answer, Backend, Job, Message, Opening, WhyCpu};
use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent};

use crate::run::Run;

/// The worker's script, and what that loads.
pub const FILES: [&str; 3] = ["worker-loader.js", "worker.js", "worker_bg.wasm"];

/// How many dead workers are replaced before the visitor is asked.
const RESTARTS: usize = 2;
/// After this long on one job, the answers on show are too old to pass for the current ones.
const SLOW_MS: u32 = 1500;

#[derive(Clone, Copy)]
pub struct Worker {
    /// Set once the models are open.
    pub backend: Signal<Option<Backend>>,
    /// The bytes done and in all, during a download.
    pub progress: Signal<Option<[usize; 2]>>,
    /// Why the worker cannot go on until the visitor retries.
    pub trouble: Signal<Option<String>>,
    /// The job that it is working on.
    job: Signal<Option<Job>>,
    is_slow: Signal<bool>,
    slow_timer: Signal<Option<Timeout>>,
    crashes: Signal<usize>,
    /// The backend for the next worker. Setting it starts one.
    wanted: Signal<Option<Backend>>,
    thread: Signal<Option<web_sys::Worker>>,
}

impl Worker {
    pub fn new() -> Self {
        Self {
            backend: create_signal(None),
            progress: create_signal(None),
            trouble: create_signal(None),
            job: create_signal(None),
            is_slow: create_signal(false),
            slow_timer: create_signal(None),
            crashes: create_signal(0),
            wanted: create_signal(forced_backend()),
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
                backend: self.wanted.get(),
            })),
            Some(Message::Progress { done, total }) => self.progress.set(Some([done, total])),
            Some(Message::Opened(backend)) => {
                self.progress.set(None);
                self.backend.set(Some(backend));
            }
            Some(Message::Answer(answer)) => {
                if let Some(job) = self.job.get_clone() {
                    answered(job, answer);
                }
                self.finish();
            }
            Some(Message::LoadFailed(why)) => {
                self.trouble.set(Some(why));
                self.finish();
            }
            Some(Message::Crashed(why)) => self.crashed(why),
            _ => self.crashed("the site has been updated, so reload the page".into()),
        };
        create_effect(move || {
            self.wanted.track();
            let Ok(thread) = web_sys::Worker::new(FILES[0]) else {
                return self.trouble.set(Some("this browser allows no worker".into()));
            };
            let messages = EventListener::new(&thread, "message", move |event| {
                receive(Message::decode(&event.unchecked_ref::<MessageEvent>().data()));
            });
            let handled = EventListenerOptions::enable_prevent_default();
            let errors = EventListener::new_with_options(&thread, "error", handled, move |event| {
                event.prevent_default();
                let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
                self.crashed(message.unwrap_or("its script did not arrive".into()));
            });
            self.thread.set(Some(thread.clone()));
            on_cleanup(move || {
                drop((messages, errors));
                thread.terminate();
            });
        });
    }

    pub fn is_free(self) -> bool {
        self.is_working() && self.job.with(Option::is_none)
    }

    /// Whether answers are to be expected.
    pub fn is_working(self) -> bool {
        self.backend.get().is_some() && self.trouble.with(Option::is_none)
    }

    /// Whether the next answer is not to be expected at once.
    pub fn is_held_up(self) -> bool {
        !self.is_working() || self.progress.with(Option::is_some) || self.is_slow.get()
    }

    pub fn ask(self, job: Job) {
        self.slow_timer.set_silent(Some(Timeout::new(SLOW_MS, move || self.is_slow.set(true))));
        self.job.set_silent(Some(job.clone()));
        self.send(Message::Ask(job));
    }

    pub fn retry(self) {
        self.crashes.set(0);
        if self.backend.get_untracked().is_none() {
            self.wanted.set(forced_backend());
        }
        self.trouble.set(None);
    }

    fn finish(self) {
        self.slow_timer.set_silent(None);
        self.is_slow.set(false);
        self.progress.set(None);
        self.job.set(None);
    }

    fn crashed(self, why: String) {
        // One death can be reported twice: by the panic, and by the trap that follows it.
        if self.trouble.with(Option::is_some) && self.backend.get().is_none() {
            return;
        }
        let on_webgpu = self.backend.replace(None).or(self.wanted.get()) == Some(Backend::WebGpu);
        self.finish();
        self.crashes.set(self.crashes.get() + 1);
        if self.crashes.get() > RESTARTS {
            return self.trouble.set(Some(format!("the worker keeps stopping: {why}")));
        }
        self.trouble.set(None);
        let why_cpu = if on_webgpu { WhyCpu::WebGpuFailed } else { WhyCpu::WorkerDied };
        self.wanted.set(Some(Backend::Cpu(why_cpu)));
    }

    fn send(self, message: Message) {
        if let Some(thread) = self.thread.get_clone_untracked() {
            thread.post_message(&message.encode()).expect("a message can be posted");
        }
    }
}

fn forced_backend() -> Option<Backend> {
    let search = window().location().search().ok()?;
    let mut fields = form_urlencoded::parse(search.trim_start_matches('?').as_bytes());
    match &*fields.find(|(key, _)| key == "backend")?.1 {
        "webgpu" => Some(Backend::WebGpu),
        "cpu" => Some(Backend::Cpu(WhyCpu::Forced)),
        _ => None,
    }
}
