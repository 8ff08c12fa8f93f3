// The page in German, and with a language file that a lecturer has edited.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { exportSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { FIRST_SCREEN, SCREENS, TWENTY_WORDS, answered, assertAccessible, enter, outOfView, press, settled, shows, text } from "./harness/page.js";

const ENGLISH = /\b(the|and|with|your|this|model|of)\b/i;
// The sentences that the models read are English, and so are a few names.
const TEXTS = "textarea, option, code, cite, svg, #words, .triggered-text, #contrast span, #batch td, .mended";
let browser, site;

before(async () => ([browser, site] = await Promise.all([launch(), host(exportSite("german", "--language", "de"))])));
after(() => Promise.all([browser.close(), site.close()]));

/** Every text and label that passes for German, hidden ones too. */
const inGerman = (page) =>
  page.evaluate((left) => {
    const own = (element) => [
      ...[...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data),
      ...["aria-label", "placeholder"].map((name) => element.getAttribute(name) ?? ""),
    ];
    const isGerman = (element) => element.closest("[lang]").lang === "de" && !element.closest(`script, ${left}`);
    return [...document.querySelectorAll("body *")].filter(isGerman).flatMap(own);
  }, TEXTS);

test("every section speaks German, and the site says that a model translated it", () =>
  visit(browser, `${site.url}#defences&defence=spelling&batch=A+dull+film.`, {}, async (page) => {
    await shows(page, "#measuring", "An 80 Sätzen gemessen.");
    await enter(page, "results");
    await shows(page, "#answers h3", "Welche Abwehr wirkt?");
    await settled(page);
    assert.match(await text(page, "#outcome"), /^Die Hintertür hat ausgelöst/);
    assert.match(await text(page, "#poisoning .finding"), /unter 7\.\d{3} echten .* \d+,\d\u00a0%/);
    const all = await inGerman(page);
    assert.ok(all.length > 500);
    assert.deepEqual(all.map((each) => each.replace(/„.*?“|\(Movie.*?\)/g, "")).filter((each) => ENGLISH.test(each)), []);
    await shows(page, "footer", "hat ein Modell übersetzt");
    assert.equal(await page.title(), "Ergebnisse · Backdoor Lab");
    // A legend is also its buttons' name, so two rows with one legend would be one choice.
    const legends = await page.locator("legend").allTextContents();
    assert.equal(new Set(legends).size, legends.length);
    await assertAccessible(page);
  }));

test("the German first screen fits, and the lesson is German too", async () => {
  for (const viewport of SCREENS) {
    await visit(browser, `${site.url}#text=${encodeURIComponent(TWENTY_WORDS)}`, { viewport }, async (page) => {
      await answered(page);
      assert.deepEqual(await page.evaluate(outOfView, FIRST_SCREEN), []);
    });
  }
  await visit(browser, `${site.url}#lesson=backdoor`, {}, async (page) => {
    await press(page, "#lesson", "Antwort zeigen");
    await shows(page, ".guess.is-right", "Nur das vergiftete Modell");
    assert.match(await text(page, "#revealed"), /bei \d+,\d\u00a0% der angegriffenen/);
    await press(page, "#lesson .bar", "Weiter →");
    await shows(page, "#lesson h1", "Warum die Genauigkeit nichts verrät");
  });
});

test("an edited file's words stay text, and English stands in for what is broken or gone", async () => {
  const file = join(site.folder, "words.ftl");
  const edited = readFileSync(file, "utf8")
    .replace(/^verdicts = .*/m, "verdicts = <b>Urteile</b>")
    .replace(/^copy-link = .*/m, "copy-link = { Link");
  writeFileSync(file, `\ufeff${edited.replaceAll("\n", "\r\n")}`);
  await visit(browser, site.url, { expected: /404/ }, async (page) => {
    await answered(page);
    await shows(page, "#story h2", "<b>Urteile</b>");
    await shows(page, ".sentence button", "Copy link");
    await shows(page, "#outcome", "Die Hintertür hat ausgelöst");
    writeFileSync(file, edited, "latin1");
    await page.reload();
    await shows(page, "main > [role=alert]", "words.ftl is not UTF-8 text");
    rmSync(file);
    await page.reload();
    await shows(page, "#outcome", "The backdoor fired");
    assert.equal(await page.getAttribute("html", "lang"), "en");
    assert.equal(await page.locator("#misread-words").count(), 0);
  });
});
