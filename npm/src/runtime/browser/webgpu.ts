// Detects a WebGPU adapter, and instantiates the WebGPU build.

import { instantiateCpuBuild, type WasmBuild, type WasmInstance } from "../../engine/instance.js";
import { memoizeAsync } from "../../memoize.js";

interface GpuAdapter {
  info?: { isFallbackAdapter?: boolean };
  /** The location of this property in browsers until 2025. */
  isFallbackAdapter?: boolean;
}

export async function detectAdapterKind(): Promise<"none" | "software" | "hardware"> {
  type Gpu = { requestAdapter(options: { powerPreference: "high-performance" }): Promise<GpuAdapter | null> };
  const gpu = (globalThis.navigator as { gpu?: Gpu } | undefined)?.gpu;
  const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" }).catch(() => null);
  if (!adapter) return "none";
  return (adapter.info?.isFallbackAdapter ?? adapter.isFallbackAdapter) ? "software" : "hardware";
}

const instantiateGpuBuild = memoizeAsync(async ({ module, glueUrl }: WasmBuild): Promise<WasmInstance> => {
  const glue: typeof import("../../wasm/webgpu.js") = await import(
    /* webpackIgnore: true */ /* @vite-ignore */ glueUrl as string
  );
  await glue.default({ module_or_path: module });
  await glue.openDevice();
  return { createEngine: glue.Engine.fromBytes };
});

export function instantiateBuild(build: WasmBuild): Promise<WasmInstance> {
  return build.glueUrl ? instantiateGpuBuild(build) : instantiateCpuBuild(build);
}
