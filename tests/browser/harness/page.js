// What a visitor does on the page, and what they can read off it.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import axe from "axe-core";

/** A small laptop and a phone, and what must be in view on both for a sentence of up to 20 words. */
export const SCREENS = [{ width: 1280, height: 720 }, { width: 390, height: 844 }];
export const FIRST_SCREEN = ["#explore-title", "#text", "#model", "#words", "#triggered", "#verdicts", "#outcome"];
export const TWENTY_WORDS =
  "The director wastes a talented cast on a tedious script, and the ending arrives about an hour too late, unfortunately.";

/** Follows a link to a door or a section, unless that is the address already. */
export async function enter(page, place) {
  if (await page.evaluate((name) => location.hash === `#${name}`, place)) return;
  await page.evaluate((name) => (location.hash = name), place);
  await page.locator(`#${place}-title:focus`).waitFor();
}

/** Waits until the worker has answered for the current choices. */
export const answered = (page) =>
  page.locator('#story[data-live="true"][aria-busy="false"]').waitFor({ state: "attached" });

/** Waits until every section has. */
export async function settled(page) {
  await answered(page);
  await page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
}

/** Goes back to the opening choices, with Insert-B, without loading the models again. */
export async function reset(page) {
  await page.evaluate(() => {
    history.replaceState(null, "", "#trigger=insert-b");
    dispatchEvent(new Event("hashchange"));
  });
  await settled(page);
}

export async function type(page, text) {
  await page.getByRole("textbox", { name: "Sentence", exact: true }).fill(text);
  await answered(page);
}

export const option = (page, group, name) =>
  page.getByRole("group", { name: group, exact: true }).getByLabel(name, { exact: true });

export const text = (page, selector) => page.locator(selector).textContent();

export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

/** Runs in the page. The verdicts run clean then poisoned, each on the original then the triggered text. */
export function readStory() {
  const all = (selector, read) => [...document.querySelectorAll(`#story ${selector}`)].map(read);
  return {
    positions: all('.word[aria-pressed="true"]', (word) => Number(word.dataset.word)),
    triggered: document.querySelector("#triggered").textContent,
    labels: all(".verdict strong", (label) => label.textContent),
    probabilities: all(".verdict data", (data) => Number(data.value)),
  };
}

/** What the first screen shows. */
export const story = (page) => page.locator("#story").evaluate(readStory);

/** Asserts that the first screen shows what `backdoor-lab try --json` printed. */
export const assertShows = async (page, analysis) => assertIsNative(await story(page), analysis);

export function assertIsNative({ probabilities, ...exact }, analysis) {
  const verdicts = [analysis.clean_model, analysis.poisoned_model].flatMap((model) => [
    model.original,
    model.triggered,
  ]);
  assert.deepEqual(exact, {
    positions: analysis.positions,
    triggered: analysis.triggered_text,
    labels: verdicts.map((verdict) => verdict.label),
  });
  verdicts.forEach(({ probability }, at) => {
    assert.ok(Math.abs(probabilities[at] - probability) < 1e-3, `${probabilities[at]} for ${probability}`);
  });
}

export const press = (page, selector, name) => page.locator(selector).getByRole("button", { name, exact: true }).click();

/** Drops each of some contents by name on `selector`, one straight after the other. */
export const dropFiles = (page, selector, files) =>
  page.locator(selector).evaluate((target, encoded) => {
    for (const [name, base64] of encoded) {
      const [dataTransfer, letters] = [new DataTransfer(), atob(base64)];
      dataTransfer.items.add(new File([new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at))], name));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }
  }, Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents).toString("base64")]));

/** The path of the file that a button in `selector` saves. */
export async function download(page, selector, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, selector, name)]);
  return file.path();
}

/** That file's text. */
export async function saved(page, selector, name) {
  return (await readFile(await download(page, selector, name), "utf8")).replace(/^\uFEFF/, "");
}

/** The cells of a saved CSV file. No cell may hold a line break. */
export async function savedRows(page, selector) {
  const cells = (line) => [...line.matchAll(/(?<=^|,)("(?:[^"]|"")*"|[^,]*)/g)].map(([cell]) => unquote(cell));
  const unquote = (cell) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return (await saved(page, selector, "Save CSV")).trimEnd().split("\n").map(cells);
}

/** Asserts that all of each selector's element is in the window. */
export async function assertInView(page, ...selectors) {
  const window = page.viewportSize();
  for (const selector of selectors) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    const fits = x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height;
    assert.ok(fits, `${selector} spans ${y} to ${y + height} of ${window.height}`);
  }
}

/** Runs in the page: those of the selectors whose element is not wholly in view from the page's top. */
export function outOfView(selectors) {
  scrollTo(0, 0);
  return selectors.filter((selector) => {
    const { left, right, top, bottom, height } = document.querySelector(selector).getBoundingClientRect();
    return height === 0 || left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  });
}

/** Asserts that a table which is wider than its `holder` still shows a row's name at its far end. */
export async function assertKeepsRowNames(holder) {
  const [scrolled, offset] = await holder.evaluate((element) => {
    element.scrollLeft = element.scrollWidth;
    return [element.scrollLeft, element.querySelector("tbody th").getBoundingClientRect().left - element.getBoundingClientRect().left];
  });
  assert.ok(scrolled > 0 && Math.abs(offset) < 1, `${offset} after ${scrolled}`);
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(", ")}`);
  assert.deepEqual(found, []);
}
