//! A device that has failed once is never believed again: any tensor on it may hold garbage.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use records::{Error, Result};

use super::Engine;

/// The first fault of each kind of device.
static FAULTS: Mutex<BTreeMap<TypeId, String>> = Mutex::new(BTreeMap::new());

const MOST_CHARACTERS: usize = 300;

/// Records a fault that the device's queue does not tell of. Every later read from it is an error.
pub fn mark_failed<B: Engine>(fault: &str) {
    let mut faults = FAULTS.lock().unwrap_or_else(PoisonError::into_inner);
    faults.entry(TypeId::of::<B::Device>()).or_insert_with(|| fault.into());
}

/// What was read from a device, if nothing has gone wrong there.
pub(super) fn unless_failed<B: Engine, T>(
    device: &B::Device,
    read: std::result::Result<T, impl ToString>,
) -> Result<T> {
    let read = read.map_err(|fault| fault.to_string());
    let read = B::fault(device).map_or(read, Err).map_err(|fault| fault_in_a_line(&fault));
    if let Err(fault) = &read {
        mark_failed::<B>(fault);
    }
    let faults = FAULTS.lock().unwrap_or_else(PoisonError::into_inner);
    faults.get(&TypeId::of::<B::Device>()).cloned().map_or(read, Err).map_err(Error::Device)
}

/// CubeCL's messages run on into backtraces and whole kernels.
pub fn fault_in_a_line(fault: &str) -> String {
    let cause = fault.split("Backtrace").next().unwrap_or(fault);
    let cause = cause.split_once("Caused by:").map_or(cause, |(_, cause)| cause);
    Vec::from_iter(cause.split_whitespace()).join(" ").chars().take(MOST_CHARACTERS).collect()
}
