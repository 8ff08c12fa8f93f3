// Starts the whole interface, which takes over from the preview (web/first-screen/src/handover.rs).
const tell = (news) => void dispatchEvent(new Event(`interface-${news}`));
const download = async () => {
  // Past the HTTP cache, which may hold an earlier deployment's file, or an error.
  const response = await fetch("interface_bg.wasm", { cache: "reload" });
  // The preview gives up when it hears nothing for long. A failure shows in the response itself.
  response.clone().body.pipeTo(new WritableStream({ write: () => tell("progress") })).catch(() => {});
  return response;
};
import("./interface.js")
  .then((program) => program.default({ module_or_path: download() }))
  .catch(() => tell("failed"));
