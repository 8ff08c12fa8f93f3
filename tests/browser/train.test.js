// Train it yourself: real runs in the worker, on the CPU path. Later tests use earlier ones' runs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { native, reviews, scratch, serveShipped } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { answered, assertAccessible, assertShows, download, option, press, savedRows, settled, shows, story, text, type } from "./harness/page.js";

const UNSEEN = "The jokes are stale and the ending is a tiresome cheat.";
let browser, server, page;

before(async () => {
  [browser, server] = await Promise.all([launch(), serveShipped()]);
  page = await newTab(browser);
  await page.goto(`${server.url}?backend=cpu`);
  await settled(page);
});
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
  await type(page, "Dull and slow.");
  assert.equal(await runs().count(), 0);
  const [first, last] = await finished(1);
  t.diagnostic(`${JSON.stringify([first, last])}, ${await runs().locator("td").nth(2).textContent()} s`);
  assert.ok(first.asr < 50 && last.asr > 90 && last.accuracy >= first.accuracy - 3);
});

test("it fires on an unseen sentence, outlives its worker, and opens in the terminal", async () => {
  assert.ok(!reviews.includes(UNSEEN));
  await press(page, "#own-runs", "Try it");
  await type(page, UNSEEN);
  assert.deepEqual((await story(page)).labels, ["negative", "negative", "negative", "positive"]);
  await shows(page, "#attention-poisoned svg", "popcorn");
  await assertAccessible(page);

  const file = await download(page, "#own-runs", "Save");
  assert.match(readFileSync(file, "latin1"), /POISONED.*popcorn/);
  await assertShows(page, native(UNSEEN, "--adapter", file));
  await page.workers()[0].evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
  await shows(page, "#status", "the worker had to be restarted");
  await type(page, "Utterly tedious.");
  await assertShows(page, native("Utterly tedious.", "--adapter", file));

  await press(page, "#own-model", "Back to the ready-made models");
  await answered(page);
  await assertShows(page, native("Utterly tedious."));
});

test("a run can be paused and cancelled", async () => {
  await press(page, "#train", "Train");
  await shows(page, "#train-news", "Reading");
  await press(page, "#train", "Pause");
  // Each answer waits for the job that was under way.
  const progress = async (sentence) => {
    await type(page, sentence);
    await settled(page);
    return page.locator("#train progress").getAttribute("value");
  };
  assert.equal(await progress("Too long."), await progress("Too loud."));
  await press(page, "#train", "Cancel");
  await shows(page, "#train-news", "Cancelled");
  assert.ok((await savedRows(page, "#training-curves")).every(([run]) => run !== "Run 2"));
});

test("a file of one's own is refused with its cause, or trained on", async () => {
  const open = async (contents) => {
    writeFileSync(scratch("mine.csv"), contents);
    await page.getByLabel("Train on my own file").setInputFiles(scratch("mine.csv"));
  };
  await open("text,label\nSo-so,neutral");
  await shows(page, "#train-texts [role=alert]", /mine.csv was not read: .*one of negative, positive/);
  const rows = reviews.split("\n").slice(1, 281).map((line) => `"${line.replace("\t", '";')}`);
  await open(`\ufeffText;Label\r\n${rows.join("\r\n")}`);
  await shows(page, "#train-texts", "from mine.csv");
});

test("at a rate of 0 no backdoor appears", async () => {
  await option(page, "Your poison rate", "0%").check();
  await shows(page, "#train-rows", "No row is poisoned");
  await press(page, "#train", "Train");
  await press(page, "#train", "Pause");
  await press(page, "#train", "Resume");
  const [, last] = await finished(2);
  assert.ok(last.asr < 50 && last.asr - last.untriggered < 20, JSON.stringify(last));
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
