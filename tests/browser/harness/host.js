// A static host like GitHub Pages: a sub-path, no special headers, and files that may be cached for
// ten minutes. A test can make it misbehave.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const PREFIX = "/someone/backdoor-lab/";
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export async function host(folder) {
  const site = {
    folder,
    /** The path of each request so far. */
    requests: [],
    /** By path: a function of the response and the file's bytes that answers in the host's place. */
    faults: new Map(),
    isDown: false,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer(async (request, response) => {
    if (site.isDown) return response.destroy();
    const { pathname } = new URL(request.url, site.url);
    const path = pathname.slice(PREFIX.length) || "index.html";
    site.requests.push(path);
    const bytes = await readFile(join(site.folder, path)).catch(() => null);
    if (!bytes || !pathname.startsWith(PREFIX)) return response.writeHead(404).end();
    response.setHeader("content-type", TYPES[extname(path)] ?? "application/octet-stream");
    response.setHeader("cache-control", "max-age=600");
    return site.faults.has(path) ? site.faults.get(path)(response, bytes) : response.end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}${PREFIX}`;
  return site;
}
