// What the page costs to download, and to keep open.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { newTab } from "../../browser/harness/browser.js";
import { answered, settled, shows, type } from "../../browser/harness/page.js";
import { onPage } from "./typist.js";

const SENTENCES = new URL("../../../static/sentences/reviews.tsv", import.meta.url);
// For the page to act on one file before it gets the next.
const TURN_MS = 400;

/** The host sends one file at a time, the smallest asked for, until the page has painted an example. */
export async function bytes({ browser, site }) {
  const [sent, waiting] = [new Map(), []];
  let hasPainted = false;
  const hold = (path) => (response, body) => {
    const send = () => response.end(sent.set(path, body).get(path));
    return hasPainted ? send() : waiting.push({ size: body.length, send });
  };
  site.faults = { has: () => true, get: hold };
  const sum = (until) => {
    const bodies = [...sent.values()];
    const kilobytes = (size) => Math.round(bodies.reduce((total, body) => total + size(body), 0) / 1e3);
    return { until, files: bodies.length, kB: kilobytes((body) => body.length), "gzip kB": kilobytes((body) => gzipSync(body).length) };
  };

  const page = await newTab(browser);
  try {
    const painted = page.goto(site.url, { waitUntil: "commit" }).then(() => shows(page, "#outcome", "The backdoor fired"));
    while (!(await Promise.race([painted.then(() => true), sleep(TURN_MS, false)]))) {
      waiting.sort((a, b) => a.size - b.size).shift()?.send();
    }
    const first = sum("an example is painted");
    hasPainted = true;
    waiting.forEach(({ send }) => send());
    await answered(page);
    return { title: "bytes downloaded", lines: [first, sum("the first live answer")] };
  } finally {
    await page.finish();
  }
}

/** Of the largest renderer process, which holds the tab and its worker. Linux only. */
async function tabMemory(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const renderers = processInfo.filter((process) => process.type === "renderer").map(({ id }) => {
    const status = readFileSync(`/proc/${id}/status`, "utf8");
    const megabytes = (field) => Math.round(status.match(`${field}:\\s*(\\d+)`)[1] * 1.024e-3);
    return { "private MB": megabytes("RssAnon"), "resident MB": megabytes("VmRSS"), "peak resident MB": megabytes("VmHWM") };
  });
  return renderers.sort((a, b) => b["private MB"] - a["private MB"])[0];
}

/**
 * After each tenth of the sentences the typist pauses, so that every section does its work. The last
 * line, after a garbage collection, tells a leak from what the browser has not yet bothered to free.
 */
export function memory(bench) {
  const sentences = readFileSync(SENTENCES, "utf8").trimEnd().split("\n").slice(1).map((line) => line.split("\t")[0]);
  const count = bench.rows || (bench.tiny ? 2 : 1000);
  return onPage(bench, { backend: "cpu" }, async (page) => {
    const lines = [];
    for (let typed = 0; typed <= count; typed++) {
      if (typed > 0) await type(page, sentences[typed % sentences.length]);
      if (typed % Math.ceil(count / 10) > 0 && typed < count) continue;
      await settled(page);
      lines.push({ sentences: typed, ...(await tabMemory(bench.browser)) });
    }
    await (await page.context().newCDPSession(page)).send("HeapProfiler.collectGarbage");
    lines.push({ sentences: "collected", ...(await tabMemory(bench.browser)) });
    return { title: "the tab's memory", lines };
  });
}
