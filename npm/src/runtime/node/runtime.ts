// The runtime for Node, Deno and Bun: it reads the package's files from disk, and runs on the caller's thread.

import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { instantiateCpuBuild, selectCpuWasmFile } from "../../engine/instance.js";
import { createLocalExecutor } from "../../engine/local-executor.js";
import { createReadErrorHandler, downloadFile } from "../../fetch/download.js";
import { memoizeAsync } from "../../memoize.js";
import { type BuiltInModel, openLocalModel, type Runtime } from "../runtime.js";
import { fileCache } from "./file-cache.js";

// Server bundlers trace this form. They would rewrite `new URL(name, import.meta.url)` to a URL for browsers.
const assetDirectory = dirname(fileURLToPath(import.meta.url));
const ASSET_PATHS = {
  base: join(assetDirectory, "base.sortal"),
  small: join(assetDirectory, "small.sortal"),
  "plain.wasm": join(assetDirectory, "plain.wasm"),
  "relaxed.wasm": join(assetDirectory, "relaxed.wasm"),
};

async function readLocalFile(path: string | URL, signal?: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return await readFile(/^file:/i.test(String(path)) ? new URL(path) : path, { signal });
  } catch (error) {
    return createReadErrorHandler(path, signal)(error);
  }
}

const compileCpuBuild = memoizeAsync(async () => {
  const path = ASSET_PATHS[selectCpuWasmFile()];
  return { module: await WebAssembly.compile(await readLocalFile(path)).catch(createReadErrorHandler(path)) };
});

export function createNodeRuntime(builtInModels: BuiltInModel[]): Runtime {
  return {
    builtInModels,
    async readBuiltInModel(name, options, openModel) {
      return openLocalModel(await readLocalFile(ASSET_PATHS[name], options.signal), options, openModel);
    },
    async readModel(source, options, openModel) {
      if (/^(https?|blob|data):/i.test(String(source))) {
        const cache = /^http/i.test(String(source)) ? fileCache : undefined;
        return downloadFile(source, { ...options, cache }, openModel);
      }
      return openLocalModel(await readLocalFile(source, options.signal), options, openModel);
    },
    async loadCpuBuild() {
      const build = await compileCpuBuild();
      return (modelFile) => createLocalExecutor(instantiateCpuBuild(build), modelFile);
    },
  };
}
