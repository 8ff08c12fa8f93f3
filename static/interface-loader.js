// Starts the whole interface, which takes over from the preview (web/first-screen/src/handover.rs).
import("./interface.js")
  // Past the HTTP cache, which may hold an earlier deployment's file, or an error.
  .then((program) => program.default({ module_or_path: fetch("interface_bg.wasm", { cache: "reload" }) }))
  .catch(() => dispatchEvent(new Event("interface-failed")));
