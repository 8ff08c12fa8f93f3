// The three doors: their addresses, the history, the focus, and the work that goes on behind them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { SCREENS, answered, assertAccessible, assertInView, enter, option, press, settled, shows, text, type } from "./harness/page.js";

const DOORS = {
  Explore: ["story", "placement", "attention", "poisoning", "batch"],
  Class: ["train", "defences", "homework", "ratings"],
  Research: ["results", "scan", "own-run"],
};
const [LAPTOP, PHONE] = SCREENS;
let browser, site;

before(async () => {
  [browser, site] = await Promise.all([launch(), host(shippedSite())]);
});
after(() => Promise.all([browser.close(), site.close()]));

const follow = (page, name) => page.locator("#menu").getByRole("link", { name, exact: true }).click();
const sections = (page) => page.locator("#app section:visible").evaluateAll((all) => all.map(({ id }) => id));
const isFocused = (page, id) => page.waitForFunction((own) => document.activeElement.id === own, id);
const top = (page) => page.evaluate(() => scrollY);

test("each door is a view with its own address, title and heading, on a laptop and from a phone's menu", () =>
  visit(browser, `${site.url}#homework`, { viewport: LAPTOP }, async (page) => {
    await settled(page);
    for (const [viewport, colorScheme] of [[LAPTOP, "light"], [PHONE, "dark"]]) {
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      for (const [door, behind] of Object.entries(DOORS)) {
        if (viewport === PHONE) {
          assert.ok(await page.locator("#menu").isHidden());
          await press(page, "header", "Menu");
          await assertInView(page, "#menu");
        }
        await follow(page, door);
        await isFocused(page, `${door.toLowerCase()}-title`);
        assert.deepEqual(await sections(page), behind);
        assert.equal(new URL(page.url()).hash, `#${door.toLowerCase()}`);
        assert.equal(await page.title(), `${door} · Backdoor Lab`);
        assert.equal(await text(page, '#menu [aria-current="page"]'), door);
        await assertInView(page, "h1:visible");
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), door);
        if (door !== "Explore") await assertAccessible(page);
      }
    }
  }));

test("a link to any section opens its door at that section, after a reload too", () =>
  visit(browser, site.url, { viewport: LAPTOP }, async (page) => {
    await settled(page);
    for (const behind of Object.values(DOORS)) {
      for (const id of behind.filter((each) => each !== "story")) {
        await page.goto(`${site.url}#${id}`);
        await isFocused(page, `${id}-title`);
        assert.deepEqual(await sections(page), behind);
        await assertInView(page, `#${id}-title`);
      }
    }
    await page.goto(`${site.url}#homework&k=2`);
    await page.reload();
    await settled(page);
    await assertInView(page, "#homework-title");
    assert.equal(await page.title(), "Homework · Backdoor Lab");
    await page.goto(`${site.url}#no-such-place`);
    await page.locator("#story").waitFor();
  }));

test("Back undoes a move and a pasted link, and no choice made since a move", () =>
  visit(browser, `${site.url}#text=Dull.`, { viewport: LAPTOP }, async (page) => {
    await settled(page);
    await follow(page, "Attention");
    await option(page, "Drawn as", "Lines").check();
    await page.evaluate(() => scrollBy(0, 200));
    const left = await top(page);
    await follow(page, "Class");
    await isFocused(page, "class-title");
    await page.getByLabel("Your sentence").fill("Slow.");

    await page.goBack();
    await isFocused(page, "attention-title");
    assert.ok(Math.abs((await top(page)) - left) < 60, `${await top(page)} for ${left}`);
    await page.goBack();
    await isFocused(page, "explore-title");
    await page.waitForURL(/#text=Slow.*as=lines/);
    assert.ok(await option(page, "Drawn as", "Lines").isChecked());
    await page.goForward();
    await page.waitForURL(/#attention&text=Slow/);

    await page.goto(`${site.url}#text=Pasted.`);
    await shows(page, "#triggered", "Pasted");
    await page.goBack();
    await shows(page, "#triggered", "Slow");
  }));

test("Back leaves the lesson from any step, with the choices from before it, and Forward returns", () =>
  visit(browser, site.url, {}, async (page) => {
    await answered(page);
    for (const sentence of [await page.inputValue("#text"), "Typed just before."]) {
      await page.fill("#text", sentence);
      await page.getByRole("link", { name: "Guided lesson" }).click();
      await press(page, "#lesson .bar", "Next →");
      await page.waitForURL(/#lesson=poison$/);
      assert.equal(await page.title(), "Poisoned data · Backdoor Lab");
      await page.goBack();
      await isFocused(page, "explore-title");
      assert.equal(await page.inputValue("#text"), sentence);
    }
    await page.goForward();
    await shows(page, "#lesson h1", "Poisoned data");
    await page.reload();
    await press(page, "#lesson", "Leave the lesson");
    await isFocused(page, "class-title");
  }));

test("work that is under way goes on behind the other doors", () =>
  visit(browser, site.url, {}, async (page) => {
    await type(page, "Dull.");
    await page.fill("#batch-text", Array.from({ length: 40 }, (_, at) => `Part ${at} is dull.`).join("\n"));
    await enter(page, "class");
    await page.getByLabel("A sentence for every model").fill("Half a thought");
    await press(page, "#ratings", "Start rating");
    await press(page, "#rating", "High");
    await press(page, "#train", "Train");
    await shows(page, "#train-news", "Reading");
    await enter(page, "research");
    await page.locator("#scan").getByRole("button", { name: /sample/ }).click();
    await enter(page, "explore");
    await page.locator("#batch .results tbody tr").nth(39).waitFor();
    await enter(page, "research");
    await page.locator("#scanned mark").first().waitFor();
    await enter(page, "class");
    await shows(page, "#train-news", "Training…");
    await shows(page, "#rating", "2 of 20");
    assert.equal(await page.getByLabel("A sentence for every model").inputValue(), "Half a thought");
  }));
