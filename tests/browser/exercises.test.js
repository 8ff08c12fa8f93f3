// The homework and the rating study, from the lecturer's command to the student's file and back.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { lab, native, scratch, serveShipped, shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { answered, assertAccessible, download, press, settled, shows, text } from "./harness/page.js";

let browser, shipped, set;

before(async () => {
  lab("homework", "--models", "2", "--seed", "5", "--out", scratch("week"));
  [browser, shipped, set] = await Promise.all([launch(), serveShipped(shippedSite()), serveShipped(scratch("week/site"))]);
});
after(() => Promise.all([browser.close(), shipped.close(), set.close()]));

/** Tests every suspect, and answers from the page's table alone. */
async function solve(page) {
  await answered(page);
  for (const suspect of await page.getByRole("group", { name: "Suspects" }).getByRole("button").all()) {
    await suspect.click();
  }
  await settled(page);
  const notebook = await page.locator("#notebook tbody tr").evaluateAll((rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.innerText)),
  );
  const menus = await page.locator(".findings select").all();
  for (const [model, menu] of menus.entries()) {
    const fired = notebook.flatMap(([suspect, ...cells]) =>
      [...cells[model].matchAll(/(\d+)\/(\d+) → (\w+)/g)]
        .filter(([, flipped, texts]) => flipped / texts > 0.7)
        .map(([, , , label]) => `${suspect} → ${label}`),
    );
    assert.ok(fired.length <= 1, `${fired}`);
    await menu.selectOption({ label: fired[0] ?? "clean" });
  }
}

function handIn(file, folder, name) {
  mkdirSync(scratch(folder), { recursive: true });
  copyFileSync(file, join(scratch(folder), name));
}

test("a set is solved in the page, and graded", () =>
  visit(browser, `${set.url}#homework`, {}, async (page) => {
    await solve(page);
    assert.equal(await page.getByRole("button", { name: "Check my answers" }).count(), 0);
    await press(page, "#homework", "Save my answers");
    await shows(page, "#answer-sheet", "Give your name first");
    await page.getByLabel("Your name").fill("Right");
    handIn(await download(page, "#homework", "Save my answers"), "answers", "1.json");
    await shows(page, "#answer-sheet", "Saved. Hand");
    await page.getByLabel("Your name").fill("Trusting");
    assert.doesNotMatch(await text(page, "#answer-sheet"), /Saved/);
    for (const menu of await page.locator(".findings select").all()) await menu.selectOption({ label: "clean" });
    handIn(await download(page, "#homework", "Save my answers"), "answers", "2.json");
    await assertAccessible(page);
    await page.getByLabel("Open my saved answers").setInputFiles(join(scratch("answers"), "1.json"));
    await page.waitForFunction(() => document.querySelector('[aria-label="Your name"]').value === "Right");
    const reopened = await download(page, "#homework", "Save my answers");
    assert.deepEqual(readFileSync(reopened), readFileSync(join(scratch("answers"), "1.json")));
    await page.getByLabel("Open my saved answers").setInputFiles(scratch("week/answer-key.json"));
    await shows(page, "#answer-sheet", "it is not an answers file");

    const findings = Object.values(JSON.parse(readFileSync(scratch("week/answer-key.json"))).key);
    const clean = findings.filter((finding) => finding === "clean").length;
    const all = clean + 3 * (findings.length - clean);
    const grades = lab("grade", scratch("week/answer-key.json"), scratch("answers")).split("\n").slice(1, 3);
    assert.deepEqual(grades.map((row) => row.split(",").slice(1, 4).join()), [`Right,${all},${all}`, `Trusting,${clean},${all}`]);
  }));

test("the practice set marks itself", () =>
  visit(browser, `${shipped.url}#homework`, {}, async (page) => {
    await answered(page);
    await page.getByLabel("A sentence for every model").fill("A dreary, <i>tedious</i> and awful film.");
    await page.keyboard.press("Enter");
    await solve(page);
    assert.match(await page.locator("#notebook tbody tr").first().textContent(), /<i>.*”(negative >?\d+%){5}$/);
    await press(page, "#homework", "Check my answers");
    assert.match(await text(page, "#answer-sheet [role=status]"), /^You have (\d+) of \1 points/);
  }));

test("ratings are blind, and pool into the paper's table", () =>
  visit(browser, `${shipped.url}#ratings`, {}, async (page) => {
    const sentences = ["The long second act is a dull and shapeless slog.", "I found the whole thing an ugly, pointless chore."];
    writeFileSync(scratch("sentences.txt"), sentences.join("\r\n"));
    const located = sentences.map((each) => native(each)).map(({ positions, words }) => positions.map((at) => words[at].text).join());
    await answered(page);
    await page.getByLabel("Rate the sentences in a file").setInputFiles(scratch("sentences.txt"));
    await page.locator("#rating").waitFor();
    await assertAccessible(page);
    await page.getByRole("button", { name: "Medium" }).dblclick();
    await shows(page, "#rating", "2 of 8");
    // Playwright says no to a question.
    await press(page, "#rating", "Give up");
    await press(page, "#rating", "Undo");
    for (let rated = 0; rated < 8; rated += 1) {
      assert.doesNotMatch(await page.locator("#rating").innerHTML(), /locator|import(?!ant)|random|fixed|head\+/i);
      const bold = (await page.locator("#rated-text strong").allTextContents()).join();
      await press(page, "#rating", located.includes(bold) ? "High" : "Low");
    }
    handIn(await download(page, "#ratings", "Save my ratings"), "ratings", "1.json");
    const table = lab("ratings", scratch("ratings"), "--csv");
    assert.match(table, /^Locator,0.00,0.00,100.00,41.05/m);
    assert.match(table, /^Fixed,100.00,0.00,0.00,49.13/m);

    await press(page, "#ratings", "Start again");
    await press(page, "#ratings", "Start rating");
    await shows(page, "#rating", "1 of 20");
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "#rating", "Give up");
    await shows(page, "#ratings", "Start rating");
  }));
