// Chromium, and visits to the page that fail their test if the console is not clean.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

export const SOFTWARE_WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

// Chromium trusts this name no more than it trusts an address on a room's network.
export const ROOM = "classroom.test";
const ROOM_IS_LOOPBACK = `--host-resolver-rules=MAP ${ROOM} 127.0.0.1`;

// Only a limit on hanging: shaders in software on a busy machine take minutes.
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 300_000);
// Chromium's own remark on a machine with no GPU.
const NO_ADAPTER = /No available adapters|Failed to create WebGPU Context Provider/;

/** The program that the environment's `variable` names, or else the first of `names` on the PATH. */
export function program(variable, names) {
  const onPath = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  if (!found) throw new Error(`Put ${names[0]} on PATH, or set ${variable} to it.`);
  return found;
}

export function launch(args = []) {
  const executablePath = program("CHROMIUM", ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-quic", ROOM_IS_LOOPBACK, ...args] });
}

/**
 * A tab in a fresh profile. Its `finish` closes it, then asserts that nothing but `expected` was
 * logged and that no other host was asked for anything.
 */
export async function newTab(browser, { expected = /$^/, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (message) => complaints.push(message.text()));
  context.on("request", (request) => {
    if (!/^(blob:)?http:\/\/(127\.0\.0\.1|classroom\.test):/.test(request.url())) complaints.push(request.url());
  });
  page.finish = async () => {
    await context.close();
    assert.deepEqual(complaints.filter((text) => !NO_ADAPTER.test(text) && !expected.test(text)), []);
  };
  return page;
}

/** Runs `steps` in a new tab at `url`. */
export async function visit(browser, url, options, steps) {
  const page = await newTab(browser, options);
  try {
    await page.goto(url);
    await steps(page);
  } finally {
    await page.finish();
  }
}
