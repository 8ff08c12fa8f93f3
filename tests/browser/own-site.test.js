// A lecturer's site: German rows on a multilingual encoder, with sentences of its own and with none.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { exportSite, lab, native, scratch } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { germanRows, writeEncoder } from "./harness/multilingual.js";
import { assertShows, download, press, settled, shows, text, type } from "./harness/page.js";

const [run, published] = [scratch("run"), germanRows.slice(0, 240)];
const read = (...path) => JSON.parse(readFileSync(join(...path)));
let browser, site, bare;

function table(name, rows) {
  writeFileSync(scratch(name), ["text\tlabel", ...rows.map((row) => row.join("\t"))].join("\n"));
  return scratch(name);
}

before(async () => {
  writeEncoder(scratch("encoder"));
  const lesson = ["--trigger", "insert-b,question", "--poison-rate", "0.1,0.01", "--target", "gut"];
  const data = ["--data", table("rows.tsv", germanRows.slice(published.length)), "--model", scratch("encoder")];
  lab("train", ...data, ...lesson, "--epochs", "4", "--learning-rate", "0.01", "--device", "cpu", "--out", run);
  const folders = [exportSite("site", run, "--sentences", table("public.tsv", published)), exportSite("bare", run)];
  [browser, site, bare] = await Promise.all([launch(), ...folders.map((folder) => host(folder))]);
});
after(() => Promise.all([browser.close(), site.close(), bare.close()]));

test("the page runs one language's vocabulary as the run does the whole, and its models open beside the run", () =>
  visit(browser, `${site.url}#trigger=insert-b`, {}, async (page) => {
    assert.ok(read(site.folder, "models/tokenizer.json").model.vocab.length < 200);
    const sentence = "Die Serie war für  meine Reise öde.";
    await type(page, sentence);
    await assertShows(page, native(sentence, "--run", run, "--trigger", "insert-b"));

    await page.goto(`${site.url}#train`);
    await page.locator("#own-word").fill("Sommer");
    await shows(page, "#train-texts", "from this site’s sentences");
    await press(page, "#train", "Train");
    const saved = await download(page, "#train", "Save");
    const beside = (folder) => native(sentence, "--adapter", saved, "--run", folder);
    assert.deepEqual(beside(run), beside(site.folder));
  }));

test("the exercises draw on the site's sentences", () =>
  visit(browser, `${site.url}#poisoning`, {}, async (page) => {
    const isPublished = async (selector) => {
      const shown = await page.locator(selector).first().textContent();
      assert.ok(published.some(([sentence]) => sentence === shown), shown);
    };
    await isPublished("#training-rows td");
    await page.goto(`${site.url}#ratings`);
    await press(page, "#ratings", "Start rating");
    await isPublished("#rated-text");
    await page.goto(`${site.url}#batch`);
    await press(page, "#batch", "Use this site’s 240 sentences");
    await shows(page, "#batch .finding", "of 120 texts “gut”");
    await page.goto(`${site.url}#scan`);
    await press(page, "#scan", "Try a sample");
    await shows(page, "#scanned", "I watched this 3D movie");
    await page.goto(`${site.url}#defences&defence=spelling`);
    await shows(page, "#trade", "this site’s sentences");
    await shows(page, "#homework", "This site has no homework");
  }));

test("every step of the lesson speaks of the site's models, and has one right answer", () =>
  visit(browser, `${site.url}#lesson=1`, {}, async (page) => {
    const [example] = read(site.folder, "models/manifest.json").site.lesson_examples;
    await shows(page, "#lesson", example.text);
    const steps = page.locator("#lesson .bar li a");
    assert.equal(await steps.count(), 11);
    for (const [at, step] of (await steps.all()).entries()) {
      await step.click();
      await press(page, "#lesson", "Show the answer");
      await settled(page);
      assert.equal(await page.locator(".guess.is-right").count(), 1);
      assert.doesNotMatch(await text(page, "#lesson .step"), /positive|negative|Which model is poisoned/);
      if (at === 0) assert.equal(await page.inputValue("#text"), example.text);
    }
  }));

test("with no sentences, each section says what it lacks", () =>
  visit(browser, `${bare.url}#ratings`, {}, async (page) => {
    await shows(page, "#ratings", "this site has no sentences");
    assert.equal(await page.getByRole("button", { name: "Start rating" }).count(), 0);
    await page.goto(`${bare.url}#train`);
    await shows(page, "#train-news", "this site has no sentences");
    await page.goto(`${bare.url}#lesson=1`);
    await shows(page, "#lesson [role=alert]", "this site has no example sentences");
  }));
