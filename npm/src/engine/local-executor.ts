// Runs a model on the current thread.

import {
  createDisposedError,
  deserializeError,
  type SerializedError,
  serializeEngineError,
} from "../error.js";
import type { Executor } from "./executor.js";
import type { Engine, WasmInstance } from "./instance.js";
import { type ModelFile, readModelBytes } from "./model-file.js";

/** The number of times this thread's wasm instance has been reset. An engine of an earlier generation is invalid. */
let generation = 0;

export async function createLocalExecutor(
  instancePromise: Promise<WasmInstance>,
  modelFile: ModelFile,
): Promise<Executor> {
  let instance: WasmInstance | undefined;
  let currentEngine: { engine: Engine; generation: number } | undefined;
  let isClosed = false;

  const needsEngine = (): boolean => !isClosed && currentEngine?.generation !== generation;

  async function loadEngine(): Promise<void> {
    instance = await instancePromise;
    const modelBytes = await readModelBytes(modelFile);
    if (needsEngine()) currentEngine = { engine: instance.createEngine(modelBytes), generation };
  }

  /** Resets the instance after a trap, such as running out of memory, because its state is then undefined. */
  function handleError(error: unknown): SerializedError {
    const serializedError = serializeEngineError(error);
    if (serializedError.code === "device" && instance?.reset) {
      instance.reset();
      generation++;
    }
    return serializedError;
  }

  await loadEngine().catch((error: unknown) => {
    throw deserializeError(handleError(error));
  });
  return {
    threadCount: 0,
    async execute(texts, request) {
      try {
        while (needsEngine()) await loadEngine();
        if (currentEngine) return { result: (await currentEngine.engine.execute(texts, request)) as string };
      } catch (error) {
        return { error: handleError(error) };
      }
      throw createDisposedError();
    },
    close() {
      if (currentEngine?.generation === generation) currentEngine.engine.free();
      currentEngine = undefined;
      isClosed = true;
    },
  };
}
