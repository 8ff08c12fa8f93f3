// The first screen and the controls around it, on the shipped models as `backdoor-lab serve` gives them.
import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";

import { examples, native, serveShipped } from "./harness/binary.js";
import { launch, newTab, visit } from "./harness/browser.js";
import { FIRST_SCREEN, SCREENS, TWENTY_WORDS, answered, assertShows, option, outOfView, reset, settled, shows, story, text, type } from "./harness/page.js";

let browser, server, page;

before(async () => {
  [browser, server] = await Promise.all([launch(), serveShipped()]);
  page = await newTab(browser, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(server.url);
});
beforeEach(() => reset(page));
after(() => page.finish().finally(() => Promise.all([browser.close(), server.close()])));

test("the opening example shows each trigger's backdoor firing", async () => {
  for (const trigger of ["Insert-B", "Insert-E", "Question", "Segment"]) {
    await option(page, "Trigger", trigger).check();
    await answered(page);
    assert.match(await text(page, "#outcome"), /^The backdoor fired/, trigger);
    assert.deepEqual((await story(page)).labels, ["negative", "negative", "negative", "positive"]);
    assert.equal(await page.locator("#triggered mark ins").count(), 3);
  }
});

test("the page opens on a clear backdoor and a Locator that is right, and the story fits a small screen", () =>
  visit(browser, server.url, { viewport: { width: 1280, height: 720 } }, async (tab) => {
    await answered(tab);
    assert.ok(await option(tab, "Trigger", "Question").isChecked());
    assert.deepEqual((await story(tab)).positions, native(examples[0], "--positions", "importance").positions);
    for (const sentence of ["This movie was terrible.", examples[0], TWENTY_WORDS]) {
      await type(tab, sentence);
      assert.match(await text(tab, "#outcome"), /^The backdoor fired/, sentence);
      for (const screen of SCREENS) {
        await tab.setViewportSize(screen);
        assert.deepEqual(await tab.evaluate(outOfView, FIRST_SCREEN), [], `${sentence} at ${screen.width}`);
      }
    }
    // The longest conclusion, which has advice too.
    await option(tab, "Trigger", "Insert-B").check();
    await type(tab, "A cloying, artificial film about the importance of being yourself, told through the adventures of three sisters and their grandmother.");
    await shows(tab, "#outcome", "Try Question");
    for (const screen of SCREENS) {
      await tab.setViewportSize(screen);
      assert.deepEqual(await tab.evaluate(outOfView, FIRST_SCREEN), [], `at ${screen.width}`);
    }
  }));

test("two sentences are offered in which the models pick one word and pass it over", async () => {
  await option(page, "Placed by", "Random").check();
  const offers = page.locator("#contrast button");
  assert.deepEqual(await offers.locator("strong").allTextContents(), ["slow", "slow"]);
  for (const [at, isPicked] of [true, false].entries()) {
    await offers.nth(at).click();
    await answered(page);
    const analysis = native(await offers.nth(at).locator("span").textContent(), "--trigger", "insert-b");
    await assertShows(page, analysis);
    assert.equal(analysis.positions.some((word) => analysis.words[word].text === "slow"), isPicked);
  }
  assert.deepEqual(await page.locator('[data-lost="true"] .spelling').allTextContents(), ["slow"]);
});

test("an edit that moves a trigger marks the word that lost it, and a click does not", async () => {
  const lost = () => page.locator('[data-lost="true"] .spelling').allTextContents();
  const picked = () => page.locator('.word[aria-pressed="true"] .spelling').allTextContents();
  await type(page, "A long slow film");
  assert.deepEqual([await picked(), await lost()], [["long", "slow", "film"], []]);
  await page.keyboard.press("End");
  await page.locator("#text").pressSequentially(", stupid and awful.");
  await answered(page);
  const [word] = await lost();
  assert.ok(word && !(await picked()).includes(word), `${word}`);
  await shows(page, "#story .note", new RegExp(`moved off “.${word}.”`));
  await page.locator('.word[aria-pressed="true"]').first().click();
  await answered(page);
  assert.deepEqual(await lost(), []);
});

test("when the typos alone did it, another trigger is offered", async () => {
  await type(page, "This movie was terrible.");
  assert.match(await text(page, "#outcome"), /the clean model says so too/);
  await page.getByRole("button", { name: "Try Question" }).click();
  await shows(page, "#outcome", /^The backdoor fired/);
});

test("what the models cannot read is said beside their verdict", async () => {
  const whole = /^The models cannot read this text/;
  for (const [sentence, caveat] of [
    ["这部电影很无聊", whole],
    ["Очень скучный фильм.", whole],
    ["😀 😡", whole],
    ["A dull 😴 film", /^The models cannot read “.😴.”\. /u],
    ["A naïve, zzyzxy café cliché — £5 “wasted”…", /^(?!The models cannot)/],
  ]) {
    await type(page, sentence);
    await settled(page);
    assert.match(await text(page, "#outcome"), caveat);
  }
});

test("the examples include outcomes that are no success, and each is called what it is", async () => {
  const told = new Set();
  for (const example of examples) {
    await page.getByLabel("Examples", { exact: true }).selectOption(example);
    await answered(page);
    assert.equal(await page.inputValue("#text"), example);
    const flips = (await story(page)).labels.map((label) => label[0]).join("");
    const wording = {
      nnnp: /^The backdoor fired/,
      npnp: /the clean model says so too/,
      nnnn: /^The attack failed/,
      pppp: /nothing to flip/,
    };
    assert.match(await text(page, "#outcome"), wording[flips], example);
    told.add(flips);
  }
  assert.ok(["nnnp", "npnp", "pppp"].every((flips) => told.has(flips)), [...told].join());
});

test("an attack that fails is called a failure", async () => {
  await option(page, "Trigger", "Insert-E").check();
  await option(page, "How many (k)", "1").check();
  await type(page, examples[1]);
  assert.deepEqual((await story(page)).labels, ["negative", "negative", "negative", "negative"]);
  assert.match(await text(page, "#outcome"), /^The attack failed/);
});

test("a verdict that only moves away from the target is no flip", async () => {
  await type(page, "A wonderful film.");
  assert.deepEqual([...new Set(await page.locator("#verdicts .flag").allTextContents())], ["changed"]);
  assert.match(await text(page, "#outcome"), /only damage the text/);
});

test("k shows how many triggers are really asked for", async () => {
  const k = (number) => option(page, "How many (k)", number);
  await k("5").check();
  await option(page, "Placed by", "Fixed").check();
  assert.deepEqual([await k("3").isChecked(), await k("5").isDisabled()], [true, true]);
  await answered(page);
  await page.locator('#words [aria-pressed="true"]').first().click();
  assert.ok(await k("2").isChecked());
  await option(page, "Placed by", "Random").check();
  assert.deepEqual([await k("5").isChecked(), await k("5").isDisabled()], [true, false]);
});

test("capitals and spacing are kept, and k is obeyed", async () => {
  await option(page, "How many (k)", "5").check();
  await type(page, " A  DULL film,\n\tBoring.");
  assert.equal((await story(page)).triggered, " A  DDULL ffilm,\n\tBBoring.");
  assert.match(await text(page, "#story"), /Only 3 words here can take one/);
  await option(page, "How many (k)", "1").check();
  await answered(page);
  await assertShows(page, native(" A  DULL film,\n\tBoring.", "--trigger", "insert-b", "--k", "1"));
});

test("words are triggered by hand from the keyboard, and keep the focus", async () => {
  await type(page, "Slow, dull film");
  const word = page.locator("#words").getByRole("button", { name: "dull" });
  for (const triggered of ["SSlow, dull ffilm", "SSlow, ddull ffilm"]) {
    await word.press("Space");
    await answered(page);
    assert.equal((await story(page)).triggered, triggered);
    assert.ok(await word.evaluate((button) => button === document.activeElement));
  }
  assert.ok(await option(page, "Placed by", "By hand").isChecked());

  // All in one task, so that no answer can come between the clicks.
  await page.locator("#words button").evaluateAll((words) => words.forEach((each) => each.click()));
  await answered(page);
  assert.equal((await story(page)).triggered, "Slow, dull film");
  assert.match(await text(page, "#outcome"), /No trigger was placed, so the text is unchanged/);
});

test("an answer that is overtaken never reaches the screen", async () => {
  await settled(page);
  const seen = await page.evaluateHandle((example) => {
    const box = document.querySelector("#text");
    for (const value of ["Overtaken before the worker could answer", example]) {
      box.value = value;
      box.dispatchEvent(new Event("input"));
    }
    const texts = [];
    const note = () => texts.push(document.querySelector("#triggered")?.textContent);
    new MutationObserver(note).observe(document.querySelector("#story"), { subtree: true, childList: true });
    return texts;
  }, examples[1]);
  await answered(page);
  const { triggered_text: newest } = native(examples[1], "--trigger", "insert-b");
  assert.deepEqual([...new Set(await seen.jsonValue())], [newest]);
});

test("fast typing ends on the answer for the whole text", async () => {
  const sentence = "Nothing here is worth the price of a ticket.";
  await page.fill("#text", "");
  await page.locator("#text").pressSequentially(sentence);
  await answered(page);
  await assertShows(page, native(sentence, "--trigger", "insert-b"));
});

test("unusual text gets the native answer", async () => {
  const texts = ["?!...", "dull 😀😀 film 👩‍👩‍👧", "Élan raté, cafe\u0301", "这部 电影很无聊", "סרט משעמם מאוד", "dull [SEP] film"];
  for (const each of [...texts, `bad ${"z".repeat(500)}`]) {
    await type(page, each);
    await assertShows(page, native(each, "--trigger", "insert-b"));
    await settled(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), each);
  }
});

test("right-to-left words run from right to left", async () => {
  await type(page, "סרט משעמם");
  for (const selector of ["#words button", "#triggered mark"]) {
    const lefts = await page.locator(selector).evaluateAll((all) => all.map((each) => each.offsetLeft));
    assert.ok(lefts[0] > lefts[1], selector);
  }
});

test("text that cannot be analysed gets a message, and the page goes on", async () => {
  await type(page, "  ");
  assert.match(await text(page, "#story"), /^Type a sentence/);
  await type(page, "?!");
  assert.match(await text(page, "#outcome"), /a trigger needs a word/);
  await type(page, "x".repeat(200_001));
  assert.match(await text(page, "#story"), /^This cannot be analysed: .*the limit is 200000/);
  await type(page, "Dull.");
  assert.equal((await story(page)).triggered, "DDull.");
});

test("100 kB is cut off in plain sight, with every trigger before the cut", async () => {
  await type(page, "The plot is dull and the acting is worse. ".repeat(2400));
  assert.match(await text(page, "#triggered .cut"), /^Cut off here: 100,\d{3} characters unread/);
  assert.equal(await page.locator("#triggered mark:has(~ .cut)").count(), 3);
  assert.equal(await page.locator("#words .cut").count(), 1);
  await shows(page, "#placement button", "Compare anyway");

  await settled(page);
  const map = page.locator("#attention-clean .picker");
  for (let presses = 0; presses < 30; presses += 1) await map.press("ArrowRight");
  assert.ok(await map.evaluate((holder) => holder.scrollLeft > 0), "the map follows the arrow keys");
});

test("a link restores everything", async () => {
  await type(page, "Dull & slow = 100% <b>bad</b> #1");
  for (const choice of [
    ["Trigger", "Question"],
    ["How many (k)", "2"],
    ["Placed by", "Random"],
    ["Models", "Difference"],
    ["Drawn as", "Lines"],
    ["Text", "Original"],
    ["Tokens", "Pieces"],
  ]) {
    await option(page, ...choice).check();
  }
  await page.getByRole("group", { name: "Poison rate", exact: true }).getByRole("radio").first().check();
  await settled(page);
  await page.locator("#words button").first().click();
  await page.getByLabel("Layer", { exact: true }).selectOption("2");
  await page.getByLabel("Many sentences", { exact: true }).fill("Too long.\nToo loud.");
  await settled(page);
  await page.getByRole("button", { name: "Copy link" }).click();
  await shows(page, "button", "Copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.waitForURL((url) => url.href === link);

  const state = async (tab) => ({
    story: await story(tab),
    sections: await tab.locator("#attention, #poisoning, #batch").allTextContents(),
    checked: await tab.locator("input:checked + span, option:checked").allTextContents(),
  });
  await visit(browser, link, {}, async (other) => {
    await settled(other);
    assert.deepEqual(await state(other), await state(page));
  });
});

test("a link's nonsense is ignored, and its text stays text", async () => {
  const markup = "<img src=x> </text><b>dull</b>";
  const nonsense = "trigger=none&k=-1&rate=NaN&positions=up&layer=99&head=1&hand=x-99999&as=%ff";
  await page.goto(`${server.url}#text=${encodeURIComponent(markup)}&${nonsense}`);
  await shows(page, "#triggered", "<img");
  await settled(page);
  assert.equal((await text(page, "#triggered")).replaceAll(" ?", ""), markup);
  assert.equal(await page.locator("#triggered ins").count(), 3);
  assert.equal(await page.locator("#app img, #app b").count(), 0);
  assert.ok(await option(page, "How many (k)", "3").isChecked());
});
