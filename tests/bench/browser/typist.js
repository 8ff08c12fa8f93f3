// Types into the page, and times each key by the page's own clock.
import { newTab } from "../../browser/harness/browser.js";
import { answered, shows } from "../../browser/harness/page.js";

// Each is one token.
const WORDS = "the film was long and its story went nowhere but home".split(" ");
const KEYS = "bcdefghjklmnopqrstuvwxyz";

/** Of so many tokens, with `[CLS]` and `[SEP]`. Its last is a letter, which a key can replace. */
export function sentence(tokens) {
  return [...Array.from({ length: tokens - 3 }, (_, at) => WORDS[at % WORDS.length]), "a"].join(" ");
}

/** Runs in the page, before the page's own code. */
function instrument(neverPauses) {
  self.jobs = 0;
  self.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", () => (self.replied = performance.now()));
    }
    postMessage(...args) {
      self.jobs += 1;
      self.asked = performance.now();
      super.postMessage(...args);
    }
  };
  // After a pause in the typing the page begins other jobs, and a slow answer would count as one.
  const later = self.setTimeout;
  if (neverPauses) self.setTimeout = (call, ms, ...rest) => later(call, ms >= 400 ? 2 ** 30 : ms, ...rest);
}

/** Runs `steps` on a page that has given its first live answer on `backend`. */
export async function onPage({ browser, site, tiny }, { backend, neverPauses = false }, steps) {
  const page = await newTab(browser);
  try {
    await page.addInitScript(instrument, neverPauses);
    await page.goto(`${site.url}?backend=${backend}#trigger=insert-b${tiny ? "&text=Dull" : ""}`);
    await answered(page);
    const result = await steps(page);
    // The page falls back by itself, and the figures would then be another backend's.
    await shows(page, "#status", backend === "cpu" ? "Running on the CPU" : "Running on WebGPU");
    return result;
  } finally {
    await page.finish();
  }
}

/** Replaces the last letter. Gives the milliseconds until the verdicts are in the DOM, and the worker's part. */
export async function pressKey(page, number) {
  await page.getByRole("textbox", { name: "Sentence", exact: true }).evaluate((box) => {
    box.focus();
    box.setSelectionRange(box.value.length - 1, box.value.length);
    const { promise, resolve } = Promise.withResolvers();
    self.timing = promise;
    const watch = ({ timeStamp }) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector('#story[data-live="true"][aria-busy="false"]')) return;
        if (document.querySelector("#triggered").textContent.at(-1) !== box.value.at(-1)) return;
        observer.disconnect();
        resolve({ whole: performance.now() - timeStamp, worker: self.replied - self.asked });
      });
      observer.observe(document.querySelector("#story"), { subtree: true, attributes: true, childList: true });
    };
    box.addEventListener("keydown", watch, { once: true });
  });
  await page.keyboard.press(KEYS[number % KEYS.length]);
  return page.evaluate(() => self.timing);
}
