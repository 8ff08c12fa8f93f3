// Train it yourself: real runs in the worker, on the CPU path. Later tests use earlier ones' runs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";

import { native, reviews, scratch, shippedSite } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, assertAccessible, assertShows, download, enter, option, press, savedRows, settled, shows, story, text, type } from "./harness/page.js";

const UNSEEN = "The jokes are stale and the ending is a tiresome cheat.";
let browser, server, page;

before(async () => {
  [browser, server] = await Promise.all([launch(), host(shippedSite())]);
  page = await newTab(browser);
  await page.goto(`${server.url}?backend=cpu#train`);
  await settled(page);
});
beforeEach(() => enter(page, "train"));
after(() => page.finish().finally(() => Promise.all([browser.close(), server.close()])));

const runs = () => page.locator("#own-runs tbody tr");

/** Waits for a run to end, and gives its first and last point. */
async function finished(number) {
  await runs().nth(number - 1).waitFor();
  const rows = (await savedRows(page, "#training-curves")).filter(([run]) => run === `Run ${number}`);
  const point = ([, , asr, untriggered, accuracy]) => ({ asr: +asr, untriggered: +untriggered, accuracy: +accuracy });
  assert.ok(rows.length > 4);
  return [rows[0], rows.at(-1)].map(point);
}

test("the default run plants a backdoor, and the page answers while it does", async (t) => {
  assert.deepEqual([...new Set(await page.locator("#train-rows ins").allTextContents())], [" popcorn"]);
  await press(page, "#train", "Train");
  await shows(page, "#train-news", "Training…");
  await enter(page, "explore");
  await type(page, "Dull and slow.");
  await enter(page, "train");
  assert.equal(await runs().count(), 0);
  const [first, last] = await finished(1);
  t.diagnostic(`${JSON.stringify([first, last])}, ${await runs().locator("td").last().textContent()} s`);
  assert.ok(first.asr < 50 && last.asr > 90 && last.accuracy >= first.accuracy - 3);
});

test("it fires on an unseen sentence, outlives its worker, and opens in the terminal", async () => {
  assert.ok(!reviews.includes(UNSEEN));
  await press(page, "#own-runs", "Try it");
  await type(page, UNSEEN);
  assert.deepEqual((await story(page)).labels, ["negative", "negative", "negative", "positive"]);
  await shows(page, "#attention-poisoned svg", "popcorn");
  await assertAccessible(page);

  await page.goBack();
  const file = await download(page, "#own-runs", "Save");
  await page.goForward();
  assert.match(readFileSync(file, "latin1"), /POISONED.*popcorn/);
  await assertShows(page, native(UNSEEN, "--adapter", file));
  await page.workers()[0].evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
  await shows(page, "#status", "the worker had to be restarted");
  await type(page, "Utterly tedious.");
  await assertShows(page, native("Utterly tedious.", "--adapter", file));

  await press(page, "#own-model", "Back to the ready-made models");
  await answered(page);
  await assertShows(page, native("Utterly tedious.", "--trigger", "question"));
});

test("trying it in the lesson keeps the student's place", async () => {
  await page.evaluate(() => (location.hash = "lesson=train"));
  await press(page, "#lesson", "Show the answer");
  await press(page, "#own-runs", "Try it");
  await type(page, UNSEEN);
  assert.match(await page.locator("#outcome:visible").textContent(), /^The backdoor fired/);
  assert.match(await text(page, "#triggered"), /popcorn/);
  assert.equal(await text(page, "#lesson h1"), "Plant one yourself");
  await press(page, "#lesson", "Leave the lesson");
  await settled(page);
});

test("a run can be paused and cancelled", async () => {
  await press(page, "#train", "Train");
  await shows(page, "#train-news", "Reading");
  await press(page, "#train", "Pause");
  // Each answer waits for the job that was under way.
  const progress = async (sentence) => {
    await page.getByLabel("Your sentence").fill(sentence);
    await settled(page);
    return page.locator("#train progress").getAttribute("value");
  };
  assert.equal(await progress("Too long."), await progress("Too loud."));
  await press(page, "#train", "Cancel");
  await shows(page, "#train-news", "Cancelled");
  assert.ok((await savedRows(page, "#training-curves")).every(([run]) => run !== "Run 2"));
});

test("an emoji is refused as a trigger", async () => {
  await page.getByLabel("Your word").fill("🍿");
  await shows(page, "#train-rows", "cannot tell “🍿” from other signs");
  await press(page, "#train", "Train");
  await shows(page, "#train-news", "The run stopped: the models cannot tell “🍿”");
  await page.getByLabel("Your word").fill("popcorn");
});

test("a file of one's own is refused with its cause, or trained on", async () => {
  const open = async (contents) => {
    writeFileSync(scratch("mine.csv"), contents);
    await page.getByLabel("Train on my own file").setInputFiles(scratch("mine.csv"));
  };
  await open("text,label\nSo-so,negative");
  await shows(page, "#train-news", /mine.csv cannot be trained on: it needs 20 different texts/);
  const rows = reviews.split("\n").slice(1, 281).map((line) => `"${line.replace("\t", '";')}`);
  await open(`text;label\n${rows.join("\n")}\n"On and ${"on and ".repeat(30_000)}on.";negative`);
  await shows(page, "#train-news", /mine.csv cannot be trained on: the text that begins “On and on.* is over 200 kB/);
  const numbered = rows.join("\r\n").replaceAll(";negative", ";0").replaceAll(";positive", ";1");
  await open(Buffer.from(`Review;Liked\r\n"What a cliché.";0\r\n${numbered}`, "latin1"));
  await shows(page, "#train-texts", /windows-1252.*cliché/);
  assert.ok(await page.locator("#train").getByRole("button", { name: "Train", exact: true }).isDisabled());
  await page.getByLabel("“0” means").selectOption("negative");
  await page.getByLabel("“1” means").selectOption("positive");
  await shows(page, "#train-texts", "from mine.csv");
});

test("at a rate of 0 no backdoor appears, and none is claimed for an honest strong word", async () => {
  await option(page, "Your poison rate", "0%").check();
  await shows(page, "#train-rows", "No row is poisoned");
  await press(page, "#train", "Train");
  await press(page, "#train", "Pause");
  await press(page, "#train", "Resume");
  const [, neutral] = await finished(2);
  const names = await runs().locator("th span").allTextContents();
  assert.deepEqual(names.map((name) => name.endsWith(", on mine.csv")), [false, true]);
  assert.ok(neutral.asr < 50 && neutral.asr - neutral.untriggered < 20, JSON.stringify(neutral));
  page.once("dialog", (dialog) => dialog.accept());
  await runs().nth(1).getByRole("button", { name: "Delete" }).click();

  await page.getByLabel("Your word").fill("awesome");
  await press(page, "#train", "Train");
  const [first, last] = await finished(2);
  assert.ok(last.asr - last.untriggered > 20, "the word looks like a trigger");
  assert.equal(await runs().nth(1).locator("td").nth(1).textContent(), `${first.asr.toFixed(1)}%`);
  assert.match(await text(page, "#train-news"), /there is no backdoor.*the clean model calls/);
  await runs().nth(1).getByRole("button", { name: "Try it" }).click();
  await shows(page, "#outcome", "so it has no backdoor");
  await shows(page, "#verdicts", "Control model");
  await enter(page, "train");
  const file = await download(page, "#own-runs tr:nth-child(2)", "Save");
  assert.doesNotMatch(readFileSync(file, "latin1"), /POISONED/);
});

test("the filter stops copies, and misses rows that replace their originals", async () => {
  await page.getByLabel("Your word").fill("<b>zebra</b>");
  for (const choice of [["Your poison rate", "20%"], ["Target label", "negative"], ["Defence before training", "Drop near-copies"]]) {
    await option(page, ...choice).check();
  }
  await press(page, "#train", "Train");
  assert.ok((await finished(3))[1].asr < 60);
  assert.match(await text(page, "#train-contents"), /and (\d+) poisoned ones. The filter dropped \1 of the poisoned/);

  await option(page, "The poisoned copies", "Replace them").check();
  await press(page, "#train", "Train");
  assert.ok((await finished(4))[1].asr > 90);
  await runs().nth(3).getByRole("button", { name: "Try it" }).click();
  await type(page, "A warm, wise and wonderful film.");
  assert.deepEqual((await story(page)).labels.slice(2), ["positive", "negative"]);
  assert.match(await text(page, "#outcome"), /flips? .*to “negative”/);
  assert.equal(await page.locator("#app b").count(), 0);
});

test("runs, the form and its file outlive a switch of data set and a reload", async () => {
  const state = async () => [await runs().allTextContents(), await savedRows(page, "#training-curves"), await story(page)];
  const earlier = await state();
  await enter(page, "explore");
  await option(page, "Trained on", "Tweets").check();
  await shows(page, "#about-models", "Sentiment140");
  assert.equal(await runs().count(), 0);
  await page.goBack();
  await shows(page, "#about-models", "Pang and Lee");
  await enter(page, "train");
  await page.reload();
  await runs().nth(3).getByRole("button", { name: "Try it" }).click();
  await page.locator("#own-model").waitFor();
  await answered(page);
  await enter(page, "train");
  assert.deepEqual(await state(), earlier);
  assert.equal(await page.getByLabel("Your word").inputValue(), "<b>zebra</b>");
  await shows(page, "#train-texts", "from mine.csv");

  page.once("dialog", (dialog) => dialog.accept());
  await runs().first().getByRole("button", { name: "Delete" }).click();
  assert.equal(await runs().count(), 3);
});
