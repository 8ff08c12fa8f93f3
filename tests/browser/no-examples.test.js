// The first screen of a site that has four labels, and no example sentence.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { exportSite, lab, native, reviews, scratch } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { FIRST_SCREEN, SCREENS, TWENTY_WORDS, assertAccessible, assertShows, outOfView, settled, shows, type } from "./harness/page.js";

const LABELS = ["Business", "Science and technology", "Sports", "World"];
const run = scratch("topics");
let browser, site;

before(async () => {
  const rows = reviews.split("\n").slice(1, 121).map((line, at) => `${line.split("\t")[0]}\t${LABELS[at % 4]}`);
  writeFileSync(scratch("topics.tsv"), ["text\tlabel", ...rows].join("\n"));
  const small = ["--preset", "quick", "--device", "cpu", "--epochs", "1", "--locator-epochs", "1"];
  lab("train", "--data", scratch("topics.tsv"), "--target", LABELS[1], "--trigger", "question", ...small, "--out", run);
  [browser, site] = await Promise.all([launch(), host(exportSite("site", run))]);
  writeFileSync(join(site.folder, "models/examples.json"), "[]");
});
after(() => Promise.all([browser.close(), site.close()]));

test("an empty box invites a text, whose story then fits", () =>
  visit(browser, site.url, {}, async (page) => {
    await shows(page, "#outcome", `one of these labels: ${LABELS.join(", ")}`);
    await settled(page);
    assert.equal(await page.inputValue("#text"), "");
    assert.equal(await page.locator(".sentence select, #contrast").count(), 0);
    await assertAccessible(page);

    await type(page, TWENTY_WORDS);
    await assertShows(page, native(TWENTY_WORDS, "--run", run));
    for (const screen of SCREENS) {
      await page.setViewportSize(screen);
      assert.deepEqual(await page.evaluate(outOfView, FIRST_SCREEN), [], `${screen.width}`);
    }
  }));
