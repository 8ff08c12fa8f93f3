//! The worker's end of its line to the interface.

use backdoor_lab_web::message::Message;
use js_sys::Promise;
use network::settle;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn send(message: Message) {
    scope().post_message(&message.encode()).expect("a message can be posted");
}

/// Sends a message and waits for the interface's next.
pub async fn exchange(message: Message) -> Message {
    let next = Promise::new(&mut |resolve, _| scope().set_onmessage(Some(&resolve)));
    send(message);
    let event: MessageEvent = settle(next).await.expect("nothing rejects this promise");
    Message::decode(&event.data()).expect("the interface is of the same version as the worker")
}
