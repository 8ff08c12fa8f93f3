// The page on a static host that is slow, broken, redeployed or gone.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { examples, native, shippedSite } from "./harness/binary.js";
import { ROOM, launch, newTab, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, assertAccessible, assertShows, enter, option, shows, story, text, type } from "./harness/page.js";

/** Brings the time limit on a stalled download forward. */
const HURRIED = "{ const later = setTimeout; self.setTimeout = (then, ms) => later(then, ms === 45_000 ? 10_000 : ms); }";
const BASE = "models/base.safetensors";
const FAILED_REQUEST = /Failed to load resource/;
let browser, site;

before(async () => {
  [browser, site] = await Promise.all([launch(), host(shippedSite())]);
});
afterEach(() => {
  site.faults.clear();
  site.requests.length = 0;
  site.isDown = false;
});
after(() => Promise.all([browser.close(), site.close()]));

const retry = (page) => page.getByRole("button", { name: "Try again" }).click();
const weightsFetched = () => site.requests.filter((path) => path.endsWith(".safetensors"));

/** The gzipped size of all that has been asked for. */
const bytesSoFar = () =>
  [...new Set(site.requests)].reduce((sum, path) => sum + gzipSync(readFileSync(join(site.folder, path))).length, 0);

test("the first screen works from a small download, and loses nothing when the rest arrives", async (t) => {
  let arrive;
  const arrival = new Promise((resolve) => (arrive = resolve));
  site.faults.set("interface-loader.js", (response, bytes) => arrival.then(() => response.end(bytes)));
  const page = await newTab(browser);
  await page.goto(site.url, { waitUntil: "commit" });
  await option(page, "Trigger", "Insert-E").check();
  await assertShows(page, native(examples[0], "--trigger", "insert-e"));
  const firstPaint = bytesSoFar();

  await page.fill("#text", "Dull slow.");
  for (let back = 0; back < 5; back += 1) await page.keyboard.press("ArrowLeft");
  arrive();
  await answered(page);
  const firstAnswer = bytesSoFar();
  await page.keyboard.type("and ");
  await answered(page);
  assert.equal((await story(page)).triggered, "Dulll andd sloww.");
  t.diagnostic(`first paint: ${firstPaint} bytes; first live answer: ${firstAnswer}`);
  assert.ok(firstPaint < 500e3 && firstAnswer < 22e6);
  await page.finish();
});

test("at a plain address on a room's network, the models run on the CPU", () =>
  visit(browser, site.url.replace("127.0.0.1", ROOM), {}, async (page) => {
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await type(page, "Dull and slow.");
    await assertShows(page, native("Dull and slow.", "--trigger", "question"));
    await shows(page, "#status", "Running on the CPU, since WebGPU is not available");
    await enter(page, "homework");
    await page.getByRole("button", { name: "No trigger" }).click();
    await shows(page, "#notebook td:last-child", "/12");
  }));

test("on a slow network the examples work at once, and the download shows its size and progress", async () => {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  site.faults.set(BASE, (response, bytes) => {
    response.write(bytes.subarray(0, 5e6));
    finished.then(() => response.end(bytes.subarray(5e6)));
  });
  await visit(browser, site.url, { viewport: { width: 390, height: 844 } }, async (page) => {
    await shows(page, "#outcome", "The backdoor fired");
    const { y, height } = await page.locator("#verdicts").boundingBox();
    assert.ok(y + height <= 844, "the flip is on a phone's first screen");
    await page.waitForFunction(() => document.querySelector("progress")?.value >= 5e6);
    assert.match(await text(page, "#status"), /^Loading \d+\.\d MB of models/);

    await option(page, "Trigger", "Insert-E").check();
    await page.getByLabel("Examples", { exact: true }).selectOption(examples[1]);
    await assertShows(page, native(examples[1], "--trigger", "insert-e"));
    await page.fill("#text", "Typed while waiting.");
    assert.match(await text(page, "#outcome"), /^Waiting for the models/);
    await assertAccessible(page);
    finish();
    await answered(page);
    assert.equal((await story(page)).triggered, "Typedd whilee waitingg.");
  });
});

test("a first program that is cut off gives a message, and a retry gets past the cached copy", async () => {
  const first = (ending) => readdirSync(site.folder).find((name) => name.startsWith("preview") && name.endsWith(ending));
  for (const path of [first(".js"), first(".wasm"), "interface-loader.js", "interface.js"]) {
    const page = await newTab(browser, { expected: /CompileError|SyntaxError|WebAssembly|Unexpected end/ });
    site.faults.set(path, (response, bytes) => response.end(bytes.subarray(0, bytes.lastIndexOf(")"))));
    await page.goto(site.url);
    await shows(page, ".trouble", "program did not arrive");
    site.faults.clear();
    await retry(page);
    await answered(page);
    assert.equal(await page.locator(".trouble").count(), 0, path);
    await page.finish();
  }
});

test("each kind of broken file gives a message and a retry, and none is cached", async () => {
  const page = await newTab(browser, { expected: FAILED_REQUEST });
  const missing = (response) => response.writeHead(404).end();
  const asPage = (response) => response.end("<!doctype html><title>Sign in</title>");
  const hangUp = (response, bytes) => response.write(bytes.subarray(0, 1e6), () => response.destroy());
  const faults = [
    ["interface_bg.wasm", missing, "the page’s program did not arrive"],
    ["models/manifest.json", missing, "manifest.json did not arrive: the server answered 404"],
    ["models/manifest.json", asPage, "manifest.json is not valid"],
    ["worker_bg.wasm", missing, "the worker keeps stopping"],
    [BASE, missing, "base.safetensors did not arrive: the server answered 404"],
    [BASE, asPage, "the server sent a web page in place of base.safetensors"],
    [BASE, (response, bytes) => response.end(bytes.subarray(0, 1e5)), "base.safetensors is cut off or damaged"],
    [BASE, hangUp, "base.safetensors did not arrive"],
    [BASE, (response, bytes) => response.end(bytes.fill(7, 1e6, 1e6 + 9)), /base.safetensors is cut off.*reload the page/],
  ];
  for (const [at, [path, fault, message]] of faults.entries()) {
    site.faults = new Map([[path, fault]]);
    await (at === 0 ? page.goto(site.url) : retry(page));
    await shows(page, ".trouble", message);
  }
  assert.equal(await page.evaluate((url) => caches.match(url, { ignoreSearch: true }), site.url + BASE), undefined);
  await assertAccessible(page);
  site.faults.clear();
  await retry(page);
  await answered(page);
  assert.equal(await page.locator(".trouble").count(), 0);
  await page.finish();
});

test("a download that stalls is given up, and can be tried again", async () => {
  site.faults.set("worker-loader.js", (response, bytes) => response.end(`${HURRIED}\n${bytes}`));
  site.faults.set(BASE, (response, bytes) => response.write(bytes.subarray(0, 1e6)));
  await visit(browser, site.url, {}, async (page) => {
    await shows(page, ".trouble", "base.safetensors did not arrive: nothing came for 45 seconds");
    site.faults.clear();
    await retry(page);
    await answered(page);
  });
});

test("so is one of the page's own programs, though a slow one is waited for", async () => {
  const page = await newTab(browser);
  await page.addInitScript(HURRIED);
  const stall = (response, bytes) => response.write(bytes.subarray(0, 1e5));
  site.faults.set("interface_bg.wasm", stall);
  await page.goto(site.url);
  await shows(page, ".trouble", "the page’s program did not arrive");
  site.faults = new Map([["worker_bg.wasm", stall]]);
  await retry(page);
  await shows(page, ".trouble", "the program that runs them stopped arriving");

  // It takes longer than the limit, and never pauses that long.
  site.faults.set("worker_bg.wasm", async (response, bytes) => {
    for (let part = 0; part < 4; part += 1) {
      response.write(bytes.subarray(1e5 * part, 1e5 * (part + 1)));
      await sleep(3000);
    }
    response.end(bytes.subarray(4e5));
  });
  await retry(page);
  await page.locator('.trouble, #story[data-live="true"]').waitFor();
  assert.equal(await page.locator(".trouble").count(), 0);
  await page.finish();
});

test("a poisoned model loads on demand, and one that fails holds up no other", () =>
  visit(browser, site.url, { expected: FAILED_REQUEST }, async (page) => {
    await type(page, "Dull and slow.");
    assert.equal(weightsFetched().filter((path) => path.includes("poisoned")).length, 1);
    site.isDown = true;
    await option(page, "Trigger", "Segment").check();
    await shows(page, ".trouble", /poisoned-segment.* did not arrive/);
    await option(page, "Trigger", "Question").check();
    await type(page, "Slow and dull.");
    await option(page, "Trigger", "Segment").check();
    await shows(page, ".trouble", /poisoned-segment.* did not arrive/);
    assert.match(await text(page, "#outcome"), /for your earlier choices/);
    assert.equal(await page.locator("#placements, #attention figure, #defended .card").count(), 0);
    site.isDown = false;
    await retry(page);
    await answered(page);
    await assertShows(page, native("Slow and dull.", "--trigger", "segment"));
  }));

test("the tweets have their own models, examples and link, and share the encoder", () =>
  visit(browser, site.url, {}, async (page) => {
    const folder = "more-models/sentiment140/";
    const [{ text: first }] = JSON.parse(readFileSync(join(site.folder, folder, "examples.json")));
    const typed = "missed the bus again and now it is pouring";
    await shows(page, "#offline", "works offline");
    site.requests.length = 0;
    await option(page, "Trained on", "Tweets").click();
    await shows(page, "#about-models", "Sentiment140");
    await answered(page);
    assert.equal(await page.inputValue("#text"), first);
    assert.notEqual(first, examples[0]);
    assert.deepEqual(weightsFetched().filter((path) => !path.startsWith(folder)), []);
    await type(page, typed);
    await page.waitForURL(/data=sentiment140&text=missed/);
    await page.reload();
    await answered(page);
    await assertShows(page, native(typed, "--run", "demo:sentiment140", "--trigger", "question"));

    await shows(page, "#offline", "works offline");
    site.requests.length = 0;
    await option(page, "Trained on", "Film reviews").click();
    await shows(page, "#about-models", "Pang and Lee");
    await answered(page);
    assert.deepEqual(weightsFetched(), []);
  }));

test("a second visit downloads no model, takes a new deployment whole, and then works offline", () =>
  visit(browser, site.url, { expected: /Failed to load resource|integrity/ }, async (page) => {
    await shows(page, "#offline", "works offline");
    const deploy = (version) => {
      const stamp = (line) => (response, bytes) => response.end(`${bytes}\n${line}`);
      site.faults.set("index.html", stamp(`<script>self.version = ${version}</script>`));
      site.faults.set("worker.js", stamp(`self.version = ${version};`));
    };
    const versions = async () => {
      await page.goto("about:blank");
      await page.goto(`${site.url}?backend=cpu`);
      await type(page, "Dull and slow.");
      return Promise.all([page, page.workers().at(-1)].map((each) => each.evaluate(() => self.version)));
    };

    site.requests.length = 0;
    deploy(2);
    assert.deepEqual(await versions(), [2, 2]);
    assert.deepEqual(weightsFetched(), []);
    const last = "more-models/sentiment140/poisoned-segment-10pct.safetensors";
    site.faults.set(last, (response) => response.end("<!doctype html>"));
    await page.getByRole("button", { name: /^Keep every model/ }).click();
    await shows(page, "#offline .trouble", "did not arrive whole");
    site.faults.delete(last);
    site.requests.length = 0;
    await retry(page);
    await shows(page, "#offline", "works offline, with every model");
    assert.deepEqual(weightsFetched(), [last]);

    // A third deployment, which the visitor leaves before all of it has come.
    deploy(3);
    site.faults.set("worker_bg.wasm", (response) => response.writeHead(503).end());
    await page.reload();
    await page.locator(".trouble").waitFor();

    site.isDown = true;
    assert.deepEqual(await versions(), [2, 2]);
    await option(page, "Trigger", "Segment").check();
    await answered(page);
    await assertShows(page, native("Dull and slow.", "--trigger", "segment"));
    await option(page, "Trained on", "Tweets").check();
    await shows(page, "#about-models", "Sentiment140");
    await answered(page);
    await assertShows(page, native("Dull and slow.", "--run", "demo:sentiment140", "--trigger", "segment"));
    await enter(page, "homework");
    await page.getByRole("button", { name: "No trigger" }).click();
    await shows(page, "#notebook td:last-child", "/12");
    await enter(page, "results");
    await shows(page, "#answers", "Which defence works?");
    await page.locator("#published > summary").click();
    await shows(page, "#published .findings", "The clean model’s accuracy");
    await page.getByRole("link", { name: "All the studies as one report" }).click();
    await page.locator("main.report").waitFor();
  }));

test("a link to the tweets does not open on the reviews when the list of data sets fails", () => {
  site.faults.set("models/more.json", (response) => response.writeHead(503).end());
  return visit(browser, `${site.url}#data=sentiment140`, { expected: FAILED_REQUEST }, async (page) => {
    await shows(page, ".trouble", "more.json did not arrive");
    site.faults.clear();
    await retry(page);
    await shows(page, "#about-models", "Sentiment140");
  });
});

test("a data set that does not arrive leaves the page as it was", () =>
  visit(browser, site.url, { expected: FAILED_REQUEST }, async (page) => {
    await type(page, "Dull and slow.");
    site.faults.set("more-models/sentiment140/manifest.json", (response) => response.writeHead(503).end());
    await option(page, "Trained on", "Tweets").click();
    await shows(page, ".trouble", "503");
    assert.ok(await option(page, "Trained on", "Film reviews").isChecked());
    await assertShows(page, native("Dull and slow.", "--trigger", "question"));
    site.faults.clear();
    await retry(page);
    await shows(page, "#about-models", "Sentiment140");
    assert.equal(await page.inputValue("#text"), "Dull and slow.");
    assert.equal(await page.locator(".trouble").count(), 0);
  }));
