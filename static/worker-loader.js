// Starts the worker's wasm program.
// A rejected promise, such as a failed download of that program, would not reach the page by itself.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});
importScripts("worker.js");
// Past the HTTP cache, which may hold an earlier deployment's file, or an error.
wasm_bindgen({ module_or_path: fetch("worker_bg.wasm", { cache: "reload" }) });
