// The runtime for pages and workers: it downloads the package's files, and stores them with the Cache API.

import { selectCpuWasmFile } from "../../engine/instance.js";
import { getErrorMessage, SortalError } from "../../error.js";
import { type DownloadCache, downloadFile } from "../../fetch/download.js";
import { type BuiltInModel, createNoWebGpuError, type Runtime } from "../runtime.js";
import { detectAdapterKind } from "./webgpu.js";
import { createBrowserExecutor } from "./worker-executor.js";
import { createWorkerRequestSender } from "./worker-fetch.js";

/** The size in bytes of each built-in model, for progress reports if a server compresses it. The build defines it. */
declare const MODEL_SIZES: Record<BuiltInModel, number>;

const openCache = (): Promise<Cache> => caches.open("sortal");

const browserCache: DownloadCache = {
  get: async (key) => (await openCache()).match(key),
  put: async (key, response) => (await openCache()).put(key, response),
};

/** The dev server of Vite 7 and earlier moves a dependency's code to `.vite/deps`, but not its assets. */
function resolveAssetUrl(url: URL): URL {
  const absoluteUrl = new URL(url.href, globalThis.location?.href).href;
  return new URL(absoluteUrl.replace(/\/node_modules\/\.vite\/deps\//, "/node_modules/sortal/dist/"));
}

// Every asset URL is a literal `new URL("...", import.meta.url)`, because bundlers recognize only that form.
const getWorkerUrl = (): URL => resolveAssetUrl(new URL("./worker.js", import.meta.url));

const downloadWithCache: typeof downloadFile = (source, options, openFile) => {
  const requestSender = createWorkerRequestSender(getWorkerUrl());
  return downloadFile(source, { ...options, cache: browserCache, requestSender }, openFile);
};

/** Bundlers add a content hash to an asset's URL. With its name as the key, a new release replaces the old entry. */
const getAssetCacheKey = (name: string): string => `/sortal-package/${name}`;

/** Holds modules, not promises, so that a stalled download does not block a later `load`. */
const compiledModules = new Map<string, WebAssembly.Module>();

async function loadModule(name: string, url: URL, signal?: AbortSignal): Promise<WebAssembly.Module> {
  const module = compiledModules.get(name) ?? (await downloadModule(name, url, signal));
  compiledModules.set(name, module);
  return module;
}

function downloadModule(name: string, url: URL, signal?: AbortSignal): Promise<WebAssembly.Module> {
  return downloadWithCache(
    resolveAssetUrl(url),
    { cacheKey: getAssetCacheKey(name), signal },
    async (file) => {
      const bytes = await file.arrayBuffer();
      return WebAssembly.compile(bytes).catch((cause: unknown) => {
        const hint =
          "check that the server sends this file, and that the Content Security Policy has 'wasm-unsafe-eval'";
        throw new SortalError("download", `cannot compile ${url} (${getErrorMessage(cause)}); ${hint}`, {
          cause,
        });
      });
    },
  );
}

export function createBrowserRuntime(
  modelUrls: Partial<Record<BuiltInModel, URL>>,
  webGpuUrls?: { wasm: URL; glue: URL },
): Runtime {
  return {
    builtInModels: Object.keys(modelUrls) as BuiltInModel[],
    readBuiltInModel: (name, options, openModel) =>
      downloadWithCache(
        resolveAssetUrl(modelUrls[name] as URL),
        { ...options, cacheKey: getAssetCacheKey(name), expectedSize: MODEL_SIZES[name] },
        openModel,
      ),
    readModel: downloadWithCache,
    async loadCpuBuild(signal) {
      const name = selectCpuWasmFile();
      const url =
        name === "plain.wasm"
          ? new URL("./plain.wasm", import.meta.url)
          : new URL("./relaxed.wasm", import.meta.url);
      const build = { module: await loadModule(name, url, signal) };
      return (modelFile) => createBrowserExecutor(getWorkerUrl(), build, modelFile);
    },
    async loadGpuBuild(allowSoftwareAdapter, signal) {
      const adapterKind = webGpuUrls ? await detectAdapterKind() : "none";
      if (!webGpuUrls || adapterKind === "none" || (adapterKind === "software" && !allowSoftwareAdapter)) {
        throw createNoWebGpuError();
      }
      const build = {
        module: await loadModule("webgpu.wasm", webGpuUrls.wasm, signal),
        glueUrl: resolveAssetUrl(webGpuUrls.glue).href,
      };
      return (modelFile) => createBrowserExecutor(getWorkerUrl(), build, modelFile);
    },
  };
}
