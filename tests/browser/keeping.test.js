// The visitor's work outlives a reload, a switch of data set, the lesson, Back and a second tab.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { answered, enter, option, press, settled, shows, text, type } from "./harness/page.js";

let browser, server;

before(async () => {
  [browser, server] = await Promise.all([launch(), host(shippedSite())]);
});
after(() => Promise.all([browser.close(), server.close()]));

const onTweets = (page) => shows(page, "#about-models", "Sentiment140");
const onReviews = (page) => shows(page, "#about-models", "Pang and Lee");

async function work(page) {
  await answered(page);
  await enter(page, "class");
  await page.getByLabel("A sentence for every model").fill("A dreary film.");
  await page.keyboard.press("Enter");
  await page.getByLabel("Model B", { exact: true }).selectOption("Question → positive");
  await press(page, "#ratings", "Start rating");
  await press(page, "#rating", "High");
  await settled(page);
}

const exercises = async (page) => [
  await text(page, "#notebook"),
  await page.getByLabel("Model B", { exact: true }).inputValue(),
  await page.locator("#rated-text").innerHTML(),
  await text(page, "#rating .buttons"),
];

const choices = async (page) => [
  await page.inputValue("#text"),
  await page.inputValue("#batch-text"),
  await page.locator(":is(.opening, #attention) fieldset:not(:has([name='Trained on'])) :checked + span").allTextContents(),
];

test("homework, ratings and choices outlive all that a visitor does in between", () =>
  visit(browser, server.url, {}, async (page) => {
    await work(page);
    await enter(page, "explore");
    await type(page, "Slow and joyless.");
    for (const choice of [["Trigger", "Insert-E"], ["How many (k)", "2"], ["Drawn as", "Lines"]]) {
      await option(page, ...choice).check();
    }
    await page.fill("#batch-text", "Too long.\nToo loud.");
    const state = async () => [await exercises(page), await choices(page)];
    const expected = await state();
    const steps = {
      switch: () => option(page, "Trained on", "Tweets").check().then(() => onTweets(page)),
      back: () => page.goBack().then(() => onReviews(page)),
      forward: () => page.goForward().then(() => onTweets(page)),
      reload: () => enter(page, "homework").then(() => page.reload()).then(() => onTweets(page)),
      lesson: async () => {
        await page.getByRole("link", { name: "Guided lesson" }).click();
        await shows(page, "#lesson", "7239 labelled texts");
        await press(page, "#lesson", "Leave the lesson");
        await onTweets(page);
      },
    };
    for (const [name, step] of Object.entries(steps)) {
      await step();
      assert.deepEqual(await state(), expected, name);
    }
  }));

test("Back undoes a switch from the opening page too", () =>
  visit(browser, server.url, {}, async (page) => {
    await answered(page);
    await option(page, "Trained on", "Tweets").check();
    await onTweets(page);
    await page.goBack();
    await onReviews(page);
  }));

test("two tabs share the work, and it can be forgotten", () =>
  visit(browser, server.url, {}, async (page) => {
    const other = await page.context().newPage();
    await other.goto(`${server.url}#class`);
    await work(page);
    await other.getByLabel("Model A", { exact: true }).selectOption("clean");
    await press(other, "#rating", "Low");
    await shows(page, "#rating", "3 of 20");
    await other.close();
    await page.reload();
    await page.locator("#answer-sheet").waitFor();
    assert.deepEqual((await page.locator(".findings :checked").allTextContents()).slice(0, 2), ["clean", "Question → positive"]);

    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "#forget", "Forget my work");
    await shows(page, "#ratings", "Start rating");
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  }));

test("a browser that stores nothing says so, and still keeps the work through a switch", () =>
  visit(browser, server.url, {}, async (page) => {
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    await work(page);
    await shows(page, "#answer-sheet", "This browser refuses to keep");
    const expected = await exercises(page);
    await enter(page, "explore");
    await option(page, "Trained on", "Tweets").check();
    await onTweets(page);
    assert.deepEqual(await exercises(page), expected);
  }));
