// The messages between a page and its workers.

import type { WasmBuild } from "../../engine/instance.js";
import type { ModelFile } from "../../engine/model-file.js";

/** Loads a model. It is the first message to a model worker, which responds with a `Reply`. */
export interface InitializeMessage {
  build: WasmBuild;
  modelFile: ModelFile;
}

/** The arguments of `Executor.execute`. The worker responds with a `Reply`. */
export interface ExecuteMessage {
  texts: string[];
  request: string;
}

/** The only message to a download worker, which responds with a series of `FetchUpdate`s. */
export interface FetchRequest {
  url: string;
  headers: [string, string][];
}

export interface ResponseHead {
  status: number;
  headers: [string, string][];
}

export type FetchUpdate = ResponseHead | { loadedBytes: number } | { file: Blob } | { errorMessage: string };
