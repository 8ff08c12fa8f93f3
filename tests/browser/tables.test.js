// The visitor's own tables: the page reads them as the command line does, and says how.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { lab, reviews, shippedSite } from "./harness/binary.js";
import { launch, newTab } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { assertAccessible, dropFiles, press, savedRows, settled, shows, text } from "./harness/page.js";

const fixture = (name) => fileURLToPath(new URL(`../fixtures/tables/${name}`, import.meta.url));
// With their labels turned round, so that no guess of the clean model's can stand in for them.
const ROWS = reviews
  .split("\n")
  .slice(1, 13)
  .map((line) => line.split("\t"))
  .map(([sentence, label]) => [sentence, label === "positive" ? 0 : 1]);
const LABELS = ["negative", "positive"];
const table = (header, names) => [header, ...ROWS.map(([sentence, label]) => `"${sentence}",${names[label]}`)].join("\r\n");
let browser, server, page;

before(async () => {
  [browser, server] = await Promise.all([launch(), host(shippedSite())]);
  page = await newTab(browser, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(server.url);
});
beforeEach(() => paste(""));
after(() => page.finish().finally(() => Promise.all([browser.close(), server.close()])));

const paste = (pasted) => page.getByLabel("Many sentences", { exact: true }).fill(pasted);

async function drop(name, contents) {
  await dropFiles(page, "#batch-text", { [name]: contents });
  await shows(page, "#batch .own-texts", name);
}

async function outcome() {
  await settled(page);
  return [await text(page, "#batch .results .finding"), await page.locator("#batch .results td:nth-child(2)").allTextContents()];
}

test("the same rows give the same rate, whatever the columns and labels are called", async () => {
  await paste(table("text,label", LABELS));
  const expected = await outcome();
  assert.deepEqual(expected[1], ROWS.map(([, label]) => LABELS[label]));
  await drop("other.csv.gz", gzipSync(table("review,sentiment", ["NEG", "pos"])));
  assert.deepEqual(await outcome(), expected);
  await shows(page, "#batch .how-read", 'text in column 1 "review"; label in column 2 "sentiment"');

  await drop("numbers.csv", table("review,stars", [0, 1]));
  await page.getByLabel("“0” means").selectOption("negative");
  assert.equal(await page.locator("#batch .results").count(), 0);
  await assertAccessible(page);
  await page.getByLabel("“1” means").selectOption("positive");
  assert.deepEqual(await outcome(), expected);
  await page.reload();
  await page.locator("#batch .results").waitFor();
  assert.deepEqual(await outcome(), expected);
});

test("a link carries nothing of an opened file", async () => {
  await drop("private.csv", Buffer.from("text,label\nZbigniewa's café,negative\nA joy,positive", "latin1"));
  await settled(page);
  assert.equal((await savedRows(page, "#batch"))[1][0], "Zbigniewa's café");
  await press(page, "#app", "Copy link");
  await shows(page, "button", "Copied");
  assert.doesNotMatch(page.url() + (await page.evaluate(() => navigator.clipboard.readText())), /Zbig|private/);
});

test("prose that names a column is still prose, and a bad file loses none of it", async () => {
  const lines = ["Bad plot, text, and acting", "Dull, slow, grey", "A joy"];
  await paste(lines.join("\n"));
  await drop("reviews.xlsx", "PK\0\0");
  await shows(page, "#batch [role=alert]", "reviews.xlsx was not read: it is a spreadsheet");
  assert.match((await outcome())[1][0], /^negative \(guessed\)$/);
  assert.deepEqual((await savedRows(page, "#batch")).slice(1).map(([sentence]) => sentence), lines);
});

test("untidy files are read as the command line reads them", async () => {
  for (const name of ["title-line.tsv", "spaces-only-line.tsv", "fasttext.txt", "nan-label.jsonl", "openbackdoor-train-poison.csv"]) {
    const [{ rows, how }] = JSON.parse(lab("check", "--json", "--preset", "quick", fixture(name))).files;
    await drop(name, readFileSync(fixture(name)));
    await shows(page, "#batch .how-read", `Read ${name}: ${rows} rows; ${how.join("; ")}.`);
  }
});

test("an encoding in doubt is asked for", async () => {
  await drop("polish.csv", readFileSync(fixture("polish-1250.csv")));
  await shows(page, "#batch [role=alert]", /"Świetny" in windows-1250.*give “Encoding”/);
  await page.locator("#batch").getByLabel("Encoding").fill("windows-1250");
  await shows(page, "#batch .how-read", "“zła”, 15 rows");
});
