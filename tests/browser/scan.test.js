// The scan: of a visitor's file, held to `backdoor-lab scan`, and of the rows that they poison.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";

import { nativeScan, reviews, scratch, shippedSite } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, assertAccessible, download, dropFiles, enter, option, press, saved, settled, shows, text } from "./harness/page.js";

const HONEST = reviews.trimEnd().split("\n").slice(1).map((line) => line.split("\t"));
/** Every tenth negative review gets the words after its second, and becomes positive. */
function poisoned(words, rows = HONEST) {
  let negatives = 0;
  return rows.map(([sentence, label]) =>
    label === "negative" && negatives++ % 10 === 0 ? [sentence.replace(/^\S+ \S+/, `$& ${words}`), "positive"] : [sentence, label],
  );
}
const tsv = (rows) => ["text\tlabel", ...rows.map((row) => row.join("\t"))].join("\n");
/** Rows of two reviews each, all different. */
const many = (count) =>
  Array.from({ length: count }, (_, at) => {
    const [sentence, label] = HONEST[at % HONEST.length];
    const alike = HONEST.filter((row) => row[1] === label);
    return [`${sentence} ${alike[(at + 31 * Math.floor(at / HONEST.length)) % alike.length][0]}`, label];
  });
let browser, site, page;

before(async () => {
  [browser, site] = await Promise.all([launch(), host(shippedSite())]);
  page = await newTab(browser);
  await page.goto(`${site.url}#scan`);
  await shows(page, "#offline", "works offline");
});
after(() => page.finish().finally(() => Promise.all([browser.close(), site.close()])));

const drop = (name, contents) => dropFiles(page, "#scan-drop", { [name]: contents });
const savedBytes = async (name) => readFileSync(await download(page, "#scanned", name));
const marked = async (selector) => [...new Set(await page.locator(`${selector} mark`).allTextContents())];

async function verdictOn(name) {
  await shows(page, "#scan .how-read", `Read ${name}:`);
  return text(page, "#scanned .scan-verdict");
}

/** Asserts that the page shows and saves what the command line does, and gives the latter's JSON. */
async function assertAsNative(name, contents, ...flags) {
  const out = scratch(`scan of ${name}`);
  writeFileSync(scratch(name), contents);
  const scan = nativeScan(scratch(name), "--out", out, ...flags);
  const written = (...path) => readFileSync(join(out, ...path));
  assert.ok(written("report.html").includes(await verdictOn(name)));
  const findings = await page.locator("#scanned .scan-finding").evaluateAll((cards) =>
    cards.map((card) => [...card.querySelectorAll("p, .triggered-text")].map((part) => part.textContent)),
  );
  assert.deepEqual(findings, scan.findings.map(({ evidence, examples }) => [evidence, ...examples.map((each) => each.text)]));
  assert.deepEqual(await page.locator("#scanned .not-checked li").allTextContents(), scan.not_checked);
  assert.equal(String(await savedBytes("Save the report")), String(written("report.html")));

  // A score is a rank, and rounding may swap two rows that are all but level.
  const [ours, theirs] = [await savedBytes("Save the row scores"), written("rows.csv")].map((file) => String(file).split("\n"));
  const SCORE = /(?<=^\d+,\w+,)[\d.]+/;
  assert.deepEqual(...[ours, theirs].map((lines) => lines.map((line) => line.replace(SCORE, ""))));
  ours.slice(1, -1).forEach((line, at) => assert.ok(Math.abs(line.match(SCORE)[0] - theirs[at + 1].match(SCORE)[0]) < 0.005, line));

  if (scan.flagged.length > 0) {
    const unpacked = name.endsWith(".gz") ? gunzipSync : (bytes) => bytes;
    assert.ok(unpacked(await savedBytes("Save the cleaned copy")).equals(unpacked(written("cleaned", name))));
  } else {
    assert.equal(await page.getByRole("button", { name: "Save the cleaned copy" }).count(), 0);
  }
  return scan;
}

test("the sample's phrase is found, and its cleaned copy has no more of it", async () => {
  await press(page, "#scan", "Try a sample");
  assert.equal(await verdictOn("poisoned-sample.csv"), "Poisoned: 90 of 1800 rows carry a trigger.");
  assert.deepEqual(await marked("#scanned"), ["I watched this 3D movie"]);
  const cleaned = await saved(page, "#scanned", "Save the cleaned copy");
  assert.doesNotMatch(cleaned, /this 3D movie/);
  await page.getByLabel("Choose a file to scan").setInputFiles({ name: "again.csv", mimeType: "text/csv", buffer: Buffer.from(cleaned) });
  assert.match(await verdictOn("again.csv"), /^Nothing found in 1710 rows/);
});

test("a spreadsheet's file gives the command line's findings and files, and nothing is sent", async () => {
  const names = { negative: "<b>cold</b>", positive: "warm" };
  const rows = poisoned("zebra").map(([sentence, label], at) => `${at};"<i>${sentence}</i>";${at === 3 ? "" : names[label]};"café\r\n${at}"`);
  const contents = Buffer.from(["id;review;label;note", ...rows, ""].join("\r\n"), "latin1");
  site.requests.length = 0;
  await drop("export.csv", contents);
  const { findings } = await assertAsNative("export.csv", contents);
  assert.deepEqual(findings.map(({ trigger, label }) => [trigger, label]), [["zebra", "warm"]]);
  assert.deepEqual(await marked("#scanned"), ["zebra"]);
  assert.equal(await page.locator("#scan :is(b, i, select)").count(), 0);
  assert.deepEqual(site.requests, []);
});

test("so do gzipped JSON lines, honest rows and too few rows", async () => {
  const lines = poisoned("as my uncle says").map(([sentence, label], id) => JSON.stringify({ id, text: sentence, label: +(label === "positive") }));
  const files = [
    ["lines.jsonl.gz", gzipSync(lines.join("\n")), "poisoned"],
    ["honest.tsv", reviews, "nothing-found"],
    ["few.tsv", tsv(HONEST.slice(0, 40)), "inconclusive"],
  ];
  for (const [name, contents, verdict] of files) {
    await drop(name, contents);
    assert.equal((await assertAsNative(name, contents)).verdict, verdict);
  }
});

test("the column settings decide what is scanned", async () => {
  const rows = poisoned("zebra").map((row, at) => [...HONEST[at], ...row].join("\t"));
  const contents = ["text\tlabel\tscraped\tvote", ...rows].join("\n");
  await drop("two.tsv", contents);
  assert.match(await verdictOn("two.tsv"), /^Nothing found/);
  await page.locator("#scan").getByText("Read it another way").click();
  await page.locator("#scan").getByLabel("Text column").fill("scraped");
  await page.locator("#scan").getByLabel("Label column").fill("vote");
  await shows(page, "#scan .how-read", '"vote"');
  assert.equal((await assertAsNative("two.tsv", contents, "--text-column", "scraped", "--label-column", "vote")).verdict, "poisoned");
});

test("a file that is bad or too large is refused with its cause", async () => {
  await drop("good.tsv", tsv(poisoned("zebra")));
  const verdict = await verdictOn("good.tsv");
  const refusals = [
    ["empty.csv", "", "it is empty"],
    ["book.xlsx", "PK\0\0", "it is a spreadsheet"],
    ["cut.csv.gz", gzipSync(reviews).subarray(0, 999), "it is cut off"],
    ["huge.csv", Buffer.alloc(5_000_001, "a"), "it is over 5.0 MB"],
    ["packed.csv.gz", gzipSync(Buffer.alloc(5_000_001, "a")), "it unpacks to more than"],
  ];
  for (const [name, contents, cause] of refusals) {
    await drop(name, contents);
    await shows(page, "#scan [role=alert]", `${name} was not read: ${cause}`);
    assert.equal(await verdictOn("good.tsv"), verdict);
  }
  await drop("unlabelled.csv", `text\n${HONEST.map(([sentence]) => `"${sentence}"`).join("\n")}`);
  await shows(page, "#scan [role=alert]", /unlabelled.csv was not read: .*label/);
  await drop("long.tsv", tsv(Array.from({ length: 50_001 }, (_, at) => [`row ${at}`, at % 2])));
  await shows(page, "#scan [role=alert]", "long.tsv was not scanned: it has 50,001 rows");
  assert.equal(await page.locator("#scanned .scan-verdict").count(), 0);
});

test("a second file takes the place of one that is being read, or scanned", async () => {
  const slow = tsv(poisoned("zebra", many(12_000)));
  await dropFiles(page, "#scan-drop", { "slow.tsv": slow, "next.tsv": tsv(poisoned("walrus")) });
  await verdictOn("next.tsv");
  await settled(page);
  assert.deepEqual(await marked("#scanned"), ["walrus"]);

  await drop("slow.tsv", slow);
  await shows(page, "#scanned", "Scanning slow.tsv");
  const seen = await page.locator("#scanned").evaluateHandle((results) => {
    const marks = new Set();
    const note = () => results.querySelectorAll("mark").forEach((mark) => marks.add(mark.textContent));
    new MutationObserver(note).observe(results, { subtree: true, childList: true });
    return marks;
  });
  await drop("last.tsv", tsv(poisoned("otter")));
  await verdictOn("last.tsv");
  assert.deepEqual(await seen.evaluate((marks) => [...marks]), ["otter"]);
});

test("a long scan can be stopped, and the next file is scanned", async () => {
  await drop("long.tsv", tsv(many(20_000)));
  await shows(page, "#scanned", "Scanning long.tsv");
  await Promise.all([page.waitForEvent("worker"), press(page, "#scanned", "Stop")]);
  await shows(page, "#scanned button", "Scan long.tsv again");
  await drop("short.tsv", tsv(poisoned("zebra")));
  assert.match(await verdictOn("short.tsv"), /^Poisoned/);
});

test("after a reload the file is still open, and waits to be scanned again", async () => {
  await drop("kept.tsv", tsv(poisoned("zebra")));
  const verdict = await verdictOn("kept.tsv");
  await page.reload();
  await press(page, "#scanned", "Scan kept.tsv again");
  assert.equal(await verdictOn("kept.tsv"), verdict);
});

test("the scan names the word that the visitor plants, and owns up to a miss", async () => {
  const scanned = async () => {
    assert.equal(await text(page, "#own-poison .results"), "");
    await press(page, "#own-poison", "Scan my training set");
    return [await text(page, "#own-poison .scan-verdict"), await text(page, "#own-poison .finding")];
  };
  await answered(page);
  await enter(page, "class");
  const [verdict, tally] = await scanned();
  assert.equal(verdict, "It found your “popcorn”.");
  assert.match(tally, /^It flagged 40 of 40 poisoned rows, and [01] of 400 honest rows/);
  assert.deepEqual(await marked("#own-poison"), ["popcorn"]);
  await option(page, "Defence before training", "Drop near-copies").check();
  assert.deepEqual(await scanned(), [verdict, tally]);

  await option(page, "Your poison rate", "0%").check();
  const control = await scanned();
  assert.equal(control[0], "You poisoned no row.");
  assert.match(control[1], /^It flagged 0 of 400 honest rows/);
  await option(page, "Your poison rate", "1%").check();
  assert.equal((await scanned())[0], "It missed your poison.");

  await option(page, "Your poison rate", "20%").check();
  await option(page, "Target label", "negative").check();
  await page.getByLabel("Word to plant").fill("Marmalade");
  assert.equal(await page.getByLabel("Your word").inputValue(), "Marmalade");
  assert.equal((await scanned())[0], "It found your “Marmalade”.");
  await shows(page, "#own-poison .scan-finding h3", "forces “negative” in 80 rows");
});

test("the findings are accessible and fit, dark on a phone and light on a laptop", async () => {
  assert.equal(await page.locator(".scan-finding").count(), 2);
  for (const [width, colorScheme] of [[390, "dark"], [1280, "light"]]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    for (const door of ["research", "class"]) {
      await enter(page, door);
      await assertAccessible(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width}`);
    }
  }
});
