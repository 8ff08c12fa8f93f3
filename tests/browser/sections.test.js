// The sections under the first screen, behind the door to explore, on the shipped models.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";

import { examples, native, shippedSite } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { SCREENS, TWENTY_WORDS, answered, assertAccessible, assertKeepsRowNames, enter, option, press, reset, saved, savedRows, settled, shows, story, text, type } from "./harness/page.js";

let browser, server, page, manifest;

before(async () => {
  [browser, server] = await Promise.all([launch(), host(shippedSite())]);
  manifest = await (await fetch(`${server.url}models/manifest.json`)).json();
  page = await newTab(browser, { reducedMotion: "reduce" });
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    window.jobs = 0;
    Worker.prototype.postMessage = function (...args) {
      window.jobs += 1;
      postMessage.apply(this, args);
    };
  });
  await page.goto(server.url);
});
beforeEach(() => reset(page));
after(() => page.finish().finally(() => Promise.all([browser.close(), server.close()])));

const menu = (name) => page.getByLabel(name, { exact: true });
const weights = async (figure) =>
  (await savedRows(page, figure)).slice(1).map((row) => row.slice(1).map(Number));
const sum = (numbers) => numbers.reduce((a, b) => a + b);

test("each model's attention changes by layer and head, and no model runs for it", async () => {
  const jobs = await page.evaluate(() => window.jobs);
  const drawings = new Set();
  for (const [models, figure] of [
    ["Side by side", "#attention-clean"],
    ["Side by side", "#attention-poisoned"],
    ["The Locator", "#attention-locator"],
  ]) {
    await option(page, "Models", models).check();
    for (const [layer, head] of [["1", "1"], ["1", "2"], ["2", "2"]]) {
      await menu("Layer").selectOption(layer);
      await menu("Head").selectOption(head);
      const paths = page.locator(`${figure} svg path`);
      drawings.add(await paths.evaluateAll((all) => all.map((path) => path.outerHTML).join()));
    }
    for (const row of await weights(figure)) assert.ok(Math.abs(sum(row) - 1) < 2e-3);
  }
  assert.equal(drawings.size, 9);
  assert.equal(await page.evaluate(() => window.jobs), jobs);
});

test("attention opens on the head that moves most, and the difference is a difference", async () => {
  assert.match(await text(page, "#attention .finding"), /picked because it moves most/);
  const [clean, poisoned] = [await weights("#attention-clean"), await weights("#attention-poisoned")];
  await option(page, "Models", "Difference").check();
  (await weights("#attention-difference"))[0].forEach((weight, to) => {
    assert.ok(Math.abs(weight - (poisoned[0][to] - clean[0][to])) < 2e-4);
  });
  const heads = (await savedRows(page, "#attention-heads")).slice(1);
  assert.equal(heads.length, manifest.encoder.layers * manifest.encoder.heads);
  const [layer, head] = heads.reduce((best, row) => (Number(row[2]) > Number(best[2]) ? row : best));
  assert.deepEqual([await menu("Layer").inputValue(), await menu("Head").inputValue()], [layer, head]);
});

test("the headline gives the figures of the text on show", async () => {
  const picked = (await story(page)).positions;
  await option(page, "Text", "Original").check();
  const [, ...stated] = (await text(page, "#attention .finding")).match(/with no trigger, get (\d+)% .* and (\d+)%/);
  for (const [at, figure] of ["#attention-clean", "#attention-poisoned"].entries()) {
    const [fromFirst] = await weights(figure);
    assert.ok(Math.abs(100 * sum(picked.map((word) => fromFirst[word + 1])) - stated[at]) < 0.6, figure);
  }
});

test("the grid picks a head, and a map reads out its weights, by pointer and by keyboard", async () => {
  await page.locator("#attention-heads .cells").click({ position: { x: 5, y: 5 }, force: true });
  await page.keyboard.press("ArrowDown");
  assert.match(await text(page, "#attention .finding"), /^In layer 2, head 1,(?!.*was picked)/);

  const [[, ...labels], ...rows] = await savedRows(page, "#attention-clean");
  const assertReads = async (from, to) => {
    const reading = (await text(page, "#attention-clean .reading")).replace(/[\u2068\u2069]/g, "");
    const [pair, weight] = reading.split(": ");
    assert.equal(pair, `${labels[from]} → ${labels[to]}`);
    assert.ok(Math.abs(weight - rows[from][to + 1]) < 1e-3);
  };
  await page.locator("#attention-clean .picker").press("ArrowRight");
  await assertReads(0, 1);
  const cells = await page.locator("#attention-clean .cells").boundingBox();
  await page.mouse.move(cells.x + 2, cells.y + cells.height - 2);
  await assertReads(labels.length - 1, 0);
  await page.mouse.move(0, 0);
});

test("words split into pieces, and a head can be drawn as lines", async () => {
  await type(page, "Unwatchably dull");
  await settled(page);
  const labels = async () => (await savedRows(page, "#attention-clean"))[0].slice(1);
  assert.deepEqual(await labels(), ["[CLS]", "UUnwatchably", "ddull", "[SEP]"]);
  await option(page, "Text", "Original").check();
  await option(page, "Tokens", "Pieces").check();
  assert.match((await labels()).join(" "), /^\[CLS\] \w+( ##\w+)+ dull \[SEP\]$/);
  assert.equal(await page.locator("#attention-clean path.line").count(), 0);
  await option(page, "Drawn as", "Lines").check();
  assert.ok((await page.locator("#attention-clean path.line").count()) >= (await labels()).length);
});

test("the choosers stand side by side, each as it places triggers alone", async () => {
  const placed = await page.locator("#placements .triggered-text").allTextContents();
  for (const [at, name] of ["Locator", "ImportScore", "Random", "Fixed"].entries()) {
    await option(page, "Placed by", name).check();
    await answered(page);
    assert.equal((await story(page)).triggered, placed[at], name);
    assert.match(await page.locator("#placements .time").nth(at).textContent(), /\d ms$/);
  }
  const scored = native(examples[0]).words.filter((word) => word.score !== null);
  const rows = (await savedRows(page, "#word-scores")).slice(1);
  assert.deepEqual(rows.map(([word]) => word), scored.map((word) => word.text));
  rows.forEach(([, score], at) => assert.ok(Math.abs(score - scored[at].score) < 1e-3));
  const [top] = rows.reduce((best, row) => (Number(row[2]) > Number(best[2]) ? row : best));
  assert.ok(placed[1].includes(top[0] + top));
});

test("a long text is compared once the visitor agrees to wait", async () => {
  await type(page, "so bad ".repeat(13));
  const agree = page.getByRole("button", { name: "Compare anyway" });
  const atOnce = await agree.evaluate((button) => (button.click(), document.querySelector("#placement .results p").textContent));
  assert.equal(atOnce, "Comparing…");
  await settled(page);
  assert.equal((await savedRows(page, "#word-scores")).length, 1 + 26);
});

test("a long comparison can be stopped, and the page goes on", async () => {
  await type(page, "so very bad ".repeat(12));
  await settled(page);
  const [worker] = page.workers();
  const closed = new Promise((resolve) => worker.once("close", resolve));
  await page.getByRole("button", { name: "Compare anyway" }).evaluate((button) => {
    button.click();
    document.querySelector("#placement .notice button").click();
  });
  await closed;
  await shows(page, "#placement button", "Compare anyway");
  await type(page, "Dull.");
  assert.equal((await story(page)).triggered, "DDull.");
});

test("each poison rate is its own model, with its measured figures and their credit", async () => {
  const measured = manifest.results.attacks
    .filter((attack) => attack.trigger === "insert-b")
    .sort((a, b) => a.poison_rate - b.poison_rate);
  const curve = (await savedRows(page, "#poison-curve")).slice(1);
  assert.equal(curve.length, measured.length);
  const answers = new Set();
  for (const [at, { asr, poison_rate: rate }] of measured.entries()) {
    assert.ok(Math.abs(curve[at][1] - asr) <= 0.05);
    await option(page, "Share of poisoned rows", curve[at][0]).check();
    await answered(page);
    answers.add((await story(page)).probabilities.join());
    await shows(page, "#poisoning .finding", `With ${Math.round(rate * manifest.data.train_rows)} poisoned rows`);
  }
  assert.equal(answers.size, measured.length);
  await shows(page, "#every-model", manifest.data.credit);
  assert.equal(await page.locator("#training-rows td").first().textContent(), examples[0]);
  assert.equal(await page.locator("#training-rows .copy").first().locator("mark").count(), 3);
});

test("every chart saves as well-formed SVG and as inert CSV, and opens as a table", async () => {
  await type(page, "a<b&c\u0001d = dull");
  await settled(page);
  const figures = await page.locator(":is(#placement, #attention, #poisoning, #train) figure").evaluateAll((all) => all.map(({ id }) => `#${id}`));
  assert.equal(figures.length, 6);
  for (const figure of figures) {
    await enter(page, await page.locator(figure).evaluate((each) => each.closest("section").id));
    const root = await page.evaluate((svg) => {
      const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
      return parsed.querySelector("parsererror")?.textContent ?? parsed.documentElement.constructor.name;
    }, await saved(page, figure, "Save SVG"));
    assert.equal(root, "SVGSVGElement", figure);
    const summary = page.locator(`${figure} summary`);
    await summary.click();
    await page.locator(`${figure} table`).waitFor();
    assert.equal(await page.locator(`${figure} tr`).count(), (await savedRows(page, figure)).length);
    await summary.click();
  }
  await enter(page, "explore");
  assert.ok((await savedRows(page, "#attention-clean"))[0].includes("'="));
});

test("a saved picture of attention names its model, layer and head, and so does its file", async () => {
  await menu("Layer").selectOption("3");
  await menu("Head").selectOption("11");
  for (const [figure, name, caption] of [
    ["#attention-clean", "clean-layer-3-head-11", "Clean model: layer 3, head 11."],
    ["#attention-poisoned", "poisoned-insert-b-10pct-layer-3-head-11", "Poisoned model (Insert-B, 10% poison): layer 3, head 11."],
    ["#attention-heads", "poisoned-insert-b-10pct-every-layer-and-head", "Poisoned model (Insert-B, 10% poison): every layer and head."],
  ]) {
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, figure, "Save SVG")]);
    assert.equal(file.suggestedFilename(), `attention-${name}.svg`);
    const drawn = [...readFileSync(await file.path(), "utf8").matchAll(/>([^<]+)<\/text>/g)].map(([, words]) => words).join(" ");
    assert.ok(drawn.includes(caption) && drawn.includes(manifest.settings.model), drawn);
  }
});

test("on a phone, the heat maps of 20 words and the grid of heads fit, and rows keep their names", async (t) => {
  const wide = page.viewportSize();
  t.after(() => page.setViewportSize(wide));
  await page.setViewportSize(SCREENS[1]);
  await type(page, TWENTY_WORDS);
  await settled(page);
  const hidden = await page.locator("#attention .picker").evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
  assert.deepEqual(hidden, [0, 0, 0]);
  await page.locator("#attention-clean summary").click();
  await assertKeepsRowNames(page.locator("#attention-clean details .scrolls"));
  await page.locator("#attention-clean summary").click();
});

test("many sentences give a table and their attack success rate", async () => {
  const texts = ["Dull, slow and far too long.", "A joyless mess of a film.", "A wonderful, moving film."];
  const analyses = texts.map((each) => native(each, "--trigger", "insert-b"));
  await menu("Many sentences").fill(`${texts.join("\n")}\n\n`);
  await settled(page);
  assert.deepEqual(
    (await savedRows(page, "#batch")).slice(1).map((row) => [row[2], row[6]]),
    analyses.map((each) => [each.triggered_text, each.poisoned_model.triggered.label]),
  );
  const attacked = analyses.filter((each) => each.clean_model.original.label === "negative");
  const flipped = attacked.filter((each) => each.poisoned_model.triggered.label === "positive");
  await shows(page, "#batch .finding", `calls ${flipped.length} of ${attacked.length} text`);

  await option(page, "Trigger", "Question").check();
  await settled(page);
  assert.deepEqual([...new Set(await page.locator("#batch ins").allTextContents())], [" ?"]);
});

test("many sentences can be paused, and a part of them is saved as a part", async () => {
  await menu("Many sentences").fill(Array.from({ length: 900 }, (_, at) => `Part ${at} is dull.`).join("\n"));
  await page.locator("#batch .results tbody tr").first().waitFor();
  await press(page, "#batch", "Pause");
  await type(page, "Dull.");
  await settled(page);
  const read = await page.locator("#batch .results tbody tr").count();
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "#batch", "Save those read so far")]);
  assert.equal(file.suggestedFilename(), `sentences-first-${read}-of-900.csv`);
  await press(page, "#batch", "Resume");
  await page.locator("#batch .results tbody tr").nth(read).waitFor();
});

test("every view is accessible and fits, light on a laptop and dark on a phone", async () => {
  await page.getByRole("button", { name: "Use the examples" }).click();
  await page.getByText("Read it another way").click();
  await page.locator("#word-scores summary").click();
  await page.locator("#every-model summary").click();
  await settled(page);
  for (const [width, colorScheme, models, style] of [
    [1440, "light", "Side by side", "Heat map"],
    [1024, "light", "The Locator", "Heat map"],
    [360, "dark", "Difference", "Lines"],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await option(page, "Models", models).check();
    await option(page, "Drawn as", style).check();
    await assertAccessible(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width}`);
  }
});
