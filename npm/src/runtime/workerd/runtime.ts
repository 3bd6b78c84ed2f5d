// The runtime for Cloudflare Workers, which cannot compile wasm or read files: both are imported as bundled modules.

import module from "sortal/relaxed.wasm";
import { instantiateCpuBuild } from "../../engine/instance.js";
import { createLocalExecutor } from "../../engine/local-executor.js";
import { downloadFile } from "../../fetch/download.js";
import { type BuiltInModel, openLocalModel, type Runtime } from "../runtime.js";

export function createWorkerdRuntime(modelBuffers: Partial<Record<BuiltInModel, ArrayBuffer>>): Runtime {
  return {
    builtInModels: Object.keys(modelBuffers) as BuiltInModel[],
    readBuiltInModel: (name, options, openModel) =>
      openLocalModel(new Uint8Array(modelBuffers[name] as ArrayBuffer), options, openModel),
    readModel: downloadFile,
    loadCpuBuild: async () => (modelFile) => createLocalExecutor(instantiateCpuBuild({ module }), modelFile),
  };
}
