// The interface that each JavaScript runtime implements for `load`.

import type { Executor } from "../engine/executor.js";
import type { ModelFile } from "../engine/model-file.js";
import { SortalError } from "../error.js";
import type { TransferOptions } from "../fetch/download.js";

export type BuiltInModel = "base" | "small";
export type ExecutorFactory = (modelFile: ModelFile) => Promise<Executor>;
/** Rejects if the file is not a valid model, so that it is not cached. */
export type ModelOpener<T> = (modelFile: ModelFile) => Promise<T>;

/** How a runtime reads files and runs a model. */
export interface Runtime {
  /** The first is the default. */
  builtInModels: BuiltInModel[];
  readBuiltInModel<T>(name: BuiltInModel, options: TransferOptions, openModel: ModelOpener<T>): Promise<T>;
  readModel<T>(source: string | URL, options: TransferOptions, openModel: ModelOpener<T>): Promise<T>;
  loadCpuBuild(signal: AbortSignal): Promise<ExecutorFactory>;
  loadGpuBuild?(allowSoftwareAdapter: boolean, signal?: AbortSignal): Promise<ExecutorFactory>;
}

export function createNoWebGpuError(): SortalError {
  return new SortalError("device", 'no WebGPU adapter is available to Sortal; load with device: "auto"');
}

/** Reports the progress of a file that needs no download as complete, and opens it. */
export function openLocalModel<T>(
  modelFile: ModelFile,
  { onProgress }: TransferOptions,
  openModel: ModelOpener<T>,
): Promise<T> {
  const total = modelFile instanceof Uint8Array ? modelFile.length : modelFile.size;
  onProgress?.({ loaded: total, total });
  return openModel(modelFile);
}
