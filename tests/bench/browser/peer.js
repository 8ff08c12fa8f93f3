// onnxruntime-web on MiniLM, in a page with no cross-origin isolation. PEER_MODELS names the models' folder.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { scratch } from "../../browser/harness/binary.js";
import { newTab } from "../../browser/harness/browser.js";
import { host } from "../../browser/harness/host.js";

const MODELS = { f32: "model.onnx", int8: "model_quantized.onnx" };
const SCRIPTS = { cpu: "ort.wasm.bundle.min.mjs", webgpu: "ort.webgpu.bundle.min.mjs" };

async function hostPeer(backend) {
  if (!process.env.PEER_MODELS) throw new Error("Set PEER_MODELS, or run `cargo xtask bench`.");
  const folder = scratch(`peer-${performance.now()}`);
  mkdirSync(folder);
  writeFileSync(`${folder}/index.html`, '<!doctype html><link rel="icon" href="data:,">');
  symlinkSync(fileURLToPath(new URL("node_modules/onnxruntime-web/dist", import.meta.url)), `${folder}/ort`);
  symlinkSync(process.env.PEER_MODELS, `${folder}/models`);
  const site = await host(folder);
  const asScript = (response, bytes) => response.setHeader("content-type", "text/javascript").end(bytes);
  site.faults.set(`ort/${SCRIPTS[backend]}`, asScript);
  return site;
}

/** Runs in the peer's page. It has no tokenizer, Locator, worker or DOM to spend time on. */
async function open({ script, model, provider }) {
  const ort = await import(script);
  const session = await ort.InferenceSession.create(model, { executionProviders: [provider], logSeverityLevel: 3 });
  const pass = async (lengths) => {
    const width = Math.max(...lengths);
    const tensor = (value) => {
      const rows = lengths.flatMap((length) => Array.from({ length: width }, (_, at) => (at < length ? value(at) : 0)));
      return new ort.Tensor("int64", BigInt64Array.from(rows, BigInt), [lengths.length, width]);
    };
    const inputs = { input_ids: tensor((at) => 2000 + at), attention_mask: tensor(() => 1), token_type_ids: tensor(() => 0) };
    await session.run(inputs);
  };
  self.time = async (batches) => {
    const start = performance.now();
    for (const batch of batches) await pass(batch);
    return performance.now() - start;
  };
}

/**
 * Calls `steps` with a function that times two classifiers' passes over texts of two lengths, the
 * texts either together or apart.
 */
export async function onPeer(browser, backend, precision, steps) {
  const [site, page] = await Promise.all([hostPeer(backend), newTab(browser)]);
  try {
    await page.goto(site.url);
    const [script, model] = [`${site.url}ort/${SCRIPTS[backend]}`, `models/${MODELS[precision]}`];
    await page.evaluate(open, { script, model, provider: backend === "cpu" ? "wasm" : "webgpu" });
    return await steps((lengths, together) => {
      const batches = together ? [lengths] : lengths.map((length) => [length]);
      return page.evaluate((all) => self.time(all), [...batches, ...batches]);
    });
  } finally {
    await page.finish().finally(() => site.close());
  }
}
