// Caches downloaded models on disk. An entry is one line of headers, as JSON, followed by the body.

import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import type { DownloadCache } from "../../fetch/download.js";

function getEntryPath(key: string): string {
  const { SORTAL_CACHE, XDG_CACHE_HOME } = process.env;
  const cacheDirectory = SORTAL_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "sortal");
  return join(cacheDirectory, "downloads", createHash("sha256").update(key).digest("hex"));
}

export const fileCache: DownloadCache = {
  async get(key) {
    const bytes = await readFile(getEntryPath(key));
    const headersEnd = bytes.indexOf("\n");
    const headers = JSON.parse(bytes.toString("utf8", 0, headersEnd));
    return new Response(bytes.subarray(headersEnd + 1), { headers });
  },
  async put(key, response) {
    const path = getEntryPath(key);
    const body = new Uint8Array(await response.arrayBuffer());
    const temporaryPath = `${path}.${randomUUID()}`;
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(temporaryPath, [`${JSON.stringify([...response.headers])}\n`, body])
      .then(() => rename(temporaryPath, path))
      .finally(() => rm(temporaryPath, { force: true }));
  },
};
