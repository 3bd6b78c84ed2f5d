// Implements `load` on top of any runtime.

import { raceWithSignal, throwIfAborted } from "./abort.js";
import { callEngine } from "./engine/executor.js";
import type { ModelFile } from "./engine/model-file.js";
import { SortalError } from "./error.js";
import { createReadErrorHandler, type TransferOptions } from "./fetch/download.js";
import {
  createNoWebGpuError,
  type ExecutorFactory,
  type ModelOpener,
  openLocalModel,
  type Runtime,
} from "./runtime/runtime.js";
import { Scheduler } from "./scheduler/scheduler.js";
import { LoadedTyper } from "./typer.js";
import type { LoadOptions, Typer } from "./types.js";
import { describeValue, validateOptionsObject, validateSignal } from "./validation.js";

export async function loadTyper(runtime: Runtime, options: LoadOptions | undefined): Promise<Typer> {
  const {
    model = runtime.builtInModels[0],
    device = "auto",
    onProgress,
  } = validateOptionsObject(options, '{ model: "small" }');
  const signal = validateSignal(options?.signal);
  if (!["auto", "wasm", "webgpu"].includes(device)) {
    throw new SortalError(
      "option",
      `device must be "auto", "wasm" or "webgpu", got ${describeValue(device)}`,
    );
  } else if (onProgress != null && typeof onProgress !== "function") {
    throw new SortalError("option", `onProgress must be a function, got ${describeValue(onProgress)}`);
  }
  throwIfAborted(signal);

  // The wasm build and the model load concurrently. If one fails, this controller aborts the other.
  const failureController = new AbortController();
  const combinedSignal = signal
    ? AbortSignal.any([signal, failureController.signal])
    : failureController.signal;
  const loadGpuBuild = (allowSoftwareAdapter: boolean, signal?: AbortSignal): Promise<ExecutorFactory> =>
    runtime.loadGpuBuild?.(allowSoftwareAdapter, signal) ?? Promise.reject(createNoWebGpuError());
  const factoryPromise =
    device === "webgpu" ? loadGpuBuild(true, combinedSignal) : runtime.loadCpuBuild(combinedSignal);

  async function createTyper(modelFile: ModelFile): Promise<Typer> {
    const createExecutor = await factoryPromise;
    const executor = await createExecutor(modelFile);
    const description = await callEngine(executor, "describe", [], {});
    const createGpuExecutor =
      device === "auto" ? async () => (await loadGpuBuild(false))(modelFile) : undefined;
    const scheduler = new Scheduler(executor, device === "webgpu" ? device : "wasm", createGpuExecutor);
    return new LoadedTyper(description, { scheduler, modelFile, createTyper });
  }

  const typerPromise = resolveModel(runtime, model, { onProgress, signal: combinedSignal }, createTyper);
  try {
    const [typer] = await raceWithSignal(Promise.all([typerPromise, factoryPromise]), signal);
    return typer;
  } catch (error) {
    failureController.abort();
    typerPromise.then(
      (unusedTyper) => unusedTyper.dispose(),
      () => {},
    );
    throw error;
  }
}

/** Reads the file that the `model` option refers to, and passes it to `openModel`. */
async function resolveModel<T>(
  runtime: Runtime,
  model: LoadOptions["model"],
  options: TransferOptions,
  openModel: ModelOpener<T>,
): Promise<T> {
  if (model === "base" || model === "small") {
    const name = runtime.builtInModels.find((name) => name === model);
    if (name) return runtime.readBuiltInModel(name, options, openModel);
    throw new SortalError("option", `"sortal/small" has no model "${model}"; import from "sortal"`);
  }
  if (typeof model === "string" || model instanceof URL) return runtime.readModel(model, options, openModel);
  // The bytes are copied: `save` and new workers read them later, when a buffer or a File may have changed.
  if (model instanceof Blob) {
    const copy = await new Response(model.stream()).blob().catch(createReadErrorHandler("the model file"));
    return openLocalModel(copy, options, openModel);
  }
  if (model instanceof ArrayBuffer) return openLocalModel(new Uint8Array(model).slice(), options, openModel);
  if (ArrayBuffer.isView(model)) {
    const copy = new Uint8Array(model.buffer, model.byteOffset, model.byteLength).slice();
    return openLocalModel(copy, options, openModel);
  }
  throw new SortalError(
    "option",
    `model must be "base", "small", or the URL or the bytes of a .sortal file, got ${describeValue(model)}`,
  );
}
