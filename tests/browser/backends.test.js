// WebGPU, the CPU path and the native binary agree, and the page always ends up on one that works.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { native, shippedSite } from "./harness/binary.js";
import { SOFTWARE_WEBGPU, launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, assertShows, option, savedRows, shows, text, type } from "./harness/page.js";

// Short, since shaders run in software here; and no example, so that only a model can answer.
const TEXT = "A  DULL, charmless film.";
let browser, site, expected;

before(async () => {
  [browser, site] = await Promise.all([launch(SOFTWARE_WEBGPU), host(shippedSite())]);
  expected = native(TEXT, "--trigger", "insert-b");
});
after(() => Promise.all([browser.close(), site.close()]));

const at = (search) => `${site.url}${search}#trigger=insert-b&text=${encodeURIComponent(TEXT)}`;

/** Runs `script` in each worker before the page's own code, for the length of a test. */
function inWorkers(t, script) {
  site.faults.set("worker-loader.js", (response, bytes) => response.end(`(${script})();\n${bytes}`));
  t.after(() => site.faults.clear());
}

test("the CPU path gives the native answers for every trigger", () =>
  visit(browser, at("?backend=cpu"), {}, async (page) => {
    await shows(page, "#status", "Running on the CPU, as the address asks");
    for (const trigger of ["Insert-B", "Insert-E", "Question", "Segment"]) {
      await option(page, "Trigger", trigger).check();
      await answered(page);
      await assertShows(page, native(TEXT, "--trigger", trigger));
    }
  }));

test("WebGPU gives the native answers, and a lost device hands over to the CPU", (t) => {
  inWorkers(t, () => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (...args) {
      return (self.device = await requestDevice.apply(this, args));
    };
  });
  return visit(browser, at("?backend=webgpu"), {}, async (page) => {
    await answered(page);
    assert.equal(await text(page, "#status"), "Running on WebGPU");
    await assertShows(page, expected);
    const onWebGpu = await savedRows(page, "#attention-poisoned");
    assert.equal(await text(page, "#status"), "Running on WebGPU");

    await page.workers()[0].evaluate(() => void setTimeout(() => self.device.destroy()));
    await shows(page, "#status", "Running on the CPU, since WebGPU stopped working");
    await type(page, "Utterly tedious.");
    await assertShows(page, native("Utterly tedious.", "--trigger", "insert-b"));

    await shows(page, "#attention-poisoned svg", "Utterly");
    await type(page, TEXT);
    await shows(page, "#attention-poisoned svg", "charmless");
    const weights = (rows) => rows.slice(1).flatMap((row) => row.slice(1).map(Number));
    const onCpu = weights(await savedRows(page, "#attention-poisoned"));
    weights(onWebGpu).forEach((weight, cell) => assert.ok(Math.abs(weight - onCpu[cell]) < 1e-3));
  });
});

for (const [name, script, reason] of [
  ["a software adapter", () => {}, "WebGPU here is slow software"],
  ["no WebGPU", () => delete WorkerNavigator.prototype.gpu, "WebGPU is not available"],
  ["a refused adapter", () => (GPU.prototype.requestAdapter = async () => null), "no WebGPU adapter"],
]) {
  test(`with ${name}, the CPU path runs and the page says why`, (t) => {
    inWorkers(t, script);
    return visit(browser, at(""), {}, async (page) => {
      await answered(page);
      assert.match(await text(page, "#status"), new RegExp(`^Running on the CPU, .*${reason}`));
      await assertShows(page, expected);
    });
  });
}

test("a hardware adapter is taken unasked, and the CPU takes over if it gives no device", (t) => {
  inWorkers(t, () => {
    Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });
    GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("refused"));
  });
  return visit(browser, at(""), {}, async (page) => {
    await answered(page);
    assert.match(await text(page, "#status"), /^Running on the CPU, since the worker had to be restarted/);
    await assertShows(page, expected);
  });
});

const SPOILERS = {
  "does not compile": (code) => `${code} junk`,
  "silently leaves out an adapter's product": (code) =>
    code.includes("fn tiles") ? code.replaceAll(/= buffer_3_global\[/g, "= 0.0 * buffer_3_global[") : code,
};
const spoiling = (spoil, when) => `() => {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function ({ code, ...rest }) {
    return createShaderModule.call(this, { ...rest, code: (${when})(code) ? (${spoil})(code) : code });
  };
}`;
const SHADER_ERRORS = { expected: /WGSL|Invalid|invalid/ };

for (const [fault, spoil] of Object.entries(SPOILERS)) {
  test(`a shader that ${fault} is found when WebGPU opens, and the CPU answers`, (t) => {
    inWorkers(t, spoiling(spoil, (code) => code.includes("fn tiles")));
    return visit(browser, at("?backend=webgpu"), SHADER_ERRORS, async (page) => {
      await answered(page);
      assert.equal(await text(page, "#status"), "Running on the CPU, since WebGPU failed a test of its answers");
      await assertShows(page, expected);
    });
  });
}

test("a shader that fails after that test gives no verdict, and the CPU takes over", (t) => {
  // The test has no tanh, and every verdict does.
  inWorkers(t, spoiling(SPOILERS["does not compile"], (code) => code.includes("tanh(")));
  return visit(browser, at("?backend=webgpu"), SHADER_ERRORS, async (page) => {
    await answered(page);
    assert.equal(await text(page, "#status"), "Running on the CPU, since WebGPU stopped working");
    await assertShows(page, expected);
  });
});

test("a worker that dies is replaced", () =>
  visit(browser, at("?backend=cpu"), {}, async (page) => {
    await answered(page);
    await page.workers()[0].evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
    await shows(page, "#status", "the worker had to be restarted");
    await type(page, "Utterly tedious.");
    await assertShows(page, native("Utterly tedious.", "--trigger", "insert-b"));
  }));
