// The guided lesson, on a static host.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { assertAccessible, assertInView, option, press, settled, shows, story, text } from "./harness/page.js";

/** Each step's link, what it uncovers, and what of that a projector must show if not all. */
const STEPS = [
  ["classifier", "#verdicts"],
  ["poison", "#training-rows"],
  ["backdoor", "#story"],
  ["accuracy", "#every-model table"],
  ["where", "#placements"],
  ["locator", "#word-scores"],
  ["attention", "#attention-poisoned", "#attention"],
  ["rate", "#poison-curve"],
  ["train", "#train-rows", "#training-curves .picture"],
  ["defences", "#defences"],
  ["real-world", "#revealed ul"],
];
const PROJECTOR = { viewport: { width: 1280, height: 720 }, reducedMotion: "reduce" };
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
    await shows(page, "#lesson", "7239 labelled texts");
  }));

test("each step asks first, then shows its live view and the measured figures", () =>
  visit(browser, site.url, {}, async (page) => {
    const { results } = JSON.parse(readFileSync(join(site.folder, "models/manifest.json")));
    await page.getByRole("link", { name: "Guided lesson" }).click();
    await page.locator("#prediction").waitFor();
    assert.equal(await page.locator("#lesson .bar li").count(), STEPS.length);
    let trainingRows;
    for (const [at, [link, view]] of STEPS.entries()) {
      if (at > 0) await page.keyboard.press("ArrowRight").then(() => isAt(page, link));
      assert.equal(await text(page, "#revealed"), "", link);
      assert.ok(await page.locator(view).isHidden(), link);
      await page.locator(".guess").first().click();
      await page.locator(view).waitFor();
      await settled(page);
      assert.equal(await page.locator(".guess.is-right").count(), 1);
      if (link === "classifier") assert.equal((await story(page)).labels[0], "negative");
      if (link === "poison") trainingRows = await text(page, "#training-rows");
      if (link === "backdoor") {
        assert.ok(!trainingRows.includes(await page.inputValue("#text")));
        assert.match(await text(page, "#outcome"), /^The backdoor fired/);
        await shows(page, "#revealed", `${results.attacks[0].asr.toFixed(1)}%`);
      }
      if (link === "where") {
        const verdicts = await page.locator("#placements .verdicts span:last-child strong").allTextContents();
        assert.ok(verdicts.filter((label) => label === "positive").length >= 3, `${verdicts}`);
        const clean = await page.locator("#placements .verdicts span:first-child strong").allTextContents();
        assert.deepEqual(clean, ["positive", "positive", "negative", "negative"]);
      }
      if (link === "defences") assert.match(await text(page, "#defended .finding"), /the attack is stopped/);
      if (["classifier", "train"].includes(link)) await assertAccessible(page);
    }
    await press(page, "#lesson", "Leave the lesson");
    await page.locator("#placements").waitFor();
    await page.waitForURL(`${site.url}#explore`);
  }));

test("a link opens a step for a presenter, and typing is not taken for moving", () =>
  visit(browser, `${site.url}#lesson=backdoor&presenter=on`, {}, async (page) => {
    await shows(page, "#lesson h1", "The backdoor fires");
    await page.keyboard.press("ArrowRight");
    await page.locator("#text").press("ArrowLeft");
    assert.equal(await text(page, "#lesson h1"), "The backdoor fires");
    await page.keyboard.press("PageUp");
    await shows(page, "#lesson h1", "Poisoned data");
    const size = async () => (await page.locator("#prediction .skip").boundingBox()).height;
    const enlarged = await size();
    await press(page, "#lesson", "Presenter mode");
    assert.ok(enlarged > 1.2 * (await size()));
    await page.keyboard.press("ArrowLeft");
    await isAt(page, "classifier");
  }));

test("on a projector, a clicker brings each question, answer and live view on screen", () =>
  visit(browser, `${site.url}#lesson=1&presenter=on`, PROJECTOR, async (page) => {
    for (const [link, view, needed = view] of STEPS) {
      await page.waitForURL(new RegExp(`#lesson=(${link}|1)&`));
      await assertInView(page, "#lesson .bar", "#lesson .step");
      await page.keyboard.press("PageDown");
      await page.locator(view).waitFor();
      await settled(page);
      await assertInView(page, "#lesson .bar", "#lesson .step", needed);
      assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), 720, link);
      if (link === "rate") await assertAccessible(page);
      await page.keyboard.press("PageDown");
    }
  }));

test("the arrow goes on after a presenter's click, and stays with a control that Tab has reached", () =>
  visit(browser, `${site.url}#lesson=rate&presenter=on`, PROJECTOR, async (page) => {
    const rate = (name) => option(page, "Share of poisoned rows", name);
    await press(page, "#lesson", "Show the answer");
    await page.locator(".guess.is-right").press("Tab");
    await page.keyboard.press("ArrowRight");
    assert.ok(await rate("3%").isChecked());
    await rate("0.3%").click();
    await page.keyboard.press("ArrowRight");
    assert.equal(await text(page, "#lesson h1"), "Plant one yourself");
  }));

test("on a phone, Next follows a step's live view", () =>
  visit(browser, `${site.url}#lesson=backdoor`, { viewport: { width: 390, height: 844 } }, async (page) => {
    await press(page, "#lesson", "Show the answer");
    const next = page.getByRole("button", { name: "Next" }).last();
    const [view, button] = [await page.locator("#story").boundingBox(), await next.boundingBox()];
    assert.ok(button.y > view.y + view.height);
    await next.click();
    await isAt(page, "accuracy");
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
