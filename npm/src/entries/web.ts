// "sortal" in browsers and bundlers.

import { browser } from "../browser/runtime.js";
import { loadWith } from "../load.js";
import type { LoadOptions, Typer } from "../types.js";

export { type ErrorCode, SortalError } from "../error.js";
export type * from "../types.js";

const runtime = browser(
  { base: new URL("./base.sortal", import.meta.url), small: new URL("./small.sortal", import.meta.url) },
  { wasm: new URL("./webgpu.wasm", import.meta.url), glue: new URL("./webgpu.js", import.meta.url) },
);

/** Loads a model. No text ever leaves the device. */
export const load = (options?: LoadOptions): Promise<Typer> => loadWith(runtime, options);
