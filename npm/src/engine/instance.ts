// Selects and instantiates a wasm build.

import { memoizeAsync } from "../memoize.js";
import initializeCpuGlue, { __wbg_reset_state, Engine as CpuEngine } from "../wasm/cpu.js";

export interface WasmBuild {
  module: WebAssembly.Module;
  /** The URL of the wasm-bindgen glue. Only the WebGPU build has one, because the CPU glue is bundled. */
  glueUrl?: string;
}

/** A model in wasm memory. */
export interface Engine {
  execute(texts: string[], request: string): unknown;
  free(): void;
}

/** An instantiated wasm build. */
export interface WasmInstance {
  createEngine(modelBytes: Uint8Array): Engine;
  /** Replaces the instance with a new one, which invalidates its engines. */
  reset?(): void;
}

/** A module whose only function applies `i32x4.relaxed_dot_i8x16_i7x16_add_s` to its three arguments. */
const RELAXED_SIMD_TEST_MODULE = Uint8Array.of(
  ...[0, 97, 115, 109, 1, 0, 0, 0, 1, 8, 1, 96, 3, 123, 123, 123, 1, 123, 3, 2, 1, 0],
  ...[10, 13, 1, 11, 0, 32, 0, 32, 1, 32, 2, 253, 147, 2, 11],
);

export const selectCpuWasmFile = (): "relaxed.wasm" | "plain.wasm" =>
  WebAssembly.validate(RELAXED_SIMD_TEST_MODULE) ? "relaxed.wasm" : "plain.wasm";

/** Returns this thread's only CPU instance. */
export const instantiateCpuBuild = memoizeAsync(async ({ module }: WasmBuild): Promise<WasmInstance> => {
  await initializeCpuGlue({ module_or_path: module });
  return { createEngine: CpuEngine.fromBytes, reset: __wbg_reset_state };
});
