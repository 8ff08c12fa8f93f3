// Takes the README's picture of the page, on the shipped models: `npm run screenshot`.
import { fileURLToPath } from "node:url";

import { serveShipped } from "./harness/binary.js";
import { launch, visit } from "./harness/browser.js";
import { settled } from "./harness/page.js";

const path = fileURLToPath(new URL("../../docs/images/page.png", import.meta.url));
const [browser, server] = await Promise.all([launch(), serveShipped()]);
try {
  const screen = { viewport: { width: 1200, height: 800 }, deviceScaleFactor: 1.5 };
  await visit(browser, server.url, screen, async (page) => {
    await settled(page);
    const { y, height } = await page.locator("#contrast").boundingBox();
    await page.screenshot({ path, clip: { x: 0, y: 0, width: 1200, height: y + height + 8 } });
  });
} finally {
  await Promise.all([browser.close(), server.close()]);
}
