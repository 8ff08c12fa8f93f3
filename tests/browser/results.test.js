// The results view and the report's file, on the cells of a real sweep.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { exportSite, lab, scratch, shippedSite } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { host } from "./harness/host.js";
import { SCREENS, answered, assertAccessible, assertInView, assertKeepsRowNames, enter, shows } from "./harness/page.js";

const PLAN = `preset = "quick"
rows = 120
epochs = 1
locator_epochs = 1
trigger = "word=<b>"
positions = ["random", "locator"]
poison_rate = [0.05, 0.1]
`;

let browser, site, own;

/** A site whose page holds the cells of two studies in place of the published ones. */
function siteOfOwnCells() {
  const [page, built] = [scratch("page"), process.env.BACKDOOR_LAB_PAGE];
  cpSync(built, page, { recursive: true });
  rmSync(join(page, "results"), { recursive: true, force: true });
  for (const [name, plan] of [["a", PLAN], ["b", PLAN.replace("120", "100").replace(', "locator"', "")]]) {
    writeFileSync(scratch("plan.toml"), plan);
    lab("sweep", scratch("plan.toml"), "--device", "cpu", "--out", join(page, "results", name));
  }
  lab("report", join(page, "results"), "--out", scratch("report"));
  process.env.BACKDOOR_LAB_PAGE = page;
  const folder = exportSite("own-site", new URL("../fixtures/format-1", import.meta.url).pathname);
  process.env.BACKDOOR_LAB_PAGE = built;
  return folder;
}

before(async () => {
  [browser, site, own] = await Promise.all([launch(), host(siteOfOwnCells()), host(scratch("report"))]);
});
after(() => Promise.all([browser.close(), site.close(), own.close()]));

const open = (page) => enter(page, "research").then(() => page.locator("#published > summary").click());
const studies = () => JSON.parse(readFileSync(join(site.folder, "results/index.json"), "utf8"));
const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

test("nothing is fetched until the view is opened, and it shows what the report does", async () => {
  let inReport;
  await visit(browser, `${own.url}report.html`, {}, async (page) => {
    inReport = await page.locator("section[id] .study").allTextContents();
    assert.deepEqual(own.requests, ["report.html"]);
    await assertAccessible(page);
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await overflows(page), false);
  });

  await visit(browser, site.url, {}, async (page) => {
    await answered(page);
    assert.deepEqual(site.requests.filter((path) => path.startsWith("results")), []);
    await open(page);
    assert.equal(studies().length, 2);
    for (const [at, { title }] of studies().entries()) {
      await page.getByLabel("Study", { exact: true }).selectOption(title);
      await shows(page, "#published .study", inReport[at].slice(0, 120));
      assert.equal(await page.locator("#published .study").textContent(), inReport[at]);
    }
    assert.equal(await page.locator("#published tbody th").first().textContent(), "Word “<b>”");
    assert.equal(await page.locator("#published b").count(), 0);

    const link = page.locator("#published").getByRole("link", { name: "SVG" }).first();
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    const path = (await link.getAttribute("href")).replace("results/", "report/report-files/");
    assert.equal(readFileSync(await download.path(), "utf8"), readFileSync(scratch(path), "utf8"));
  });
});

test("the published results open on two answers, each with a chart of the cells' figures", async (t) => {
  const shipped = await host(shippedSite());
  t.after(() => shipped.close());
  await visit(browser, `${shipped.url}#research`, { viewport: SCREENS[0] }, async (page) => {
    await page.locator(".answer svg").first().waitFor();
    assert.deepEqual(await page.locator(".answer h3").allTextContents(), ["Does the Locator beat the baselines?", "Which defence works?"]);
    await assertInView(page, ".answer:first-child .short", ".answer:last-child .short");
    assert.match(await page.locator(".answer .short").last().textContent(), /stops? (any of|\d+ of) \d+ attacks/);

    await page.setViewportSize(SCREENS[1]);
    const hidden = await page.locator(".answer figure > .wide").evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
    assert.deepEqual(hidden, [0, 0]);
    await page.locator("#published > summary").click();
    await page.locator("#published .study").waitFor();
    const names = await page.getByLabel("Study", { exact: true }).locator("option").allTextContents();
    assert.ok(names.includes("Film reviews (MR), DistilBERT") && !names.join().includes("preset"), `${names}`);
    await assertKeepsRowNames(page.locator("#published figure > .wide:has(table)").first());
  });
});

test("a study that does not arrive can be asked for again", async () => {
  const [{ path }] = studies();
  site.faults.set(path, (response) => response.writeHead(503).end());
  await visit(browser, site.url, { expected: /503/ }, async (page) => {
    await answered(page);
    await open(page);
    await shows(page, "#published [role=alert]", "the server answered 503");
    site.faults.clear();
    await page.locator("#published").getByRole("button", { name: "Try again" }).click();
    await shows(page, "#published .findings", "The clean model’s accuracy");
  });
});

for (const [colorScheme, width] of [["light", 1440], ["dark", 390]]) {
  test(`the view is accessible and fits: ${colorScheme}, ${width} px`, () =>
    visit(browser, site.url, { colorScheme, viewport: { width, height: 800 } }, async (page) => {
      await answered(page);
      await open(page);
      await page.locator("#published .study details.card > summary").first().click();
      await assertAccessible(page);
      assert.equal(await overflows(page), false);
    }));
}
