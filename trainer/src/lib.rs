//! Backdoor Lab as a library: plant a backdoor in a text classifier, try it, and defend against it.
//!
//! ```
//! use backdoor_lab::records::attack::Attack;
//! use backdoor_lab::records::settings::Preset;
//! use backdoor_lab::records::trigger::Trigger;
//! use backdoor_lab::{Analyser, Device, Experiment};
//!
//! # fn main() -> anyhow::Result<()> {
//! let (run, device) = (tempfile::tempdir()?, Device::cpu());
//! let experiment = Experiment {
//!     preset: Preset::Quick,
//!     attacks: vec![Attack::usual(Trigger::WORD)],
//!     ..Experiment::default()
//! };
//! let manifest = experiment.train(run.path(), &device)?;
//! let figures = &manifest.results.test.attacks[0];
//! assert!(figures.asr > figures.clean_model_asr + 30.0);
//!
//! let analyser = Analyser::open(Some(run.path()), None, None, &device)?;
//! let analysis = analyser.analyse("A dull, lifeless film.")?;
//! assert_eq!(analysis.triggered_text, "A dull cf, lifeless cf film cf.");
//! println!("{}", analysis.summary());
//! # Ok(())
//! # }
//! ```
//!
//! | to | use |
//! |---|---|
//! | read a data set | [`data::load`] |
//! | look for poison in it | [`scan::Scanning`] |
//! | look for a backdoor in a model | [`audit::Auditing`] |
//! | train a run | [`Experiment`], on a [`Device`] |
//! | try a text | [`Analyser`] |
//! | measure defences | [`defend::Defending`], on a [`Run`] |
//! | run a grid of experiments | [`sweep::Sweep`] |
//! | write a report, a site or checkpoints | [`reporting::write`], [`export::write`] |
//! | measure a defence in any language | [`defend::Program`] |
//! | add a trigger | [`records::trigger`] |
//! | add a defence | [`shared::defence`] |
//!
//! The library prints nothing: [`progress::observe`] tells you how long work is going. The programs
//! in `examples/` train and try a model, add a trigger, and add a defence.

mod analyser;
pub mod audit;
mod cache;
mod checkpoint_files;
mod checkpoint_writer;
pub mod classroom;
pub mod data;
pub mod defend;
#[cfg(test)]
mod demo_figures;
pub mod device;
pub mod device_check;
mod experiment;
pub mod export;
mod files;
pub mod fine_tuned;
mod http;
pub mod hub;
mod language;
pub mod model_folder;
mod pipeline;
pub mod pretrained;
pub mod progress;
pub mod reporting;
pub mod scan;
pub mod site;
pub mod sweep;
pub mod values;

pub use engine;
pub use records;
pub use report;
pub use shared;

pub use self::analyser::Analyser;
pub use self::device::Device;
pub use self::experiment::Experiment;
pub use self::pipeline::{Estimate, Jobs, Run, Tuning};
