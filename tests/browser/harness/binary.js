// The real `backdoor-lab` binary, named by BACKDOOR_LAB, and scratch folders for what it writes.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const binary = process.env.BACKDOOR_LAB;
if (!binary) throw new Error("Set BACKDOOR_LAB to the backdoor-lab binary, or run `cargo xtask test`.");

const scratchRoot = mkdtempSync(join(tmpdir(), "backdoor-lab-browser-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

export const scratch = (name) => join(scratchRoot, name);

export const examples = readFileSync(new URL("../../../static/examples.txt", import.meta.url), "utf8")
  .trimEnd()
  .split("\n");

export const reviews = readFileSync(new URL("../../../static/sentences/reviews.tsv", import.meta.url), "utf8");

export function lab(...args) {
  return execFileSync(binary, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });
}

/** What the native code makes of a text, on the shipped models unless the flags name a run. */
export const native = (text, ...flags) => JSON.parse(lab("try", ...flags, "--json", "--", text));

/** What `scan --json` prints. Its exit status is a verdict, so that only the lack of one is a failure. */
export function nativeScan(file, ...flags) {
  const { stdout, stderr } = spawnSync(binary, ["scan", file, ...flags, "--json"], { encoding: "utf8" });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Exports a run, or the shipped models, as a site, and gives its folder. */
export function exportSite(name, ...run) {
  lab("export", ...run, "--to", "site", "--out", scratch(name));
  return scratch(name);
}

/** The shipped models' site, which no test may change. `cargo xtask test` exports one for all. */
export const shippedSite = () => process.env.BACKDOOR_LAB_SITE ?? exportSite("shipped");

/** `backdoor-lab serve` on a folder, or on the shipped models. */
export async function serveShipped(...folder) {
  const server = spawn(binary, ["serve", ...folder, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const lines = createInterface(server.stdout);
  const [url] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  if (!url) throw new Error("backdoor-lab serve printed no address");
  return { url, close: () => server.kill() };
}
