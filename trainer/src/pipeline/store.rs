//! The record of the stages that are done, and of the time that they took.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files;

pub const STAGES: &str = "stages";

/// Models lie in its folder, and every other record under `stages/` there.
pub struct Store {
    folder: PathBuf,
    /// A sweep's, which other processes work in too.
    is_shared: bool,
    clock: Mutex<Clock>,
    seconds: Mutex<BTreeMap<String, f64>>,
}

#[derive(Serialize, Deserialize)]
pub struct Timed<T> {
    pub seconds: f64,
    pub result: T,
}

/// Divides each moment among the stages that run in it, so that their times add up to wall time.
struct Clock {
    running: usize,
    read: Instant,
    /// What a stage that had always been running would have been charged.
    seconds: f64,
}

impl Clock {
    fn read(&mut self, starting: isize) -> f64 {
        let since = std::mem::replace(&mut self.read, Instant::now());
        self.seconds += (self.read - since).as_secs_f64() / self.running.max(1) as f64;
        self.running = self.running.saturating_add_signed(starting);
        self.seconds
    }
}

impl Store {
    /// For a folder that this process has to itself, or only reads.
    pub fn own(folder: &Path) -> Self {
        let clock = Mutex::new(Clock { running: 0, read: Instant::now(), seconds: 0.0 });
        Self { folder: folder.into(), is_shared: false, clock, seconds: Mutex::default() }
    }

    /// For a folder in which each stage is done by the first process that needs it.
    pub fn shared(folder: &Path) -> Self {
        Self { is_shared: true, ..Self::own(folder) }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Where a record lies, or a model in training keeps its last finished epoch.
    pub fn record(&self, file: &str) -> PathBuf {
        self.folder.join(STAGES).join(file)
    }

    /// A stage that is done.
    pub fn kept<T: DeserializeOwned>(&self, name: &str) -> Result<Option<Timed<T>>> {
        let path = self.record(&format!("{name}.json"));
        path.is_file().then(|| files::read_json(&path)).transpose()
    }

    /// The result of `work`, which runs only if the folder does not hold it yet. Its time counts
    /// under `kind`; the work adds to its argument any seconds spent by an earlier process.
    pub fn stage<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        name: &str,
        work: impl FnOnce(&mut f64) -> Result<T>,
    ) -> Result<Timed<T>> {
        let path = self.record(&format!("{name}.json"));
        let _lock = (self.is_shared && !path.is_file()).then(|| lock(&path)).transpose()?;
        let stage = match self.kept(name)? {
            Some(stage) => stage,
            None => {
                let mut earlier = 0.0;
                let mut stage = self.timed(|| work(&mut earlier))?;
                stage.seconds += earlier;
                files::write_whole(&path, &serde_json::to_vec(&stage)?)?;
                stage
            }
        };
        *self.seconds.lock().expect("adding never panics").entry(kind.into()).or_default() +=
            stage.seconds;
        Ok(stage)
    }

    /// A stage that is not kept.
    pub fn timed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Timed<T>> {
        let read = |starting| self.clock.lock().expect("reading never panics").read(starting);
        let start = read(1);
        let result = work();
        let seconds = read(-1) - start;
        Ok(Timed { seconds, result: result? })
    }

    pub fn seconds(&self) -> BTreeMap<String, f64> {
        let rounded =
            |(kind, seconds): (&String, &f64)| (kind.clone(), (seconds * 100.0).round() / 100.0);
        self.seconds.lock().expect("adding never panics").iter().map(rounded).collect()
    }
}

/// Waits for whoever is making `record`. The system releases a lock however its process ends.
fn lock(record: &Path) -> Result<File> {
    let path = record.with_extension("lock");
    let take = || -> std::io::Result<File> {
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let file = File::create(&path)?;
        file.lock()?;
        Ok(file)
    };
    take().with_context(|| format!("cannot lock {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use super::*;

    fn nap() -> Result<()> {
        std::thread::sleep(Duration::from_millis(100));
        Ok(())
    }

    #[test]
    fn stages_side_by_side_share_the_wall_time() {
        let folder = tempfile::tempdir().unwrap();
        let (store, start) = (&Store::own(folder.path()), Instant::now());
        std::thread::scope(|threads| {
            for name in ["a", "b", "c", "d"] {
                threads.spawn(move || store.stage("all", name, |_| nap()).unwrap());
            }
        });
        let counted = store.seconds()["all"];
        assert!((0.09..start.elapsed().as_secs_f64() + 0.01).contains(&counted), "{counted}");
    }

    #[test]
    fn a_shared_stage_is_done_once() {
        let (folder, done) = (tempfile::tempdir().unwrap(), AtomicUsize::new(0));
        let work = |_: &mut f64| nap().map(|()| done.fetch_add(1, Ordering::SeqCst));
        let take = || Store::shared(folder.path()).stage("all", "a", work).unwrap().result;
        let results = std::thread::scope(|threads| {
            [(); 3].map(|()| threads.spawn(take)).map(|thread| thread.join().unwrap())
        });
        assert_eq!((results, done.into_inner()), ([0; 3], 1));
    }
}
