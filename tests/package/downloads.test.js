// Downloading and caching a model from a faulty server, in Node and in a page.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { appDirectory, distDirectory, importSortal } from "../support/app.js";
import { openBrowser } from "../support/browser.js";

process.env.SORTAL_CACHE = join(appDirectory, "cache");
const browser = await openBrowser({ sortal: distDirectory });
after(() => browser.close());
const [smallBytes, baseBytes] = ["small", "base"].map((name) =>
  readFileSync(join(distDirectory, `${name}.sortal`)),
);
const truncatedBytes = smallBytes.subarray(0, smallBytes.length >> 1);

let downloadCount = 0;
const createFileHandler = (bytes) => (request, response) => {
  const etag = `"${bytes.length}"`;
  if (request.headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
  downloadCount++;
  response.writeHead(200, { etag, "content-length": bytes.length }).end(bytes);
};
const dropConnection = (_, response) => response.destroy();
// Invalid responses carry the valid file's ETag, so a cached invalid copy would pass revalidation.
const etag = `"${smallBytes.length}"`;
const FAILURE_CASES = [
  [
    "model",
    (_, response) => response.writeHead(200, { etag, "content-type": "text/html" }).end("<!doctype html>"),
  ],
  ["model", (_, response) => response.writeHead(200, { etag }).end(truncatedBytes)],
  [
    "download",
    (_, response) =>
      response
        .writeHead(200, { etag, "content-length": smallBytes.length })
        .write(truncatedBytes, () => response.destroy()),
  ],
  ["download", (_, response) => response.writeHead(404).end()],
];

/** Returns the size of the loaded model, or the error code. It is self-contained, so it can run in a page. */
async function getLoadOutcome([model, shouldAbort], sortal) {
  const { load } = sortal ?? (await import("/sortal/web.js"));
  const [controller, progressReports] = [new AbortController(), []];
  const onProgress = (progress) => progressReports.push(progress) && shouldAbort && controller.abort();
  try {
    const typer = await load({ model, onProgress, signal: controller.signal });
    const { length } = await typer.save();
    typer.dispose();
    return progressReports.at(-1).loaded === length && progressReports.at(-1).total === length
      ? length
      : progressReports;
  } catch (error) {
    return error.code;
  }
}

const [nodePackage, { page }] = [await importSortal(), await browser.newPage()];
const RUNTIMES = {
  node: (args) => getLoadOutcome(args, nodePackage),
  page: (args) => page.evaluate(getLoadOutcome, args),
};

for (const [name, loadInRuntime] of Object.entries(RUNTIMES)) {
  function loadFromServer(file, handler, shouldAbort) {
    browser.handlers.set(`/${name}/${file}`, handler);
    return loadInRuntime([`${browser.origin}/${name}/${file}`, shouldAbort]);
  }

  test(`${name}: an invalid download is not cached, and the next load succeeds`, async () => {
    for (const [index, [code, handler]] of FAILURE_CASES.entries()) {
      assert.equal(await loadFromServer(index, handler), code);
      assert.equal(await loadFromServer(index, dropConnection), "download");
      assert.equal(await loadFromServer(index, createFileHandler(smallBytes)), smallBytes.length);
    }
  });

  test(`${name}: a cached model is reused, is the fallback for server failures, and is replaced when its ETag changes`, async () => {
    downloadCount = 0;
    for (const handler of [createFileHandler(smallBytes), createFileHandler(smallBytes), dropConnection])
      assert.equal(await loadFromServer("m", handler), smallBytes.length);
    assert.equal(downloadCount, 1);
    for (const [, handler] of FAILURE_CASES.slice(0, 3)) {
      const handleWithNewEtag = (request, response) => {
        const { writeHead } = response;
        response.writeHead = (status, headers) =>
          writeHead.call(response, status, { ...headers, etag: '"new"' });
        handler(request, response);
      };
      assert.equal(await loadFromServer("m", handleWithNewEtag), smallBytes.length);
    }
    assert.notEqual(baseBytes.length, smallBytes.length);
    for (const handler of [createFileHandler(baseBytes), dropConnection])
      assert.equal(await loadFromServer("m", handler), baseBytes.length);
  });

  test(`${name}: a download can be compressed or aborted`, async () => {
    const compressedBytes = gzipSync(smallBytes, { level: 1 });
    const headers = { "content-encoding": "gzip", "content-length": compressedBytes.length };
    assert.equal(
      await loadFromServer("compressed", (_, response) =>
        response.writeHead(200, headers).end(compressedBytes),
      ),
      smallBytes.length,
    );
    assert.equal(
      await loadFromServer("slow", (_, response) => response.write(truncatedBytes), true),
      "aborted",
    );
  });
}

test("node: load succeeds if the cache directory is not writable", async () => {
  process.env.SORTAL_CACHE = join(appDirectory, "not-a-directory");
  writeFileSync(process.env.SORTAL_CACHE, "");
  assert.equal(await RUNTIMES.node([`${browser.origin}/sortal/small.sortal`]), smallBytes.length);
});

test("page: load succeeds if the Cache API is missing or full", async () => {
  const cacheFaults = [
    () => Object.defineProperty(globalThis, "caches", { value: undefined }) && null,
    () => {
      Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
    },
  ];
  for (const injectFault of cacheFaults) {
    const { page } = await browser.newPage();
    await page.evaluate(injectFault);
    assert.equal(await page.evaluate(getLoadOutcome, ["small"]), smallBytes.length);
    await page.close();
  }
});

test("page: a stalled wasm download does not block the next load", async () => {
  const { page } = await browser.newPage();
  browser.handlers.set("/sortal/relaxed.wasm", (_, response) => response.write("\0asm"));
  assert.equal(await page.evaluate(getLoadOutcome, ["small", true]), "aborted");
  browser.handlers.delete("/sortal/relaxed.wasm");
  assert.equal(await page.evaluate(getLoadOutcome, ["small"]), smallBytes.length);
});

test("page: wasm loads with any MIME type, an HTML response is not cached, and load succeeds without the server", async () => {
  const { page } = await browser.newPage();
  const wasm = readFileSync(join(distDirectory, "relaxed.wasm"));
  const createHtmlHandler = (body) => (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(body);
  browser.handlers.set("/sortal/relaxed.wasm", createHtmlHandler("<!doctype html>"));
  assert.equal(await page.evaluate(getLoadOutcome, ["small"]), "download");
  browser.handlers.set("/sortal/relaxed.wasm", createHtmlHandler(wasm));
  assert.equal(await page.evaluate(getLoadOutcome, ["small"]), smallBytes.length);
  await page.reload();
  for (const file of ["relaxed.wasm", "small.sortal", "worker.js"])
    browser.handlers.set(`/sortal/${file}`, dropConnection);
  assert.equal(await page.evaluate(getLoadOutcome, ["small"]), smallBytes.length);
});
