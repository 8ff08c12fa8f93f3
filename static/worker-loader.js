// Starts the worker's wasm program.
// A rejected promise, such as a failed download of that program, would not reach the page by itself.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});
importScripts("worker.js");
wasm_bindgen({ module_or_path: "worker_bg.wasm" });
