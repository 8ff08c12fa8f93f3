//! Whether to compute on WebGPU, and the device if so.

use backdoor_lab_web::message::{Backend, Message, WhyCpu};
use backdoor_lab_web::network::settle;
use burn::backend::wgpu::graphics::WebGpu;
use burn::backend::wgpu::{RuntimeOptions, WgpuDevice, init_setup_async};
use js_sys::{Promise, Reflect};
use wasm_bindgen::prelude::*;

use crate::interface;

// web-sys has these only behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    type Gpu;

    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &Gpu) -> Promise;
}

/// Asks the browser first, because burn panics where it finds no adapter.
pub async fn choose(wanted: Option<Backend>) -> Backend {
    if let Some(cpu @ Backend::Cpu(_)) = wanted {
        return cpu;
    }
    let Some(gpu) = property(&interface::scope().navigator(), "gpu") else {
        return Backend::Cpu(WhyCpu::NoWebGpu);
    };
    let adapter = settle::<JsValue>(gpu.unchecked_into::<Gpu>().request_adapter()).await;
    match adapter.ok().filter(JsValue::is_truthy) {
        None => Backend::Cpu(WhyCpu::NoAdapter),
        // Shaders in software are about a hundred times slower than wasm SIMD.
        Some(adapter) if wanted.is_none() && is_software(&adapter) => {
            Backend::Cpu(WhyCpu::SoftwareAdapter)
        }
        Some(_) => Backend::WebGpu,
    }
}

pub async fn device() -> WgpuDevice {
    let device = WgpuDevice::default();
    let setup = init_setup_async::<WebGpu>(&device, RuntimeOptions::default()).await;
    setup.device.set_device_lost_callback(|_, why| interface::send(Message::Crashed(why)));
    device
}

/// Older browsers have the flag on the adapter, and newer ones on its `info`.
fn is_software(adapter: &JsValue) -> bool {
    let is_flagged = |owner: &JsValue| property(owner, "isFallbackAdapter").is_some();
    is_flagged(adapter) || property(adapter, "info").is_some_and(|info| is_flagged(&info))
}

fn property(owner: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(owner, &name.into()).ok().filter(JsValue::is_truthy)
}
