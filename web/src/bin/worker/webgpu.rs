//! Whether to compute on WebGPU, the device if so, and whether its answers can be believed.

use backdoor_lab_web::message::Message;
use burn::backend::Wgpu;
use burn::backend::wgpu::graphics::WebGpu;
use burn::backend::wgpu::{RuntimeOptions, WgpuDevice, init_setup_async};
use engine::compute::conformance::Scope;
use engine::compute::{conformance, fault_in_a_line};
use js_sys::{Promise, Reflect};
use network::settle;
use page_state::backend::{Backend, WhyCpu};
use wasm_bindgen::prelude::*;
use wgpu::ErrorFilter;

use crate::interface;

// web-sys has these only behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    type BrowserGpu;

    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &BrowserGpu) -> Promise;
}

pub struct Gpu {
    pub device: WgpuDevice,
    raw: wgpu::Device,
}

/// A device that has given the right answers, or else why the CPU must do. It asks the browser
/// first, because burn panics where it finds no adapter.
pub async fn open(requested: Option<Backend>) -> Result<Gpu, WhyCpu> {
    if let Some(Backend::Cpu(why)) = requested {
        return Err(why);
    }
    let browser = property(&interface::scope().navigator(), "gpu").ok_or(WhyCpu::NoWebGpu)?;
    let adapter = settle::<JsValue>(browser.unchecked_into::<BrowserGpu>().request_adapter()).await;
    let adapter = adapter.ok().filter(JsValue::is_truthy).ok_or(WhyCpu::NoAdapter)?;
    // Shaders in software are about a hundred times slower than wasm SIMD.
    if requested.is_none() && is_software(&adapter) {
        return Err(WhyCpu::SoftwareAdapter);
    }
    let device = WgpuDevice::default();
    let raw = init_setup_async::<WebGpu>(&device, RuntimeOptions::default()).await.device;
    let gpu = Gpu { device, raw };
    let verified = conformance::verify::<Wgpu>(&gpu.device, Scope::Inference);
    watched(Some(&gpu), verified).await.flatten().map_err(|_| WhyCpu::WrongAnswers)?;
    gpu.raw.set_device_lost_callback(|_, why| interface::send(Message::Crashed(why)));
    Ok(gpu)
}

/// What `work` gives, unless the GPU reports an error meanwhile. WebGPU skips a shader that does not
/// compile, or a buffer that does not fit, and a read then gives whatever was in memory.
pub async fn watched<T>(gpu: Option<&Gpu>, work: impl Future<Output = T>) -> records::Result<T> {
    let Some(gpu) = gpu else { return Ok(work.await) };
    let kinds = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
    let scopes = kinds.map(|kind| gpu.raw.push_error_scope(kind));
    let done = work.await;
    for errors in Vec::from_iter(scopes.into_iter().rev().map(|scope| scope.pop())) {
        if let Some(error) = errors.await {
            return Err(records::Error::Device(fault_in_a_line(&error.to_string())));
        }
    }
    Ok(done)
}

/// Older browsers have the flag on the adapter, and newer ones on its `info`.
fn is_software(adapter: &JsValue) -> bool {
    let is_flagged = |owner: &JsValue| property(owner, "isFallbackAdapter").is_some();
    is_flagged(adapter) || property(adapter, "info").is_some_and(|info| is_flagged(&info))
}

fn property(owner: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(owner, &name.into()).ok().filter(JsValue::is_truthy)
}
