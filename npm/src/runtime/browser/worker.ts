// The entry point of a Web Worker, which either downloads one file or runs one model.
// The page waits for each reply before it sends the next message.

import type { Executor, Reply } from "../../engine/executor.js";
import { createLocalExecutor } from "../../engine/local-executor.js";
import { getErrorMessage, type SortalError } from "../../error.js";
import { sendRequest } from "../../fetch/request.js";
import type { ExecuteMessage, FetchRequest, FetchUpdate, InitializeMessage } from "./messages.js";
import { instantiateBuild } from "./webgpu.js";

let executor: Executor;

async function handleModelMessage(message: InitializeMessage | ExecuteMessage): Promise<Reply> {
  if ("texts" in message) return executor.execute(message.texts, message.request);
  executor = await createLocalExecutor(instantiateBuild(message.build), message.modelFile);
  return { result: "" };
}

/** Reads the body immediately. The page terminates the worker if it does not need the body. */
async function handleFetchRequest({ url, headers }: FetchRequest): Promise<void> {
  const postUpdate = (update: FetchUpdate): void => postMessage(update);
  try {
    const response = await sendRequest(new URL(url), {
      headers,
      onBytes: (loadedBytes) => postUpdate({ loadedBytes }),
    });
    postUpdate({ status: response.status, headers: [...response.headers] });
    postUpdate({ file: await response.blob() });
  } catch (error) {
    postUpdate({ errorMessage: getErrorMessage(error) });
  }
}

addEventListener(
  "message",
  async ({ data }: MessageEvent<InitializeMessage | ExecuteMessage | FetchRequest>) => {
    if ("url" in data) return handleFetchRequest(data);
    const reply = await handleModelMessage(data).catch(
      ({ code, message }: SortalError): Reply => ({ error: { code, message } }),
    );
    postMessage(reply, {
      transfer: "result" in reply && typeof reply.result !== "string" ? [reply.result.buffer] : [],
    });
  },
);
