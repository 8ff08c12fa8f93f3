// Times the page, beside onnxruntime-web where that does the same work. See docs/performance.md.
import { appendFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { exportSite } from "../../browser/harness/binary.js";
import { SOFTWARE_WEBGPU, launch } from "../../browser/harness/browser.js";
import { host } from "../../browser/harness/host.js";
import { bytes, memory } from "./footprint.js";
import { heads, shaders, typing } from "./speed.js";

const BENCHMARKS = {
  "page-cpu": (bench) => typing(bench, "cpu"),
  "page-webgpu": (bench) => typing(bench, "webgpu"),
  "page-shaders": shaders,
  "page-heads": heads,
  "page-bytes": bytes,
  "page-memory": memory,
};

const options = { tiny: { type: "boolean" }, json: { type: "string" }, rows: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`error: ${unknown} is no benchmark; the page's are ${Object.keys(BENCHMARKS).join(", ")}`);
  process.exit(2);
}

const folder = exportSite("site");
for (const benchmark of positionals.length ? positionals : Object.keys(BENCHMARKS)) {
  const [browser, site] = await Promise.all([launch(SOFTWARE_WEBGPU), host(folder)]);
  try {
    const table = await BENCHMARKS[benchmark]({ browser, site, tiny: values.tiny, rows: Number(values.rows) });
    console.log(`\n${table.title}`);
    console.table(table.lines);
    const record = { benchmark, device: `Chromium ${browser.version()}`, ...table };
    if (values.json) appendFileSync(values.json, `${JSON.stringify(record)}\n`);
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}
