// Firefox and WebKit, as the system has them, behind the few calls that the main paths need.
// Playwright drives only its own builds of these two.
import { spawn } from "node:child_process";
import { once } from "node:events";

import puppeteer from "puppeteer-core";
import { Builder, By } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { DriverService } from "selenium-webdriver/remote/index.js";

import { PATIENCE_MS, program } from "./browser.js";

export async function firefox() {
  const executablePath = program("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS, protocolTimeout: PATIENCE_MS });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  return {
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    evaluate: (script, ...args) => page.evaluate(script, ...args),
    click: (selector) => page.click(selector),
    keys: (selector, text) => page.type(selector, text),
    resize: (width, height) => page.setViewport({ width, height }),
    close: () => browser.close(),
  };
}

/** WebKitGTK's own small browser, which needs a screen. */
export async function webkit() {
  const flags = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x1080x24"];
  const screen = spawn(program("XVFB", ["Xvfb"]), flags, { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => screen.kill());
  const [display] = await once(screen.stdout, "data");
  const port = await findFreePort();
  const service = new DriverService(program("WEBKIT_DRIVER", ["WebKitWebDriver"]), {
    loopback: true,
    port,
    args: [`--port=${port}`],
    env: { ...process.env, DISPLAY: `:${Number(display)}`, NO_AT_BRIDGE: "1", WEBKIT_DISABLE_COMPOSITING_MODE: "1" },
  });
  const stop = () => Promise.all([service.kill(), screen.kill()]);
  const start = async () => new Builder().usingServer(await service.start(PATIENCE_MS)).forBrowser("MiniBrowser").build();
  const driver = await start().catch((error) => stop().then(() => Promise.reject(error)));
  const find = (selector) => driver.findElement(By.css(selector));
  return {
    goto: (url) => driver.get(url),
    reload: () => driver.navigate().refresh(),
    evaluate: (script, ...args) => driver.executeScript(script, ...args),
    click: (selector) => find(selector).click(),
    keys: (selector, text) => find(selector).sendKeys(text),
    async resize(width, height) {
      const [frame, bars] = await driver.executeScript(() => [outerWidth - innerWidth, outerHeight - innerHeight]);
      await driver.manage().window().setRect({ width: width + frame, height: height + bars });
    },
    close: () => driver.quit().finally(stop),
  };
}
