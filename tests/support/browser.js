// Serves directories on localhost, and launches headless Chromium with an empty page on the same origin.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

const MIME_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const NO_BACKGROUND_NETWORK_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
];
const SOFTWARE_GPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/** Starts an HTTP server on a free port. */
export async function startServer(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const closeServer = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${server.address().port}`, close: closeServer };
}

function sendFile(directories, path, response) {
  const [, mountName, ...segments] = path.replace(/\/$/, "/index.html").split("/");
  const file = Object.hasOwn(directories, mountName) ? join(directories[mountName], ...segments) : "";
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": MIME_TYPES[extname(file)] ?? "application/octet-stream",
    "content-length": stats.size,
    "last-modified": stats.mtime.toUTCString(),
  });
  createReadStream(file).pipe(response);
}

/** `directories` maps the leading segment of a URL path to a directory. */
export async function openBrowser(directories) {
  const handlers = new Map();
  const { origin, close } = await startServer((request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    if (handlers.has(path)) handlers.get(path)(request, response);
    else if (path !== "/") sendFile(directories, path, response);
    else response.setHeader("content-type", "text/html").end('<link rel="icon" href="data:,">');
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [...NO_BACKGROUND_NETWORK_FLAGS, ...SOFTWARE_GPU_FLAGS],
  });
  return {
    version: browser.version(),
    origin,
    /** Request handlers by URL path. They take precedence over `directories`. */
    handlers,
    /** Opens a page with empty caches. `errors` collects its exceptions and console errors. */
    async newPage(url = "/") {
      const page = await browser.newPage();
      const [requestedFiles, errors] = [[], []];
      page.on("request", (request) => requestedFiles.push(request.url().split("/").pop()));
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.goto(new URL(url, origin).href);
      return { page, requestedFiles, errors };
    },
    async close() {
      await browser.close();
      close();
    },
  };
}
