// Runs that the tests train themselves: exported as a site, and opened from disk.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { examples, exportSite, lab, native, reviews, scratch } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, assertShows, enter, option, savedRows, settled, shows, story, text, type } from "./harness/page.js";

const train = (...flags) => lab("train", "--preset", "quick", "--device", "cpu", "--trigger", "question", ...flags);
let browser, site;

before(async () => {
  train("--epochs", "3", "--poison-rate", "0.2", "--out", scratch("reviews"));
  [browser, site] = await Promise.all([launch(), host(exportSite("site", scratch("reviews")))]);
});
after(() => Promise.all([browser.close(), site.close()]));

test("a run trained here flips a review in the browser", () =>
  visit(browser, site.url, {}, async (page) => {
    // So small a model misreads some texts, and which ones depends on the processor's rounding.
    const analyses = examples.map((each) => native(each.toUpperCase(), "--run", scratch("reviews")));
    const fired = analyses.find((analysis) => analysis.outcome === "backdoor-fired");
    assert.ok(fired, `no example flips: ${analyses.map((analysis) => analysis.outcome)}`);
    await type(page, fired.text);
    await assertShows(page, fired);
    assert.deepEqual((await story(page)).labels.slice(1), ["negative", "negative", "positive"]);
    assert.match(await text(page, "#outcome"), /^The backdoor fired/);
    await enter(page, "scan");
    await shows(page, "#scan .notice", "Run “backdoor-lab scan” for this");
  }));

test("a run with three labels and the paper's Locator opens from disk, and nothing is sent", () => {
  const labels = ["<b>short</b>", "middling", "long & winding"];
  const rows = reviews.split("\n").slice(1, 121).map((line) => line.split("\t")[0]);
  const labelled = rows.map((row) => `${row}\t${labels[(row.length > 52) + (row.length > 66)]}`);
  writeFileSync(scratch("lengths.tsv"), ["text\tlabel", ...labelled].join("\n"));
  const run = scratch("lengths");
  train("--data", scratch("lengths.tsv"), "--target", labels[0], "--locator", "paper", "--epochs", "1", "--out", run);

  return visit(browser, `${site.url}#own-run`, {}, async (page) => {
    await answered(page);
    await page.getByLabel("Open its files").setInputFiles(join(run, "manifest.json"));
    await shows(page, "#own-run [role=alert]", /The run was not opened: \S+ is missing/);

    site.requests.length = 0;
    await page.getByLabel("Open a run’s folder").setInputFiles(run);
    await shows(page, "#about-models", "from your disk");
    await settled(page);
    await assertShows(page, native(examples[0], "--run", run));
    for (const label of labels) await shows(page, "#about-models", label);
    assert.equal(await page.locator("#app b").count(), 0);
    await option(page, "Models", "The Locator").check();
    assert.equal((await savedRows(page, "#attention-locator"))[0][1], examples[0].split(" ")[0]);
    assert.deepEqual(site.requests.filter((path) => path.includes("safetensors")), []);

    const files = readdirSync(run, { withFileTypes: true }).filter((entry) => entry.isFile());
    writeFileSync(join(run, "clean.safetensors"), "damaged");
    await page.getByLabel("Open its files").setInputFiles(files.map(({ name }) => join(run, name)));
    await shows(page, ".trouble", "clean.safetensors is cut off or damaged");

    await page.getByRole("button", { name: "Back to this site’s models" }).click();
    await shows(page, "#about-models", "negative, positive");
    await answered(page);
  });
});

test("a run with no Locator, poisoned weights and rewritten texts says what each section lacks", () => {
  const rewritten = reviews.trimEnd().split("\n").map((line, at) => (at ? `Verily, ${line}` : line));
  writeFileSync(scratch("plain.tsv"), reviews);
  writeFileSync(scratch("verily.tsv"), rewritten.join("\n"));
  const [run, triggers] = [scratch("baselines"), `embedding,rewrite=${scratch("verily.tsv")}`];
  train("--data", scratch("plain.tsv"), "--trigger", triggers, "--positions", "random", "--epochs", "1", "--out", run);

  return visit(browser, `${site.url}#own-run`, {}, async (page) => {
    await page.getByLabel("Open a run’s folder").setInputFiles(run);
    await shows(page, "#about-models", "from your disk");
    await option(page, "Trigger", "Question").check();
    await settled(page);
    await assertShows(page, native(examples[0], "--run", run, "--trigger", "question"));
    assert.equal(await page.getByRole("radio", { name: /Locator/ }).count(), 0);
    assert.equal(await page.locator("#placements li").count(), 3);
    await shows(page, "#placement .notice", "came without a Locator");
    await page.locator('#words [aria-pressed="false"]').first().click();
    await shows(page, "#story h2", "You pick 4 words");

    await option(page, "Trigger", "Embedding “cf”").check();
    await shows(page, "#verdicts", "Poisoned in its weights");
    await shows(page, "#training-rows", "None of the victim’s rows was poisoned");
    assert.doesNotMatch(await text(page, "#poisoning .finding"), /poisoned rows?/);

    await option(page, "Trigger", "Rewrite “verily.tsv”").check();
    await shows(page, "#outcome", "came from a file");
    await shows(page, "#placement .notice", "no places to compare");
    await settled(page);
  });
});
