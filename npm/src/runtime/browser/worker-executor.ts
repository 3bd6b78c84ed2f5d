// Runs a model in a pool of Web Workers, or on the caller's thread if no worker can start.

import type { Executor, Reply } from "../../engine/executor.js";
import type { WasmBuild } from "../../engine/instance.js";
import { createLocalExecutor } from "../../engine/local-executor.js";
import type { ModelFile } from "../../engine/model-file.js";
import { deserializeError, SortalError } from "../../error.js";
import { ExecutorPool } from "../../scheduler/pool.js";
import type { ExecuteMessage, InitializeMessage } from "./messages.js";
import { startWorker } from "./start-worker.js";
import { instantiateBuild } from "./webgpu.js";

/** Each worker holds a copy of the model. */
const MAX_WORKERS = 4;
const WORKER_FAILURE_MESSAGE = "a worker failed; retry the call";

export async function createBrowserExecutor(
  scriptUrl: URL,
  build: WasmBuild,
  modelFile: ModelFile,
): Promise<Executor> {
  const createExecutor = (): Promise<Executor> => createWorkerExecutor(scriptUrl, build, modelFile);
  try {
    const maxWorkers = build.glueUrl ? 1 : Math.min(navigator.hardwareConcurrency || 1, MAX_WORKERS);
    return new ExecutorPool(await createExecutor(), createExecutor, maxWorkers);
  } catch (error) {
    if (error instanceof SortalError && error.message !== WORKER_FAILURE_MESSAGE) throw error;
    // A service worker cannot start workers, and a Content Security Policy may forbid them.
    return createLocalExecutor(instantiateBuild(build), modelFile);
  }
}

async function createWorkerExecutor(
  scriptUrl: URL,
  build: WasmBuild,
  modelFile: ModelFile,
): Promise<Executor> {
  const worker = startWorker(scriptUrl);
  const sendMessage = (message: InitializeMessage | ExecuteMessage): Promise<Reply> =>
    new Promise((resolve) => {
      const onError = (): void => resolve({ error: { code: "device", message: WORKER_FAILURE_MESSAGE } });
      worker.onmessage = ({ data }: MessageEvent<Reply>) => resolve(data);
      worker.onerror = worker.onmessageerror = onError;
      worker.postMessage(message);
    });
  try {
    const reply = await sendMessage({ build, modelFile });
    if ("error" in reply) throw deserializeError(reply.error);
  } catch (error) {
    worker.terminate();
    throw error;
  }
  return {
    threadCount: 1,
    execute: (texts, request) => sendMessage({ texts, request }),
    close: () => worker.terminate(),
  };
}
