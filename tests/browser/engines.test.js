// The main paths through each door, in Firefox and in WebKit. Later tests go on from earlier ones.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { native, shippedSite } from "./harness/binary.js";
import { PATIENCE_MS } from "./harness/browser.js";
import { firefox, webkit } from "./harness/engines.js";
import { host } from "./harness/host.js";
import { FIRST_SCREEN, SCREENS, TWENTY_WORDS, assertIsNative, outOfView, readStory } from "./harness/page.js";

let site;
before(async () => (site = await host(shippedSite())));
after(() => site.close());

for (const [name, launch] of [["Firefox", firefox], ["WebKit", webkit]]) {
  describe(name, () => {
    let tab;
    before(async () => (tab = await launch()));
    after(() => tab?.close());

    async function until(script, ...args) {
      const end = Date.now() + PATIENCE_MS;
      while (!(await tab.evaluate(script, ...args))) {
        assert.ok(Date.now() < end, `never so: ${script} with ${args}`);
        await sleep(100);
      }
    }
    const shows = (selector, text = "") =>
      until(
        (css, part) => [...document.querySelectorAll(css)].some((each) => each.getClientRects().length && each.textContent.includes(part)),
        selector,
        text,
      );
    const answered = () => shows('#story[data-live="true"][aria-busy="false"]');
    const click = async (selector) => {
      await shows(selector);
      await tab.evaluate((css) => document.querySelector(css).scrollIntoView({ block: "center" }), selector);
      await tab.click(selector);
    };
    const resize = async (width, height) => {
      await tab.resize(width, height);
      // WebKit's window cannot be as narrow as a phone, so the page is held to that width in it.
      await until((wide, high) => innerHeight === high && innerWidth >= wide && innerWidth < wide + 200, width, height);
      await tab.evaluate((wide) => void (document.documentElement.style.maxWidth = `${wide}px`), width);
    };
    const isFocused = (id) => until((own) => document.activeElement.id === own, id);

    test("a typed sentence gets the native answer, and the first screen fits", async () => {
      await tab.goto(site.url);
      await resize(1280, 720);
      await answered();
      // Each key is answered, so only the last few are pressed.
      await tab.evaluate((value) => Object.assign(document.querySelector("#text"), { value }).focus(), TWENTY_WORDS.slice(0, -3));
      await tab.keys("#text", TWENTY_WORDS.slice(-3));
      await shows("#triggered", "unfortunately.");
      await answered();
      assertIsNative(await tab.evaluate(readStory), native(TWENTY_WORDS, "--trigger", "question"));
      for (const { width, height } of SCREENS) {
        await resize(width, height);
        assert.deepEqual(await tab.evaluate(outOfView, FIRST_SCREEN), [], `${width}`);
        assert.ok(await tab.evaluate(() => document.querySelector("#text").scrollHeight <= document.querySelector("#text").clientHeight + 1));
      }
      await shows("#attention-poisoned svg", "tedious");
      await shows("#placements li");
    });

    test("the phone's menu leads to the results, and Back and reload keep the place", async () => {
      await click("#menu-button");
      await click('#menu [href="#research"]');
      await isFocused("research-title");
      await shows("#answers-defences svg", "No defence");
      assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      await resize(1280, 720);
      await tab.reload();
      await shows("#answers-locator svg", "Random");
      await tab.evaluate(() => history.back());
      await answered();
      assert.equal(await tab.evaluate(() => document.querySelector("#text").value), TWENTY_WORDS);
    });

    test("a data set is scanned", async () => {
      await click('#menu [href="#research"]');
      await click("#scan button");
      await shows("#scanned mark");
    });

    test("a defence answers, the homework's models can be probed, a training begins, and Back leaves the lesson", async () => {
      await click('#menu [href="#class"]');
      await shows("#train-rows ins");
      await tab.keys('#homework input[type="text"]', "A dreary film.");
      await tab.evaluate(() => document.querySelector('#homework input[type="text"]').form.requestSubmit());
      await shows("#notebook td:last-child", "%");
      await click("#defences .options label:nth-child(2) input");
      await shows("#defended .action");
      await click("#train button.primary");
      await until(() => document.querySelector("#train progress")?.value > 0);

      await click(".lesson-link");
      await click("#prediction .guess");
      await shows("#verdicts", "negative");
      await tab.evaluate(() => history.back());
      await isFocused("class-title");
    });
  });
}
