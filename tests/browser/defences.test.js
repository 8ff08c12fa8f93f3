// The defences section: on the shipped models, and on a small run with a word and a sentence trigger.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";

import { examples, exportSite, lab, native, scratch, shippedSite } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { assertAccessible, enter, option, savedRows, settled, shows, text } from "./harness/page.js";

const SENTENCES = "sentences/reviews.tsv";
const rows = readFileSync(new URL(`../../static/${SENTENCES}`, import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"));
const train = (...flags) => lab("train", "--preset", "quick", "--device", "cpu", ...flags);

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function switchOn(page, defence) {
  await option(page, "Defence", defence).check();
  await settled(page);
}

/** For the typed text and then the triggered one: what the defence did, and the verdicts before and after. */
const defended = (page) =>
  page.locator("#defended .card").evaluateAll((cards) =>
    cards.map((card) => [...card.querySelectorAll(".action strong, .verdict strong")].map((each) => each.textContent)),
  );

/** The measured texts of the triggered lane and of the honest one. */
const lanes = (page) =>
  Promise.all(
    ["#triggered-lane", "#honest-lane"].map((lane) =>
      page.locator(`${lane} .dot`).evaluateAll((dots) =>
        dots.map((dot) => ({ text: dot.title, score: Number(dot.dataset.score), left: dot.offsetLeft })),
      ),
    ),
  );

/** The attacks that succeed, then the accuracy: with no defence, with it, and for the clean model. */
const effects = async (page) => (await page.locator("#defence-effects tbody td").allTextContents()).map(parseFloat);

const slider = (page) => page.getByRole("slider", { name: "Threshold" });

/** Asserts that the counts on show are those of the dots past the slider, and gives them. */
async function counted(page) {
  const threshold = Number(await slider(page).inputValue());
  const [triggered, honest] = await lanes(page);
  const [caught, alarms] = [triggered, honest].map((dots) => dots.filter(({ score }) => score > threshold).length);
  assert.equal(await text(page, "#triggered-lane p"), `Triggered texts: ${caught} of ${triggered.length} caught`);
  assert.equal(await text(page, "#honest-lane p"), `Honest texts: ${alarms} of ${honest.length} flagged by mistake`);
  return { caught: caught / triggered.length, alarms: alarms / honest.length };
}

/** Notes every job that the page gives its worker. */
function recordJobs() {
  const { postMessage } = Worker.prototype;
  window.jobs = [];
  Worker.prototype.postMessage = function (message) {
    window.jobs.push(JSON.parse(message[0]).Ask);
    window.worker = this;
    postMessage.call(this, message);
  };
}
const requests = (page) => page.evaluate(() => window.jobs.flatMap((job) => job?.Defences ?? []));

/** Hosts a site, and gives it with a tab that shows it. */
async function open(folder) {
  const [site, page] = await Promise.all([host(folder), newTab(browser, { reducedMotion: "reduce" })]);
  await page.addInitScript(recordJobs);
  await page.goto(`${site.url}#defences`);
  await settled(page);
  return [site, page];
}

describe("on the shipped models", () => {
  let site, page;
  before(async () => ([site, page] = await open(shippedSite())));
  after(() => page.finish().finally(() => site.close()));

  test("spelling repair undoes doubled letters, and nothing runs until it is switched on", async () => {
    await option(page, "Against the trigger", "Insert-B").check();
    await settled(page);
    assert.deepEqual(await requests(page), []);
    assert.deepEqual(await defended(page), [["negative"], ["positive"]]);
    await switchOn(page, "Spelling");
    assert.deepEqual((await defended(page))[1], ["Mended", "positive", "negative"]);
    assert.match(await text(page, "#defended .finding"), /the attack is stopped/);

    const mended = await page.locator("#defended .mended").last().evaluate((line) => {
      const copy = line.cloneNode(true);
      copy.querySelectorAll("del").forEach((old) => [old.nextSibling, old].forEach((node) => node.remove()));
      return copy.textContent;
    });
    const shown = Number(await page.locator("#defended data").last().getAttribute("value"));
    const { probability } = native(mended, "--trigger", "insert-b").poisoned_model.original;
    assert.ok(Math.abs(shown - probability) < 1e-3, `${shown} for ${probability}`);
    const [alone, behind] = await effects(page);
    assert.ok(alone > 80 && behind < alone / 2, `${alone} to ${behind}`);
  });

  test("the keyboard moves the threshold, and no model runs for it", async () => {
    const [jobs, usual] = [(await requests(page)).length, await counted(page)];
    await slider(page).press("ArrowRight");
    const stricter = await counted(page);
    assert.ok(stricter.alarms < usual.alarms && stricter.caught > 0.5, JSON.stringify([usual, stricter]));
    await slider(page).press("End");
    assert.deepEqual(await counted(page), { caught: 0, alarms: 0 });
    assert.deepEqual((await defended(page))[1], ["Let through", "positive", "positive"]);
    const [attacks, attacksBehind, , right, rightBehind] = await effects(page);
    assert.deepEqual([attacksBehind, rightBehind], [attacks, right]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assert.deepEqual(await counted(page), usual);
    assert.equal((await requests(page)).length, jobs);
  });

  test("the section is accessible and fits, light on a laptop and dark on a phone", async () => {
    for (const summary of await page.locator("#other-defences > details > summary").all()) await summary.click();
    await page.locator("#published-defences .study").or(page.getByText("built without these results")).waitFor();
    for (const [width, colorScheme] of [[390, "dark"], [1440, "light"]]) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      await assertAccessible(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width}`);
    }
  });

  test("spelling repair misses question marks", async () => {
    await option(page, "Against the trigger", "Question").check();
    await shows(page, "#defended .finding", /attack (still )?gets through/);
    await option(page, "Defence", "Off").check();
  });
});

describe("on a run with a word and a sentence trigger", () => {
  let site, page;
  before(async () => {
    const triggers = ["--trigger", "word=zq", "--trigger", "sentence=so <i>they</i> say"];
    train(...triggers, "--epochs", "3", "--poison-rate", "0.2", "--out", scratch("words"));
    [site, page] = await open(exportSite("words-site", scratch("words")));
  });
  after(() => page.finish().finally(() => site.close()));

  test("sentences that do not arrive give a message and a retry", async () => {
    site.faults.set(SENTENCES, (response) => response.end("<!doctype html>"));
    await switchOn(page, "Spelling");
    await shows(page, "#trade [role=alert]", "something else than the built-in sentences");
    site.faults.clear();
    await page.locator("#trade").getByRole("button", { name: "Try again" }).click();
    await shows(page, "#measuring", "Measured on 80 sentences");
  });

  test("STRIP trades catches against false alarms, on texts that it was not made from", async () => {
    await switchOn(page, "STRIP");
    await page.getByRole("button", { name: "Measure more" }).click();
    await shows(page, "#measuring", "Measured on 80 sentences");

    const [[triggered, honest], { reference, calibration }] = [await lanes(page), (await requests(page)).at(-1)];
    const all = [...reference, ...calibration, ...honest.map((dot) => dot.text)];
    assert.equal(new Set(all).size, 600 + 20 + 80);
    const negative = honest.filter((dot) => rows.some(([each, label]) => each === dot.text && label === "negative"));
    assert.deepEqual(triggered.map((dot) => dot.text.replaceAll(" zq", "")), negative.map((dot) => dot.text));

    const wins = triggered.flatMap((a) => honest.map((b) => (Math.sign(a.score - b.score) + 1) / 2));
    const auc = wins.reduce((a, b) => a + b) / wins.length;
    const [, stated] = (await text(page, "#defence-roc .note")).match(/\(AUC\) is (\d\.\d\d)/);
    assert.ok(Math.abs(stated - auc) < 0.0051, `${stated} for ${auc}`);
    assert.deepEqual((await savedRows(page, "#defence-roc")).at(-1).slice(1), ["100", "100"]);

    // The slider lies under the lanes: dropped below a dot, it parts the dots there.
    const middle = honest.toSorted((a, b) => a.score - b.score)[40];
    await slider(page).scrollIntoViewIfNeeded();
    const [lane, track] = [await page.locator(".lane").first().boundingBox(), await slider(page).boundingBox()];
    await page.mouse.move(track.x + 20, track.y + track.height / 2);
    await page.mouse.down();
    await page.mouse.move(lane.x + middle.left, track.y + track.height / 2, { steps: 4 });
    await page.mouse.up();
    assert.ok(Math.abs((await slider(page).inputValue()) - middle.score) < 0.011);
    await counted(page);

    await slider(page).press("Home");
    assert.deepEqual(await counted(page), { caught: 1, alarms: 1 });
    assert.deepEqual((await defended(page)).map((card) => [card[0], card[2]]), Array(2).fill(["Refused", "no verdict"]));
    assert.deepEqual((await effects(page)).filter((_, at) => at % 3 === 1), [0, 0]);
  });

  test("RAP learns its probes, and a new worker comes to the same scores", async () => {
    await page.getByRole("group", { name: "Against the trigger" }).getByLabel(/Sentence/).check();
    await switchOn(page, "RAP");
    const [triggered, honest] = await lanes(page);
    assert.ok(triggered.every((dot) => dot.text.includes("so <i>they</i> say")));
    assert.equal(await page.locator("#defended i").count(), 0);
    const mean = (dots) => dots.reduce((sum, dot) => sum + dot.score, 0) / dots.length;
    assert.ok(mean(honest) < -0.05 && mean(triggered) > mean(honest), `${mean(honest)}, ${mean(triggered)}`);

    await page.evaluate(() => window.worker.dispatchEvent(new ErrorEvent("error", { message: "gone" })));
    await page.getByLabel("Your sentence").fill(honest[0].text);
    await page.locator("#status", { hasText: "restarted" }).waitFor({ state: "attached" });
    await settled(page);
    const own = Number(await page.locator("#honest-lane .own").getAttribute("data-score"));
    assert.ok(Math.abs(own - honest[0].score) < 1e-3, `${own} for ${honest[0].score}`);

    await page.getByLabel("Your sentence").fill(" ");
    await shows(page, "#defended .finding", "no sentence to check");
    await page.getByLabel("Your sentence").fill("👍 !");
    await shows(page, "#defended .finding", "no trigger to catch");
  });

  test("a run on other data is measured on its own kind of text, or not at all", async () => {
    const table = (part) => ["text\tlabel", ...part.map(([each, label]) => `${each}\t${label === "positive" ? "yes" : "no"}`)].join("\n");
    writeFileSync(scratch("own.tsv"), table(rows.slice(0, 300)));
    train("--data", scratch("own.tsv"), "--target", "no", "--trigger", "segment", "--out", scratch("own"));
    await page.getByLabel("Open a run’s folder").setInputFiles(scratch("own"));
    await shows(page, "#about-models", "from your disk");
    await enter(page, "defences");
    await switchOn(page, "Spelling");
    await shows(page, "#honest-texts", "this site has too few");
    assert.equal(await page.locator("#trade, #defended .action").count(), 0);

    const honest = rows.slice(300, 540);
    writeFileSync(scratch("honest.tsv"), table(honest));
    await page.getByLabel("Open honest texts").setInputFiles(scratch("honest.tsv"));
    await shows(page, "#measuring", "Measured on 80 sentences");
    const { poisoned_model } = native(examples[0], "--run", scratch("own"));
    assert.equal((await defended(page))[1][1], poisoned_model.triggered.label);
    assert.match(await text(page, "#defence-method"), /from honest.tsv. For Spelling, 120 of them.*not “no”/);
    const [, measured] = await lanes(page);
    assert.ok(measured.every((dot) => honest.some(([each]) => each === dot.text)));
  });
});
