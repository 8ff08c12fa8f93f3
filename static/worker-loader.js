// Starts the worker's wasm program.
// A rejected promise, such as a failed download of that program, would not reach the page by itself.
self.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});
importScripts("worker.js");
const download = async () => {
  // Past the HTTP cache, which may hold an earlier deployment's file, or an error.
  const response = await fetch("worker_bg.wasm", { cache: "reload" });
  // The page gives up when it hears nothing for long. A failure shows in the response itself.
  response.clone().body.pipeTo(new WritableStream({ write: () => postMessage(null) })).catch(() => {});
  return response;
};
wasm_bindgen({ module_or_path: download() });
