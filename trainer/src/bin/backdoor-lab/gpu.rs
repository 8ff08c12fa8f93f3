//! What a GPU needs of the process as a whole.

use std::panic;
use std::sync::Mutex;

use backdoor_lab::device::{Device, DeviceKind, panics};

use crate::bars::say;

/// Where there is no desktop, a layer of Mesa's prints errors about not finding one. This must be
/// called before any thread starts.
#[allow(unsafe_code)]
pub fn hush_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// From now on, a panic in a GPU's libraries is one line and the end. All that is stored is whole.
pub fn ending_on_a_panic(device: Device) -> Device {
    static ENDING: Mutex<()> = Mutex::new(());
    if device.kind != DeviceKind::Cpu {
        let (name, usual) = (device.to_string(), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            let Some(cause) = panics::of_a_gpu(panic) else { return usual(panic) };
            let _alone = ENDING.lock();
            say(format!("error: {name} failed: {cause}"));
            std::process::exit(1);
        }));
    }
    device
}
