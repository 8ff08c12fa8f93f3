// How soon the page answers, and what it computes to do so.
import assert from "node:assert/strict";

import { native } from "../../browser/harness/binary.js";
import { settled, type } from "../../browser/harness/page.js";
import { onPeer } from "./peer.js";
import { onPage, pressKey, sentence } from "./typist.js";

// Just past the page's own, so that the key finds the worker busy with attention maps.
const PAUSE_MS = 550;

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const rounded = (number, decimals = 1) => Number(number.toFixed(decimals));

async function inTurn(items, step) {
  const results = [];
  for (const item of items) results.push(await step(item));
  return results;
}

/** The results of `step` after its first few, while the browser still compiles. */
async function repeat({ warm, times }, step) {
  return (await inTurn(Array(warm + times).keys(), step)).slice(warm);
}

/** The token counts of a sentence and of its triggered form. */
function lengths(tokens) {
  const { original, triggered } = native(sentence(tokens), "--trigger", "insert-b", "--attention", "1:1").attention.tokens;
  assert.equal(original.length, tokens);
  return [original.length, triggered.length];
}

export async function typing(bench, backend) {
  const onCpu = backend === "cpu";
  const sizes = bench.tiny ? [4] : [12, 48];
  const runs = bench.tiny ? { warm: 0, times: 1 } : onCpu ? { warm: 4, times: 11 } : { warm: 1, times: 1 };
  const keys = (neverPauses, counts) =>
    onPage(bench, { backend, neverPauses }, (page) =>
      inTurn(sizes, async (tokens) => {
        await type(page, sentence(tokens));
        return repeat(counts, async (number) => {
          if (!neverPauses) await page.waitForTimeout(PAUSE_MS);
          return pressKey(page, number);
        });
      }),
    );
  const ours = await keys(true, runs);
  const afterPause = onCpu ? await keys(false, { warm: 0, times: Math.min(runs.times, 5) }) : [];

  // On WebGPU, the peer would compute int8 products on the CPU.
  const [precisions, pairs] = [onCpu ? ["f32", "int8"] : ["f32"], sizes.map(lengths)];
  const peers = await inTurn(precisions, (precision) =>
    onPeer(bench.browser, backend, precision, (time) =>
      inTurn(pairs, async (pair) => {
        const ways = onCpu ? [true, false] : [true];
        return Math.min(...(await inTurn(ways, async (together) => median(await repeat(runs, () => time(pair, together))))));
      }),
    ),
  );
  const lines = sizes.map((tokens, at) => {
    const part = (timings, name) => rounded(median(timings[at].map((timing) => timing[name])));
    return {
      tokens,
      triggered: pairs[at][1],
      "page ms": part(ours, "whole"),
      "in the worker": part(ours, "worker"),
      ...(onCpu && { "after a pause": part(afterPause, "whole") }),
      ...Object.fromEntries(precisions.map((precision, n) => [`peer ${precision} ms`, rounded(peers[n][at])])),
      ratio: rounded(Math.min(...peers.map((peer) => peer[at])) / part(ours, "whole"), 2),
    };
  });
  return { title: `key press to every verdict on ${backend}, median of ${runs.times}`, lines };
}

/** Runs in the worker, before the page's own code. */
function countPipelines() {
  self.pipelines = 0;
  for (const name of ["createComputePipeline", "createComputePipelineAsync"]) {
    const create = GPUDevice.prototype[name];
    GPUDevice.prototype[name] = function (...args) {
      self.pipelines += 1;
      return create.apply(this, args);
    };
  }
}

export function shaders(bench) {
  bench.site.faults.set("worker-loader.js", (response, bytes) => response.end(`(${countPipelines})();\n${bytes}`));
  return onPage(bench, { backend: "webgpu", neverPauses: true }, async (page) => {
    const compiled = () => page.workers().at(-1).evaluate(() => self.pipelines);
    const lines = [{ tokens: "the first answer", shaders: await compiled() }];
    assert.ok(lines[0].shaders > 0, "no shader was seen");
    for (const tokens of bench.tiny ? [4] : [4, 13, 22, 35, 67]) {
      const before = await compiled();
      await type(page, sentence(tokens));
      lines.push({ tokens, shaders: (await compiled()) - before });
    }
    return { title: "shaders compiled", lines };
  });
}

export function heads(bench) {
  return onPage(bench, { backend: "cpu" }, async (page) => {
    await type(page, sentence(bench.tiny ? 4 : 12));
    await settled(page);
    const jobs = () => page.evaluate(() => self.jobs);
    const [before, drawings] = [await jobs(), new Set()];
    const changes = ["Layer", "Head"].flatMap((menu) => ["1", "2", "3", "4"].map((number) => [menu, number]));
    for (const [menu, number] of changes) {
      await page.locator("#attention").getByLabel(menu, { exact: true }).selectOption(number);
      await settled(page);
      drawings.add(await page.locator("#attention-clean").innerHTML());
    }
    const line = { changes: changes.length, drawings: drawings.size, "jobs for the worker": (await jobs()) - before };
    return { title: "changing the layer or the head", lines: [line] };
  });
}
