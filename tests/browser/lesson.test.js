// The guided lesson, on a static host.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { assertAccessible, press, settled, shows, story, text } from "./harness/page.js";

/** Each step's link, and what it uncovers. */
const STEPS = [
  ["classifier", "#verdicts"],
  ["poison", "#training-rows"],
  ["backdoor", "#triggered"],
  ["accuracy", "#every-model table"],
  ["where", "#placements"],
  ["locator", "#word-scores"],
  ["attention", "#attention-poisoned"],
  ["rate", "#poison-curve"],
  ["train", "#train-rows"],
  ["defences", "#defences"],
  ["real-world", "#revealed ul"],
];
let browser, site;

before(async () => {
  [browser, site] = await Promise.all([launch(), host(shippedSite())]);
});
afterEach(() => site.faults.clear());
after(() => Promise.all([browser.close(), site.close()]));

const isAt = (page, link) => page.waitForURL((url) => url.hash === `#lesson=${link}`);

test("from the tweets' models, the lesson opens on the reviews' that it speaks of", () =>
  visit(browser, `${site.url}#data=sentiment140`, {}, async (page) => {
    await settled(page);
    await page.getByRole("link", { name: "Guided lesson" }).click();
    await shows(page, "#lesson", "7239 labelled reviews");
  }));

test("each step asks first, then shows its live view and the measured figures", () =>
  visit(browser, site.url, {}, async (page) => {
    const { results } = JSON.parse(readFileSync(join(site.folder, "models/manifest.json")));
    await page.getByRole("link", { name: "Guided lesson" }).click();
    await page.locator("#prediction").waitFor();
    assert.equal(await page.locator("#lesson .bar li").count(), STEPS.length);
    for (const [at, [link, view]] of STEPS.entries()) {
      if (at > 0) await page.keyboard.press("ArrowRight").then(() => isAt(page, link));
      assert.equal(await text(page, "#revealed"), "", link);
      assert.ok(await page.locator(view).isHidden(), link);
      await page.locator(".guess").first().click();
      await page.locator(view).waitFor();
      await settled(page);
      assert.equal(await page.locator(".guess.is-right").count(), 1);
      if (link === "classifier") assert.equal((await story(page)).labels[0], "negative");
      if (link === "backdoor") {
        assert.match(await text(page, "#outcome"), /^The backdoor fired/);
        await shows(page, "#revealed", `${results.attacks[0].asr.toFixed(1)}%`);
      }
      if (link === "where") {
        const verdicts = await page.locator("#placements .verdicts span:last-child strong").allTextContents();
        assert.ok(verdicts.filter((label) => label === "positive").length >= 3, `${verdicts}`);
      }
      if (["classifier", "train"].includes(link)) await assertAccessible(page);
    }
    await press(page, "#lesson", "Leave the lesson");
    await page.locator("#placements").waitFor();
    await page.waitForURL(site.url);
  }));

test("a link opens a step for a presenter, and typing is not taken for moving", () =>
  visit(browser, `${site.url}#lesson=backdoor&presenter=on`, {}, async (page) => {
    await shows(page, "#lesson h1", "The backdoor fires");
    const size = () => page.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize));
    const enlarged = await size();
    await page.keyboard.press("ArrowRight");
    await page.locator("#text").press("ArrowLeft");
    assert.equal(await text(page, "#lesson h1"), "The backdoor fires");
    await press(page, "#lesson", "Presenter mode");
    assert.ok(enlarged > 1.2 * (await size()));
    await page.keyboard.press("ArrowLeft");
    await isAt(page, "poison");
  }));

test("a lecturer's own text is shown as text, and a slip in it is named", () => {
  const serve = (lesson) => site.faults.set("lesson.md", (response) => response.end(lesson));
  serve("\ufeffNext: Weiter\r\n# <b>Größe</b>\r\n{test-rows} **Texte**\r\n# Zwei");
  return visit(browser, `${site.url}#lesson=1`, {}, async (page) => {
    await shows(page, "#lesson h1", "<b>Größe</b>");
    assert.match(await text(page, "#lesson .prose p"), /^\d+ Texte$/);
    await press(page, "#lesson", "Weiter →");
    await isAt(page, "2");
    serve("# Eins\n{genauigkeit}");
    await page.reload();
    await shows(page, "#lesson [role=alert]", "line 2: there is no figure {genauigkeit}");
  });
});
